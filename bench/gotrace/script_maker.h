/* What the passes over a recording share while they make its script. Start at replay_script.c. */
#ifndef BENCH_GOTRACE_SCRIPT_MAKER_H
#define BENCH_GOTRACE_SCRIPT_MAKER_H

#include "gotrace/recording.h"

#include <math.h>

#define SAMPLE_NS 1e7               /* Go's CPU profiler */
#define LONGEST_WEIGHED_CALL_NS 1e6 /* so that an idle reader of a pipe makes no progress */

#define FOR_EACH_STEP(name, recording)                                                             \
    for (struct recorded_step * (name) = (recording)->steps + 1;                                   \
         (name) < (recording)->steps + (recording)->step_count; (name)++)

struct group {
    double weight;
    uint32_t lives, at_start, at_end;
    bool waits; /* for other goroutines */
};

struct call_site {
    double ns;
    uint32_t calls, lock;
};

struct maker {
    struct recording in;
    double ns, running_ns, weight; /* the recording's length, and two totals over its steps */
    struct group *groups;          /* these two by site */
    struct call_site *calls;
    struct script_facts facts;
};

/* script_calls.c */
void script_find_locks(struct maker *m);
void script_split_calls(struct maker *m);

/* script_facts.c */
void script_find_facts(struct maker *m);

static inline uint32_t group_of(const struct maker *m, const struct recorded_step *step)
{
    return m->in.lives[step->life].group;
}

static inline bool is_replayed(const struct maker *m, const struct recorded_step *step)
{
    return m->in.sites[group_of(m, step)].kind != SITE_RUNTIME_GROUP;
}

static inline bool is_call(const struct maker *m, const struct recorded_step *step)
{
    return step->step.action == STEP_CALL && is_replayed(m, step);
}

/* How much of the program's progress a step stands for. */
static inline double weight_of(const struct maker *m, const struct recorded_step *step)
{
    if (!is_replayed(m, step))
        return 0;
    return step->step.compute_ns +
           (is_call(m, step) ? fmin(step->step.ns, LONGEST_WEIGHED_CALL_NS) : 0);
}

#endif
