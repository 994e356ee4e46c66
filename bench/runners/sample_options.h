/* The options that samples share: what machine they give a sample, and whether they are valid. */
#ifndef BENCH_RUNNERS_SAMPLE_OPTIONS_H
#define BENCH_RUNNERS_SAMPLE_OPTIONS_H

#include "host/idle_spinners.h"
#include "sample/shared.h"

#include <jansson.h>

struct sample_options {
    int64_t window_ns;
    int cpus;             /* confine samples to this many CPUs; 0 is all */
    double cpu_quota;     /* in CPUs; 0 is none */
    const char *file;     /* the user's file to read, or NULL */
    const char *go_trace; /* for `replay`, or NULL */
    const char *data_dir; /* where our own data file is kept; NULL is the default */
    const char *trace;    /* where to write a timeline, or NULL */
    int64_t schedtrace_ns;
    struct user_program *program; /* for `tune`, or NULL */

    int64_t deadline_ns;  /* for each wait on a sample's process; 0 is the default */
    double rounds_per_ns; /* 0 until sampler_open measures it; a resumed sweep passes its own */
    struct machine_profile machine; /* to simulate; its name is empty to measure */
    uint64_t seed;                  /* of the first repetition, if `has_seed`; or else it is 1 */
    bool has_seed;
    enum spinner_choice idle_spinners; /* sampler_open makes it on or off */
};

static inline bool is_simulated(const struct sample_options *options)
{
    return options->machine.name[0] != '\0';
}

static inline uint64_t first_seed(const struct sample_options *options)
{
    return options->has_seed ? options->seed : 1;
}

/* What a sample has on the real or the simulated machine: CPUs, a quota (0 is none), and the
 * default P count for those. */
int sample_cpus(const struct sample_options *options);
double sample_quota(const struct sample_options *options);
int sample_default_procs(const struct sample_options *options);

/* The `machine` of run.json. The caller releases it. */
json_t *sample_machine_facts(const struct sample_options *options);

/* The options, with the case's own CPU count if it has one. */
struct sample_options case_options(const struct bench_case *bench_case,
                                   const struct sample_options *options);

/* Checks them all, the two below included. */
bool sample_check_options(const struct sample_options *options, struct sl_error *error);
bool sample_check_cpus(const struct sample_options *options, struct sl_error *error);

/* Leaves the file as it was: an earlier trace is replaced only by a new one. */
bool sample_check_trace(const struct sample_options *options, struct sl_error *error);

#endif
