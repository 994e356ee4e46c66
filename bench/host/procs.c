/* The rules that turn a CPU count and a quota into a P count: ours, Go's and automaxprocs'. */
#include "host/procs.h"

#include "counters.h"

#include <errno.h>
#include <math.h>
#include <sched.h>

int host_cpus(void)
{
    cpu_set_t allowed[HOST_MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return 1;
    return CPU_COUNT_S(sizeof allowed, allowed);
}

int host_confine(int cpus)
{
    cpu_set_t allowed[HOST_MAX_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return errno;
    for (int cpu = 0, kept = 0; cpu < HOST_MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, sizeof allowed, allowed) && ++kept > cpus)
            CPU_CLR_S(cpu, sizeof allowed, allowed);
    return sched_setaffinity(0, sizeof allowed, allowed) == 0 ? 0 : errno;
}

int procs_for(int cpus, double quota)
{
    double procs = quota > 0 ? fmin(cpus, ceil(quota)) : cpus;
    return (int)fmax(1, fmin(procs, SL_MAX_PROCS));
}

double host_quota(double cpu_quota)
{
    struct cgroup cgroup;
    cgroup_find("", &cgroup);
    if (cgroup.quota > 0 && cpu_quota > 0)
        return fmin(cgroup.quota, cpu_quota);
    return fmax(cgroup.quota, cpu_quota);
}

int host_default_procs(int cpus, double cpu_quota)
{
    int allowed = host_cpus();
    return procs_for(cpus > 0 && cpus < allowed ? cpus : allowed, host_quota(cpu_quota));
}

int procs_of_go_1_24(int cpus)
{
    return cpus;
}

int procs_of_go_1_25(int cpus, const struct cgroup *cgroup)
{
    if (cgroup->own_quota == 0)
        return cpus;
    return (int)fmin(cpus, fmax(2, ceil(cgroup->own_quota)));
}

/* It sees v2 only at /sys/fs/cgroup, and its answer may exceed the CPU count. */
int procs_of_automaxprocs(int cpus, const struct cgroup *cgroup)
{
    if (cgroup->own_quota == 0 || (cgroup->version == CGROUP_V2 && !cgroup->standard_mount))
        return cpus;
    return (int)fmin(INT_MAX, fmax(1, floor(cgroup->own_quota)));
}
