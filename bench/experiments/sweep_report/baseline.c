/* Every other policy against the one that --baseline names, or else the newcomers against
 * today's Go. */
#include "experiments/sweep_report/parts.h"

#include "analysis/best.h"
#include "experiments/experiment.h"
#include "experiments/sweep_report/sweep_report.h"
#include "report/machine.h"
#include "report/sections/sections.h"
#include "util/alloc.h"

#include <math.h>
#include <string.h>

enum { POLICIES_ACROSS = 3 }; /* in one table, so that it fits a terminal */

struct columns {
    const char *baseline;
    const char *policies[POLICIES_ACROSS];
    size_t count;
};

static void add_row(struct table *table, const struct workload_view *workload,
                    const struct case_result *baseline, const struct columns *columns)
{
    struct case_pair pairs[POLICIES_ACROSS];
    bool any = false;
    for (size_t i = 0; i < columns->count; i++) {
        pairs[i] = (struct case_pair){results_case_on(baseline->results, workload->name,
                                                      columns->policies[i], baseline->procs,
                                                      baseline->cpus),
                                      baseline};
        any |= case_advantage(pairs[i].result, baseline).verdict != RATIO_MISSING;
    }
    if (!any)
        return;
    start_workload_row(table, workload);
    table_cell(table, "%s",
               (baseline->cpus ? place_words(baseline) : words_of("%d", baseline->procs)).text);
    for (size_t i = 0; i < columns->count; i++)
        table_cell(table, "%s", pair_words(pairs[i], ratio_brief_words).text);
}

/* The case at the default P count, or the one on the most CPUs. */
static bool is_in_summary(const struct workload_view *workload, struct curve curve, size_t index)
{
    return curve.cases->cpus ? index + 1 == curve.count
                             : curve.cases[index].procs == workload->base_procs;
}

static struct table *table_against(const struct report *report, const struct columns *columns,
                                   bool every_procs)
{
    struct table *table = table_new();
    table_texts(table, "workload", report->results->by_cpus ? "case" : "P", NULL);
    for (size_t i = 0; i < columns->count; i++)
        table_cell(table, "%s / %s", columns->policies[i], columns->baseline);
    for (size_t i = 0; i < report->workload_count; i++) {
        const struct workload_view *workload = &report->workloads[i];
        struct curve curve = results_curve(report->results, workload->name, columns->baseline);
        for (size_t j = 0; j < curve.count; j++)
            if (every_procs ||
                (is_in_summary(workload, curve, j) && table_body_rows(table) < MAX_SUMMARY_ROWS))
                add_row(table, workload, &curve.cases[j], columns);
    }
    return table;
}

static void add_tables(struct report *report, const struct columns *columns)
{
    struct table *whole = table_against(report, columns, true);
    bool fits = table_body_rows(whole) <= MAX_SUMMARY_ROWS;
    report_explained_table(report, IN_PAGE | (fits ? IN_SUMMARY : IN_TABLES), NULL, whole,
                           "Times as fast as %s, or times lower in p99, with %s:",
                           columns->baseline, spread_words(report->results));
    if (!fits)
        report_explained_table(report, IN_SUMMARY, NULL, table_against(report, columns, false),
                               "Times as fast as %s, with %s. The report has every P count:",
                               columns->baseline, spread_words(report->results));
}

static char *extreme_words(struct case_pair pair)
{
    if (!pair.result)
        return xstrdup("none clear");
    return xasprintf("%s on %s at %s", ratio_words(case_advantage(pair.result, pair.baseline)).text,
                     pair.result->workload, place_words(pair.result).text);
}

/* The summary's answer: counts, and the two extremes. */
static void add_tally(struct report *report, const struct contest *contest)
{
    size_t with[NOT_MEASURED + 1] = {0};
    size_t starved[2] = {0}; /* the policy, and its baseline */
    struct case_pair gain = {0};
    struct case_pair loss = {0};
    double highest = 1;
    double lowest = 1;
    for (const struct case_pair *pair = contest->pairs; pair < contest->pairs + contest->count;
         pair++) {
        struct ratio ratio = case_advantage(pair->result, pair->baseline);
        if (ratio.verdict == RATIO_STARVED) {
            starved[0] += case_starved(pair->result);
            starved[1] += case_starved(pair->baseline);
            continue;
        }
        enum outcome outcome = ratio_is_decided(ratio) ? outcome_of(ratio) : NO_DIFFERENCE;
        with[outcome]++;
        if (outcome != AHEAD && outcome != BEHIND)
            continue;
        gain = ratio.value > highest ? *pair : gain;
        loss = ratio.value < lowest ? *pair : loss;
        highest = fmax(highest, ratio.value);
        lowest = fmin(lowest, ratio.value);
    }
    AUTO_FREE char *gain_text = extreme_words(gain);
    AUTO_FREE char *loss_text = extreme_words(loss);
    AUTO_FREE char *starved_text =
        starved[0] + starved[1] > 0 ? xasprintf("; %s starved in %zu and %s in %zu", contest->top,
                                                starved[0], contest->bottom, starved[1])
                                    : xstrdup(", starved 0");
    report_add(report, BLOCK_ANSWER, IN_SUMMARY, contest->topic,
               "Of %zu case%s: better %zu, worse %zu, same %zu, unclear %zu%s. Largest gain: %s. "
               "Largest loss: %s.",
               contest->count, plural((double)contest->count), with[AHEAD], with[BEHIND],
               with[SAME], with[NO_DIFFERENCE], starved_text, gain_text, loss_text);
}

/* False if the policy is in none of the pairs. */
static bool add_answer(struct report *report, const char *policy, const struct case_pair *pairs,
                       size_t count)
{
    AUTO_FREE struct case_pair *own = NULL;
    size_t own_count = 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(pairs[i].result->policy, policy) == 0)
            own = pairs_add(own, &own_count, pairs[i].result, pairs[i].baseline);
    if (own_count == 0)
        return false;
    const char *baseline = own->baseline->policy;
    AUTO_FREE char *topic = xasprintf("%s against %s", policy, baseline);
    struct contest contest = {topic, .top = policy, .bottom = baseline, .pairs = own,
                              .count = own_count};
    add_contest(report, &contest);
    add_tally(report, &contest);
    return true;
}

/* All the pairs have the same policy as their baseline. */
static void add_section(struct report *report, const struct case_pair *pairs, size_t count)
{
    struct names policies = report->results->policies;
    struct columns columns = {.baseline = pairs->baseline->policy};
    AUTO_FREE char *title = xasprintf("Against %s", columns.baseline);
    report_section(report, title);
    /* Whoever brought a policy of their own looks for that one first. */
    for (int newcomers = 1; newcomers >= 0; newcomers--) {
        for (size_t i = 0; i < policies.count; i++) {
            if (is_newcomer(policies.at[i]) == newcomers &&
                add_answer(report, policies.at[i], pairs, count))
                columns.policies[columns.count++] = policies.at[i];
            if (columns.count == POLICIES_ACROSS) {
                add_tables(report, &columns);
                columns.count = 0;
            }
        }
    }
    if (columns.count > 0)
        add_tables(report, &columns);
}

void sweep_report_baseline(struct report *report)
{
    const char *baseline = results_baseline(report->results);
    if (!baseline)
        return;
    size_t count = 0;
    AUTO_FREE struct case_pair *pairs = pairs_against(report->results, baseline, &count);
    if (count == 0) {
        report_warning(report, "No other policy has a result at a P count of the baseline, %s.",
                       baseline);
        return;
    }
    add_section(report, pairs, count);
    for (size_t p = 0; p < report->results->policies.count; p++) {
        const char *policy = report->results->policies.at[p];
        bool is_met = strcmp(policy, baseline) == 0;
        for (size_t i = 0; i < count; i++)
            is_met |= strcmp(pairs[i].result->policy, policy) == 0;
        if (!is_met)
            report_warning(report, "%s has no result at a P count of the baseline, %s.", policy,
                           baseline);
    }
}

bool is_newcomer(const char *policy)
{
    static const char *const usual[] = {"gm", "gmp", "gmp-runnext", ADAPTIVE};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (spec_is(policy, usual[i]))
            return false;
    return !policy_is_peer(policy);
}

struct case_pair *pairs_add_newcomers(struct case_pair *pairs, size_t *count,
                                      const struct results *results)
{
    size_t all_count = 0;
    AUTO_FREE struct case_pair *all = pairs_against(results, todays_go(results), &all_count);
    for (size_t i = 0; i < all_count; i++)
        if (is_newcomer(all[i].result->policy))
            pairs = pairs_add(pairs, count, all[i].result, all[i].baseline);
    return pairs;
}

void add_newcomers(struct report *report)
{
    size_t count = 0;
    AUTO_FREE struct case_pair *pairs = pairs_add_newcomers(NULL, &count, report->results);
    if (count > 0 && !results_baseline(report->results))
        add_section(report, pairs, count);
}
