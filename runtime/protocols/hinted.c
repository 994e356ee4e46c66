/* The hinted protocol: Go's spinning protocol with fewer wake-ups. A policy chooses it by having
 * the `worth_stealing` hook, as `adaptive` does. Go has nothing like it.
 *
 * Go wakes a spinner after every put, if none is spinning. But when one G wakes another and then
 * blocks, its own P runs the other a moment later. The spinner then finds nothing, or it steals the
 * G and separates two Gs that share their data. So this protocol differs in four places:
 *
 *     after a put on the P's own queue   wake a spinner only if worth_stealing(p)
 *     a spinner's last look              count only the Ps for which worth_stealing(p)
 *     a spinner has found a G            wake a successor only if there is more work
 *     a G is about to wait for IO        wake a spinner to poll, as the M may go on to other work
 *
 * The first is hot, and is inline in protocol.h. It also leaves out the fence that sched/wake.c
 * relies on, so a wake-up can be lost. The monitor makes up for that: it calls the policy's `tick`
 * in each round, and wakes a spinner if work is waiting. A G can therefore wait for a round or two
 * while a P is idle, which in Go it cannot. A put on the global queue follows Go's protocol.
 *
 * Two more hooks only save calls: `put_woken` joins a put with its hint, and `swap` joins the take
 * and the put of a yield.
 *
 * Rejected designs:
 *
 *   - Wake the spinner, and have it pause before it steals, as Go does for runnext. That keeps the
 *     two Gs together, but still pays for waking a thread.
 *   - Never wake for a P's next G. A waker that goes on computing would then keep that G waiting
 *     for a whole time slice, with other Ps idle.
 *   - Keep the fence. Every put would pay for it, and the monitor would still be needed, because a
 *     hint can be wrong. */
#include "io/poller.h"
#include "sched/scheduler.h"

/* Whether or not others spin. False unless a P is idle, with fewer Ms than Ps and none parked. */
static bool start_another_thread(struct m *m)
{
    if (idle_p_count() == 0 || (int)load_relaxed(&run.stats->threads) > procs_now())
        return false;
    sched_lock(m);
    struct p *p = sched.idle_ms ? NULL : idle_p_pop();
    if (p)
        atomic_fetch_add(&sched.spinning, 1);
    sched_unlock();
    if (p)
        m_start(m, p, (struct sl_pick){0}, true);
    return p != NULL;
}

/* Making a thread takes many times as long as waking one. So while there are too few, a thief that
 * took more than it can run makes two, and their number doubles. Waking two would only set more
 * thieves on the same victim. */
static void wake_successor_if_needed(struct m *m)
{
    if (run.policy.worth_stealing(m->p->id) && start_another_thread(m)) {
        start_another_thread(m);
        return;
    }
    if (run.policy.queued(SL_NO_P) > 0 || (idle_p_count() > 0 && work_is_stealable()) ||
        poller_lacks_an_m())
        wake_spinner(m);
}

/* This M may go on to a G for which nobody was woken, while an idle P could be polling. */
void hinted_before_io_wait(struct m *m)
{
    if (idle_p_count() > 0 && poller_lacks_an_m() &&
        (p_is_on_loan(m->p) || run.policy.queued(m->p->id) > 0))
        wake_spinner(m);
}

static void note_lock_wait(bool waits)
{
    const struct m *m = current_m();
    if (m && m->p)
        store_relaxed(&m->p->waits_for_lock, waits);
}

bool sl_p_waits_for_lock(int p)
{
    return load_relaxed(&run.ps[p].waits_for_lock);
}

void hinted_install(void)
{
    lock_wait_hook = note_lock_wait;
    protocol.hinted = true;
    protocol.swap = run.policy.swap;
    protocol.put_woken = protocol.publish ? NULL : run.policy.put_woken;
    protocol.has_work_to_steal = run.policy.worth_stealing;
    protocol.wake_successor = wake_successor_if_needed;
}

/* The trait `search_ns` saves wake-ups in another way, with or without hints: a spinner repeats
 * Go's search for that long before it gives up, so that new work often finds it awake. */
static struct sl_pick search_for_a_while(struct m *m)
{
    for (int64_t give_up_at = 0;;) {
        struct sl_pick pick = search_for_work(m);
        if (pick.g || !m->spinning || atomic_load(&run.stopping))
            return pick;
        int64_t now = sl_now();
        if (!give_up_at)
            give_up_at = now + run.traits.search_ns;
        if (now >= give_up_at)
            return pick;
    }
}

void long_search_install(void)
{
    protocol.search = search_for_a_while;
}
