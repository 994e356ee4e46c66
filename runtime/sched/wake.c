/* The spinning protocol, Go's since 1.1: having an M look for new work, without waking too many and
 * without losing a wake-up. This file is the producer's side, and find_work.c is the other.
 *
 * An M that has a P but no G, and is looking at the other Ps for one, is "spinning". Whoever queues
 * a G wakes an M only if a P is idle and no M is spinning already. A spinner that finds work wakes
 * the next one, so a burst of work brings in threads one after another, for as long as it lasts.
 *
 * The danger is a spinner that gives up just as a producer decides to rely on it:
 *
 *     producer (wake_after_put)        spinner (find_work.c)
 *     queue the G                      make its P idle; spinning -= 1
 *     full fence                       full fence
 *     read spinning                    read the queues
 *
 * At least one sees the other's write. If the one that does finds no idle P, it sets
 * `need_spinning`, and the next M that would give up its P searches instead.
 *
 * Rejected designs:
 *
 *   - Hand each new G to a newly woken M (wake=each). That costs a thread switch for each G, takes
 *     the G away from the cache that holds its data, and is wasted if the waker was about to block.
 *   - Wake an M for each G, but leave the G in its queue. The G is often gone before the M is up,
 *     and the M parks again having done nothing.
 *   - Keep all the state under one lock, where there is no race to reason about. That is Go 1.0
 *     (protocols/serial.c), and every thread waits for that lock.
 *   - Let idle Ms spin for ever. No wake-up is needed, but an idle program burns all its CPUs. */
#include "io/poller.h"
#include "sched/scheduler.h"

/* Go's wakep. */
void wake_spinner(struct m *m)
{
    if (atomic_load(&sched.spinning) != 0)
        return;
    /* With every P busy Go takes the lock each time, only to set a flag that is set already. */
    if (run.skips_busy_wake && atomic_load(&sched.need_spinning) && idle_p_count() == 0)
        return;
    int none = 0;
    if (!atomic_compare_exchange_strong(&sched.spinning, &none, 1))
        return;
    SL_RACE_POINT();
    sched_lock(m);
    struct p *p = idle_p_pop();
    if (!p) {
        /* The flag comes last. While we count as a spinner, a real one could clear it, find a G and
         * leave the next wake-up to us. */
        atomic_fetch_sub(&sched.spinning, 1);
        atomic_store(&sched.need_spinning, true);
    }
    sched_unlock();
    if (p)
        m_start(m, p, (struct sl_pick){0}, true);
}

void wake_spinner_if_a_p_is_idle(struct m *m)
{
    if (idle_p_count() > 0)
        wake_spinner(m);
}

/* Readies many Gs at once, such as those that the poller found. */
void gs_inject(struct m *m, struct sl_g_list *waiting)
{
    if (!waiting->head)
        return;
    for (struct sl_g *g = waiting->head; g; g = g->head.next)
        g_transition(g, G_WAITING, G_RUNNABLE);
    protocol.inject(m, waiting);
}

/* Go's injectglist: one G for each idle P goes to the global queue, the rest to our own. */
void gs_share_out(struct m *m, struct sl_g_list *runnable)
{
    int shared = 0;
    for (int idle = idle_p_count(); shared < idle && runnable->head; shared++)
        run.policy.put(SL_NO_P, sl_g_list_pop(runnable), SL_PUT_BEHIND);
    for (struct sl_g *g; (g = sl_g_list_pop(runnable));)
        run.policy.put(queue_of(m), g, SL_PUT_BEHIND);
    for (struct p *p; shared > 0 && (p = idle_p_pop()); shared--)
        m_start(m, p, (struct sl_pick){0}, false);
    full_fence();
    wake_spinner(m);
}

bool p_has_work(int p)
{
    return run.policy.queued(p) > 0;
}

/* One pass over the Ps that are not idle; runs whenever a spinner gives up. */
bool work_is_stealable(void)
{
    if (!run.policy.steal)
        return false;
    for (int p = 0, procs = procs_now(); p < procs; p++)
        if (!p_mask_has(&sched.idle_mask, p) && protocol.has_work_to_steal(p))
            return true;
    return false;
}

/* Go's handoffp: finds a new holder for a P whose M is in a blocking call, or makes it idle. */
void p_hand_off(struct m *m, struct p *p)
{
    if (!atomic_load(&run.stopping) &&
        (run.policy.queued(p->id) > 0 || run.policy.queued(SL_NO_P) > 0)) {
        m_start(m, p, (struct sl_pick){0}, false);
        return;
    }
    /* Go starts a spinner on a retaken P if nobody else could search, work or no work. */
    int none = 0;
    if (run.traits.handoff == SL_HANDOFF_MONITOR && idle_p_count() == 0 &&
        atomic_compare_exchange_strong(&sched.spinning, &none, 1)) {
        atomic_store(&sched.need_spinning, false);
        m_start(m, p, (struct sl_pick){0}, true);
        return;
    }
    SL_RACE_POINT();
    sched_lock(m);
    bool has_timers = load_relaxed(&p->next_timer) != 0;
    int idle_before = idle_p_push(p);
    deadlock_check_locked();
    sched_unlock();
    /* No M searches on this P's behalf, so do what a spinner does when it gives up. Had another P
     * been idle, producers would have woken a spinner on that one. Sockets are left to the Ps that
     * are still busy, if there are any. */
    full_fence();
    bool needs_poller =
        has_timers || idle_before == procs_now() - 1 || protocol_keeps_poller_attended();
    if (run.policy.queued(SL_NO_P) > 0 || (idle_before == 0 && work_is_stealable()) ||
        (needs_poller && poller_lacks_an_m()))
        wake_spinner(m);
}
