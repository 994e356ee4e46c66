/* The ablation: the walk from gm to gmp-runnext, and what each switch gains or costs on the way. */
#include "experiments/ablation.h"

#include "analysis/verdict.h"
#include "analysis/words.h"
#include "experiments/go_history.h"
#include "report/document.h"
#include "util/alloc.h"
#include "util/text_buffer.h"

#include <math.h>

const struct ablation_step ablation_steps[ABLATION_STEP_COUNT] = {
    {"gm", "gm", "all threads share one queue of goroutines, under one lock"},
    {"local queues", "gmp:cache=m:free_g=global:handoff=eager:preempt=off:steal=none:wake=each",
     "each P queues its own goroutines"},
    {"stealing", "gmp:cache=m:free_g=global:handoff=eager:preempt=off:wake=each",
     "an idle P takes half of a busy P's queue"},
    {"one spinner wakes", "gmp:cache=m:free_g=global:handoff=eager:preempt=off",
     "new work wakes a thread only if none is already looking for work"},
    {"free lists per P", "gmp:cache=m:handoff=eager:preempt=off",
     "each P keeps finished goroutines for reuse, in place of one shared list"},
    {"caches per P", "gmp:handoff=eager:preempt=off",
     "memory is cached for each P, and not for each thread"},
    {"preemption", "gmp:handoff=eager",
     "a goroutine that has run for a whole time slice must give way"},
    {"late hand-off", "gmp",
     "a blocking call keeps its P until the monitor takes it, and does not pass it on at once"},
    {"the runnext slot", "gmp-runnext", "a new or woken goroutine runs next, ahead of the queue"},
};

static bool add_steps(const struct request *request, const struct results *first,
                      struct sweep *sweep, struct sl_error *error)
{
    (void)first;
    struct procs_list procs = procs_list_on(&request->procs, sample_cpus(&sweep->options));
    if (procs.count == 0)
        procs_list_add(&procs, sample_default_procs(&sweep->options));
    /* Preemption and the slot matter only once every P has a hog. */
    AUTO_WORDS struct word_list usual = {0};
    word_list_add(&usual, words_of("spawn,yield,pingpong,pingpong:hogs=%d,fanout,alloc,blocking",
                                   procs.procs[0])
                              .text);
    const struct word_list *workloads = request->workloads.count > 0 ? &request->workloads : &usual;
    for (size_t w = 0; w < workloads->count; w++)
        for (size_t p = 0; p < procs.count; p++)
            for (size_t step = 0; step < ABLATION_STEP_COUNT; step++)
                if (!sweep_add(sweep, workloads->words[w], ablation_steps[step].policy,
                               procs.procs[p], error))
                    return false;
    return true;
}

static const struct case_result *step_case(const struct results *results, const char *workload,
                                           int procs, size_t step)
{
    return results_case(results, workload, ablation_steps[step].policy, procs);
}

struct ablation_walk ablation_walk(const struct results *results, const char *workload, int procs)
{
    struct ablation_walk walk = {
        .gains[0] = {RATIO_MISSING, NAN, NAN, NAN, ""},
        .total = case_advantage(step_case(results, workload, procs, ABLATION_STEP_COUNT - 1),
                                step_case(results, workload, procs, 0)),
    };
    for (size_t step = 1; step < ABLATION_STEP_COUNT; step++) {
        struct ratio gain = case_advantage(step_case(results, workload, procs, step),
                                           step_case(results, workload, procs, step - 1));
        walk.gains[step] = gain;
        if (ratio_is_gain(gain) && (!walk.best || gain.value > walk.gains[walk.best].value))
            walk.best = step;
        if (ratio_is_loss(gain) && (!walk.worst || gain.value < walk.gains[walk.worst].value))
            walk.worst = step;
    }
    return walk;
}

/* "Starved" alone would not say on which side of the step. */
static struct words gain_words(struct ratio gain)
{
    if (!ratio_is_starved(gain))
        return ratio_words(gain);
    const char *when = gain.value == 0 ? "now" : "no longer";
    return words_of("%s starved%s", isnan(gain.value) ? "still" : when,
                    ratio_has_verdict(gain) ? "" : " (no verdict)");
}

static char *name_step(const struct ablation_walk *walk, size_t step, const char *kind)
{
    if (step == 0)
        return xasprintf("No clear %s.", kind);
    return xasprintf("Largest %s: %s, %s.", kind, ablation_steps[step].name,
                     gain_words(walk->gains[step]).text);
}

static void answer(struct report *report, const char *title, const struct ablation_walk *walk)
{
    AUTO_FREE char *gain = name_step(walk, walk->best, "gain");
    AUTO_FREE char *cost = name_step(walk, walk->worst, "cost");
    report_answer(report, title, "In all: %s. %s %s", gain_words(walk->total).text, gain, cost);
}

static void add_panel(struct chart *chart, const char *title, const struct ablation_walk *walk)
{
    chart_panel(chart, title, "against the step before", AXIS_LOG | AXIS_RATIO);
    chart_series(chart, "gain of the step");
    for (size_t step = 1; step < ABLATION_STEP_COUNT; step++) {
        struct ratio gain = walk->gains[step];
        struct words note = ratio_has_figure(gain) ? words_of("unclear") : gain_words(gain);
        bool has_note = !ratio_has_figure(gain) || gain.verdict == RATIO_UNCLEAR;
        chart_bar(chart, ablation_steps[step].name, estimate_of_ratio(gain),
                  has_note ? note.text : NULL);
    }
}

static struct table *walk_table(const struct results *results, const struct case_result *start)
{
    struct ablation_walk walk = ablation_walk(results, start->workload, start->procs);
    bool by_p99 = case_judged_by_p99(start);
    struct table *table = table_new();
    table_row(table);
    table_cell(table, "%s, P=%d", start->workload, start->procs);
    table_cell(table, "%s", by_p99 ? "p99" : "ops per second");
    table_cell(table, "against the step before");
    for (size_t step = 0; step < ABLATION_STEP_COUNT; step++) {
        const struct case_result *result = step_case(results, start->workload, start->procs, step);
        struct estimate value = case_estimate(result, by_p99 ? FIELD_P99 : FIELD_THROUGHPUT);
        table_texts(table, ablation_steps[step].name,
                    estimate_words(value, by_p99 ? duration_words : count_words).text,
                    step ? gain_words(walk.gains[step]).text : "", NULL);
    }
    return table;
}

static struct table *steps_table(void)
{
    struct table *table = table_new();
    table_texts(table, "Step", "What it means", NULL);
    for (size_t step = 0; step < ABLATION_STEP_COUNT; step++) {
        table_texts(table, ablation_steps[step].name, NULL);
        table_cell(table, "%s (%s)", ablation_steps[step].meaning, ablation_steps[step].policy);
    }
    return table;
}

/* A walk starts at each case of gm. */
static bool starts_walk(const struct case_result *result)
{
    return spec_is(result->policy, ablation_steps[0].policy);
}

static void put_most_often(const size_t *counts, const char *what, FILE *out)
{
    size_t most = 1;
    for (size_t step = 1; step < ABLATION_STEP_COUNT; step++)
        most = counts[step] > counts[most] ? step : most;
    if (counts[most] > 0)
        fprintf(out, " On %zu, the largest %s comes from \"%s\": %s.", counts[most], what,
                ablation_steps[most].name, ablation_steps[most].meaning);
}

static void add_verdict(struct report *report, const struct results *results)
{
    size_t walks = 0, gains = 0, losses = 0;
    size_t best[ABLATION_STEP_COUNT] = {0}, worst[ABLATION_STEP_COUNT] = {0};
    for (size_t i = 0; i < results->case_count; i++) {
        const struct case_result *start = &results->cases[i];
        if (!starts_walk(start))
            continue;
        struct ablation_walk walk = ablation_walk(results, start->workload, start->procs);
        walks++;
        gains += ratio_is_better(walk.total);
        losses += ratio_is_worse(walk.total);
        best[walk.best]++;
        worst[walk.worst]++;
    }
    struct text_buffer causes;
    text_buffer_open(&causes);
    put_most_often(best, "gain", causes.out);
    put_most_often(worst, "cost", causes.out);
    AUTO_FREE char *text = text_buffer_close(&causes);
    report_add(report, BLOCK_ANSWER, IN_PAGE, "All steps together",
               "gmp-runnext clearly beats gm on %zu of %zu case%s, and loses on %zu.%s", gains,
               walks, plural((double)walks), losses, text);
}

static void report_walks(struct report *report, const struct results *results)
{
    const struct case_result *end = results->cases + results->case_count;
    add_verdict(report, results);
    struct chart *chart = chart_new(CHART_BARS, "ablation", "From gm to gmp-runnext, step by step");
    chart_subtitle(chart, "Read each panel downwards. A bar to the right of 1x is a gain.");
    for (const struct case_result *result = results->cases; result < end; result++) {
        if (!starts_walk(result))
            continue;
        struct ablation_walk walk = ablation_walk(results, result->workload, result->procs);
        AUTO_FREE char *title = xasprintf("%s, P=%d", result->workload, result->procs);
        answer(report, title, &walk);
        add_panel(chart, title, &walk);
    }
    chart_machine(chart, results);

    report_section(report, "What each step gains or costs");
    report_paragraph(report,
                     "Each step keeps all the steps before it, so its gain depends on this order: "
                     "local queues without stealing, for example, can leave Ps idle. Among many "
                     "steps that change nothing, about 1 in 20 can look clear by chance.");
    report_table(report, steps_table());
    report_chart(report, chart);
    for (const struct case_result *result = results->cases; result < end; result++) {
        if (!starts_walk(result))
            continue;
        report_table(report, walk_table(results, result));
        report_fold(report, result->workload, words_of("each step at P=%d", result->procs).text);
    }
    add_go_history(report);
}

/* Each step against the one before it, and the last against the first. */
static struct case_pair *list_steps(const struct results *results, size_t *count)
{
    struct case_pair *pairs = NULL;
    for (const struct case_result *start = results->cases;
         start < results->cases + results->case_count; start++) {
        if (!starts_walk(start))
            continue;
        const struct case_result *before = start;
        for (size_t step = 1; step < ABLATION_STEP_COUNT; step++) {
            const struct case_result *after =
                step_case(results, start->workload, start->procs, step);
            pairs = pairs_add(pairs, count, after, before);
            before = after;
        }
        pairs = pairs_add(pairs, count, before, start);
    }
    return pairs;
}

static const struct experiment ablation = {
    .kind = EXPERIMENT_STUDY,
    .name = "ablation",
    .title = "From GM to today's Go, one switch at a time",
    .about = "This page starts at Go 1.0's scheduler (gm), adds the features of today's "
             "(gmp-runnext) one by one, and compares each step with the one before.",
    .first.add_cases = add_steps,
    .report.answers = report_walks,
    .comparisons = list_steps,
};
EXPERIMENT(ablation);
