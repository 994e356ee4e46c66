/* A claim about Go's scheduler, as an experiment: what to measure, how to judge it, what to draw.
 * The claims themselves are in experiments/. */
#ifndef BENCH_CLAIMS_CLAIM_H
#define BENCH_CLAIMS_CLAIM_H

#include "counters.h"
#include "report/chart.h"

enum {
    MAX_ARMS = 4,
    MAX_ARM_POINTS = 6,
    MAX_CLAIM_PANELS = 4,

    /* Among P counts, the default one: the cores that the samples can use. `5 * CORES` works. */
    CORES = -1,
    MANY_PROCS = 128, /* dgraph's choice */

    /* The fewest repetitions at which a median's interval leaves out one stray sample. */
    STEADY_REPS = 9,

    /* Samples are confined to so many CPUs, so that MANY_PROCS is far more than the cores. */
    CLAIM_MAX_CPUS = 16,
};

#define TODAYS_GO "gmp-runnext"

/* A shorter window, for experiments that count events and compare no speeds. */
#define COUNTING_WINDOW_NS (100 * SL_MS)

/* One workload under one policy: a line on the chart, or a bar if it has one P count. */
struct arm {
    const char *label, *workload, *policy;
    int procs[MAX_ARM_POINTS];    /* ends at the first 0 */
    const char *expected_failure; /* a sample that fails with this in its message is evidence */
    bool optional;                /* the claim can be judged where this arm cannot run */
};

#define AXIS_PLAIN ((enum axis_flags)0)
#define ARM(index) (1U << (index))

struct claim_panel {
    const char *title, *field, *label;
    enum axis_flags flags;
    unsigned arms; /* ARM(a) | ARM(b); 0 is all */
    double level;  /* a line across the panel, if it has a label */
    const char *level_label;
    const char *plus; /* bars only: a second field, added to the first in each sample */
};

struct inquiry;

struct claim {
    const char *id, *statement;
    const char *criterion; /* what `judge` computes, in words; docs/claims.md repeats it */

    struct arm arms[MAX_ARMS]; /* ends at the first without a label */
    int reps;                  /* 0 is a sweep's default */
    int64_t window_ns;         /* likewise */
    int max_cpus;              /* 0 is CLAIM_MAX_CPUS */
    double cpu_quota;          /* run under this quota; CORES then counts the CPUs instead */
    bool needs_two_cores;
    bool compares_speeds; /* so its sweep needs a control, for the noise floor */

    void (*judge)(struct inquiry *inquiry);

    struct claim_panel panels[MAX_CLAIM_PANELS]; /* ends at the first without a field */
    void (*draw)(const struct inquiry *inquiry, struct chart *); /* or else its own line chart */
};

const struct claim *claim_at(size_t index); /* NULL past the end */

/* Ignores letter case. NULL, with the choices, if there is no such claim. */
const struct claim *claim_named(const char *id, struct sl_error *error);

static inline size_t claim_arm_count(const struct claim *claim)
{
    size_t count = 0;
    while (count < MAX_ARMS && claim->arms[count].label)
        count++;
    return count;
}

static inline size_t arm_point_count(const struct arm *arm)
{
    size_t count = 0;
    while (count < MAX_ARM_POINTS && arm->procs[count])
        count++;
    return count;
}

/* A P count of an arm as a plain number. */
static inline int procs_on(int procs, int cores)
{
    return procs > 0 ? procs : procs / CORES * cores;
}

#endif
