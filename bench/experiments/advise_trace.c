/* Advice from a Go trace: replays it at the traced P count and, if that runs as the program did, at
 * the others. There are four ways to end without a prediction: the trace is unfit, the first replay
 * is too far from it, its two readings disagree, or timers hide what the program could do. */
#include "experiments/advise_trace.h"

#include "analysis/json_file.h"
#include "experiments/advice.h"
#include "gotrace/replay_script.h"
#include "host/procs.h"
#include "report/machine.h"
#include "util/alloc.h"
#include "util/files.h"

#include <math.h>

#define CHECK_FOLDER "check"
#define CAUTIOUS_REPLAY "replay"
#define HOPEFUL_REPLAY "replay:reading=hopeful"
#define TRACED_RATE 1e6 /* ops a second; see workloads/replay.c */
#define CHECK_TOLERANCE 0.2
#define READINGS_AGREE 1.3  /* the factor between their gains, at most */
#define LEAST_GAIN 1.15     /* less is within the usual error; see docs/gomaxprocs.md */
#define NOTABLE_WAITS 0.1   /* goroutines, on average */
#define NOTABLE_ARRIVALS 10 /* a second */

#define USE_TUNE "measure the program itself with `schedlab tune`"
#define USE_PROFILER                                                                               \
    "Record it again with the CPU profiler running (pprof.StartCPUProfile before trace.Start)"

/* ---- Before any replay ---- */

/* Unless told otherwise, the program had a CPU for each P. */
static int cpus_for(const struct sample_options *options, int traced_procs)
{
    return options->cpus || is_simulated(options) ? sample_cpus(options)
                                                  : (int)fmin(traced_procs, host_cpus());
}

/* NULL if there is nothing against the trace. */
static char *why_unfit(const struct script_facts *facts, const struct sample_options *options)
{
    int procs = (int)facts->procs;
    if (facts->procs_changed)
        return xstrdup("GOMAXPROCS changed during the trace. Record one in which it stays put.");
    if (procs > SL_MAX_PROCS)
        return xasprintf("The trace has %d Ps, and a replay at most %d.", procs, SL_MAX_PROCS);
    if (!is_simulated(options) && procs > host_cpus())
        return xasprintf("The trace has %d Ps, and there are only %d CPUs here. If its machine had "
                         "as many CPUs as Ps, run this there, or simulate it with --machine NAME "
                         "--cpus %d. If not, its threads seem to run while they wait for a CPU: "
                         "record it again at the default GOMAXPROCS.",
                         procs, host_cpus(), procs);
    if (facts->seconds < 0.1)
        return xstrdup("The trace is too short to show a steady load. Record a few seconds.");
    if (facts->goroutines == 0 || facts->busy_procs < 0.002)
        return xstrdup("The program did next to nothing during the trace. Record it under load.");
    if (facts->cpu_share < 0.65)
        return xasprintf("By the CPU samples, goroutines had a CPU for only %s of the time that "
                         "they seemed to run. Page faults, a CPU quota and other processes all "
                         "look so. Record it where it has its CPUs to itself, or " USE_TUNE ".",
                         share_words(facts->cpu_share).text);
    if (facts->backlog > 0.1 && facts->arrivals > 0)
        return xstrdup("Goroutines piled up during the trace, so much of their work is not in it. "
                       "Record it under a load that it keeps up with, or " USE_TUNE ".");
    if (facts->unsteadiness > 0.25)
        return xstrdup("The program's mix of computing and system calls changed during the trace. "
                       "Record one steady phase, or " USE_TUNE ".");
    return NULL;
}

/* ---- The cases ---- */

static const struct script_facts *facts_of(const struct sweep *sweep, struct sl_error *error)
{
    const char *path = sweep->options.go_trace;
    const struct script *script = replay_script_of(path ? path : "", error);
    return script ? &script->facts : NULL;
}

/* As near to the traced machine as can be: --cpus, --cpu-quota and --machine ask about another. */
static bool add_check(const struct request *request, const struct results *first,
                      struct sweep *sweep, struct sl_error *error)
{
    (void)request;
    (void)first;
    const struct script_facts *facts = facts_of(sweep, error);
    if (!facts)
        return false;
    sweep->study = NULL;
    sweep->no_control = true;
    sweep->options.cpus = (int)facts->procs;
    sweep->options.cpu_quota = 0;
    if (facts->procs <= host_cpus())
        sweep->options.machine = (struct machine_profile){0};
    return sweep_add(sweep, CAUTIOUS_REPLAY, TODAYS_GO, (int)facts->procs, error);
}

/* The replay's speed at the traced P count, where the program's was 1. NaN without a sample. */
static double checked_speed(const struct results *check)
{
    if (!check || check->case_count == 0)
        return NAN;
    return case_estimate(check->cases, FIELD_THROUGHPUT).median / TRACED_RATE;
}

static bool check_passes(double speed)
{
    return fabs(speed - 1) <= CHECK_TOLERANCE;
}

static bool add_curves(const struct request *request, const struct results *check,
                       struct sweep *sweep, struct sl_error *error)
{
    const struct script_facts *facts = facts_of(sweep, error);
    if (!facts)
        return false;
    int cpus = sweep->options.cpus = cpus_for(&sweep->options, (int)facts->procs);
    int usual = go_default_procs(cpus, sample_quota(&sweep->options));
    if (!check_passes(checked_speed(check))) {
        sweep->reps = 1; /* only so that the folder has a report */
        sweep->no_control = true;
        return sweep_add(sweep, CAUTIOUS_REPLAY, TODAYS_GO, usual, error);
    }
    struct procs_list list = procs_list_on(&request->procs, cpus);
    double last = fmin(fmax(2 * facts->goroutines - 1, 4 * cpus), SL_MAX_PROCS);
    for (int procs = 1; request->procs.count == 0 && procs <= last; procs *= 2)
        if (8 * procs >= usual)
            procs_list_add(&list, procs);
    procs_list_add(&list, usual);
    bool has_doubts =
        facts->doubtful_calls + facts->network_waits + facts->mutex_waits > NOTABLE_WAITS;
    while (facts->heap_procs > 0 && list.procs[list.count - 1] > fmax(facts->heap_procs, usual))
        list.count--;
    for (size_t i = 0; i < list.count; i++)
        if (!sweep_add(sweep, CAUTIOUS_REPLAY, TODAYS_GO, list.procs[i], error) ||
            (has_doubts && !sweep_add(sweep, HOPEFUL_REPLAY, TODAYS_GO, list.procs[i], error)))
            return false;
    return true;
}

/* ---- The prediction ---- */

struct prediction {
    struct advice advice; /* by the cautious reading */
    struct curve hopeful; /* empty if the trace has only one reading */
    double checked_speed;
    double check_lost; /* the share of the CPUs' time that a hypervisor or other work took */
    enum { PREDICTED, CHECK_FAILED, ONLY_BOUNDS, PACED } outcome;
};

static double fact(const struct prediction *prediction, const char *name)
{
    return case_greatest(prediction->advice.choice.at_default,
                         words_of("metrics.traced_%s", name).text);
}

static bool gives_figures(const struct prediction *prediction)
{
    return prediction->outcome == PREDICTED || prediction->outcome == ONLY_BOUNDS;
}

struct bounds {
    double low, high;
};

/* The gains of the two readings, each over its own default. */
static struct bounds bounds_at(const struct prediction *prediction, int procs)
{
    const struct advice *advice = &prediction->advice;
    double cautious =
        case_advantage(curve_at(advice->curve, procs), advice->choice.at_default).value;
    double hopeful = case_advantage(curve_at(prediction->hopeful, procs),
                                    curve_at(prediction->hopeful, advice->default_procs))
                         .value;
    return (struct bounds){fmin(cautious, hopeful), fmax(cautious, hopeful)};
}

/* The program was short of Ps, yet with Ps and CPUs to spare the replay is no faster. */
static bool is_held_back_by_timers(const struct prediction *prediction)
{
    const struct advice *advice = &prediction->advice;
    if (!advice->choice.at_default || advice->choice.change == HOLDS)
        return false;
    const struct case_result *widest = &advice->curve.cases[advice->curve.count - 1];
    return fact(prediction, "arrivals") > NOTABLE_ARRIVALS &&
           fact(prediction, "idle_share") < 0.2 &&
           case_estimate(widest, "cpu_seconds/seconds").median <
               0.8 * fmin(fact(prediction, "procs"), advice->default_procs);
}

static struct prediction predict(const struct results *results)
{
    struct prediction prediction = {
        .advice = advice_of_curve(results_curve(results, CAUTIOUS_REPLAY, TODAYS_GO),
                                  go_default_procs_of(results)),
        .hopeful = results_curve(results, HOPEFUL_REPLAY, TODAYS_GO),
    };
    struct advice *advice = &prediction.advice;
    advice->basis = "predicted";
    advice->measures[0].label = "replayed progress (trace: 1M)";
    if (advice->choice.change == HOLDS && advice->choice.gain.value < LEAST_GAIN) {
        advice->choice.change = UNCLEAR;
        advice->choice.chosen = advice->choice.at_default;
        advice->procs = advice->default_procs;
    }
    AUTO_FREE char *folder = path_join(results->folder, CHECK_FOLDER);
    struct sl_error absent;
    struct results *check = results_load(folder, &absent);
    prediction.checked_speed = checked_speed(check);
    if (check && check->case_count > 0)
        prediction.check_lost = fmax(case_estimate(check->cases, "withheld_share").median,
                                     case_estimate(check->cases, "other_load_share").median);
    results_free(check);
    for (size_t i = 0; i < advice->curve.count; i++) {
        struct bounds bounds = bounds_at(&prediction, advice->curve.cases[i].procs);
        if (bounds.high > READINGS_AGREE * bounds.low)
            prediction.outcome = ONLY_BOUNDS;
    }
    if (is_held_back_by_timers(&prediction))
        prediction.outcome = PACED;
    if (!check_passes(prediction.checked_speed))
        prediction.outcome = CHECK_FAILED;
    return prediction;
}

static const char *doubt_of(const struct prediction *prediction)
{
    if (fact(prediction, "doubtful_calls") > NOTABLE_WAITS)
        return "It cannot tell whether system calls computed or waited. " USE_PROFILER
               " for five seconds or more, or " USE_TUNE ".";
    if (fact(prediction, "mutex_waits") > fact(prediction, "network_waits"))
        return "It does not show how long a contended mutex is held. To know, " USE_TUNE ".";
    return "It cannot tell a wait for the network from a wait for a P. Record it under a lighter "
           "load, or " USE_TUNE ".";
}

static bool sleeps_stand_for_a_disk(const struct prediction *prediction)
{
    return fact(prediction, "file_waits") > NOTABLE_WAITS &&
           isnan(case_greatest(prediction->advice.choice.at_default, "metrics.device_share"));
}

static char *reason_of(const struct prediction *prediction)
{
    const struct advice *advice = &prediction->advice;
    if (prediction->outcome == PREDICTED && advice->choice.change == UNCLEAR)
        return xasprintf(
            "Keep the default, GOMAXPROCS=%d. No other value beats it by more than the "
            "error of a replay. The best, %d, gives %s.",
            advice->procs, advice->choice.rival->procs, ratio_words(advice->choice.gain).text);
    if (prediction->outcome == PREDICTED && advice->procs > advice->default_procs &&
        sleeps_stand_for_a_disk(prediction)) {
        AUTO_FREE char *reason = advice_reason(advice);
        return xasprintf(
            "%s That needs a disk with room for the added load, which a trace cannot show.",
            reason);
    }
    if (prediction->outcome == PREDICTED || !advice->choice.at_default)
        return advice_reason(advice);
    if (prediction->outcome == CHECK_FAILED && prediction->checked_speed < 1 &&
        prediction->check_lost > 0.1)
        return xasprintf(
            "No prediction. At the traced P count, the replay ran at %s of the "
            "program's speed, while other work or the hypervisor took %s of the CPU time. Try "
            "again on an idle machine; on a virtual one, add --idle-spinners on.",
            share_words(prediction->checked_speed).text, share_words(prediction->check_lost).text);
    if (prediction->outcome == CHECK_FAILED)
        return xasprintf("No prediction. At the traced P count, the replay ran at %s of the "
                         "program's speed, and it must be within 20%%. Record a longer trace of a "
                         "steady load, with the CPU profiler running, and replay it on an idle "
                         "machine; or " USE_TUNE ".",
                         share_words(prediction->checked_speed).text);
    if (prediction->outcome == PACED)
        return xstrdup("No prediction. The program was short of Ps, but timers set its pace, and "
                       "work that it turned away is not in the trace. To know, " USE_TUNE ".");
    int widest = advice->default_procs;
    struct bounds most = {1, 1};
    for (size_t i = 0; i < advice->curve.count; i++) {
        struct bounds bounds = bounds_at(prediction, advice->curve.cases[i].procs);
        if (bounds.high / bounds.low > most.high / most.low) {
            most = bounds;
            widest = advice->curve.cases[i].procs;
        }
    }
    return xasprintf("No prediction, only bounds: by this trace, GOMAXPROCS=%d gives from %sx to "
                     "%sx the default's throughput. %s",
                     widest, factor_words(most.low).text, factor_words(most.high).text,
                     doubt_of(prediction));
}

/* What the replay had to assume, where that matters for this trace. */
static json_t *assumptions_of(const struct prediction *prediction)
{
    json_t *list = must_have(json_array());
    const struct advice *advice = &prediction->advice;
    const struct {
        bool applies;
        const char *text;
    } rows[] = {
        {fact(prediction, "cpu_samples") == 0,
         "The trace has no CPU samples, so page faults and waits for a CPU count as computing."},
        {sleeps_stand_for_a_disk(prediction),
         "Calls on files are replayed as sleeps, as on a disk that never slows down. A real one "
         "may gain less. With --file, reads are replayed as real reads of that file."},
        {fact(prediction, "arrivals") > NOTABLE_ARRIVALS,
         "Timers set the pace of some work, and the replay keeps that pace. The trace does not "
         "show how much work the program turned away, if any."},
        {fact(prediction, "idle_share") > 0.5,
         "A P was idle for most of the trace, so Ps did not limit the program at this load. To "
         "learn what it could do at most, record it under full load."},
        {fact(prediction, "runtime_share") > 0.1,
         "The collector and the rest of Go's runtime took over a tenth of the running time. The "
         "replay keeps that share, which in Go changes with GOMAXPROCS."},
        {json_figure(json_object_get(advice->curve.cases->results->run, "machine"), "cpus") >
             fact(prediction, "procs"),
         "There are more CPUs here than the trace had Ps. Contention for locks and memory that "
         "only they would bring is not in the trace."},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (rows[i].applies)
            json_array_append_new(list, json_string(rows[i].text));
    double most = fact(prediction, "heap_procs");
    if (most > 0 && most < SL_MAX_PROCS)
        json_array_append_new(
            list,
            json_sprintf("Nothing is predicted above GOMAXPROCS=%.0f. Each P keeps some memory, "
                         "and with a heap this small, more would make Go collect far more often.",
                         fmax(most, advice->default_procs)));
    return list;
}

/* ---- JSON and the report ---- */

static json_t *with_own_keys(json_t *object, json_t *check, json_t *bounds)
{
    json_object_set_new(object, "replayed", json_true());
    json_object_set_new(object, "check", check);
    json_object_set_new(object, "bounds", bounds);
    return object;
}

static json_t *prediction_json(const struct results *results)
{
    struct prediction prediction = predict(results);
    const struct advice *advice = &prediction.advice;
    AUTO_FREE char *plain_reason = reason_of(&prediction);
    AUTO_FREE char *reason = with_origin(results, plain_reason);
    json_t *warnings = folder_warnings(results, IN_PAGE | IN_SUMMARY);
    json_auto_t *assumptions = advice->choice.at_default && gives_figures(&prediction)
                                   ? assumptions_of(&prediction)
                                   : NULL;
    json_array_extend(warnings, assumptions);
    json_t *bounds = json_array();
    for (size_t i = 0; gives_figures(&prediction) && i < prediction.hopeful.count; i++) {
        int procs = prediction.hopeful.cases[i].procs;
        struct bounds gain = bounds_at(&prediction, procs);
        json_array_append_new(bounds, json_pack("{si so so}", "procs", procs, "low",
                                                json_from_figure(gain.low), "high",
                                                json_from_figure(gain.high)));
    }
    return with_own_keys(prediction.outcome == PREDICTED && advice->choice.at_default
                             ? advice_json(advice, reason, warnings)
                             : no_advice_json(advice->default_procs, reason, warnings),
                         json_from_figure(prediction.checked_speed), bounds);
}

static struct chart *bounds_chart(const struct prediction *prediction,
                                  const struct results *results)
{
    struct chart *chart = chart_new(CHART_LINES, "advice", "The trace allows only bounds");
    chart_panel(chart, "", prediction->advice.measures[0].label, 0);
    chart_curve(chart, "cautious reading", prediction->advice.curve, FIELD_THROUGHPUT);
    chart_curve(chart, "hopeful reading", prediction->hopeful, FIELD_THROUGHPUT);
    chart_machine(chart, results);
    return chart;
}

static void report_prediction(struct report *report, const struct results *results)
{
    struct prediction prediction = predict(results);
    const struct advice *advice = &prediction.advice;
    AUTO_FREE char *reason = reason_of(&prediction);
    report_answer(report, "Advice", "%s", reason);
    if (!advice->choice.at_default || !gives_figures(&prediction))
        return;
    report_answer(report, "The replay",
                  "These figures are from a replay of %s of the trace, on %d CPUs, and not from "
                  "the program. At the traced GOMAXPROCS=%.0f it ran at %s of the program's speed. "
                  "An interval holds only the replay's noise. To confirm a gain, " USE_TUNE ".",
                  duration_words(fact(&prediction, "seconds") * SL_SECOND).text,
                  go_old_default_procs_of(results), fact(&prediction, "procs"),
                  share_words(prediction.checked_speed).text);
    json_auto_t *assumptions = assumptions_of(&prediction);
    for (size_t i = 0; i < json_array_size(assumptions); i++)
        report_warning(report, "%s", json_string_value(json_array_get(assumptions, i)));
    report_section(report, "What the replay gives");
    struct chart *chart = prediction.outcome == PREDICTED
                              ? advice_chart(advice, "advice", TODAYS_GO)
                              : bounds_chart(&prediction, results);
    chart_subtitle(chart, "A replay of a Go trace, and not the program itself.");
    report_chart(report, chart);
    if (prediction.outcome == PREDICTED)
        report_summary_table(report, advice_costs(advice));
}

static const struct experiment advise_trace = {
    .kind = EXPERIMENT_STUDY,
    .name = "advise-trace",
    .title = "Which GOMAXPROCS suits this trace",
    .about = "This page compares P counts on a replay of your program's trace.",
    .resumed_by = "sweep",
    .first = {add_check, CHECK_FOLDER, .purpose = "First, replaying at the traced P count."},
    .second.add_cases = add_curves,
    .report.answers = report_prediction,
    .json = prediction_json,
};
EXPERIMENT(advise_trace);

enum exit_status advise_from_trace(const struct request *request, bool json)
{
    struct sl_error error;
    const struct sample_options *options = &request->sweep.options;
    const struct script_facts *facts = facts_of(&request->sweep, &error);
    if (!facts)
        return refuse("%s", error.text);
    AUTO_FREE char *why = why_unfit(facts, options);
    if (!why)
        return experiment_run(&advise_trace, request, json);
    AUTO_FREE char *reason = xasprintf("No prediction. %s", why);
    int usual = go_default_procs(cpus_for(options, (int)facts->procs), sample_quota(options));
    json_auto_t *answer =
        with_own_keys(no_advice_json(usual, reason, json_array()), json_null(), json_array());
    AUTO_FREE char *text = json ? json_dumps(answer, 0) : xstrdup(reason);
    puts(text);
    return EXIT_OK;
}
