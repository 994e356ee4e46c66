/* Turns a plan and the user's choices into a sweep's cases. */
#include "cli/plans.h"

#include "host/procs.h"
#include "policy.h"
#include "sweep/cases.h"
#include "util/alloc.h"
#include "workload.h"

#include <stdlib.h>
#include <string.h>

enum { DGRAPH_PROCS = 128, RULE_OF_THUMB_FACTOR = 5 };

struct expansion {
    const struct selection *selection;
    struct sweep *sweep;
    int cores;
    json_t *left_out; /* for each peer that was left out of some case, the first reason */
    struct sl_error *error;
};

static void add_ladder(struct procs_list *list, int cores)
{
    for (int procs = 1; procs <= DGRAPH_PROCS; procs *= 2)
        procs_list_add(list, procs);
    procs_list_add(list, cores);
    if (RULE_OF_THUMB_FACTOR * cores < SL_MAX_PROCS)
        procs_list_add(list, RULE_OF_THUMB_FACTOR * cores);
    procs_list_add(list, SL_MAX_PROCS);
}

static struct procs_list row_procs(const struct plan_row *row, int cores)
{
    struct procs_list list = {0};
    struct word_list points = {0};
    word_list_add(&points, row->procs);
    for (size_t i = 0; i < points.count; i++) {
        const char *point = points.words[i];
        if (strcmp(point, "ladder") == 0)
            add_ladder(&list, cores);
        else
            procs_list_add(&list, strcmp(point, "cores") == 0 ? cores : strtol(point, NULL, 10));
    }
    word_list_free(&points);
    return list;
}

static struct word_list row_workloads(const struct plan_row *row)
{
    struct word_list list = {0};
    if (row->workloads)
        word_list_add(&list, row->workloads);
    for (size_t i = 0; !row->workloads && sl_workload_at(i); i++)
        if (!(sl_workload_at(i)->flags & SL_PROBE))
            word_list_add(&list, sl_workload_at(i)->name);
    return list;
}

static struct word_list row_policies(const struct plan_row *row)
{
    struct word_list list = {0};
    if (row->policies)
        word_list_add(&list, row->policies);
    for (size_t i = 0; !row->policies && sl_policy_at(i); i++)
        word_list_add(&list, sl_policy_at(i)->name);
    return list;
}

static bool add_curve(struct expansion *job, const char *workload, const char *policy,
                      const struct procs_list *procs)
{
    bool named_by_user = job->selection->policies.count > 0;
    for (size_t i = 0; i < procs->count; i++) {
        struct bench_case made;
        struct sl_error why_not;
        if (!case_make(workload, policy, procs->procs[i], &made, job->error))
            return false;
        if (named_by_user || case_can_run(&made, &why_not)) {
            if (!sweep_add(job->sweep, workload, policy, made.procs, job->error))
                return false;
        } else if (!json_object_get(job->left_out, policy)) {
            json_object_set_new(job->left_out, policy, json_string(why_not.text));
        }
    }
    return true;
}

static bool add_row(struct expansion *job, const struct plan_row *row, const char *workload)
{
    const struct selection *selection = job->selection;
    struct procs_list procs =
        selection->procs.count > 0 ? selection->procs : row_procs(row, job->cores);
    struct word_list planned = row_policies(row);
    const struct word_list *policies =
        selection->policies.count > 0 ? &selection->policies : &planned;
    bool added = true;
    for (size_t i = 0; added && i < policies->count; i++)
        added = add_curve(job, workload, policies->words[i], &procs);
    word_list_free(&planned);
    return added;
}

/* Adds the rows for one canonical workload, or for NULL all of them. */
static bool add_rows(struct expansion *job, const struct plan *plan, const char *only)
{
    bool added = true;
    bool planned = false;
    for (const struct plan_row *row = plan->rows; added && row->procs; row++) {
        struct word_list workloads = row_workloads(row);
        for (size_t i = 0; added && i < workloads.count; i++) {
            if (only && strcmp(only, workloads.words[i]) != 0)
                continue;
            planned = true;
            added = add_row(job, row, workloads.words[i]);
        }
        word_list_free(&workloads);
    }
    return planned ? added : add_row(job, &plan->for_others, only);
}

/* One line for each peer that is in no case at all. */
static void mention_left_out(const struct expansion *job)
{
    const char *peer = NULL;
    json_t *reason = NULL;
    json_object_foreach(job->left_out, peer, reason)
    {
        bool present = false;
        for (size_t i = 0; i < job->sweep->case_count; i++)
            present |= strcmp(job->sweep->cases[i].policy, peer) == 0;
        if (!present)
            fprintf(stderr, "Leaving out %s: %s\n", peer, json_string_value(reason));
    }
}

/* Refuses a selection that is plainly too large, before any case is made. */
static bool selection_fits(const struct selection *selection, int reps, struct sl_error *error)
{
    const size_t counts[] = {selection->workloads.count, selection->policies.count,
                             selection->procs.count};
    size_t at_least = 1;
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        at_least *= counts[i] > 0 ? counts[i] : 1;
    return cases_within_limits(at_least, reps, error);
}

bool plan_expand(const struct plan *plan, const struct selection *selection, struct sweep *sweep,
                 struct sl_error *error)
{
    if (!selection_fits(selection, sweep->reps, error))
        return false;
    json_auto_t *left_out = json_object();
    int cores = host_default_procs(sweep->options.cpus, sweep->options.cpu_quota);
    struct expansion job = {selection, sweep, cores, left_out, error};
    if (selection->workloads.count == 0 && !add_rows(&job, plan, NULL))
        return false;
    for (size_t i = 0; i < selection->workloads.count; i++) {
        struct sl_workload_choice choice;
        if (!sl_workload_choose(selection->workloads.words[i], &choice, error) ||
            !add_rows(&job, plan, choice.canonical))
            return false;
    }
    mention_left_out(&job);
    return true;
}
