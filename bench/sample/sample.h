/* One sample: one case measured once, in a fresh process with a deadline. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "settings.h"

#include <jansson.h>

/* The name under which a sweep measures one case twice is this prefix and the policy's name. */
#define CONTROL_PREFIX "control-"

struct bench_case {
    char workload[SL_MAX_SPEC]; /* canonical */
    char policy[SL_MAX_SPEC];   /* canonical: a policy, a peer, or either after CONTROL_PREFIX */
    int procs;
};

struct sample_options {
    int64_t window_ns;
    int cpus;             /* confine samples to this many CPUs; 0 is all */
    double cpu_quota;     /* in CPUs; 0 is none */
    const char *file;     /* the user's file to read, or NULL */
    const char *data_dir; /* where our own data file is kept; NULL is the default */
    const char *trace;    /* where to write a timeline, or NULL */
    int64_t schedtrace_ns;
    double rounds_per_ns; /* 0 until sampler_open measures it; a resumed sweep passes its own */
};

/* Checks the names, settings and P count, and makes them canonical. */
bool case_make(const char *workload, const char *policy, int procs, struct bench_case *made,
               struct sl_error *error);

/* False for a peer that is absent or has no twin of the workload. Its sample is `skipped`. */
bool case_can_run(const struct bench_case *bench_case, struct sl_error *why_not);

/* The expected wall time of one sample, for estimates. */
double case_expected_seconds(const struct bench_case *bench_case,
                             const struct sample_options *options);

/* Refuses bad options, then prepares what the cases need: data file, calibration, cgroup. */
struct sampler *sampler_open(struct sample_options *options, const struct bench_case *cases,
                             size_t case_count, struct sl_error *error);

/* Returns the sample's record, whatever became of it; NULL only if a signal interrupted it. */
json_t *sampler_run(struct sampler *sampler, const struct bench_case *bench_case, int rep);

void sampler_close(struct sampler *sampler);

#endif
