/* Reads the "cpuN" lines of /proc/stat. */
#include "host/cpu_ticks.h"

#include "host/kernel_file.h"
#include "host/procs.h"

#include <ctype.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* Guest time follows these columns, and is part of user. */
static void add_ticks(char *numbers, struct cpu_ticks *ticks)
{
    enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMNS };
    for (int column = USER; column < COLUMNS; column++) {
        uint64_t value = strtoull(numbers, &numbers, 10);
        ticks->total += value;
        if (column == IDLE || column == IOWAIT)
            ticks->idle += value;
        else if (column == STEAL)
            ticks->withheld += value;
    }
}

struct cpu_ticks cpu_ticks_read(const char *proc, int cpus)
{
    struct cpu_ticks ticks = {0};
    cpu_set_t allowed[HOST_MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return ticks;
    FILE *file = kernel_file_open(proc, "stat");
    if (!file)
        return ticks;
    char line[KERNEL_LINE_MAX];
    int wanted = cpus > 0 ? cpus : HOST_MAX_CPUS;
    while (wanted > 0 && fgets(line, sizeof line, file) &&
           strncmp(line, "cpu", strlen("cpu")) == 0) {
        char *rest = line + strlen("cpu");
        if (!isdigit((unsigned char)*rest))
            continue;
        unsigned long cpu = strtoul(rest, &rest, 10);
        if (CPU_ISSET_S(cpu, sizeof allowed, allowed)) {
            add_ticks(rest, &ticks);
            wanted--;
        }
    }
    fclose(file);
    return ticks;
}

/* Bounded, since the kernel's iowait can run backwards. */
static double share_of(double part, struct cpu_ticks before, struct cpu_ticks after)
{
    if (after.total <= before.total)
        return NAN;
    return fmin(1, fmax(0, part / (double)(after.total - before.total)));
}

double cpu_busy_share(struct cpu_ticks before, struct cpu_ticks after)
{
    return 1 - share_of((double)after.idle - (double)before.idle, before, after);
}

double cpu_withheld_share(struct cpu_ticks before, struct cpu_ticks after)
{
    return share_of((double)after.withheld - (double)before.withheld, before, after);
}
