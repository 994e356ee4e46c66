/* Blocking calls: Go's entersyscall and exitsyscall. The M goes into the kernel with its G, and the
 * question is what becomes of its P meanwhile.
 *
 *     handoff=monitor   It stays with the M, marked IN_CALL, until the monitor takes it. A quick
 *                       call costs one CAS; a slow one keeps the P's work waiting.
 *     handoff=eager     It is given up at once. No work waits, but even the quickest call may wake
 *                       a thread, and put its own to sleep on the way back.
 *     handoff=lend      The first for calls forecast as quick. For slow ones the P is given up and
 *                       the G gets one on loan, so it need not queue when the call returns. */
#include "observe/trace.h"
#include "sched/scheduler.h"

/* Returns the P to keep through the call, if any. */
static struct p *trade_for_loan_if_slow(struct m *m)
{
    m->forecast = run.policy.forecast_call(m->g);
    struct p *kept = m->p;
    if (kept->on_loan) {
        shared_cache_give_up(m, kept);
    } else if (m->forecast == SL_CALL_SLOW) {
        kept = loan_begin(m);
        count(m, SL_HANDOFFS);
        p_hand_off(m, m_unbind(m));
    }
    if (m->forecast != SL_CALL_QUICK)
        m->call_started =
            sl_now(); /* after the hand-off, whose cost must not look like the call's */
    return kept;
}

void sl_block_begin(void)
{
    struct m *m = runtime_enter();
    struct p *kept = m->p;
    count_on(kept, SL_BLOCKING_CALLS, 1);
    trace_span_ends(m, TRACE_RUN, kept);
    g_transition(m->g, G_RUNNING, G_IN_CALL);
    if (run.traits.handoff == SL_HANDOFF_LEND) {
        kept = trade_for_loan_if_slow(m);
    } else if (run.traits.handoff == SL_HANDOFF_EAGER) {
        kept = NULL;
        count(m, SL_HANDOFFS);
        p_hand_off(m, m_unbind(m));
    }
    m->p = NULL;
    m->p_before_call = kept;
    if (kept)
        store_release(&kept->state, P_IN_CALL); /* pairs with the CAS of whoever takes the P */
}

/* As in Go, this also succeeds if the P was retaken and another M is now in a call on it. That M
 * is then the one without a P. */
static bool take_back(struct m *m, struct p *p)
{
    uint32_t in_call = P_IN_CALL;
    if (!p || !atomic_compare_exchange_strong(&p->state, &in_call, P_RUNNING))
        return false;
    m->p = p;
    return true;
}

static bool take_idle(struct m *m)
{
    if (idle_p_count() == 0)
        return false;
    if (!run.serial)
        sched_lock(m);
    struct p *p = idle_p_pop();
    if (!run.serial)
        sched_unlock();
    if (p)
        m_bind(m, p);
    return p != NULL;
}

void sl_block_end(void)
{
    struct m *m = current_m();
    if (unlikely(!m || m->p))
        runtime_bug("sl_block_end without sl_block_begin");
    if (m->forecast != SL_CALL_QUICK)
        run.policy.call_took(m->g, sl_now() - m->call_started);
    trace_span_ends(m, TRACE_CALL, m->p_before_call);
    SL_RACE_POINT();
    if (!take_back(m, m->p_before_call) && !take_idle(m)) {
        g_wait_for_p(m);
        return;
    }
    struct p *p = m->p;
    add_as_owner(&p->call_tick, 1);
    g_transition(m->g, G_IN_CALL, G_RUNNING);
    /* A loan is for slow calls, and must not keep a thread from Gs that wait for one. */
    if (unlikely(p->on_loan) &&
        (m->forecast != SL_CALL_SLOW || load_relaxed(&sched.short_of_threads)))
        g_requeue(m, SL_PUT_CALL_RETURNED);
    else if (unlikely(load_relaxed(&p->preempt) || load_relaxed(&run.stopping)))
        g_preempt(m);
}
