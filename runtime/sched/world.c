/* Stopping the world, to change the number of Ps or to end the run.
 *
 * The stopper sets `run.stopping` and collects every P: idle ones, ones in blocking calls, and
 * running ones as their Ms reach a preemption point and make them idle. It holds no P itself; a G
 * that resizes does so inside a blocking call. */
#include "io/timer.h"
#include "sched/scheduler.h"

/* A request is lost if it lands just before a new time slice starts, so Go repeats it. */
#define REPEAT_PREEMPTION_NS (100 * SL_US)

static struct futex_lock one_stopper; /* comes before every ranked lock */
static struct note p_came_free;
static bool ended; /* under `one_stopper` */

void p_init(int id)
{
    struct p *p = &run.ps[id];
    if (p->counters)
        return;
    p->id = id;
    p->queue = id < SL_MAX_PROCS ? id : SL_NO_P;
    protocol_prepares(p);
    p->counters = &run.stats->per_p[id];
    raise_peak(&run.stats->blocks_used, (uint32_t)id + 1);
    if (run.own_counter_count)
        raise_peak(&run.own_stats->blocks_used, (uint32_t)id + 1);
}

void p_transition_is_wrong(const struct p *p, enum p_state from, enum p_state to)
{
    static const char *const names[] = {"stopped", "idle", "running", "in a blocking call"};
    if (!p_may_go(from, to))
        runtime_bug("P %d cannot go from %s to %s", p->id, names[from], names[to]);
    runtime_bug("P %d is %s, expected %s", p->id, names[load_relaxed(&p->state)], names[from]);
}

void world_note_stopped_p(void)
{
    note_signal(&p_came_free);
}

/* Takes a P that is in a blocking call; asks a running one to stop. */
bool p_stop_or_preempt(struct p *p)
{
    if (p_transition(p, P_IN_CALL, P_STOPPED)) {
        add_as_owner(&p->call_tick, 1);
        return true;
    }
    if (load_relaxed(&p->state) == P_RUNNING)
        store_relaxed(&p->preempt, PREEMPT_NOW);
    return false;
}

static void stop_the_world(void)
{
    atomic_store(&run.stopping, true);
    for (int procs = procs_now(), stopped = 0;;) {
        for (struct p *p; (p = idle_p_pop_to_stop()); stopped++)
            p_transition(p, P_IDLE, P_STOPPED);
        for (int id = 0; id < procs; id++)
            stopped += p_stop_or_preempt(&run.ps[id]);
        protocol_stop_extra_ps();
        if (stopped == procs && protocol_extra_ps() == 0)
            return;
        note_wait_at_most(&p_came_free, REPEAT_PREEMPTION_NS);
    }
}

static int usable(int procs)
{
    return run.traits.procs_up_to_cpus && procs > run.cpus ? run.cpus : procs;
}

/* Go's procresize: a surplus P leaves its Gs, timers and free lists to those that stay. */
static void resize(int procs)
{
    for (int id = 0; id < procs; id++)
        p_init(id);
    for (int id = procs_now() - 1; id >= procs; id--) {
        if (run.policy.release)
            run.policy.release(id);
        timers_move(&run.ps[id], &run.ps[0]);
        p_give_up_free_lists(&run.ps[id]);
    }
    for (int id = 0; id < procs; id++)
        p_transition(&run.ps[id], P_STOPPED, P_IDLE);
    steal_resize(procs);
    store_release(&run.procs, procs);
    if (run.policy.resized)
        run.policy.resized(procs);
}

/* The Ps are idle, but not on the idle list yet. */
void start_the_world(void)
{
    static struct p *busy[SL_MAX_PROCS]; /* too large for a G's stack; there is one stopper */
    int busy_count = 0;
    /* Under the lock, so that no M sees the stop as over and yet parks for want of a P. */
    sched_lock(NULL);
    for (int id = procs_now() - 1; id >= 0; id--) {
        if (run.policy.queued(id) > 0)
            busy[busy_count++] = &run.ps[id];
        else
            idle_p_push(&run.ps[id]);
    }
    atomic_store(&run.stopping, false);
    sched_unlock();
    monitor_rouse();
    for (int i = 0; i < busy_count; i++)
        m_start(NULL, busy[i], (struct sl_pick){0}, false);
    full_fence();
    wake_spinner(NULL);
}

void world_begin(int procs)
{
    ended = false;
    store_relaxed(&run.procs, 0); /* none has been made */
    store_relaxed(&run.procs_asked, procs);
    resize(usable(procs));
    for (int id = procs_now() - 1; id >= 0; id--)
        idle_p_push(&run.ps[id]);
}

void world_end(void)
{
    futex_lock_acquire(&one_stopper);
    stop_the_world();
    ended = true;
    futex_lock_release(&one_stopper);
}

int sl_procs(void)
{
    return procs_now();
}

bool sl_set_procs(int procs, int64_t *pause_ns, struct sl_error *error)
{
    sl_refuse_in_hook("sl_set_procs");
    if (procs < 1 || procs > SL_MAX_PROCS)
        return sl_fail(error, "P count %d is outside 1..%d", procs, SL_MAX_PROCS);
    if (!run.ps)
        return sl_fail(error, "the runtime is not running");
    bool from_a_g = current_m() != NULL;
    if (from_a_g)
        sl_block_begin();
    futex_lock_acquire(&one_stopper);
    int64_t pause = 0;
    store_relaxed(&run.procs_asked, procs);
    if (!ended && usable(procs) != procs_now()) {
        int64_t start = sl_now();
        stop_the_world();
        resize(usable(procs));
        protocol.start_the_world();
        pause = sl_now() - start;
    }
    futex_lock_release(&one_stopper);
    if (from_a_g)
        sl_block_end();
    if (pause_ns)
        *pause_ns = pause;
    return true;
}
