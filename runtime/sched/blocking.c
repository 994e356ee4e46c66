/* Blocking calls: Go's entersyscall and exitsyscall. The M goes into the kernel with its G, and the
 * question is what becomes of its P meanwhile.
 *
 *     handoff=monitor   It stays with the M, marked IN_CALL, until the monitor takes it. A quick
 *                       call costs one CAS; a slow one keeps the P's work waiting.
 *     handoff=eager     It is given up at once. No work waits, but even the quickest call may wake
 *                       a thread, and put its own to sleep on the way back.
 *     handoff=none      It stays with the M to the end, and only a stop of the world takes it.
 *
 * These are today's Go, Go 1.0 and tokio. When the call returns, the M tries the P that
 * it had, then any idle one. If it gets neither, its G joins the global queue and the M parks.
 *
 * In Go's scheduler `protocol.hand_off` is p_hand_off in wake.c, and the P that is kept is the
 * M's own. */
#include "observe/trace.h"
#include "sched/scheduler.h"

void sl_block_begin(void)
{
    struct m *m = protocol_before_call(runtime_enter_without_wait());
    count_on(m->p, SL_BLOCKING_CALLS, 1);
    trace_span_ends(m, TRACE_RUN, m->p);
    g_transition(m->g, G_RUNNING, G_IN_CALL);
    monitor_rouse();
    if (run.traits.handoff == SL_HANDOFF_EAGER) {
        count(m, SL_HANDOFFS);
        protocol.hand_off(m, m_unbind(m));
        m->p_before_call = NULL;
        return;
    }
    struct p *kept = protocol_p_for_call(m);
    m->p = NULL;
    m->p_before_call = kept;
    if (kept)
        p_transition(kept, P_RUNNING, P_IN_CALL);
}

/* As in Go, this also succeeds if the P was retaken and another M is now in a call on it. That M
 * is then the one without a P. */
static bool take_back(struct m *m, struct p *p)
{
    if (!p || !p_transition(p, P_IN_CALL, P_RUNNING))
        return false;
    m->p = p;
    store_release(&p->holder, m);
    return true;
}

static bool take_idle(struct m *m)
{
    struct p *p = idle_p_count() > 0 ? protocol.take_idle_p(m) : NULL;
    if (!p)
        return false;
    m_bind(m, p);
    monitor_rouse();
    return true;
}

void sl_block_end(void)
{
    struct m *m = current_m();
    if (unlikely(!m || m->p || m->hook.name))
        runtime_bug("sl_block_end without sl_block_begin");
    protocol_call_returned(m);
    trace_span_ends(m, TRACE_CALL, m->p_before_call);
    SL_RACE_POINT();
    if (!take_back(m, m->p_before_call) && !take_back(m, protocol_other_p_in_call(m)) &&
        !take_idle(m)) {
        g_wait_for_p(m);
        return;
    }
    struct p *p = m->p;
    add_as_owner(&p->call_tick, 1);
    g_transition(m->g, G_IN_CALL, G_RUNNING);
    if (protocol_requeues_after_call(m))
        g_requeue(m, SL_PUT_CALL_RETURNED);
    else if (p_must_preempt(p) || unlikely(load_relaxed(&run.stopping)))
        g_preempt(m);
}
