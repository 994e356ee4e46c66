/* Takes samples. A sample is one case measured once, in a fresh process with a deadline.
 * docs/format.md lists the keys of its record. */
#ifndef BENCH_RUNNERS_SAMPLER_H
#define BENCH_RUNNERS_SAMPLER_H

#include "runners/sample_options.h"

#include <jansson.h>

/* The name under which a sweep measures one case twice is this prefix and the policy's name. */
#define CONTROL_PREFIX "control-"

/* Checks the names, settings and P count, and makes them canonical. */
bool case_make(const char *workload, const char *policy, int procs, struct bench_case *made,
               struct sl_error *error);

/* False if its runner is not installed or lacks the workload. Its sample is `skipped`. */
bool case_can_run(const struct bench_case *bench_case, struct sl_error *why_not);

/* The same, and false too if the machine is simulated and the case cannot be. */
bool case_can_run_on(const struct bench_case *bench_case, const struct sample_options *options,
                     struct sl_error *why_not);

/* The expected wall time of one sample, for estimates. */
double case_expected_seconds(const struct bench_case *bench_case,
                             const struct sample_options *options);

/* Refuses bad options, then prepares what the cases need: data file, calibration, cgroup. */
struct sampler *sampler_open(struct sample_options *options, const struct bench_case *cases,
                             size_t case_count, struct sl_error *error);

/* Returns the sample's record, whatever became of it; NULL only if SIGINT, SIGTERM or SIGHUP
 * interrupted it. That signal is delivered as usual, once the sample's process is gone. */
json_t *sampler_run(struct sampler *sampler, const struct bench_case *bench_case, int rep);

void sampler_close(struct sampler *sampler);

/* A sample's process is this program started again, so `main` calls this first. It returns only
 * in other processes. It loads by itself the shared objects that its case comes from. */
void sample_process_enter(int argc, char **argv);

#endif
