/* dgraph's experiment: do random disk reads get faster with 128 Ps than with the default? */
#ifndef BENCH_STUDIES_DGRAPH_H
#define BENCH_STUDIES_DGRAPH_H

#include "studies/study.h"

enum { DGRAPH_PROCS = 128, DGRAPH_CPUS = 4 /* as on their machine */ };

/* Canonical, because a report looks it up in the log. */
#define DGRAPH_THEIR_WORKLOAD "randread:aligned=off:block=1KiB:direct=off:tasks=8"

/* One way to read. `more_readers` is the same with four times the readers, which is measured at
 * `more_procs`, enough for all of them: it tells whether there were too few. */
struct dgraph_shape {
    const char *label, *workload, *more_readers;
    int more_procs;
};

enum { DGRAPH_THEIR_SHAPE, DGRAPH_DIRECT_SHAPE, DGRAPH_SHAPE_COUNT };
extern const struct dgraph_shape dgraph_shapes[DGRAPH_SHAPE_COUNT];

enum dgraph_outcome {
    DGRAPH_NO_VERDICT, /* too few samples */
    DGRAPH_GAIN,
    DGRAPH_LOSS,  /* 128 Ps read less, with CPUs to spare */
    DGRAPH_NOISY, /* the samples hint at a gain, so the device cannot be blamed */
    /* No clear gain, and the limit was: */
    DGRAPH_FROM_MEMORY, /* the CPUs, because the reads did not reach the device */
    DGRAPH_READERS,
    DGRAPH_CPUS_BUSY,
    DGRAPH_DEVICE,
};

struct dgraph_finding {
    enum dgraph_outcome outcome;
    struct ratio gain;         /* 128 Ps against the default */
    struct ratio more_readers; /* four times the readers against those at 128 Ps */
    double cpus_used, cpus_allowed, device_share; /* at 128 Ps */
};

struct dgraph_finding dgraph_find(const struct results *results, const struct dgraph_shape *shape);

#endif
