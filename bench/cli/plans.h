/* The named lists of cases behind `schedlab sweep --plan` and the make targets. */
#ifndef BENCH_CLI_PLANS_H
#define BENCH_CLI_PLANS_H

#include "cli/options.h"

/* A row is every combination of its three lists. Among `procs`, "cores" is the default P count,
 * and "ladder" is the powers of two up to 128, the default, 5 times the default and 1024. */
struct plan_row {
    const char *workloads, *policies, *procs; /* NULL is every workload or every policy */
};

struct plan {
    const char *name;
    int reps;
    int64_t window_ns;
    const struct plan_row *rows; /* ends with a row of zeros */
    struct plan_row for_others;  /* how to measure a workload that no row names */
};

const struct plan *plan_named(const char *name, struct sl_error *error);

/* What the user chose. Each list that is not empty replaces the plan's. */
struct selection {
    struct word_list workloads, policies;
    struct procs_list procs;
};

/* Adds the cases. Peers that the user did not name are left out where they cannot run. */
bool plan_expand(const struct plan *plan, const struct selection *selection, struct sweep *sweep,
                 struct sl_error *error);

#endif
