/* Gives each call stack of a trace a site in the recording, and tells its kind from its frames. */
#ifndef BENCH_GOTRACE_SITE_FINDER_H
#define BENCH_GOTRACE_SITE_FINDER_H

#include "gotrace/recording.h"
#include "util/id_map.h"

struct site_finder {
    struct recording *out;
    struct gotrace *trace;
    struct id_map numbers; /* of the sites, by the hash of a stack or a name */
};

uint32_t new_site(struct recording *out, enum site_kind kind);

/* These add the site when they first meet it. A missing or empty stack has site 0. */
uint32_t site_named(struct site_finder *finder, const char *name, enum site_kind kind);
uint32_t site_of_stack(struct site_finder *finder, struct gotrace_stack *stack);

#endif
