/* Parsers for the values of options, and the options that several commands share. */
#include "cli/options.h"

#include "experiments/simulation_beside.h"
#include "host/quota.h"
#include "runners/machines.h"
#include "sweep/folder.h"

#include <stdlib.h>
#include <string.h>

struct request request;

static bool value_of(const struct command_option *option, struct sl_setting about, const char *text,
                     int64_t *value, struct sl_error *error)
{
    char name[SL_MAX_NAME];
    snprintf(name, sizeof name, "--%s", option->name);
    about.name = name;
    return sl_value_parse(&about, text, value, error);
}

bool parse_flag(const struct command_option *option, const char *text, struct sl_error *error)
{
    struct sl_setting truth = {.kind = SL_CHOICE, .choices = "false|true|0|1|no|yes|off|on"};
    int64_t choice = 1;
    if (text && !value_of(option, truth, text, &choice, error))
        return false;
    *(bool *)option->target = choice % 2 == 1;
    return true;
}

bool parse_text(const struct command_option *option, const char *text, struct sl_error *error)
{
    (void)error;
    *(const char **)option->target = text;
    return true;
}

bool parse_path(const struct command_option *option, const char *text, struct sl_error *error)
{
    return text[0] ? parse_text(option, text, error)
                   : sl_fail(error, "--%s: the path is empty", option->name);
}

bool parse_int64(const struct command_option *option, const char *text, struct sl_error *error)
{
    return value_of(option, option->limits, text, option->target, error);
}

bool parse_int(const struct command_option *option, const char *text, struct sl_error *error)
{
    int64_t value = 0;
    bool parsed = value_of(option, option->limits, text, &value, error);
    *(int *)option->target = (int)value;
    return parsed;
}

bool parse_names(const struct command_option *option, const char *text, struct sl_error *error)
{
    struct word_list *list = option->target;
    size_t before = list->count;
    word_list_add(list, text);
    return list->count > before ||
           sl_fail(error, "--%s: no name in '%s'; 'schedlab list' shows them", option->name, text);
}

bool parse_procs(const struct command_option *option, const char *text, struct sl_error *error)
{
    return procs_list_parse(option->target, text, error) ||
           sl_fail(error, "--%s: %s", option->name, error->text);
}

bool parse_procs_or_cpus(const struct command_option *option, const char *text,
                         struct sl_error *error)
{
    return procs_list_parse_or_cpus(option->target, text, error) ||
           sl_fail(error, "--%s: %s", option->name, error->text);
}

bool parse_cpu_list(const struct command_option *option, const char *text, struct sl_error *error)
{
    return request_set_cpus(option->target, text, error) ||
           sl_fail(error, "--%s: %s", option->name, error->text);
}

static bool parse_seed(const struct command_option *option, const char *text,
                       struct sl_error *error)
{
    request.sweep.options.has_seed = true;
    return parse_int64(option, text, error);
}

static bool parse_quota(const struct command_option *option, const char *text,
                        struct sl_error *error)
{
    char *end = NULL;
    double quota = strtod(text, &end);
    end += strspn(end, " ");
    if (*end == 'm' || *end == 'M') { /* Kubernetes' thousandths; millions are out of range */
        quota /= 1000;
        end++;
    }
    *(double *)option->target = quota;
    return (quota >= QUOTA_MIN_CPUS && quota <= QUOTA_MAX_CPUS && !end[strspn(end, " \t\r\n")]) ||
           sl_fail(error,
                   "--cpu-quota: '%s' is not a number of CPUs such as 0.5 or 500m, in %g..%g", text,
                   QUOTA_MIN_CPUS, QUOTA_MAX_CPUS);
}

static bool parse_machine(const struct command_option *option, const char *text,
                          struct sl_error *error)
{
    return machine_find(text, option->target, error);
}

static bool parse_cpu_count(const struct command_option *option, const char *text,
                            struct sl_error *error)
{
    if (strchr(text, ','))
        return sl_fail(
            error, "--cpus: '%.40s' is not one count; only sweep and scaling take a list", text);
    return parse_int(option, text, error);
}

const struct command_option measuring_options[] = {
    {"time", "DURATION", "Length of the timed window, such as 200ms", parse_int64,
     &request.sweep.options.window_ns, DURATION_IN(SWEEP_MIN_WINDOW_NS, SWEEP_MAX_WINDOW_NS)},
    {"cpus", "N", "Confine samples to N CPUs; this sets the default P count", parse_cpu_count,
     &request.sweep.options.cpus, COUNT_FROM_1_TO(SL_MAX_PROCS)},
    {"cpu-quota", "CPUS", "Run samples in a cgroup with this quota, such as 0.5", parse_quota,
     .target = &request.sweep.options.cpu_quota},
    {"machine", "NAME", "Simulate this machine, or the one in a profile file", parse_machine,
     .target = &request.sweep.options.machine},
    {"seed", "N", "The seed of the first repetition (default: 1)", parse_seed,
     &request.sweep.options.seed, .limits = {.kind = SL_COUNT, .max = INT64_MAX}},
    {"idle-spinners", "WHEN", "Keep idle CPUs from halting: on, off or auto", parse_int,
     &request.sweep.options.idle_spinners,
     .limits = {.kind = SL_CHOICE, .choices = SPINNER_CHOICES}},
    {"data-dir", "DIR", "Where randread keeps its data file", parse_path,
     .target = &request.sweep.options.data_dir},
    {"file", "PATH", "Read this file instead; it is never written", parse_path,
     .target = &request.sweep.options.file},
    {0},
};

const struct command_option replay_options[] = {
    {"go-trace", "TRACE", "Replay this execution trace of a Go program", parse_path,
     .target = &request.sweep.options.go_trace},
    {0},
};

const struct command_option round_options[] = {
    {"max-reps", "N", "Double the repetitions of what is still undecided, up to so many", parse_int,
     &request.sweep.max_reps, COUNT_FROM_1_TO(SWEEP_MAX_REPS)},
    {0},
};

const struct command_option folder_options[] = {
    {"reps", "N", "Repetitions of each case; a verdict needs at least 6", parse_int,
     &request.sweep.reps, COUNT_FROM_1_TO(SWEEP_MAX_REPS)},
    {"out", "DIR", "The results folder (default: a new one under results/)", parse_path,
     .target = &request.out},
    {"resume", NULL, "Finish what was begun in --out, or in results/latest", parse_flag,
     .target = &request.sweep.resume},
    {0},
};

enum exit_status run_study(const char *name, bool json)
{
    struct sl_error error;
    const struct experiment *study = experiment_named(EXPERIMENT_STUDY, name, &error);
    return study ? experiment_run(study, &request, json) : refuse("%s", error.text);
}

enum exit_status run_simulated_study(const char *name)
{
    struct sample_options *options = &request.sweep.options;
    bool is_known = is_simulated(options) ||
                    (request.sweep.resume && folder_can_resume(request_resumed_folder(&request)));
    struct sl_error error;
    if (!is_known && !machine_find(USUAL_MACHINE, &options->machine, &error))
        return refuse("%s", error.text);
    return run_study(name, false);
}
