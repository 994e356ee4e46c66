/* The list of claims, in the order in which they build on each other. */
#include "claims/claim.h"

#include "util/alloc.h"

#include <stdlib.h>
#include <strings.h>

extern const struct claim claim_cheap_goroutines, claim_parallel_limit, claim_gm_lock,
    claim_gm_locality, claim_gm_cache, claim_runnext, claim_global_fairness, claim_stealing,
    claim_cpu_bound, claim_too_many_procs, claim_retake_delay, claim_dgraph, claim_dgraph_8,
    claim_handoff_cause, claim_five_times, claim_network, claim_container, claim_thread_limit,
    claim_pool;

static const struct claim *const claims[] = {
    &claim_cheap_goroutines,
    &claim_parallel_limit,
    &claim_gm_lock,
    &claim_gm_locality,
    &claim_gm_cache,
    &claim_runnext,
    &claim_global_fairness,
    &claim_stealing,
    &claim_cpu_bound,
    &claim_too_many_procs,
    &claim_retake_delay,
    &claim_dgraph,
    &claim_dgraph_8,
    &claim_handoff_cause,
    &claim_five_times,
    &claim_network,
    &claim_container,
    &claim_thread_limit,
    &claim_pool,
};

const struct claim *claim_at(size_t index)
{
    return index < COUNT_OF(claims) ? claims[index] : NULL;
}

const struct claim *claim_named(const char *id, struct sl_error *error)
{
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        if (strcasecmp(claims[i]->id, id) == 0)
            return claims[i];

    AUTO_FREE char *choices = xstrdup(claims[0]->id);
    for (size_t i = 1; i < COUNT_OF(claims); i++) {
        char *longer = xasprintf("%s, %s", choices, claims[i]->id);
        free(choices);
        choices = longer;
    }
    sl_fail(error, "unknown claim '%.100s'; choose from %s", id, choices);
    return NULL;
}
