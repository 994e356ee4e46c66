/* How the CPUs that samples may use spent their time, from /proc/stat. */
#ifndef BENCH_HOST_CPU_TICKS_H
#define BENCH_HOST_CPU_TICKS_H

#include <stdint.h>

/* Running totals, in ticks of 10 ms. */
struct cpu_ticks {
    uint64_t total, idle;
    uint64_t withheld; /* "steal time": a virtual CPU had work, and the hypervisor did not run it */
};

/* Sums the CPUs that host_confine(cpus) would keep, or with 0 all that we may use. `proc` is
 * "/proc" outside tests. All zero if the file cannot be read. */
struct cpu_ticks cpu_ticks_read(const char *proc, int cpus);

/* Shares, 0 to 1, of the time between two readings. NaN if no tick passed. */
double cpu_busy_share(struct cpu_ticks before, struct cpu_ticks after);
double cpu_withheld_share(struct cpu_ticks before, struct cpu_ticks after);

#endif
