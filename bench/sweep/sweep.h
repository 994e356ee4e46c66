/* A sweep: every case measured several times, in random order, into a results folder. */
#ifndef BENCH_SWEEP_H
#define BENCH_SWEEP_H

#include "sample/sample.h"

struct sweep {
    const char *study; /* recorded in run.json, so that a report knows what it shows; or NULL */
    struct bench_case *cases;
    size_t case_count;
    int reps;
    struct sample_options options;
    const char *out; /* NULL makes a new folder under results/ and points `latest` at it */
    bool resume;
    bool no_control;        /* otherwise one case is also measured under CONTROL_PREFIX */
    bool quiet;             /* part of a larger job, which prints its own estimate and progress */
    char **benchmark_flags; /* --benchmark_..., ending with NULL; or NULL */
};

enum exit_status { EXIT_OK = 0, EXIT_FAILED_SAMPLE = 1, EXIT_WRONG_CALL = 2 };

/* Adds a case, unless the sweep has it already. */
bool sweep_add(struct sweep *sweep, const char *workload, const char *policy, int procs,
               struct sl_error *error);

/* Measures the cases, and writes run.json, samples.jsonl and benchmark.json but no report. It
 * prints its own errors. `*folder` is where the samples are (the caller frees it), or NULL if
 * nothing ran. A process may run several sweeps, one after another. */
enum exit_status sweep_run(struct sweep *sweep, char **folder);

void sweep_free(struct sweep *sweep);

#endif
