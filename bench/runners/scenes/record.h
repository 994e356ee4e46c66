/* Records scenes, as JSON that docs/format.md describes. */
#ifndef BENCH_RUNNERS_SCENES_RECORD_H
#define BENCH_RUNNERS_SCENES_RECORD_H

#include "runners/scenes/programs.h"
#include "util/lists.h"

#include <jansson.h>

#define SCENE_MACHINE "graviton3"

struct scene_request {
    const struct scene *scene; /* NULL for all */
    struct word_list policies; /* empty for all */
    const char *machine;
    uint64_t seed;
};

/* NULL if the request is wrong. A policy that crashes or hangs gives a recording with `trouble`. */
json_t *scenes_record(const struct scene_request *request, struct sl_error *error);

/* Whether a policy was loaded from a file. */
bool scenes_have_loaded_policy(void);

#endif
