/* What this binary knows about the names in a folder. A plug-in may have had the name of a built-in
 * policy or workload, whose description must then not be used. */
#include "analysis/results.h"

#include "analysis/json_file.h"
#include "policy.h"
#include "runners/runner.h"
#include "util/alloc.h"
#include "workload.h"

#include <string.h>

/* No release had these built in and yet recorded no summaries. */
static const char *const newer_than_summaries[] = {"tokio", "select", "mutex", "replay"};

static bool loaded_a_file(const struct results *results)
{
    const char *key;
    const json_t *input;
    json_object_foreach(json_object_get(results->run, "inputs"), key, input)
    {
        if (strncmp(key, "--load ", strlen("--load ")) == 0)
            return true;
    }
    return false;
}

/* `summary` is what this binary says of the name. Without a plug-in, another one is only reworded.
 */
static bool was_another(const struct results *results, const char *kind, const char *name,
                        const char *summary)
{
    const json_t *summaries = json_object_get(results->run, "summaries");
    if (summaries) {
        const char *recorded = json_text(json_object_get(summaries, kind), name, "");
        return loaded_a_file(results) && strcmp(recorded, summary ? summary : "") != 0;
    }
    for (size_t i = 0; i < COUNT_OF(newer_than_summaries); i++)
        if (strcmp(name, newer_than_summaries[i]) == 0)
            return true;
    return false;
}

const struct sl_workload *workload_of_spec(const char *spec)
{
    AUTO_FREE char *name = spec_name(spec);
    return sl_workload_named(name);
}

const struct sl_workload *results_workload(const struct results *results, const char *spec)
{
    const struct sl_workload *known = workload_of_spec(spec);
    if (!known || sl_workload_replaces_built_in(known))
        return known;
    return was_another(results, "workloads", known->name, known->summary) ? NULL : known;
}

const char *results_policy_summary(const struct results *results, const char *spec)
{
    AUTO_FREE char *name = spec_name(spec);
    const char *summary = policy_info(name).summary;
    for (size_t i = 0; sl_policy_at(i); i++)
        if (strcmp(sl_policy_at(i)->name, name) == 0 &&
            sl_policy_replaces_built_in(sl_policy_at(i)))
            return summary;
    for (size_t i = 0; i < results->policies.count; i++)
        if (spec_is(results->policies.at[i], name))
            return was_another(results, "policies", name, summary) ? NULL : summary;
    return summary;
}
