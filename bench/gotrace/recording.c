/* Follows each goroutine through a trace. A wait becomes a step when it ends, since only then is it
 * known what ended it: another goroutine, the network or a timer. */
#include "gotrace/recording.h"

#include "gotrace/site_finder.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LONGEST_NS (10 * SL_SECOND)
#define LONGEST_COMPUTE_NS (200 * SL_US) /* of a step, so that progress is counted smoothly */
enum {
    EDGE_DIVISOR = 10, /* this share of the trace is left out at each end */
    MOST_STEPS = 2000000,
    WRITES_KEPT = 4096,
};

enum wait_kind { FOR_GOROUTINE, FOR_NETWORK, FOR_SLEEP, FOR_RUNTIME };

/* What is kept of a goroutine that is alive. */
struct goroutine {
    int64_t id;
    enum gotrace_state state;
    enum wait_kind wait;
    uint32_t life, group;
    uint32_t site;       /* where it waits or calls */
    uint32_t last_mutex; /* where it waited for one, if it has made no call since */
    uint32_t next_queue; /* in which its next step begins a piece */
    int64_t since, idle_before, compute_ns, last_timer;
};

struct recorder {
    struct recording *out;
    struct site_finder finder;
    struct goroutine *goroutines;
    size_t slots;
    struct goroutine clock; /* starts the goroutines that none starts, as time.AfterFunc does */
    bool is_on;
    int64_t now, idle_ns;
    bool held[GOTRACE_MAX_PROCS];
    uint32_t running_slot[GOTRACE_MAX_PROCS];
    int held_count, mutex_waiters;
    uint32_t writes[WRITES_KEPT]; /* the steps before the latest writes to sockets */
    size_t write_count;
};

#define APPEND(list, count) ((list) = array_grow(list, count, sizeof *(list)), &(list)[(count)++])

/* ---- Steps ---- */

static bool is_runtime(const struct recorder *r, const struct goroutine *g)
{
    return r->out->sites[g->group].kind == SITE_RUNTIME_GROUP;
}

static struct life *life_of(struct recorder *r, struct goroutine *g)
{
    if (!g->life) {
        g->life = r->out->life_count;
        *APPEND(r->out->lives, r->out->life_count) = (struct life){0};
    }
    r->out->lives[g->life].group = g->group;
    return &r->out->lives[g->life];
}

static struct script_step *append_step(struct recorder *r, struct goroutine *g,
                                       struct script_step step)
{
    struct recording *out = r->out;
    struct life *life = life_of(r, g);
    uint32_t index = out->step_count;
    *APPEND(out->steps, out->step_count) = (struct recorded_step){step, g->life, r->now};
    if (g->next_queue)
        *APPEND(out->pieces, out->piece_count) = (struct recorded_piece){g->next_queue, index};
    g->next_queue = 0;
    out->steps[life->last_step].step.next = index;
    life->first_step = life->first_step ? life->first_step : index;
    life->last_step = index;
    return &out->steps[index].step;
}

/* The step takes with it what the goroutine has computed since its last. */
static struct script_step *add_step(struct recorder *r, struct goroutine *g,
                                    enum script_action action, uint32_t target)
{
    if (g->state == GOTRACE_RUNNING) {
        g->compute_ns += r->now - g->since;
        g->since = r->now;
    }
    for (; g->compute_ns > LONGEST_COMPUTE_NS && r->out->step_count < 2 * MOST_STEPS;
         g->compute_ns -= LONGEST_COMPUTE_NS)
        append_step(r, g, (struct script_step){.compute_ns = LONGEST_COMPUTE_NS});
    struct script_step step = {action, target, .compute_ns = (float)g->compute_ns};
    g->compute_ns = 0;
    return append_step(r, g, step);
}

/* A piece gets its place in the queue now, though the goroutine may not run for long. */
static void begin_piece(struct recorder *r, struct goroutine *g, uint32_t queue)
{
    g->next_queue = queue;
    append_step(r, g, (struct script_step){.action = STEP_NOTHING});
}

static void add_call(struct recorder *r, struct goroutine *g)
{
    struct site *sites = r->out->sites;
    sites[g->site].contended += r->mutex_waiters > 0;
    sites[g->last_mutex].next_call = g->site;
    g->last_mutex = 0;
    add_step(r, g, STEP_CALL, g->site)->ns = (float)(r->now - g->since);
}

static void add_network_park(struct recorder *r, struct goroutine *g)
{
    struct script_step *step = add_step(r, g, STEP_PARK, g->site);
    step->ns = (float)(r->now - g->since);
    step->wait_ns[CAUTIOUS] = step->wait_ns[HOPEFUL] = (float)(r->idle_ns - g->idle_before);
}

/* It has the wait's length in `wait_ns` too, in case replay_script.c finds that it keeps no pace.
 */
static void add_arrival(struct recorder *r, struct goroutine *g)
{
    struct script_step *step = add_step(r, g, STEP_ARRIVE, 0);
    step->ns = (float)(r->now - MAX(g->last_timer, r->out->start));
    step->wait_ns[CAUTIOUS] = step->wait_ns[HOPEFUL] = (float)(r->now - g->since);
    g->last_timer = r->now;
}

static uint32_t add_wait(struct recorder *r, struct goroutine *g)
{
    uint32_t queue = g->site ? g->site : new_site(r->out, SITE_OTHER);
    bool on_mutex = r->out->sites[queue].kind == SITE_MUTEX;
    add_step(r, g, on_mutex ? STEP_MUTEX : STEP_WAIT, queue)->ns = (float)(r->now - g->since);
    g->last_mutex = on_mutex ? queue : 0;
    begin_piece(r, g, queue);
    return queue;
}

/* The trace does not say who fed a socket. If another group has written to one meanwhile, as a
 * client in the same process does, its earliest such write is taken for the cause. That keeps the
 * two groups in step. */
static void end_network_wait(struct recorder *r, struct goroutine *g)
{
    struct recording *out = r->out;
    uint32_t cause = 0;
    for (size_t back = 1; back <= MIN(r->write_count, WRITES_KEPT); back++) {
        uint32_t write = r->writes[(r->write_count - back) % WRITES_KEPT];
        const struct recorded_step *step = &out->steps[write];
        if (step->time < g->since)
            break;
        if (step->step.action == STEP_NOTHING && out->lives[step->life].group != g->group)
            cause = write;
    }
    add_network_park(r, g);
    if (cause) {
        uint32_t queue = add_wait(r, g);
        out->steps[cause].step.action = STEP_WAKE;
        out->steps[cause].step.target = queue;
    }
}

static void end_wait(struct recorder *r, struct goroutine *g, struct goroutine *waker)
{
    if (g->wait == FOR_RUNTIME || is_runtime(r, g))
        return;
    if (waker && !is_runtime(r, waker) && g->wait != FOR_SLEEP)
        add_step(r, waker, STEP_WAKE, add_wait(r, g));
    else if (g->wait == FOR_NETWORK)
        end_network_wait(r, g);
    else
        add_arrival(r, g);
}

static void spawn(struct recorder *r, struct goroutine *g, struct goroutine *parent)
{
    if (is_runtime(r, g))
        return;
    if (!parent || is_runtime(r, parent)) {
        parent = &r->clock;
        add_arrival(r, parent);
        parent->since = r->now;
    }
    uint32_t queue = g->site ? g->site : site_named(&r->finder, "started from C", SITE_OTHER);
    add_step(r, parent, STEP_SPAWN, queue);
    begin_piece(r, g, queue);
    life_of(r, g)->was_spawned = true;
}

/* ---- Events ---- */

static enum wait_kind wait_kind_of(const char *reason)
{
    if (strcmp(reason, "network") == 0)
        return FOR_NETWORK;
    if (strcmp(reason, "sleep") == 0)
        return FOR_SLEEP;
    return strstr(reason, "GC") || strcmp(reason, "preempted") == 0 ? FOR_RUNTIME : FOR_GOROUTINE;
}

static void record_change(struct recorder *r, struct goroutine *g, struct goroutine *actor,
                          const struct gotrace_event *event)
{
    enum gotrace_state to = event->goroutine.to;
    if (event->goroutine.from == GOTRACE_ABSENT) {
        spawn(r, g, actor);
    } else if (g->state == GOTRACE_WAITING) {
        end_wait(r, g, actor);
    } else if (g->state == GOTRACE_IN_SYSCALL) {
        add_call(r, g);
    } else if (event->type == GOTRACE_GO_STOP) {
        add_step(r, g, strcmp(event->text, "preempted") == 0 ? STEP_NOTHING : STEP_YIELD, 0);
    } else if (to == GOTRACE_IN_SYSCALL && r->out->sites[g->site].kind == SITE_SOCKET_WRITE) {
        add_step(r, g, STEP_NOTHING, 0);
        r->writes[r->write_count++ % WRITES_KEPT] = r->out->step_count - 1;
    } else if (g->state == GOTRACE_RUNNING) {
        g->compute_ns += r->now - g->since;
        g->since = r->now;
    }
    if (to == GOTRACE_ABSENT) {
        add_step(r, g, STEP_EXIT, 0);
        life_of(r, g)->has_ended = true;
    }
}

static bool waits_for_mutex(const struct recorder *r, const struct goroutine *g)
{
    return g->state == GOTRACE_WAITING && r->out->sites[g->site].kind == SITE_MUTEX;
}

static void follow_goroutine(struct recorder *r, const struct gotrace_event *event,
                             struct goroutine *actor)
{
    struct goroutine *g = &r->goroutines[event->goroutine.slot];
    enum gotrace_state from = event->goroutine.from;
    enum gotrace_state to = event->goroutine.to;
    bool is_new = from == GOTRACE_ABSENT || from == GOTRACE_UNKNOWN;
    if (is_new)
        *g = (struct goroutine){.id = event->goroutine.id, .since = r->now};
    bool is_own_stack = from != GOTRACE_WAITING || from == to;
    uint32_t site = site_of_stack(&r->finder, from == GOTRACE_ABSENT ? event->start_stack
                                              : is_own_stack         ? event->stack
                                                                     : NULL);
    g->group = g->group ? g->group : r->out->sites[site].group;
    if (from == to)
        return;
    r->mutex_waiters -= waits_for_mutex(r, g);
    if (is_new || from == GOTRACE_RUNNING)
        g->site = site;
    if (r->is_on)
        record_change(r, g, actor, event);
    g->state = to;
    g->since = r->now;
    g->idle_before = r->idle_ns;
    if (to == GOTRACE_WAITING)
        g->wait = wait_kind_of(event->text);
    r->mutex_waiters += waits_for_mutex(r, g);
}

static void count_sample(struct recorder *r, const struct gotrace_event *event)
{
    r->out->samples++;
    if (event->goroutine.id == GOTRACE_NONE)
        return;
    const struct goroutine *g = &r->goroutines[event->goroutine.slot];
    r->out->running_samples += g->state == GOTRACE_RUNNING;
    r->out->sites[g->site].samples += g->state == GOTRACE_IN_SYSCALL;
}

static void pass_time(struct recorder *r, int64_t until)
{
    if (r->held_count < r->out->procs)
        r->idle_ns += until - r->now;
    r->now = until;
}

static void count_procs(struct recorder *r, const struct gotrace_event *event)
{
    if (event->type == GOTRACE_PROCS_CHANGE) {
        r->out->procs_changed |= r->is_on && r->out->procs != (int)event->args[0];
        r->out->procs = (int)event->args[0];
    }
    if (event->proc.id == GOTRACE_NONE || event->proc.to == GOTRACE_PROC_UNKNOWN)
        return;
    bool is_held = event->proc.to != GOTRACE_PROC_IDLE;
    r->held_count += is_held - r->held[event->proc.id];
    r->held[event->proc.id] = is_held;
}

/* The goroutine in which an event about another one happened, or NULL. */
static struct goroutine *actor_of(struct recorder *r, const struct gotrace_event *event)
{
    if (event->g == GOTRACE_NONE || event->g == event->goroutine.id || event->p == GOTRACE_NONE)
        return NULL;
    struct goroutine *actor = &r->goroutines[r->running_slot[event->p]];
    if (actor->id != event->g || actor->state != GOTRACE_RUNNING)
        return NULL;
    uint32_t site = site_of_stack(&r->finder, event->stack);
    actor->group = actor->group ? actor->group : r->out->sites[site].group;
    return actor;
}

static void follow(struct recorder *r, const struct gotrace_event *event)
{
    count_procs(r, event);
    r->out->collections += r->is_on && event->type == GOTRACE_GC_BEGIN;
    if (event->type == GOTRACE_HEAP_GOAL)
        r->out->heap_goal = event->args[0];
    bool has_goroutine = event->goroutine.id != GOTRACE_NONE;
    while (r->slots == 0 || (has_goroutine && r->slots <= event->goroutine.slot))
        *APPEND(r->goroutines, r->slots) = (struct goroutine){0};
    if (event->type == GOTRACE_CPU_SAMPLE) {
        if (r->is_on)
            count_sample(r, event);
    } else if (has_goroutine) {
        if (event->goroutine.to == GOTRACE_RUNNING && event->p != GOTRACE_NONE)
            r->running_slot[event->p] = (uint32_t)event->goroutine.slot;
        follow_goroutine(r, event, actor_of(r, event));
    }
}

static void turn_on(struct recorder *r)
{
    r->is_on = true;
    r->out->start = r->clock.since = r->now;
    r->idle_ns = 0;
    for (struct goroutine *g = r->goroutines; g < r->goroutines + r->slots; g++) {
        g->since = r->now;
        g->idle_before = 0;
    }
}

/* One that did nothing is left out, unless it only lacked a P. */
static void close_life(struct recorder *r, struct goroutine *g)
{
    bool wanted_to_run = g->state == GOTRACE_RUNNABLE || g->state == GOTRACE_RUNNING;
    if (g->state == GOTRACE_ABSENT || (!g->life && !wanted_to_run))
        return;
    int64_t idle_ns = 0;
    if (g->state == GOTRACE_IN_SYSCALL)
        add_call(r, g);
    else if (g->state == GOTRACE_WAITING && g->wait == FOR_NETWORK)
        add_network_park(r, g);
    else if (g->state == GOTRACE_WAITING && (g->wait == FOR_SLEEP || g->last_timer))
        add_arrival(r, g);
    else if (g->state == GOTRACE_WAITING)
        idle_ns = r->now - g->since;
    add_step(r, g, STEP_GO_ON, 0)->ns = (float)idle_ns;
}

static void turn_off(struct recorder *r)
{
    r->out->end = r->now;
    r->out->idle_ns = r->idle_ns;
    for (size_t slot = 0; slot < r->slots; slot++)
        close_life(r, &r->goroutines[slot]);
    close_life(r, &r->clock);
}

/* The times of the first and the last event. A cut trace has those of its whole generations. */
static bool find_span(const char *path, int64_t span[2], struct sl_error *error)
{
    struct gotrace *trace = gotrace_open(path, error);
    if (!trace)
        return false;
    size_t events = 0;
    for (const struct gotrace_event *event; (event = gotrace_next(trace));)
        if (event->type != GOTRACE_SYNC)
            span[events++ > 0] = event->time;
    bool is_sound = gotrace_ending(trace, error) != GOTRACE_DAMAGED;
    gotrace_close(trace);
    return is_sound;
}

bool recording_read(const char *path, struct recording *out, struct sl_error *error)
{
    *out = (struct recording){0};
    int64_t span[2] = {0};
    struct gotrace *trace = find_span(path, span, error) ? gotrace_open(path, error) : NULL;
    if (!trace)
        return false;
    int64_t edge_ns = (span[1] - span[0]) / EDGE_DIVISOR;
    int64_t start = span[0] + edge_ns;
    int64_t end = start + MIN(span[1] - edge_ns - start, LONGEST_NS);
    new_site(out, SITE_OTHER);
    *APPEND(out->steps, out->step_count) = (struct recorded_step){0};
    *APPEND(out->lives, out->life_count) = (struct life){0};
    AUTO_FREE struct recorder *r = xcalloc(1, sizeof *r);
    r->out = out;
    r->finder = (struct site_finder){.out = out, .trace = trace};
    r->clock = (struct goroutine){.state = GOTRACE_WAITING, .group = new_site(out, SITE_GROUP)};
    for (const struct gotrace_event *event; out->step_count < MOST_STEPS;) {
        if (!(event = gotrace_next(trace)))
            break;
        if (!r->is_on && event->time > start) {
            pass_time(r, start);
            turn_on(r);
        }
        pass_time(r, MIN(event->time, end));
        if (event->time > end)
            break;
        follow(r, event);
    }
    turn_off(r);
    id_map_clear(&r->finder.numbers);
    free(r->goroutines);
    gotrace_close(trace);
    return true;
}

void recording_free(struct recording *recording)
{
    free(recording->sites);
    free(recording->steps);
    free(recording->lives);
    free(recording->pieces);
}
