/* A runner is one way to take a sample: our own runtime, or a peer such as real Go. Each is one
 * file that registers itself with RUNNER(my_runner). docs/architecture.md has an example. */
#ifndef BENCH_RUNNERS_RUNNER_H
#define BENCH_RUNNERS_RUNNER_H

#include "runners/per_cpu.h"
#include "sample/shared.h"

#include <jansson.h>

#define RUNNER_RUNTIME "runtime"
#define RUNNER_PEER "peer"

/* A case, with what its names stand for. */
struct resolved_case {
    const struct runner *runner;
    struct sl_workload_choice workload;
    char policy[SL_MAX_SPEC];           /* canonical, without CONTROL_PREFIX */
    struct sl_settings settings;        /* of that policy or peer */
    const void *policy_origin;          /* an address in the policy's shared object, or NULL */
    const char *const *policy_counters; /* as in struct sl_policy */
    bool is_control;
};

/* One sample, as its own process sees it. */
struct runner_job {
    struct resolved_case resolved;
    struct sl_sample sample;
    const struct sample_request *request;
    struct meter *meter; /* attached; a program that the runner execs attaches it again */
    struct sl_stats *stats;
    struct sl_own_stats *own_stats;
};

/* One sample of a runner that takes it from the parent. */
struct outside_sample {
    const struct sample_options *options;
    const struct quota *quota;
    int procs;
    bool is_control;
};

struct runner {
    const char *kind; /* such as RUNNER_PEER; the `runner` of its records */
    const char *name; /* as given to --policy; NULL takes every name that no other runner has */
    const char *summary;
    int rank; /* these two as in struct policy_info */
    bool is_ceiling;

    /* In the sample's own fresh process, already confined. Either it execs a program that follows
     * meter.h, or it starts the work on other threads, has the state set to METER_RUNNING and
     * returns; the caller then answers the parent. A whole job may also be done before it returns.
     * What workload.h allows to any thread works here: sl_running, sl_job_begin, sl_metric, sl_skip
     * and so on. */
    void (*run)(const struct runner_job *job);

    /* Or else, in the parent, for a program that knows nothing of the meter: runs it and completes
     * the record. False if it was interrupted. Such a runner has one workload, its own. */
    bool (*take)(const struct outside_sample *sample, json_t *record);
    const struct sl_workload *own_workload;

    /* ---- The rest is optional ---- */

    const struct sl_setting *settings;
    const char *const *workloads;  /* the only ones that it runs; ends with NULL */
    const char *program, *package; /* see twin.h */

    bool times_itself;    /* `run` works for about `window_ns`, and fills both marks of the meter */
    bool always_answers;  /* the work cannot starve its answer, so silence fails the sample */
    bool always_preempts; /* no task can keep another from running, so a late op is waited for */
    bool has_counters;    /* it fills the job's `stats` */
    bool can_trace;       /* it obeys --trace and --schedtrace */

    /* In the parent, once or more for each case, so quick: whether what it needs is installed. */
    bool (*can_run)(const struct resolved_case *resolved, struct sl_error *why_not);

    /* For a runner without a name: fills `policy`, `settings` and `policy_origin`. */
    bool (*resolve)(const char *spec, struct resolved_case *resolved, struct sl_error *error);

    /* If `run` returned: as a workload's hooks of these names. */
    void (*begin)(const struct runner_job *job);
    void (*finish)(const struct runner_job *job);
};

#define RUNNER(runner)                                                                             \
    __attribute__((constructor)) static void register_##runner(void)                               \
    {                                                                                              \
        runner_register(&(runner));                                                                \
    }                                                                                              \
    extern int runner_needs_a_semicolon

void runner_register(const struct runner *runner);
const struct runner *runner_at(size_t index); /* those with a name, by name; NULL past the end */

/* True if `spec` is `name`, with or without settings. */
bool spec_is(const char *spec, const char *name);

/* A canonical name without its settings. The caller frees it. */
char *spec_name(const char *spec);

/* The runner of a canonical name, with or without settings. Never NULL. */
const struct runner *runner_of(const char *spec);

/* `cpus` as for workload_choose_on. */
bool case_resolve(const char *workload, const char *policy, int cpus,
                  struct resolved_case *resolved, struct sl_error *error);

/* What a policy or a peer says of itself. */
struct policy_info {
    const char *summary; /* NULL if this binary lacks it */
    /* Its place in tables and legends, and its style in charts. 0 if it states none: those follow
     * the policies that do, and come before the peers. */
    int rank;
    bool is_peer;
    bool is_ceiling; /* it has no Ps, and shows what the device can do */
};

/* `spec` is a canonical name, with or without settings. A control's is all zero. */
struct policy_info policy_info(const char *spec);

#endif
