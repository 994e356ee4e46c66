/* The facts of a recording that say how far a prediction from it can be trusted. */
#include "gotrace/script_maker.h"

/* Each P holds spans of memory, which count as heap in use. With the least heap goal, 4 MiB, a
 * net/http server collected 4 times as often for each request at 16 Ps as at 2 or 4. */
#define HEAP_GOAL_PER_P (512.0 * SL_KIB)

static double unsteadiness(const struct maker *m)
{
    enum { PARTS = 4 };
    double computing[PARTS + 1] = {0};
    double all[PARTS + 1] = {0};
    FOR_EACH_STEP(at, &m->in) {
        size_t part = (size_t)fmin(PARTS - 1, (double)(at->time - m->in.start) / m->ns * PARTS);
        double compute_ns = is_replayed(m, at) ? at->step.compute_ns : 0;
        computing[part] += compute_ns;
        computing[PARTS] += compute_ns;
        all[part] += weight_of(m, at);
        all[PARTS] += weight_of(m, at);
    }
    double most = 0;
    for (size_t part = 0; part < PARTS; part++)
        most = fmax(most, all[part] == 0
                              ? 1
                              : fabs(computing[part] / all[part] - computing[PARTS] / all[PARTS]));
    return most;
}

void script_find_facts(struct maker *m)
{
    enum { LEAST_SAMPLES = 40, LEAST_SPAWNS = 100 };
    struct script_facts *facts = &m->facts;
    facts->procs = m->in.procs;
    facts->procs_changed = m->in.procs_changed;
    facts->seconds = m->ns / SL_SECOND;
    facts->cpu_samples = m->in.samples;
    facts->busy_procs = m->weight / m->ns;
    facts->idle_share = (double)m->in.idle_ns / m->ns;
    bool can_tell = m->in.samples > 0 && m->running_ns >= LEAST_SAMPLES * SAMPLE_NS;
    facts->cpu_share = can_tell ? m->in.running_samples * SAMPLE_NS / m->running_ns : 1;
    if (m->in.collections > facts->seconds && m->in.heap_goal > 0)
        facts->heap_procs =
            fmax(2 * facts->procs, floor((double)m->in.heap_goal / HEAP_GOAL_PER_P));
    facts->unsteadiness = unsteadiness(m);
    double spawns = 0;
    double gained = 0;
    for (uint32_t site = 1; site < m->in.site_count; site++) {
        const struct group *group = &m->groups[site];
        if (m->in.sites[site].kind == SITE_RUNTIME_GROUP)
            continue;
        facts->goroutines += fmax(group->at_start, group->at_end);
        spawns += group->lives - group->at_start;
        gained += (double)group->at_end - group->at_start;
    }
    facts->backlog = gained < LEAST_SPAWNS ? 0 : gained / spawns;
}
