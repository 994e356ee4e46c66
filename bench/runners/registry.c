/* The registry of runners, and what the names of a case stand for. */
#include "policy.h"
#include "runners/runner.h"
#include "runners/sampler.h"
#include "util/alloc.h"
#include "util/text.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

enum { MAX_RUNNERS = 16 };

static const struct runner *named[MAX_RUNNERS]; /* sorted */
static size_t named_count;
static const struct runner *unnamed;

void runner_register(const struct runner *runner)
{
    assert(runner->name ? named_count < MAX_RUNNERS : !unnamed);
    if (!runner->name) {
        unnamed = runner;
        return;
    }
    size_t at = named_count++;
    for (; at > 0 && strcmp(named[at - 1]->name, runner->name) > 0; at--)
        named[at] = named[at - 1];
    named[at] = runner;
}

const struct runner *runner_at(size_t index)
{
    return index < named_count ? named[index] : NULL;
}

bool spec_is(const char *spec, const char *name)
{
    size_t length = strlen(name);
    return strncmp(spec, name, length) == 0 && (spec[length] == '\0' || spec[length] == ':');
}

char *spec_name(const char *spec)
{
    return xasprintf("%.*s", (int)strcspn(spec, ":"), spec);
}

const struct runner *runner_of(const char *spec)
{
    for (size_t i = 0; i < named_count; i++)
        if (spec_is(spec, named[i]->name))
            return named[i];
    return unnamed;
}

static const struct sl_policy *policy_of(const char *spec)
{
    size_t i = 0;
    while (sl_policy_at(i) && !spec_is(spec, sl_policy_at(i)->name))
        i++;
    return sl_policy_at(i);
}

struct policy_info policy_info(const char *spec)
{
    const struct sl_policy *policy = policy_of(spec);
    const struct runner *runner = runner_of(spec);
    if (policy && !runner->name)
        return (struct policy_info){.summary = policy->summary,
                                    .rank = sl_policy_in_full(policy).rank};
    return (struct policy_info){runner->summary, runner->rank,
                                strcmp(runner->kind, RUNNER_PEER) == 0, runner->is_ceiling};
}

static bool resolve_policy(const char *spec, struct resolved_case *resolved, struct sl_error *error)
{
    char name[SL_MAX_NAME];
    if (!sl_spec_name(spec, name, error))
        return false;
    const struct runner *runner = resolved->runner = runner_of(name);
    if (runner->resolve) {
        if (runner->resolve(spec, resolved, error))
            return true;
        for (size_t i = 0; i < named_count && !policy_of(name); i++)
            if (!named[i]->own_workload)
                TEXT_APPEND(error->text, "%s%s", i == 0 ? "; the peers are " : ", ",
                            named[i]->name);
        return false;
    }
    if (policy_of(name))
        return sl_fail(error, "duplicate name: '%s' is a %s, so no policy can have it", name,
                       runner->kind);
    sl_settings_declare(&resolved->settings, runner->settings);
    if (!sl_settings_apply(&resolved->settings, spec, error))
        return false;
    sl_spec_canonical(name, &resolved->settings, resolved->policy);
    return true;
}

bool case_resolve(const char *workload, const char *policy, int cpus,
                  struct resolved_case *resolved, struct sl_error *error)
{
    while (isspace((unsigned char)*policy))
        policy++;
    bool is_control = strncasecmp(policy, CONTROL_PREFIX, strlen(CONTROL_PREFIX)) == 0;
    *resolved = (struct resolved_case){.is_control = is_control};
    policy += is_control ? strlen(CONTROL_PREFIX) : 0;
    const struct sl_workload *own = runner_of(policy)->own_workload;
    if (own && strcmp(workload, own->name) == 0) {
        resolved->workload.workload = own;
        snprintf(resolved->workload.canonical, SL_MAX_SPEC, "%s", own->name);
        return resolve_policy(policy, resolved, error);
    }
    return workload_choose_on(workload, cpus, &resolved->workload, error) &&
           resolve_policy(policy, resolved, error);
}

bool case_make(const char *workload, const char *policy, int procs, struct bench_case *made,
               struct sl_error *error)
{
    struct resolved_case resolved;
    if (!case_resolve(workload, policy, ANY_CPUS, &resolved, error))
        return false;
    if (procs < 1 || procs > SL_MAX_PROCS)
        return sl_fail(error, "the P count %d is outside 1 to %d", procs, SL_MAX_PROCS);
    *made = (struct bench_case){.procs = procs};
    memcpy(made->workload, resolved.workload.canonical, sizeof made->workload);
    int length = snprintf(made->policy, sizeof made->policy, "%s%s",
                          resolved.is_control ? CONTROL_PREFIX : "", resolved.policy);
    if (length >= SL_MAX_SPEC)
        return sl_fail(error, "the policy '%s' is longer than %d bytes", policy, SL_MAX_SPEC - 1);
    return true;
}

static bool has_twin(const struct runner *runner, const char *workload, struct sl_error *why_not)
{
    char list[SL_MAX_SPEC] = "";
    for (const char *const *name = runner->workloads; *name; name++) {
        if (strcmp(*name, workload) == 0)
            return true;
        TEXT_APPEND(list, "%s%s", list[0] ? ", " : "", *name);
    }
    return sl_fail(why_not, "%s has no twin of %s; it runs %s", runner->name, workload, list);
}

bool case_can_run(const struct bench_case *bench_case, struct sl_error *why_not)
{
    struct resolved_case resolved;
    if (!case_resolve(bench_case->workload, bench_case->policy, ANY_CPUS, &resolved, why_not))
        return false;
    const struct runner *runner = resolved.runner;
    const struct sl_workload *workload = resolved.workload.workload;
    if (runner->workloads && sl_workload_replaces_built_in(workload))
        return sl_fail(why_not, "%s has no twin of the loaded %s", runner->name, workload->name);
    return (!runner->workloads || has_twin(runner, workload->name, why_not)) &&
           (!runner->can_run || runner->can_run(&resolved, why_not));
}
