/* run.json: what a sweep set out to measure, and on what machine. It is written before the first
 * sample. It holds no host name, user name or home path.
 *
 *     format    1
 *     version   of schedlab, such as "1.0.0"
 *     study     such as "dgraph"; null for `schedlab sweep`
 *     plan      "bench", "quick", "full" or "peers"; null if the cases were chosen otherwise
 *     started   UTC, as 2026-01-31T12:00:00Z
 *     command   the shell command that repeats the run; PATH stands for a path that leaves
 *               the working folder
 *     machine   the facts of bench/host/
 *     options   reps, window_ns, cpus (0 is all), cpu_quota (0 is none), file (the last part of
 *               its path, or null), rounds_per_ns, default_procs (under cpus and cpu_quota),
 *               random_interleaving
 *     cases     a list of {workload, policy, procs}, the control included
 *
 * Until the sweep is complete, resume.json holds the full paths of --file and --data-dir. */
#ifndef BENCH_SWEEP_MANIFEST_H
#define BENCH_SWEEP_MANIFEST_H

#include "sweep/sweep.h"

#define MANIFEST_NAME "run.json"

bool manifest_write(const char *folder, const struct sweep *sweep, json_t *machine,
                    struct sl_error *error);

/* Makes `sweep` the one that the folder's run.json describes. What it already states must agree,
 * but it may ask for more repetitions. It borrows text from the result, which is NULL on error. */
json_t *manifest_resume(const char *folder, struct sweep *sweep, json_t *machine,
                        struct sl_error *error);

/* Keeps what a later --resume needs beside run.json, or forgets it once nothing is left to do. */
bool manifest_keep_paths(const char *folder, const struct sweep *sweep, struct sl_error *error);
void manifest_forget_paths(const char *folder);

#endif
