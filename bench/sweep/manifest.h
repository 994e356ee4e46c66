/* run.json: what a sweep set out to measure, and on what machine. It is written before the first
 * sample. It holds no host name, user name or home path.
 *
 *     format    1
 *     version   of schedlab, such as "1.0.0"
 *     study     such as "dgraph"; null for `schedlab sweep`
 *     plan      "bench", "quick", "full" or "peers"; null if the cases were chosen otherwise
 *     started   UTC, as 2026-01-31T12:00:00Z
 *     command   the shell command that repeats the run; of each path, only the last part
 *     machine   the facts of bench/host/
 *     options   reps, window_ns, cpus (0 is all), cpu_quota (0 is none), file (the last part of
 *               its path, or null), rounds_per_ns, default_procs (under cpus and cpu_quota),
 *               random_interleaving
 *     cases     a list of {workload, policy, procs}, the control included
 */
#ifndef BENCH_SWEEP_MANIFEST_H
#define BENCH_SWEEP_MANIFEST_H

#include "sweep/sweep.h"

#endif
