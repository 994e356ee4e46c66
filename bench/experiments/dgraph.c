/* dgraph's experiment: do random disk reads get faster with 128 Ps than with the default? The study
 * sets our gains beside theirs, or says what stood in the way. Two claims ask the same in brief. */
#include "experiments/dgraph.h"

#include "experiments/simulation_beside.h"
#include "report/machine.h"
#include "runners/command/command.h"
#include "util/alloc.h"
#include "util/files.h"

#include <math.h>
#include <string.h>

/* Device requests a second, from randread/maxprocs.txt of github.com/dgraph-io/badger-bench. */
enum { PUBLISHED_AT_4 = 57502, PUBLISHED_AT_64 = 104680, PUBLISHED_AT_128 = 105601 };

#define DEVICE_SHARE "metrics.device_share"
#define MOSTLY_FROM_DEVICE 0.5 /* below this share, the samples mostly measure memory */
#define CPUS_SATURATED 0.9     /* with this share of them or of the quota in use */

#define ON_THEIR_CORES .beside.cpus = "4"

/* These names are canonical, because the report looks them up in the log. */
#define THEIR_READS "randread:aligned=off:block=1KiB:direct=off"
#define THEIR_READERS THEIR_READS ":tasks=8"

const struct dgraph_shape dgraph_shapes[DGRAPH_SHAPE_COUNT] = {
    {"8 buffered readers", THEIR_READERS, THEIR_READS ":tasks=32", DGRAPH_PROCS},
    {"256 direct readers", "randread", "randread:tasks=1024", SL_MAX_PROCS},
};

static struct ratio gain_at(const struct results *results, const char *workload, const char *policy,
                            int procs)
{
    return case_advantage(results_case(results, workload, policy, procs),
                          results_case(results, workload, policy, results->default_procs));
}

static struct dgraph_finding found(enum dgraph_limit limit, char *explanation)
{
    return (struct dgraph_finding){limit, explanation};
}

/* The device is what remains once memory, the readers and the CPUs are ruled out. */
struct dgraph_finding dgraph_find(const struct results *results, const struct dgraph_shape *shape)
{
    const struct case_result *at_128 =
        results_case(results, shape->workload, TODAYS_GO, DGRAPH_PROCS);
    struct ratio gain = gain_at(results, shape->workload, TODAYS_GO, DGRAPH_PROCS);
    struct ratio more_readers = case_advantage(
        results_case(results, shape->more_readers, TODAYS_GO, shape->more_procs), at_128);
    struct words more = ratio_words(more_readers);
    double used = median_of(at_128, "cpu_seconds/seconds");
    /* Without a quota the second is NaN, which fmin passes over. */
    double allowed = fmin(median_of(at_128, "cpus"), median_of(at_128, "cpu_quota"));

    struct words too_few =
        words_of("A verdict needs %d good samples of each case.", MIN_REPS_FOR_VERDICT);
    if (!ratio_has_verdict(gain))
        return found(LIMIT_UNKNOWN, xstrdup(too_few.text));
    if (median_of(at_128, DEVICE_SHARE) < MOSTLY_FROM_DEVICE)
        return found(
            LIMIT_MEMORY,
            xasprintf("Only %.0f%% of the reads reached the device. The rest came from "
                      "memory, so the CPUs were the limit and this says nothing about a "
                      "disk. Choose a folder on a real disk, or a file that is not cached.",
                      100 * median_of(at_128, DEVICE_SHARE)));
    if (ratio_is_better(gain))
        return found(LIMIT_PROCS,
                     xstrdup("The default P count leaves the disk underused, as dgraph found."));
    if (ratio_is_better(more_readers))
        return found(LIMIT_READERS, xasprintf("No clear gain: the number of readers was the limit. "
                                              "Four times as many give %s.",
                                              more.text));
    if (used >= CPUS_SATURATED * allowed)
        return found(LIMIT_CPUS,
                     xasprintf("No clear gain: the CPUs were the limit. At 128 Ps, %.2f "
                               "of %g were busy.",
                               used, allowed));
    if (ratio_is_worse(gain))
        return found(LIMIT_UNKNOWN,
                     xasprintf("128 Ps read less than the default does, with %.2f of "
                               "%g CPUs busy.",
                               used, allowed));
    if (!ratio_has_verdict(more_readers))
        return found(LIMIT_UNKNOWN, xstrdup(too_few.text));
    if (fmax(gain.value, more_readers.value) >= DISK_GAIN)
        return found(LIMIT_UNKNOWN, xasprintf("The samples vary too much to name a limit. Four "
                                              "times the readers give %s.",
                                              more.text));
    return found(LIMIT_DEVICE,
                 xasprintf("No clear gain: the device was the limit. At 128 Ps, %.2f of "
                           "%g CPUs were busy, and four times the readers give %s.",
                           used, allowed, more.text));
}

static void answer(struct report *report, const struct results *results,
                   const struct dgraph_shape *shape)
{
    const struct case_result *at_128 =
        results_case(results, shape->workload, TODAYS_GO, DGRAPH_PROCS);
    AUTO_FREE char *topic = with_origin(results, shape->label);
    if (at_128 && at_128->message && at_128->with[SAMPLE_OK] == 0) {
        report_answer(report, topic, "Not measured: %s", at_128->message);
        return;
    }
    AUTO_FREE char *explanation = dgraph_find(results, shape).explanation;
    report_answer(report, topic, "%s 128 Ps against %d: %s.", explanation, results->default_procs,
                  ratio_words(gain_at(results, shape->workload, TODAYS_GO, DGRAPH_PROCS)).text);
}

static void add_published(struct table *table, struct chart *chart)
{
    double gain_at_64 = (double)PUBLISHED_AT_64 / PUBLISHED_AT_4;
    double gain_at_128 = (double)PUBLISHED_AT_128 / PUBLISHED_AT_4;
    table_row(table);
    table_cell(table, "dgraph, published");
    table_cell(table, "%s", count_words(PUBLISHED_AT_4).text);
    table_cell(table, "%s", count_words(PUBLISHED_AT_128).text);
    table_cell(table, "%.2fx", gain_at_128);

    chart_series(chart, "dgraph, published");
    chart_point(chart, DGRAPH_CPUS, estimate_of_value(1));
    chart_point(chart, DGRAPH_PROCS / 2.0, estimate_of_value(gain_at_64));
    chart_point(chart, DGRAPH_PROCS, estimate_of_value(gain_at_128));
}

static struct words reads_at(const struct results *results, const char *workload,
                             const char *policy, int procs)
{
    const struct case_result *result = results_case(results, workload, policy, procs);
    return count_words(case_estimate(result, FIELD_THROUGHPUT).median);
}

static void add_curve(struct table *table, struct chart *chart, const struct results *results,
                      const char *name, const char *workload, const char *policy)
{
    struct curve curve = results_curve(results, workload, policy);
    if (curve.count == 0)
        return;
    table_texts(table, name, reads_at(results, workload, policy, results->default_procs).text,
                reads_at(results, workload, policy, DGRAPH_PROCS).text,
                ratio_words(gain_at(results, workload, policy, DGRAPH_PROCS)).text, NULL);

    chart_series(chart, name);
    for (const struct case_result *result = curve.cases; result < curve.cases + curve.count;
         result++) {
        struct ratio gain = gain_at(results, workload, policy, result->procs);
        if (!ratio_has_figure(gain))
            continue;
        bool is_base = result->procs == results->default_procs;
        chart_point(chart, result->procs, is_base ? estimate_of_value(1) : estimate_of_ratio(gain));
    }
}

static void add_measured(struct table *table, struct chart *chart, const struct results *results,
                         const struct dgraph_shape *shape, const char *policy)
{
    AUTO_FREE char *name =
        xasprintf("%s, %s", shape->label, results->machine ? origin_words(results).text : policy);
    add_curve(table, chart, results, name, shape->workload, policy);
}

/* `make dgraph` leaves runs of `tune` in some of these folders. */
static const struct badger_run {
    const char *folder, *label;
    bool is_fixed; /* as it is shipped, it has 128 Ps whatever it is told, and so no gain */
} badger_runs[] = {
    {"badger-128", "badger, fixed at 128 Ps", true},
    {"badger", "badger", false},
    {"badger-own-keys", "badger, own keys", false},
};

static bool add_badger_run(struct report *report, struct table *table, struct chart *chart,
                           const char *home, const struct badger_run *run)
{
    struct sl_error absent;
    AUTO_FREE char *folder = path_join(home, run->folder);
    struct results *badger = results_load(folder, &absent);
    if (!badger)
        return false;
    if (run->is_fixed)
        table_texts(table, run->label, "-",
                    reads_at(badger, WHOLE_PROGRAM, RUNNER_COMMAND, DGRAPH_PROCS).text, "-", NULL);
    else
        add_curve(table, chart, badger, run->label, WHOLE_PROGRAM, RUNNER_COMMAND);
    json_auto_t *warnings = folder_warnings(badger, IN_SUMMARY);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        report_warning(report, "On %s: %s", run->label,
                       json_string_value(json_array_get(warnings, i)));
    results_free(badger);
    return true;
}

static void add_badger(struct report *report, struct table *table, struct chart *chart,
                       const char *home)
{
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(badger_runs); i++)
        any |= add_badger_run(report, table, chart, home, &badger_runs[i]);
    if (any)
        report_paragraph(
            report, "badger is dgraph's own store. In its benchmark, 64 readers look up random "
                    "keys, whose 1 KiB values were evicted from the page cache before each run. "
                    "In version 2.2007 they all draw the same keys, so most reads still come from "
                    "memory. \"Own keys\" is our build with a seed for each reader.");
}

static void report_dgraph(struct report *report, const struct results *results)
{
    struct results *simulated = results_simulated_beside(results->folder);
    for (size_t i = 0; i < DGRAPH_SHAPE_COUNT; i++)
        answer(report, results, &dgraph_shapes[i]);
    for (size_t i = 0; simulated && i < DGRAPH_SHAPE_COUNT; i++)
        answer(report, simulated, &dgraph_shapes[i]);

    struct table *table = table_new();
    table_texts(table, "Reads per second", "default P", "128 Ps", "gain", NULL);
    struct chart *chart = chart_new(CHART_LINES, "dgraph", "Disk reads against GOMAXPROCS");
    chart_subtitle(chart, "Each line is relative to its own default: %d Ps here, %d at dgraph.",
                   results->default_procs, DGRAPH_CPUS);
    chart_panel(chart, "", "reads, against the default P count", AXIS_RATIO);
    for (size_t i = 0; i < DGRAPH_SHAPE_COUNT; i++) {
        add_measured(table, chart, results, &dgraph_shapes[i], TODAYS_GO);
        add_measured(table, chart, results, &dgraph_shapes[i], REAL_GO);
    }
    for (size_t i = 0; simulated && i < DGRAPH_SHAPE_COUNT; i++)
        add_measured(table, chart, simulated, &dgraph_shapes[i], TODAYS_GO);
    if (simulated)
        chart_subtitle(chart,
                       "The simulated lines are " TODAYS_GO " on %d cores, with a disk that "
                       "is simulated too.",
                       simulated->default_procs);
    results_free(simulated);

    report_section(report, "Beside dgraph's figures");
    report_paragraph(report,
                     "In 2017 dgraph fixed GOMAXPROCS at 128, after measuring 8 goroutines that "
                     "made buffered 1 KiB reads on 4 cores and an NVMe disk. Their figures count "
                     "requests at the device, in one run each. Ours count reads by the program.");
    add_badger(report, table, chart, results->folder);
    add_published(table, chart);
    chart_machine(chart, results);
    report_chart(report, chart);
    report_summary_table(report, table);
}

static struct case_pair *list_gains(const struct results *results, size_t *count)
{
    static const char *const policies[] = {TODAYS_GO, REAL_GO};
    struct case_pair *pairs = NULL;
    for (size_t i = 0; i < DGRAPH_SHAPE_COUNT; i++) {
        for (size_t j = 0; j < COUNT_OF(policies); j++) {
            struct curve curve = results_curve(results, dgraph_shapes[i].workload, policies[j]);
            pairs = pairs_add(pairs, count, curve_at(curve, DGRAPH_PROCS),
                              curve_at(curve, results->default_procs));
        }
    }
    return pairs;
}

/* Real Go runs only where dgraph published a figure. */
static const struct experiment study = {
    .kind = EXPERIMENT_STUDY,
    .name = "dgraph",
    .title = "Why dgraph chose 128 Ps",
    .about = "The database dgraph set GOMAXPROCS to 128 to read its disk faster. This page "
             "compares random reads at 128 Ps with the default, and with dgraph's own figures.",
    .series = {{NULL, THEIR_READERS ",randread", TODAYS_GO,
                .procs = {CORES, 2 * CORES, 4, 8, 16, 32, 64, 128}},
               {NULL, THEIR_READERS ",randread", REAL_GO, .procs = {CORES, 64, 128}},
               {NULL, THEIR_READS ":tasks=32", TODAYS_GO, .procs = {DGRAPH_PROCS}},
               {NULL, "randread:tasks=1024", TODAYS_GO, .procs = {SL_MAX_PROCS}}},
    .max_cpus = DGRAPH_CPUS,
    ON_THEIR_CORES,
    .report.answers = report_dgraph,
    .comparisons = list_gains,
};
EXPERIMENT(study);

bool reaches_the_device(const struct judgement *judgement)
{
    return median_of(judgement_case(judgement, DISK, CORES), DEVICE_SHARE) >= MOSTLY_FROM_DEVICE;
}

bool require_a_device(struct judgement *judgement)
{
    if (reaches_the_device(judgement))
        return true;
    double share = median_of(judgement_case(judgement, DISK, CORES), DEVICE_SHARE);
    if (isnan(share))
        judgement_untestable(judgement,
                             "This system does not say whether the reads reached a device.");
    else
        judgement_untestable(judgement,
                             "Only %.0f%% of the reads reached a device, and the rest came from "
                             "memory. Point --data-dir at a disk.",
                             100 * share);
    return false;
}

static void judge_dgraph(struct judgement *judgement)
{
    if (!require_a_device(judgement))
        return;
    const struct case_result *few = judgement_case(judgement, DISK, CORES);
    const struct case_result *many = judgement_case(judgement, DISK, DGRAPH_PROCS);
    struct ratio gain = case_ratio(many, few, FIELD_THROUGHPUT);
    bool is_their_shape = strcmp(many->workload, THEIR_READERS) == 0;
    judgement_say(judgement,
                  "P=128 makes %s reads a second and P=%d makes %s: %s. %s At P=128 the process "
                  "keeps %.1f of its %d cores busy.",
                  count_words(median_of(many, FIELD_THROUGHPUT)).text, judgement->cores,
                  count_words(median_of(few, FIELD_THROUGHPUT)).text, ratio_words(gain).text,
                  is_their_shape ? "dgraph found 1.84x in this shape, on 4 cores and an NVMe disk."
                                 : "This is not the shape that dgraph measured; dgraph-8 is.",
                  median_of(many, "cpu_seconds/seconds"), judgement->cores);
    judgement_require(judgement, ratio_at_least(gain, DISK_GAIN), "P=128 gains 1.2x");
}

#define DGRAPH_CRITERION "Throughput at P=128 is at least 1.2x of that at the core count."

static const struct experiment dgraph_claim = {
    DISK_CLAIM(13, "dgraph"),
    ON_THEIR_CORES,
    .statement = "128 Ps raise disk read throughput, with 256 direct readers.",
    .criterion = DGRAPH_CRITERION,
    .series = {{TODAYS_GO, "randread", TODAYS_GO, .procs = {CORES, 4 * CORES, DGRAPH_PROCS}}},
    .judge = judge_dgraph,
    .panels = {{"", FIELD_THROUGHPUT, "reads per second", .flags = 0}},
};
EXPERIMENT(dgraph_claim);

static const struct experiment dgraph_8_claim = {
    DISK_CLAIM(12, "dgraph-8"),
    ON_THEIR_CORES,
    .statement = "128 Ps raise disk read throughput in dgraph's own shape: 8 readers, buffered "
                 "reads of 1 KiB.",
    .criterion = DGRAPH_CRITERION,
    .series = {{TODAYS_GO, THEIR_READERS, TODAYS_GO, .procs = {CORES, 4 * CORES, DGRAPH_PROCS}}},
    .judge = judge_dgraph,
    .panels = {{"", FIELD_THROUGHPUT, "reads per second", .flags = 0}},
};
EXPERIMENT(dgraph_8_claim);
