/* The three questions of every sweep: GMP against GM, runnext against GMP, and 128 Ps against the
 * default. The page answers them in sentences, and the summary in a table. */
#include "experiments/sweep_report/parts.h"

#include "analysis/best.h"
#include "experiments/go_history.h"
#include "experiments/sweep_report/sweep_report.h"
#include "util/alloc.h"
#include "util/text_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct question {
    const char *topic, *background;
    const char *top, *bottom; /* policies */
    int top_procs;            /* 0 if both sides have the same P count */
    bool is_one_switch;       /* as a contest's */
};

/* One workload's answer to a question. */
struct finding {
    const struct workload_view *workload;
    int procs;
    struct ratio ratio;
    struct case_pair pair;
};

static struct finding find(const struct report *report, const struct question *question,
                           const struct workload_view *workload, int procs)
{
    int top_procs = question->top_procs ? question->top_procs : procs;
    const struct case_result *top =
        results_case(report->results, workload->name, question->top, top_procs);
    const struct case_result *bottom =
        results_case(report->results, workload->name, question->bottom, procs);
    top = top == bottom ? NULL : top;
    return (struct finding){workload, procs, case_advantage(top, bottom), {top, bottom}};
}

static bool is_wider(struct ratio gap, struct ratio other)
{
    return fabs(log(gap.value)) > fabs(log(other.value));
}

static void put_finding(const struct question *question, struct finding finding, FILE *out)
{
    fprintf(out, "%s on %s%s at P=%d", ratio_words(finding.ratio).text, finding.workload->name,
            finding.workload->by_p99 ? "'s p99" : "", finding.procs);
    if (strcmp(question->bottom, "gm") == 0)
        fputs(
            go_gain_aside(go_gain_near(finding.workload->name, finding.procs), finding.procs).text,
            out);
}

/* The widest gap with that verdict at any P count, in words; or NULL. It sets `*is_news` if the
 * summary's table may lack it. */
static char *widest_gap(const struct report *report, const struct question *question,
                        enum ratio_verdict verdict, bool *is_news)
{
    struct finding widest = {.ratio.value = 1};
    for (size_t i = 0; i < report->workload_count && !question->top_procs; i++) {
        struct curve curve =
            results_curve(report->results, report->workloads[i].name, question->top);
        for (size_t j = 0; j < curve.count; j++) {
            struct finding finding =
                find(report, question, &report->workloads[i], curve.cases[j].procs);
            if (finding.ratio.verdict == verdict && !ratio_is_same(finding.ratio) &&
                is_wider(finding.ratio, widest.ratio))
                widest = finding;
        }
    }
    if (!widest.workload)
        return NULL;
    *is_news |=
        widest.procs != widest.workload->base_procs || report->workload_count > MAX_SUMMARY_ROWS;
    struct text_buffer text;
    text_buffer_open(&text);
    put_finding(question, widest, text.out);
    return text_buffer_close(&text);
}

static void add_answer(struct report *report, const struct question *question)
{
    size_t count = 0;
    AUTO_FREE struct case_pair *pairs = NULL;
    for (size_t i = 0; i < report->workload_count; i++) {
        const struct workload_view *workload = &report->workloads[i];
        struct case_pair pair = find(report, question, workload, workload->base_procs).pair;
        pairs = pairs_add(pairs, &count, pair.result, pair.baseline);
    }
    struct words base = base_procs_words(report);
    struct words many = words_of("P=%d", question->top_procs);
    AUTO_FREE char *topic = question->top_procs
                                ? xasprintf("%s, under %s", question->topic, question->top)
                                : xasprintf("%s, at %s", question->topic, base.text);
    add_contest(report, &(struct contest){topic, question->background, question->is_one_switch,
                                          question->top_procs ? many.text : question->top,
                                          question->top_procs ? base.text : question->bottom,
                                          report->base_procs, pairs, count});
    bool is_news = false;
    AUTO_FREE char *gain = widest_gap(report, question, RATIO_HIGHER, &is_news);
    AUTO_FREE char *loss = widest_gap(report, question, RATIO_LOWER, &is_news);
    if (gain)
        report_point(report, "The largest gain at any P count is %s.", gain);
    if (loss)
        report_point(report, "The largest loss at any P count is %s.", loss);
    if (is_news && !results_baseline(report->results))
        report_add(report, BLOCK_ANSWER, IN_SUMMARY, question->topic,
                   "largest gain %s; largest loss %s.", gain ? gain : "none clear",
                   loss ? loss : "none clear");
}

static bool can_answer(const struct report *report, const struct question *question)
{
    for (size_t i = 0; i < report->workload_count; i++) {
        const struct workload_view *workload = &report->workloads[i];
        if (find(report, question, workload, workload->base_procs).ratio.verdict != RATIO_MISSING)
            return true;
    }
    return false;
}

static void add_best_case(struct table *table, const struct workload_view *workload)
{
    const struct case_result *best = NULL;
    for (size_t i = 0; i < workload->curve_count; i++)
        best = case_better(best, curve_best(workload->curves[i]));
    if (best)
        table_cell(table, "%s%s: %s, P=%d",
                   workload->unit(case_estimate_beside_all(best, workload->field).median).text,
                   workload->by_p99 ? "" : "/s", best->policy, best->procs);
    else
        table_cell(table, "none");
}

struct questions {
    struct question at[3];
    size_t count;
};

/* Where the sweep cannot answer every question, the room goes to each workload's best result. If
 * rows are short, workloads with settings of their own give way. */
static struct table *ratio_table(const struct report *report, const struct questions *asked,
                                 size_t most_rows, struct words (*words)(struct ratio))
{
    bool with_best = asked->count < COUNT_OF(asked->at);
    struct table *table = table_new();
    table_texts(table, "workload", NULL);
    for (const struct question *q = asked->at; q < asked->at + asked->count; q++) {
        if (q->top_procs)
            table_cell(table, "%.24s, P=%d / %d", q->top, q->top_procs, report->base_procs);
        else
            table_cell(table, "%s / %s", q->top, q->bottom);
    }
    if (with_best)
        table_cell(table, "best median");
    size_t room_for_variants = most_rows;
    for (size_t i = 0; i < report->workload_count && room_for_variants > 0; i++)
        room_for_variants -= !strchr(report->workloads[i].name, ':');
    for (size_t i = 0; i < report->workload_count && table_body_rows(table) < most_rows; i++) {
        const struct workload_view *w = &report->workloads[i];
        if (strchr(w->name, ':') && room_for_variants == 0)
            continue;
        room_for_variants -= strchr(w->name, ':') != NULL;
        struct words elsewhere = words_of(", P=%d", w->base_procs);
        table_row(table);
        table_cell(table, "%s%s%s", w->name, w->by_p99 ? " (p99)" : "",
                   w->base_procs == report->base_procs ? "" : elsewhere.text);
        for (size_t q = 0; q < asked->count; q++) {
            struct case_pair pair = find(report, &asked->at[q], w, w->base_procs).pair;
            table_cell(table, "%s", pair_words(pair, words).text);
        }
        if (with_best)
            add_best_case(table, w);
    }
    return table;
}

static void add_summary_table(struct report *report, const struct questions *asked)
{
    if (asked->count > 0)
        report_add(report, BLOCK_PARAGRAPH, IN_SUMMARY, NULL,
                   "Times as fast at %s, with %s:", base_procs_words(report).text,
                   spread_words(report->results));
    report_add_table(report, IN_SUMMARY,
                     ratio_table(report, asked, MAX_SUMMARY_ROWS, ratio_brief_words));
    if (report->workload_count > MAX_SUMMARY_ROWS)
        report_add(report, BLOCK_PARAGRAPH, IN_SUMMARY, NULL, "The report has all %zu workloads.",
                   report->workload_count);
}

static void add_tables(struct report *report, const struct questions *asked)
{
    struct words base = base_procs_words(report);
    if (!results_baseline(report->results))
        add_summary_table(report, asked);
    report_explained_table(
        report, IN_PAGE, "The answers in figures",
        ratio_table(report, asked, report->workload_count, ratio_words),
        "A ratio says how many times as fast the first side is, at %s. For a "
        "workload that is judged by its p99 latency, it says how many times lower "
        "that is. So above 1x is always better.",
        base.text);
}

static struct questions questions_of(const struct report *report)
{
    const char *go = todays_go(report->results);
    const struct question all[] = {
        {"GMP against GM", "gm is Go 1.0's scheduler, and gmp the design that replaced it.", "gmp",
         "gm", 0, false},
        {"runnext against GMP",
         "The only difference is that it runs a new or woken goroutine next, as today's Go does.",
         "gmp-runnext", "gmp", 0, true},
        {"128 Ps against the default",
         "The database dgraph set GOMAXPROCS to 128 to read its disk faster.", go, go, MARKED_PROCS,
         false},
    };
    struct questions asked = {.count = 0};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (can_answer(report, &all[i]))
            asked.at[asked.count++] = all[i];
    return asked;
}

struct case_pair *sweep_comparisons(const struct results *results, size_t *count)
{
    if (results_baseline(results))
        return pairs_against(results, results_baseline(results), count);
    if (results->by_cpus)
        return pairs_add_newcomers(cores_comparisons(results, count), count, results);
    struct report report = report_start(results);
    struct questions asked = questions_of(&report);
    struct case_pair *pairs = NULL;
    *count = 0;
    for (size_t i = 0; i < report.workload_count; i++) {
        const struct workload_view *w = &report.workloads[i];
        for (size_t q = 0; q < asked.count; q++) {
            struct case_pair pair = find(&report, &asked.at[q], w, w->base_procs).pair;
            pairs = pairs_add(pairs, count, pair.result, pair.baseline);
        }
    }
    report_release(&report);
    return pairs_add_newcomers(pairs, count, results);
}

void add_comparisons(struct report *report)
{
    struct questions asked = questions_of(report);
    add_tables(report, &asked);
    for (size_t i = 0; i < asked.count; i++)
        add_answer(report, &asked.at[i]);
}
