/* Go 1.0's scheduler loop, for a policy with `one_lock` and wake=each.
 *
 * The scheduler lock covers the queue, the idle Ms and the dead Gs, and is taken once for each
 * spawn, wake-up or switch. Nobody searches: whoever queues a G pairs it with an idle P and an M.
 * So between locked sections the queue is empty or no P is idle. The one exception is a P given up
 * on entering a blocking call, which is done without the lock and followed by a look at the queue.
 */
#include "sched/scheduler.h"

static struct sl_pick take_locked(struct p *p)
{
    return run.chosen->take(p->id, load_relaxed(&p->tick));
}

/* Go 1.0's matchmg. The Ms are woken after the unlock, or they would wake into a held lock. */
static void match_and_unlock(struct m *m)
{
    struct m *claimed = NULL;
    if (!m || !m->p || load_relaxed(&run.procs) > 1)
        full_fence(); /* between our put and the look for a P; pairs with p_hand_off */
    for (struct p *p; run.chosen->queued(SL_NO_P) > 0 && (p = idle_p_pop());) {
        struct m *worker = m_claim_locked(p, take_locked(p), false);
        worker->next_idle = claimed;
        claimed = worker;
    }
    sched_unlock();
    for (struct m *next; claimed; claimed = next) {
        next = claimed->next_idle;
        m_wake(m, claimed);
    }
}

void serial_match(struct m *m)
{
    sched_lock(m);
    deadlock_check_locked();
    match_and_unlock(m);
}

void serial_put(struct m *m, struct sl_g_list *runnable, enum sl_put_reason why)
{
    sched_lock(m);
    for (struct sl_g *g; (g = sl_g_list_pop(runnable));)
        run.chosen->put(queue_of(m), g, why);
    match_and_unlock(m);
}

void serial_spawn(struct m *m, sl_task *task, void *argument)
{
    sched_lock(m);
    run.chosen->put(queue_of(m), g_make_locked(m, task, argument), SL_PUT_SPAWNED);
    match_and_unlock(m);
}

/* Queues or frees the G that the M is leaving. */
static void dispose_locked(struct m *m)
{
    struct departure *left = &m->left;
    if (left->kind == LEFT_RUNNABLE)
        run.chosen->put(queue_of(m), left->g, left->why);
    else if (left->kind == LEFT_DEAD && run.traits.free_g == SL_FREE_G_GLOBAL)
        free_list_push(&sched.free_gs, left->g);
    else if (left->kind == LEFT_DEAD)
        g_free(m, left->g);
}

/* On the stack of the G that is leaving. If that G is queued, the lock keeps it from other Ms
 * until the switch is over. */
struct sl_pick serial_pick_next(struct m *m)
{
    if (run.chosen->queued(SL_NO_P) == 0)
        return (struct sl_pick){0};
    sched_lock(m);
    struct sl_pick pick = take_locked(m->p);
    if (pick.g)
        dispose_locked(m);
    if (pick.g && m->left.kind == LEFT_RUNNABLE)
        m->left.kind = LEFT_QUEUED;
    else
        sched_unlock();
    return pick;
}

/* Go 1.0's nextgandunlock, on the M's own stack. */
struct sl_pick serial_find_work(struct m *m)
{
    while (!m->handed.g) {
        sched_lock(m);
        dispose_locked(m);
        m->left.kind = LEFT_NOTHING;
        if (!m->p) {
            full_fence(); /* as in match_and_unlock */
            struct p *p = idle_p_pop();
            if (p)
                m_bind(m, p);
        }
        struct sl_pick pick = {0};
        if (m->p && !atomic_load(&run.stopping))
            pick = take_locked(m->p);
        if (pick.g) {
            sched_unlock();
            return pick;
        }
        if (m->p)
            idle_p_push(m_unbind(m));
        if (!m_park_and_unlock(m))
            return pick;
    }
    return m_take_handed(m);
}
