/* Asks the kernel for a short time slice. */
#include "sample/haste.h"

#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SHORTEST_SLICE_NS = 100000 }; /* the kernel's least */

/* The first version of the kernel's struct sched_attr, which glibc 2.36 does not declare. */
struct attributes {
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t runtime_ns, deadline_ns, period_ns;
};

void haste_set(bool on)
{
    struct attributes attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != SCHED_OTHER)
        return;
    attributes.runtime_ns = on ? SHORTEST_SLICE_NS : 0;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
