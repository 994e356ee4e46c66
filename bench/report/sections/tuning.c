/* What tuning is worth: the best P count for each workload, and how near each policy comes to the
 * best tuned result with no tuning at all. */
#include "report/sections/sections.h"

#include "util/alloc.h"

#include <math.h>
#include <string.h>

#define NEAR_BEST 1.05     /* a smaller P count wins if it is within this factor of the best */
#define ADAPTIVE_GOAL 0.90 /* of the best tuned result */

enum { MAX_LISTED = 16 }; /* workloads in the answer; the table has them all */

static const struct cell *smallest_near_best(const struct workload_view *workload,
                                             struct curve curve)
{
    const struct cell *best = best_of(workload, curve, NULL);
    double target = cell_estimate(best, workload->field).median;
    for (const struct cell *cell = curve.cells; best && cell < best; cell++) {
        double median = cell_estimate(cell, workload->field).median;
        if (!cell_starved(cell) &&
            (workload->by_p99 ? median / target : target / median) <= NEAR_BEST)
            return cell;
    }
    return best;
}

void add_best_procs(struct report *report, const struct survey *survey)
{
    struct table *table = table_new();
    table_texts(table, "workload", "best P", "its result",
                words_of("against P=%d", survey->home_procs).text, NULL);
    struct draft list;
    draft_open(&list);
    for (size_t i = 0; i < survey->count; i++) {
        const struct workload_view *w = &survey->workloads[i];
        struct curve curve = results_curve(survey->results, w->name, survey->model);
        const struct cell *best = curve.count > 1 ? smallest_near_best(w, curve) : NULL;
        if (!best)
            continue;
        const struct cell *home =
            results_cell(survey->results, w->name, survey->model, survey->home_procs);
        struct ratio gain = cell_advantage(best, home);
        if (table_body_rows(table) < MAX_LISTED)
            fprintf(list.out, "%s%d for %s%s", table_body_rows(table) ? ", " : "", best->procs,
                    w->name,
                    best != home && gain.verdict == RATIO_UNCLEAR ? " (no clear gain)" : "");
        table_texts(table, w->name, words_of("%d", best->procs).text, NULL);
        table_cell(table, "%s%s", w->by_p99 ? "p99 of " : "",
                   estimate_words(cell_estimate(best, w->field), w->unit).text);
        table_cell(table, "%s", best == home ? "the same" : ratio_words(gain).text);
    }
    AUTO_FREE char *listed = draft_close(&list);
    if (table_body_rows(table) == 0) {
        table_free(table);
        return;
    }
    report_add(report, BLOCK_ANSWER, IN_PAGE, "The best GOMAXPROCS",
               "Under %s, the smallest P count within 5%% of the best median is %s%s.",
               survey->model, listed, table_body_rows(table) > MAX_LISTED ? ", and so on" : "");
    report_paragraph(report,
                     "The best P count under %s is the smallest whose median is within 5%% of the "
                     "best one. Results are in ops per second.",
                     survey->model);
    report_table(report, table);
}

static const struct cell *best_tuned(const struct results *results,
                                     const struct workload_view *workload)
{
    static const char *const references[] = {"gm", "gmp", "gmp-runnext"};
    const struct cell *best = NULL;
    bool is_tuned = false;
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        struct curve curve = results_curve(results, workload->name, references[i]);
        best = best_of(workload, curve, best);
        is_tuned |= curve.count > 1;
    }
    return is_tuned ? best : NULL;
}

static void add_share_bar(struct chart *chart, const struct cell *cell, const struct cell *best)
{
    AUTO_FREE char *category =
        xasprintf("%s%s (best: %s, P=%d)", best->workload, cell_judged_by_p99(best) ? ", p99" : "",
                  best->policy, best->procs);
    struct estimate share =
        cell == best ? estimate_of_value(1) : estimate_of_ratio(cell_advantage(cell, best));
    const char *note = cell_starved(cell) ? "starved" : NULL;
    if (!cell_measured(cell))
        note = cell->with[CELL_FAILED] ? "failed" : "skipped";
    chart_bar(chart, category, share, note);
}

static void add_adaptive_answer(struct report *report, const struct survey *survey,
                                const struct cell *const *bests)
{
    size_t count = 0;
    size_t reached = 0;
    struct ratio least = {.value = INFINITY};
    const char *weakest = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const char *name = survey->workloads[i].name;
        struct ratio share = cell_advantage(
            results_cell(survey->results, name, "adaptive", survey->home_procs), bests[i]);
        if (share.verdict == RATIO_MISSING)
            continue;
        count++;
        reached += share.value >= ADAPTIVE_GOAL;
        if (share.value < least.value) {
            least = share;
            weakest = name;
        }
    }
    if (weakest)
        report_answer(report, "No tuning",
                      "At P=%d, adaptive reaches 90%% of the best tuned result on %zu of %zu "
                      "workload%s. It is lowest on %s: %s.",
                      survey->home_procs, reached, count, plural((double)count), weakest,
                      ratio_words(least).text);
}

static struct chart *share_chart(const struct survey *survey, const struct cell *const *bests)
{
    const struct results *results = survey->results;
    struct chart *chart =
        chart_new(CHART_BARS, "share-of-best", "What each policy gets with no tuning");
    chart_subtitle(chart,
                   "Each policy at the default P=%d, as a share of the best that gm, gmp or "
                   "gmp-runnext reached at any P. The best of many noisy medians is a little too "
                   "high, so these shares are a little too low.",
                   survey->home_procs);
    chart_panel(chart, "", "share of the best tuned result", AXIS_SHARE);
    chart_level(chart, 1, "best tuned");
    for (size_t p = 0; p < results->policies.count && p < MAX_CHARTED_CURVES; p++) {
        const char *policy = results->policies.at[p];
        bool started = false;
        for (size_t i = 0; i < survey->count && i < MAX_CHARTED_WORKLOADS; i++) {
            const struct cell *cell =
                results_cell(results, survey->workloads[i].name, policy, survey->home_procs);
            if (!cell || !bests[i] || policy_is_peer(policy))
                continue;
            if (!started)
                chart_series(chart, policy);
            started = true;
            add_share_bar(chart, cell, bests[i]);
        }
    }
    caption_lending(chart, survey, survey->home_procs);
    chart_machine(chart, results);
    return chart;
}

void add_share_of_best(struct report *report, const struct survey *survey)
{
    AUTO_FREE const struct cell **bests = xcalloc(survey->count, sizeof(void *));
    bool any = false;
    for (size_t i = 0; i < survey->count; i++) {
        if (survey->workloads[i].home_procs == survey->results->default_procs)
            bests[i] = best_tuned(survey->results, &survey->workloads[i]);
        any |= bests[i] != NULL;
    }
    if (!any)
        return;
    add_adaptive_answer(report, survey, bests);
    report_section(report, "Without tuning");
    report_paragraph(report, "Most programs never set GOMAXPROCS. A short bar shows what that "
                             "costs; a policy that needs no tuning has only long ones.");
    report_chart(report, share_chart(survey, bests));
}
