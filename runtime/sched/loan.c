/* Ps on loan. One lets a G run between slow blocking calls without waiting for a regular P.
 *
 * It has no queue: Gs that it spawns or wakes go to the global queue. When its G stops after a slow
 * call, it may take up one that has been waiting. The loan ends when none is, or when its G stops
 * without a slow call, makes quick calls, or computes for so long that the monitor preempts it. So
 * with no blocking call in flight, soon only the regular Ps run. */
#include "sched/scheduler.h"

/* Written under the scheduler lock. */
static struct p *spare[SL_MAX_LOANS];
static int spare_count;
static _Atomic int made;

void loans_reset(void)
{
    spare_count = 0;
    atomic_store(&made, 0);
}

int loans_made(void)
{
    return load_acquire(&made); /* pairs with the store after p_init */
}

struct p *loan_begin(struct m *m)
{
    sched_lock(m);
    int count_made = load_relaxed(&made);
    if (spare_count == 0 && count_made < SL_MAX_LOANS) {
        p_init(SL_MAX_PROCS + count_made);
        spare[spare_count++] = &run.ps[SL_MAX_PROCS + count_made];
        store_release(&made, count_made + 1);
    }
    struct p *p = spare_count > 0 ? spare[--spare_count] : NULL;
    if (p) {
        int loans = atomic_fetch_add(&sched.loans, 1) + 1;
        /* Less the caller's regular P, which it is about to give up. */
        if (!atomic_load(&run.stopping))
            raise_peak(&run.stats->peak_ps, (uint32_t)(procs_now() - idle_p_count() - 1 + loans));
        store_relaxed(&p->preempt, false);
        count(m, SL_LOANS);
    }
    sched_unlock();
    return p;
}

struct sl_pick loan_pick_next(struct m *m)
{
    bool earned = m->forecast == SL_CALL_SLOW && !load_relaxed(&m->p->preempt);
    m->forecast = SL_CALL_QUICK; /* the next G must make a slow call of its own */
    return earned && run.policy.take_on_loan ? run.policy.take_on_loan() : (struct sl_pick){0};
}

void loan_end(struct m *m, struct p *p)
{
    p_give_up_free_lists(p);
    shared_cache_give_up(m, p);
    store_relaxed(&p->state, P_STOPPED);
    add_as_owner(&p->call_tick, 1); /* the monitor times each loan afresh */
    sched_lock(m);
    spare[spare_count++] = p;
    atomic_fetch_sub(&sched.loans, 1);
    sched_unlock();
    if (atomic_load(&run.stopping))
        world_note_stopped_p();
}
