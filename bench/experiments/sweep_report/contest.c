/* Tells a newcomer how one side did against another: the verdict, its cause, and then one figure a
 * sentence. */
#include "experiments/sweep_report/parts.h"

#include "analysis/best.h"
#include "experiments/go_history.h"
#include "report/machine.h"
#include "util/alloc.h"
#include "util/text_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_POINTS = 12 }; /* of one outcome; the tables have them all */

/* What a counter must show to be worth naming. Both are guesses. */
#define LEAD_FACTOR 2.0
#define LEAD_PER_OP 0.01

enum outcome outcome_of(struct ratio ratio)
{
    if (ratio_is_same(ratio))
        return SAME;
    if (ratio_is_gain(ratio) || ratio_is_loss(ratio))
        return ratio_is_gain(ratio) ? AHEAD : BEHIND;
    if (isnan(ratio.value))
        return ratio_is_starved(ratio) ? BOTH_STARVED : NOT_MEASURED;
    return ratio_has_verdict(ratio) ? NO_DIFFERENCE : TOO_FEW;
}

static struct ratio ratio_of(struct case_pair pair)
{
    return case_advantage(pair.result, pair.baseline);
}

/* What tells this side from the other. */
static struct words side_words(const struct case_result *side, const struct case_result *other)
{
    return side->policy == other->policy ? place_words(side) : words_of("%.70s", side->policy);
}

struct words pair_words(struct case_pair pair, struct words (*words)(struct ratio))
{
    struct ratio ratio = ratio_of(pair);
    return ratio.verdict == RATIO_MISSING ? words_of("-") : words(ratio);
}

static int widest_first(const void *left, const void *right)
{
    double a = fabs(log(ratio_of(*(const struct case_pair *)left).value));
    double b = fabs(log(ratio_of(*(const struct case_pair *)right).value));
    return (a < b) - (a > b);
}

/* The pairs with one outcome, the widest gap first. */
struct group {
    struct case_pair *at;
    size_t count;
};

/* The caller frees it. */
static char *where_of(const struct contest *contest, struct case_pair pair)
{
    if (pair.baseline->procs == contest->procs)
        return xstrdup(pair.baseline->workload);
    return xasprintf("%s at %s", pair.baseline->workload, place_words(pair.baseline).text);
}

/* The caller frees it. */
static char *figure_sentence(const struct contest *contest, struct case_pair pair)
{
    AUTO_FREE char *where = where_of(contest, pair);
    struct ratio ratio = ratio_of(pair);
    if (ratio_is_starved(ratio))
        return xasprintf("On %s, %s: it finished no work.", where, ratio_words(ratio).text);
    const struct go_gain *in_go = go_gain_near(pair.result->workload, pair.result->procs);
    bool has_history = in_go && in_go->procs == pair.result->procs && !pair.result->cpus &&
                       strcmp(contest->top, "gmp") == 0 && strcmp(contest->bottom, "gm") == 0;
    return xasprintf(
        "On %s, %s is %s %s.%s", where, contest->top, ratio_words(ratio).text,
        case_judged_by_p99(pair.result) ? "as good in p99 latency" : "as fast",
        has_history ? words_of(" In real Go, on another machine, it was %gx.", in_go->ratio).text
                    : "");
}

static void put_verdict(const struct contest *contest, const struct group *groups, size_t total,
                        FILE *out)
{
    size_t ahead = groups[AHEAD].count;
    size_t behind = groups[BEHIND].count;
    const char *noun = contest->procs ? "workload" : "case";
    struct words all = words_of("%zu %s%s", total, noun, plural((double)total));
    if (ahead > 0)
        fprintf(out, "%s beats %s on %zu of %s, and loses on %s.", contest->top, contest->bottom,
                ahead, all.text, behind > 0 ? words_of("%zu", behind).text : "none");
    else if (behind > 0)
        fprintf(out, "%s loses to %s on %zu of %s, and wins on none.", contest->top,
                contest->bottom, behind, all.text);
    else if (groups[SAME].count == total)
        fprintf(out, "%s does as well as %s, within 10%%, on every %s.", contest->top,
                contest->bottom, noun);
    else if (groups[TOO_FEW].count == total)
        fprintf(out, "There are too few repetitions for a verdict on %s against %s.", contest->top,
                contest->bottom);
    else
        fprintf(out, "%s neither clearly beats %s nor loses to it, on %s.", contest->top,
                contest->bottom, all.text);
}

/* A counter that is far higher on the losing side. It points to a cause, and does not prove one. */
static void put_lead(struct case_pair pair, const char *where, FILE *out)
{
    static const char *const counters[][2] = {
        {"counters.retakes/ops", "waits for the monitor to retake a P"},
        {"counters.context_switches/ops", "has the kernel switch threads"},
        {"counters.contended_locks/ops", "finds a lock held"},
        {"counters.steals/ops", "steals"},
    };
    bool won = ratio_is_gain(ratio_of(pair));
    const struct case_result *winner = won ? pair.result : pair.baseline;
    const struct case_result *loser = won ? pair.baseline : pair.result;
    for (size_t i = 0; i < COUNT_OF(counters); i++) {
        struct ratio more = case_ratio(loser, winner, counters[i][0]);
        if (ratio_at_least(more, LEAD_FACTOR) != HOLDS ||
            case_estimate(loser, counters[i][0]).median < LEAD_PER_OP)
            continue;
        fprintf(out, " A likely cause on %s: for the same work, %s %s more often.", where,
                side_words(loser, winner).text, counters[i][1]);
        return;
    }
}

/* Explains the widest gap that has a figure, and returns it; or else the first, which starved. */
static struct case_pair put_cause(const struct contest *contest, struct group group, FILE *out)
{
    for (const struct case_pair *pair = group.at; pair < group.at + group.count; pair++) {
        if (!ratio_has_figure(ratio_of(*pair)))
            continue;
        AUTO_FREE char *where = where_of(contest, *pair);
        const char *rule = rule_behind_gap(*pair);
        if (rule)
            fprintf(out, " Its %s on %s comes mostly from %s.",
                    ratio_is_gain(ratio_of(*pair)) ? "gain" : "loss", where, rule);
        else if (!contest->is_one_switch)
            put_lead(*pair, where, out);
        return *pair;
    }
    return group.at[0];
}

static void add_points(struct report *report, const struct contest *contest, struct group group,
                       enum outcome outcome)
{
    static const char *const starts[NOT_MEASURED] = {
        [SAME] = "They are the same, within 10%, on",
        [NO_DIFFERENCE] = "There is no clear difference on",
        [BOTH_STARVED] = "Both starved on",
    };
    struct text_buffer list;
    text_buffer_open(&list);
    for (size_t i = 0; i < group.count && i < MAX_POINTS; i++) {
        AUTO_FREE char *words = starts[outcome] ? where_of(contest, group.at[i])
                                                : figure_sentence(contest, group.at[i]);
        if (starts[outcome])
            fprintf(list.out, "%s%s", list_separator(i, group.count), words);
        else
            report_point(report, "%s", words);
    }
    AUTO_FREE char *names = text_buffer_close(&list);
    if (*names)
        report_point(report, "%s %s.", starts[outcome], names);
    if (group.count > MAX_POINTS)
        report_point(report, "The tables have %zu more like these.", group.count - MAX_POINTS);
}

void add_contest(struct report *report, const struct contest *contest)
{
    struct group groups[NOT_MEASURED + 1] = {0};
    for (size_t i = 0; i < contest->count; i++) {
        struct group *group = &groups[outcome_of(ratio_of(contest->pairs[i]))];
        group->at = array_grow(group->at, group->count, sizeof *group->at);
        group->at[group->count++] = contest->pairs[i];
    }
    struct text_buffer answer;
    text_buffer_open(&answer);
    put_verdict(contest, groups, contest->count, answer.out);
    if (contest->background)
        fprintf(answer.out, " %s", contest->background);
    char *figures[BEHIND + 1] = {NULL};
    for (enum outcome outcome = AHEAD; outcome <= BEHIND; outcome++) {
        if (groups[outcome].count == 0)
            continue;
        qsort(groups[outcome].at, groups[outcome].count, sizeof(struct case_pair), widest_first);
        figures[outcome] =
            figure_sentence(contest, put_cause(contest, groups[outcome], answer.out));
    }
    AUTO_FREE char *text = text_buffer_close(&answer);
    report_add(report, BLOCK_ANSWER, IN_PAGE, contest->topic, "%s", text);
    for (enum outcome outcome = AHEAD; outcome <= BEHIND; outcome++) {
        if (figures[outcome])
            report_add(report, BLOCK_FIGURE, IN_PAGE, NULL, "%s", figures[outcome]);
        free(figures[outcome]);
    }
    for (enum outcome outcome = AHEAD; outcome <= NOT_MEASURED; outcome++) {
        if (outcome != NOT_MEASURED)
            add_points(report, contest, groups[outcome], outcome);
        free(groups[outcome].at);
    }
}
