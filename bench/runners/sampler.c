/* The sampler: prepares what a set of cases needs, then takes one sample at a time. */
#include "runners/sampler.h"

#include "gotrace/replay_script.h"
#include "host/cpu_ticks.h"
#include "runners/plugin.h"
#include "runners/runner.h"
#include "runners/simulator.h"
#include "sample/data_file.h"
#include "sample/record.h"
#include "util/alloc.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Each trial takes about 0.4 ms, so the fastest was most likely never descheduled. */
enum { CALIBRATION_TRIALS = 50, CALIBRATION_ROUNDS = 200000 };

enum { MAX_SUSPENSIONS = 5 }; /* of one sample, before it fails */

/* For estimates only; all are guesses from samples on two cores. */
#define TYPICAL_OVERHEAD_SECONDS 0.07 /* starting, warming up and ending */
#define TYPICAL_JOB_SECONDS 0.6
#define TYPICAL_ROUNDS_PER_NS 0.5

struct sampler {
    struct sample_options options;
    char *data_folder; /* NULL unless a case reads our own file */
    FILE *script;      /* a file in memory; NULL unless a case replays */
    struct quota *quota;
    struct idle_spinners *spinners; /* NULL if they are off */
};

bool case_can_run_on(const struct bench_case *bench_case, const struct sample_options *options,
                     struct sl_error *why_not)
{
    return (!is_simulated(options) || simulator_can_run(bench_case, why_not)) &&
           case_can_run(bench_case, why_not);
}

static bool resolve_on(const struct bench_case *bench_case, const struct sample_options *options,
                       struct resolved_case *resolved, struct sl_error *error)
{
    return case_resolve(bench_case->workload, bench_case->policy, sample_cpus(options), resolved,
                        error);
}

static double quota_of(const struct sampler *sampler)
{
    return is_simulated(&sampler->options) ? sampler->options.cpu_quota
                                           : quota_cpus(sampler->quota);
}

/* Fills in all of `sample` but its seed, file and pointers. */
static struct timing plan_sample(const struct resolved_case *resolved, int procs,
                                 const struct sample_options *options, double quota,
                                 struct sl_sample *sample)
{
    int cpus = sample_cpus(options);
    sample->window_ns = options->window_ns;
    sample->capacity = quota > 0 ? fmin(quota, cpus) : cpus;
    sample->rounds_per_ns =
        options->rounds_per_ns > 0 ? options->rounds_per_ns : TYPICAL_ROUNDS_PER_NS;
    struct sl_sample asked = *sample;
    asked.settings = &resolved->workload.settings;
    struct timing timing =
        timing_plan(resolved->workload.workload, &asked, procs, sample->capacity < cpus);
    sample->window_ns = timing.window_ns;
    return timing;
}

static int64_t file_size_of(const struct sl_workload_choice *chosen)
{
    return chosen->workload->file_size ? chosen->workload->file_size(&chosen->settings) : 0;
}

double case_expected_seconds(const struct bench_case *bench_case,
                             const struct sample_options *shared_options)
{
    const struct sample_options own = case_options(bench_case, shared_options), *options = &own;
    struct resolved_case resolved;
    struct sl_error error;
    if (!resolve_on(bench_case, options, &resolved, &error) ||
        !case_can_run_on(bench_case, options, &error))
        return 0;
    bool is_whole_job = resolved.workload.workload->flags & SL_WHOLE_JOB;
    if (is_simulated(options))
        return simulator_expected_seconds(options, is_whole_job);
    if (is_whole_job)
        return TYPICAL_JOB_SECONDS;
    struct sl_sample sample = {0};
    struct timing timing =
        plan_sample(&resolved, bench_case->procs, options, options->cpu_quota, &sample);
    if (!timing_is_feasible(&timing, options->window_ns, &error))
        return 0;
    return (double)timing_expected_ns(&timing) / SL_SECOND + TYPICAL_OVERHEAD_SECONDS;
}

static double calibrate(void)
{
    int64_t fastest = INT64_MAX;
    for (int trial = 0; trial < CALIBRATION_TRIALS; trial++) {
        int64_t start = sl_now();
        volatile uint64_t answer = sl_work_of_rounds(CALIBRATION_ROUNDS).answer;
        (void)answer;
        int64_t took = sl_now() - start;
        fastest = took > 0 && took < fastest ? took : fastest;
    }
    return (double)CALIBRATION_ROUNDS / (double)fastest;
}

static bool prepare_script(struct sampler *sampler, const char *workload, struct sl_error *error)
{
    if (!sampler->options.go_trace)
        return sl_fail(error, "%s needs --go-trace, an execution trace of a Go program", workload);
    const struct script *script = replay_script_of(sampler->options.go_trace, error);
    if (!script || sampler->script)
        return script;
    sampler->script = fdopen(memfd_create("script", MFD_CLOEXEC), "w");
    return (sampler->script && fwrite(script, script_bytes(script), 1, sampler->script) == 1 &&
            fflush(sampler->script) == 0) ||
           sl_fail(error, "cannot keep the script of the replay: %m");
}

static bool prepare_case(struct sampler *sampler, const struct bench_case *bench_case,
                         int64_t *latest_size, struct sl_error *error)
{
    const struct sample_options own = case_options(bench_case, &sampler->options), *options = &own;
    struct resolved_case resolved;
    if ((bench_case->cpus && !sample_check_cpus(options, error)) ||
        !resolve_on(bench_case, options, &resolved, error) ||
        !plugin_is_compiled_for(resolved.workload.workload, is_simulated(options), error) ||
        !plugin_is_compiled_for(resolved.policy_origin, is_simulated(options), error))
        return false;
    if (!resolved.runner->can_trace && (options->trace || options->schedtrace_ns > 0))
        return sl_fail(error, "--trace and --schedtrace need a policy, and '%s' is a %s",
                       resolved.runner->name, resolved.runner->kind);
    const struct sl_workload *workload = resolved.workload.workload;
    if (workload->flags & SL_NEEDS_GO_TRACE)
        return prepare_script(sampler, workload->name, error);
    int64_t size = file_size_of(&resolved.workload);
    struct sl_error why_not;
    if (size == 0 || size == *latest_size || options->file || is_simulated(options) ||
        !case_can_run(bench_case, &why_not))
        return true;
    *latest_size = size;
    if (!sampler->data_folder)
        sampler->data_folder = data_folder(options->data_dir, error);
    return sampler->data_folder && data_file_ensure(sampler->data_folder, size, error);
}

struct sampler *sampler_open(struct sample_options *options, const struct bench_case *cases,
                             size_t case_count, struct sl_error *error)
{
    if (!sample_check_options(options, error))
        return NULL;
    if (is_simulated(options)) {
        options->rounds_per_ns = 1 / options->machine.round;
        options->idle_spinners = SPINNERS_OFF;
    }
    if (options->rounds_per_ns <= 0)
        options->rounds_per_ns = calibrate();
    struct sampler *sampler = xcalloc(1, sizeof *sampler);
    sampler->options = *options;
    sampler->quota = quota_open(is_simulated(options) ? 0 : options->cpu_quota, error);
    bool ready = sampler->quota != NULL;
    int64_t latest_size = 0;
    for (size_t i = 0; ready && i < case_count; i++)
        ready = prepare_case(sampler, &cases[i], &latest_size, error);
    if (ready &&
        (!options->trace || sample_check_trace(options, error)) && /* it may name the data file */
        idle_spinners_start(&options->idle_spinners, options->cpus, &sampler->spinners, error))
        return sampler;
    sampler_close(sampler);
    return NULL;
}

void sampler_close(struct sampler *sampler)
{
    if (!sampler)
        return;
    idle_spinners_stop(sampler->spinners);
    quota_close(sampler->quota);
    if (sampler->script)
        fclose(sampler->script);
    free(sampler->data_folder);
    free(sampler);
}

static void complete_request(const struct sampler *sampler, const struct resolved_case *resolved,
                             struct sample_request *request)
{
    const struct sample_options own = case_options(&request->bench_case, &sampler->options),
                                *options = &own;
    unsigned flags = resolved->workload.workload->flags;
    request->times_itself = resolved->runner->times_itself || (flags & SL_WHOLE_JOB);
    request->judged_by_latency = flags & SL_JUDGED_BY_LATENCY;
    /* Without an answer the throughput is still known, but the tail latency is not. */
    request->must_answer = resolved->runner->always_answers || request->judged_by_latency;
    request->always_preempts = resolved->runner->always_preempts;
    request->has_counters = resolved->runner->has_counters;
    for (size_t i = 0; resolved->policy_counters && resolved->policy_counters[i]; i++)
        snprintf(request->policy_counters[i], SL_MAX_NAME, "%s", resolved->policy_counters[i]);
    request->has_histogram = flags & SL_PROBE;
    request->schedtrace_ns = options->schedtrace_ns;
    request->deadline_ns = options->deadline_ns;
    request->default_procs = sample_default_procs(options);
    request->file_size = file_size_of(&resolved->workload);

    struct sl_sample *sample = &request->sample;
    request->timing =
        plan_sample(resolved, request->bench_case.procs, options, quota_of(sampler), sample);
    sample->own_file = !options->file && sampler->data_folder && request->file_size > 0;
    AUTO_FREE char *own_file =
        sample->own_file ? data_file_path(sampler->data_folder, request->file_size) : NULL;
    if (own_file || options->file)
        snprintf(request->file, sizeof request->file, "%s", own_file ? own_file : options->file);
    if (is_simulated(options))
        simulator_complete_request(options, request);
    if (options->trace)
        snprintf(request->trace, sizeof request->trace, "%s", options->trace);
    if (flags & SL_NEEDS_GO_TRACE)
        snprintf(request->script, sizeof request->script, "/proc/%d/fd/%d", getpid(),
                 fileno(sampler->script));
    copy_library_of(resolved->workload.workload, request->libraries[0]);
    copy_library_of(resolved->policy_origin, request->libraries[1]);
    request->guards_hooks = plugin_needs_guards(resolved->policy_origin);
}

static json_t *settings_json(const struct sl_settings *settings)
{
    json_t *object = json_object();
    for (size_t i = 0; i < settings->count; i++) {
        const struct sl_setting_value *item = &settings->items[i];
        char text[SL_MAX_VALUE];
        sl_value_format(&item->about, item->value, text);
        json_object_set_new(object, item->about.name,
                            item->about.kind == SL_COUNT ? json_integer(item->value)
                                                         : json_from_text(text));
    }
    return object;
}

/* The keys that say what was run. `resolved` is NULL if the names stand for nothing. */
static json_t *new_record(const struct sampler *sampler, const struct sample_request *request,
                          const struct resolved_case *resolved, int rep)
{
    const struct bench_case *bench_case = &request->bench_case;
    json_t *record = must_have(
        json_pack("{s:o, s:o, s:i, s:i, s:o}", "workload", json_from_text(bench_case->workload),
                  "policy", json_from_text(bench_case->policy), "procs", bench_case->procs, "rep",
                  rep, "seed", json_sprintf("%" PRIu64, request->sample.seed)));
    if (resolved) {
        const struct sl_workload *workload = resolved->workload.workload;
        const char *judged_by = workload->flags & SL_JUDGED_BY_LATENCY ? "p99" : "throughput";
        json_object_set_new(record, "runner", json_string(resolved->runner->kind));
        json_object_set_new(record, "settings", settings_json(&resolved->workload.settings));
        json_object_set_new(record, "policy_settings", settings_json(&resolved->settings));
        json_object_set_new(record, "op", json_from_text(workload->op));
        json_object_set_new(record, "judged_by", json_string(judged_by));
    }
    if (is_simulated(&sampler->options))
        simulator_label(record, &sampler->options.machine);
    double quota = quota_of(sampler);
    json_object_set_new(record, "cpus", json_integer(request->cpus));
    json_object_set_new(record, "cpu_quota", quota > 0 ? json_real(quota) : json_null());
    json_object_set_new(record, "idle_spinners", json_boolean(sampler->spinners));
    return record;
}

/* Ends the process, and writes what became of it. */
static void conclude(struct child *child, const struct measurement *measurement,
                     struct sl_error *failure, json_t *record)
{
    child_end(child);
    struct meter *meter = &child->shared->meter;
    meter->message[sizeof meter->message - 1] = '\0';
    uint32_t state = atomic_load(&meter->state);
    if (state == METER_SKIPPED || state == METER_FAILED) {
        record_set_outcome(record, state == METER_SKIPPED ? "skipped" : "failed", meter->message);
    } else if (measurement) {
        record_set_measurement(record, child->shared, measurement);
    } else if (child->event == CHILD_EXITED) {
        child_last_words(child, failure);
        record_set_outcome(record, "failed", failure->text);
        return;
    } else {
        record_set_outcome(record, "failed", failure->text);
    }
    child_echo(child);
}

/* Completes the record, unless it returns CHILD_INTERRUPTED or CHILD_SUSPENDED, or finds that ops
 * are long, which it writes into the request. */
static enum child_event take_sample(const struct sampler *sampler, struct sample_request *request,
                                    json_t *record)
{
    struct child child;
    struct sl_error failure = {0};
    bool simulated = is_simulated(&sampler->options);
    int cpus = simulated ? 0 : case_options(&request->bench_case, &sampler->options).cpus;
    struct cpu_ticks ticks = cpu_ticks_read("/proc", cpus);
    if (child_start(&child, request, sampler->quota, cpus, &failure)) {
        struct measurement measurement;
        bool measured =
            (simulated ? simulator_await : window_measure)(&child, &measurement, &failure);
        child_end(&child); /* its CPU time counts as ours only once it has been waited for */
        if (!simulated) {
            struct cpu_ticks after = cpu_ticks_read("/proc", cpus);
            measurement.withheld_share = cpu_withheld_share(ticks, after);
            measurement.other_load_share = cpu_other_load_share(ticks, after);
        }
        if (child.event == CHILD_FINE && measurement.long_op_ns > 0)
            timing_set_long_op(&request->timing, measurement.long_op_ns);
        else if (child.event == CHILD_FINE || child.event == CHILD_EXITED)
            conclude(&child, measured ? &measurement : NULL, &failure, record);
    } else {
        record_set_outcome(record, "failed", failure.text);
    }
    child_close(&child);
    return child.event;
}

json_t *sampler_run(struct sampler *sampler, const struct bench_case *bench_case, int rep)
{
    const struct sample_options options = case_options(bench_case, &sampler->options);
    struct sample_request request = {.bench_case = *bench_case,
                                     .cpus = sample_cpus(&options),
                                     .sample.seed = first_seed(&options) + (uint64_t)rep};
    struct resolved_case resolved;
    struct sl_error error;
    bool known = resolve_on(bench_case, &options, &resolved, &error);
    json_t *record = new_record(sampler, &request, known ? &resolved : NULL, rep);
    if (!known || !case_can_run_on(bench_case, &options, &error)) {
        record_set_outcome(record, known ? "skipped" : "failed", error.text);
        return record;
    }
    if (resolved.runner->take) {
        struct outside_sample sample = {&options, sampler->quota, bench_case->procs,
                                        resolved.is_control};
        if (resolved.runner->take(&sample, record))
            return record;
        json_decref(record);
        return NULL;
    }
    complete_request(sampler, &resolved, &request);
    if (!timing_is_feasible(&request.timing, sampler->options.window_ns, &error))
        record_set_outcome(record, "skipped", error.text);
    int suspensions = 0;
    while (!json_object_get(record, "status")) {
        enum child_event event = take_sample(sampler, &request, record);
        if (event == CHILD_INTERRUPTED) {
            json_decref(record);
            return NULL;
        }
        if (event == CHILD_SUSPENDED && ++suspensions == MAX_SUSPENSIONS) {
            sl_fail(&error, "it was stopped or frozen in each of %d attempts", MAX_SUSPENSIONS);
            record_set_outcome(record, "failed", error.text);
        }
    }
    if (suspensions > 0)
        json_object_set_new(record, "suspensions", json_integer(suspensions));
    return record;
}
