/* A random order that visits each of n Ps once: a random start, and a stride coprime to n. */
#ifndef RUNTIME_STEAL_ORDER_H
#define RUNTIME_STEAL_ORDER_H

#include "counters.h"

struct steal_strides {
    unsigned procs, count;
    unsigned short coprimes[SL_MAX_PROCS];
};

struct steal_order {
    unsigned at, stride, procs;
};

static inline void steal_strides_init(struct steal_strides *strides, unsigned procs)
{
    strides->procs = procs;
    strides->count = 0;
    for (unsigned stride = 1; stride <= procs; stride++) {
        unsigned divisor = stride;
        for (unsigned rest = procs; rest != 0;) {
            unsigned next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor == 1)
            strides->coprimes[strides->count++] = (unsigned short)stride;
    }
}

static inline struct steal_order steal_order_start(const struct steal_strides *strides,
                                                   uint32_t random)
{
    unsigned stride = strides->coprimes[random / strides->procs % strides->count];
    return (struct steal_order){random % strides->procs, stride, strides->procs};
}

static inline unsigned steal_order_next(struct steal_order *order)
{
    order->at += order->stride;
    if (order->at >= order->procs)
        order->at -= order->procs;
    return order->at;
}

#endif
