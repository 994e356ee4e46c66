/* The facts about this machine that results depend on. None names the host, a user or a path. */
#ifndef BENCH_HOST_MACHINE_H
#define BENCH_HOST_MACHINE_H

#include <jansson.h>

/* The futex hash that every sample asks for, peers included. Linux 6.17 and later size it by CPU
 * count, which would penalise whatever parks many threads. */
enum { FUTEX_HASH_BUCKETS = 16384 };

/* The prctl that sets and reads it, missing from Debian 12's headers. */
enum { PRCTL_FUTEX_HASH = 78, PRCTL_FUTEX_HASH_SET_SLOTS = 1, PRCTL_FUTEX_HASH_GET_SLOTS = 2 };

/* Above this `busy`, results come with a warning. */
#define BUSY_SHARE 0.15

/* The `machine` object of run.json, for samples under --cpus and --cpu-quota (0 where not given).
 * It watches the machine for 100 ms, so call it before starting any work.
 *
 *   cpu_model, kernel, arch, compiler, jemalloc    text
 *   cpus            CPUs that samples may use;  online_cpus: all that the machine has
 *   default_procs   see procs.h;  quota: in CPUs, or null
 *   memory_bytes, page_bytes, timer_slack_ns
 *   futex_hash      buckets in a sample's own table, or null where the kernel has one for all
 *   stack_guard     "madvise" (Linux 6.13 and later) or "mprotect"
 *   busy            the share, 0 to 1, of our CPUs that other work used just now, or null
 *   load_average    over the last minute, or null */
json_t *machine_facts(int cpus, double cpu_quota);

#endif
