/* Turns a recording into a script. The trace has how long each thing took at one P count; this
 * decides which part of that was work, which was waiting, and which was only the lack of a P. */
#include "gotrace/replay_script.h"

#include "gotrace/script_maker.h"
#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MINOR_GROUP 0.1 /* of all progress */

static void add_up(struct maker *m)
{
    FOR_EACH_STEP(at, &m->in) {
        struct group *group = &m->groups[group_of(m, at)];
        group->weight += weight_of(m, at);
        group->waits |= at->step.action == STEP_WAIT || at->step.action == STEP_MUTEX;
        m->weight += weight_of(m, at);
        m->running_ns += at->step.compute_ns;
        m->facts.runtime_share += is_replayed(m, at) ? 0 : at->step.compute_ns;
        if (is_call(m, at)) {
            m->calls[at->step.target].ns += at->step.ns;
            m->calls[at->step.target].calls++;
        }
    }
    m->facts.runtime_share /= fmax(m->running_ns, 1);
    uint32_t busiest = 1;
    for (uint32_t site = 1; site < m->in.site_count; site++)
        busiest = m->groups[site].weight > m->groups[busiest].weight ? site : busiest;
    for (struct life *life = m->in.lives + 1; life < m->in.lives + m->in.life_count; life++) {
        life->group = life->group ? life->group : busiest; /* it never ran, and has no stack */
        struct group *group = &m->groups[life->group];
        group->lives++;
        group->at_start += !life->was_spawned;
        group->at_end += !life->has_ended;
    }
}

static void share_out_ops(struct maker *m)
{
    double ops = 0;
    FOR_EACH_STEP(at, &m->in) {
        ops += weight_of(m, at) / fmax(m->weight, 1) * m->ns / SL_US;
        at->step.ops = (uint32_t)ops;
        ops -= at->step.ops;
    }
}

/* ---- Waits ---- */

struct site_time {
    uint32_t site;
    float ns;
};

static int compare_site_times(const void *left, const void *right)
{
    const struct site_time *a = left;
    const struct site_time *b = right;
    if (a->site != b->site)
        return a->site < b->site ? -1 : 1;
    return (a->ns > b->ns) - (a->ns < b->ns);
}

/* An idle P polls the network at once, so the time with one idle was surely spent waiting for data.
 * The rest may have been spent waiting for the poll. The cautious reading holds that a wait is at
 * least as long as the site's quickest ones. */
static void shorten_network_waits(struct maker *m)
{
    enum { QUICKEST_DIVISOR = 20 };
    AUTO_FREE struct site_time *times = NULL;
    size_t count = 0;
    FOR_EACH_STEP(at, &m->in) {
        if (at->step.action != STEP_PARK)
            continue;
        times = array_grow(times, count, sizeof *times);
        times[count++] = (struct site_time){at->step.target, at->step.ns};
    }
    if (count == 0)
        return;
    qsort(times, count, sizeof *times, compare_site_times);
    AUTO_FREE float *quick = xcalloc(m->in.site_count, sizeof *quick);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && times[end].site == times[first].site)
            end++;
        quick[times[first].site] = times[first + (end - first) / QUICKEST_DIVISOR].ns;
    }
    FOR_EACH_STEP(at, &m->in) {
        struct script_step *step = &at->step;
        if (step->action != STEP_PARK)
            continue;
        step->wait_ns[CAUTIOUS] =
            fmaxf(step->wait_ns[HOPEFUL], fminf(step->ns, quick[step->target]));
        m->facts.network_waits += (step->wait_ns[CAUTIOUS] - step->wait_ns[HOPEFUL]) / m->ns;
    }
}

/* A goroutine that is alone in its group and waits for a timer keeps a pace, as a ticker does. */
static void settle_timer(struct maker *m, struct recorded_step *at)
{
    at->step.target = group_of(m, at);
    if (m->groups[at->step.target].lives > 1)
        at->step.action = STEP_PARK;
    else
        m->facts.arrivals += SL_SECOND / m->ns;
}

/* As many goroutines must go round again as were there at the start. Those of a small group that
 * nothing paces stay idle for as long as they did, or they would go round at full speed. */
static void settle_end(struct maker *m, struct recorded_step *at)
{
    struct script_step *step = &at->step;
    struct group *group = &m->groups[group_of(m, at)];
    if (step->action == STEP_GO_ON && group->at_end > group->at_start) {
        step->action = STEP_EXIT;
        group->at_end--;
    } else if (step->action == STEP_EXIT && group->at_end < group->at_start) {
        step->action = STEP_GO_ON;
        step->ns = (float)(m->in.end - at->time);
        group->at_end++;
    }
    step->target = group_of(m, at);
    if (group->waits || group->weight > MINOR_GROUP * m->weight)
        step->ns = 0;
    else if (group->weight == 0)
        step->ns = (float)m->ns;
}

/* The runtime's own goroutines are not replayed. Where Ps were short, their time is added to the
 * others'. The latest steps come first, for settle_end. */
static void settle_steps(struct maker *m)
{
    double share = fmin(m->facts.runtime_share, 0.9);
    double slowdown = 1 + (1 - m->facts.idle_share) * share / (1 - share);
    for (struct recorded_step *at = m->in.steps + m->in.step_count - 1; at > m->in.steps; at--) {
        struct script_step *step = &at->step;
        if (!is_replayed(m, at))
            continue;
        step->compute_ns *= (float)slowdown;
        if (step->action == STEP_CALL) {
            step->action = m->in.sites[step->target].kind == SITE_FILE_READ ? STEP_READ : STEP_CALL;
            step->target = m->calls[step->target].lock;
        } else if (step->action == STEP_MUTEX &&
                   m->calls[m->in.sites[step->target].next_call].lock) {
            *step = (struct script_step){STEP_GO_ON, step->target, .ops = step->ops,
                                         .compute_ns = step->compute_ns};
        } else if (step->action == STEP_MUTEX) {
            m->facts.mutex_waits += step->ns / m->ns;
        } else if (step->action == STEP_ARRIVE) {
            settle_timer(m, at);
        } else if (step->action == STEP_GO_ON || step->action == STEP_EXIT) {
            settle_end(m, at);
        }
    }
}

/* ---- Writing ---- */

static struct script *write_script(struct maker *m)
{
    struct recording *in = &m->in;
    for (const struct life *life = in->lives + 1; life < in->lives + in->life_count; life++) {
        if (life->was_spawned || in->sites[life->group].kind == SITE_RUNTIME_GROUP)
            continue;
        in->pieces = array_grow(in->pieces, in->piece_count, sizeof *in->pieces);
        in->pieces[in->piece_count++] = (struct recorded_piece){life->group, life->first_step};
    }
    struct script header = {m->facts, in->step_count, in->site_count, in->piece_count};
    struct script *script = xcalloc(1, script_bytes(&header));
    *script = header;
    FOR_EACH_STEP(at, in)
        script_steps(script)[at - in->steps] = at->step;
    struct script_queue *queues = script_queues(script);
    for (uint32_t i = 0; i < in->piece_count; i++)
        queues[in->pieces[i].queue].pieces++;
    for (uint32_t site = 0, end = 0; site < in->site_count; site++) {
        queues[site].first_piece = end += queues[site].pieces;
        if (in->sites[site].kind == SITE_GROUP)
            queues[site].goroutines = m->groups[site].at_start;
    }
    for (uint32_t i = in->piece_count; i-- > 0;)
        script_pieces(script)[--queues[in->pieces[i].queue].first_piece] = in->pieces[i].first_step;
    return script;
}

static struct script *make_script(struct maker *m, const char *path, struct sl_error *error)
{
    m->ns = (double)(m->in.end - m->in.start);
    AUTO_FREE struct group *groups = xcalloc(m->in.site_count, sizeof *groups);
    AUTO_FREE struct call_site *calls = xcalloc(m->in.site_count, sizeof *calls);
    m->groups = groups;
    m->calls = calls;
    add_up(m);
    if (m->ns <= 0 || m->in.procs == 0) {
        sl_fail(error, "'%s' is too short to replay; record for a few seconds", path);
        return NULL;
    }
    script_find_facts(m);
    share_out_ops(m);
    script_find_locks(m);
    script_split_calls(m);
    shorten_network_waits(m);
    settle_steps(m);
    return write_script(m);
}

const struct script *replay_script_of(const char *path, struct sl_error *error)
{
    static char *latest_path;
    static struct script *latest;
    if (latest && strcmp(latest_path, path) == 0)
        return latest;
    struct stat about;
    if (strcmp(path, "-") == 0 || (stat(path, &about) == 0 && !S_ISREG(about.st_mode))) {
        sl_fail(error, "'%s' is not a plain file, and a replay reads its trace twice", path);
        return NULL;
    }
    free(latest_path);
    free(latest);
    struct maker maker = {0};
    latest_path = xstrdup(path);
    latest = recording_read(path, &maker.in, error) ? make_script(&maker, path, error) : NULL;
    recording_free(&maker.in);
    return latest;
}
