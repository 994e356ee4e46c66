/* Running Gs and leaving them.
 *
 * Go leaves a G for the M's own stack, and chooses the next G there. Here the G that stops asks
 * the policy itself and, if there is an answer, switches straight to it: one switch instead of two.
 * Only when there is none does the M go home to its own stack, to search or park. Either way the
 * old G is published after the switch, by whatever runs next (see struct departure).
 *
 * A stack outlives its G. It runs one G after another in stack_entry's loop, so a G that ends can
 * pass its stack to a G that has not started, with no switch at all.
 *
 * Calls named protocol_ change nothing in Go's scheduler; see protocols/protocol.h.
 */
#include "observe/trace.h"
#include "sched/scheduler.h"

void not_called_from_a_g(void)
{
    sl_refuse_in_hook(A_CALL_FOR_GS);
    runtime_bug("a function for Gs was called outside one, or inside a blocking call or a hook");
}

/* Makes `pick` the M's current G. */
ALWAYS_INLINE void begin_run(struct m *m, struct sl_pick pick)
{
    struct p *p = m->p;
    struct sl_g *g = pick.g;
    g_transition(g, G_RUNNABLE, G_RUNNING);
    add_as_owner(&p->tick, pick.source != SL_FROM_SLOT);
    /* A request was for the last G. One from the slot runs until the monitor's next round. */
    if (unlikely(p_must_preempt(p)) && (pick.source != SL_FROM_SLOT || !protocol_keeps_request(p)))
        store_relaxed(&p->preempt, run.usual_preempt);
    count_on(p, pick.source, 1);
    if (unlikely(g->last_m != m->id)) {
        count_on(p, SL_MIGRATIONS, g->last_m >= 0);
        g->last_m = m->id;
    }
    m->g = g;
    trace_span_begins(m);
}

ALWAYS_INLINE void end_run(struct m *m, enum g_state next_state)
{
    struct sl_g *g = m->g;
    if (unlikely(g->stack->canary) && !stack_canary_is_whole(g->stack))
        stack_report_overflow(g->id);
    trace_span_ends(m, TRACE_RUN, m->p);
    g_transition(g, G_RUNNING, next_state);
}

/* False if g has not run yet and there is no stack to reuse. */
ALWAYS_INLINE bool find_stack(struct m *m, struct sl_g *g)
{
    return likely(g->stack) || (g->stack = free_list_take(&m->p->free_stacks, &free_stacks));
}

/* The next G, if choosing it needs nothing that only the M's own stack may do. The caller may hold
 * the lock of a wait queue, so even running a timer is left to find_work. */
ALWAYS_INLINE struct sl_pick pick_next(struct m *m)
{
    struct p *p = m->p;
    if (unlikely(load_relaxed(&run.stopping)))
        return (struct sl_pick){0};
    if (unlikely(protocol_picks(p)))
        return protocol_pick(m);
    int64_t timer = load_relaxed(&p->next_timer);
    if (unlikely(timer != 0) && timer <= sl_now())
        return (struct sl_pick){0};
    return run.policy.take(p->id, load_relaxed(&p->tick));
}

ALWAYS_INLINE void publish_departure_of_kind(struct m *m, enum departure_kind kind)
{
    struct departure *left = &m->left;
    if (kind == LEFT_PARKED) {
        lock_release(left->lock, RANK_WAIT_QUEUE);
    } else if (kind == LEFT_RUNNABLE) {
        int p = queue_of(m);
        run.policy.put(p, left->g, left->why);
        if (!protocol_skips_wake_after_yield(m, p))
            wake_after_put(m, p);
    } else if (kind == LEFT_SWAPPED) {
        protocol_finish_swap(m);
    } else if (kind == LEFT_DEAD) {
        free_list_give(&m->p->free_stacks, &free_stacks, left->stack, STACK_BATCH);
    } else if (kind == LEFT_TO_PROTOCOL) {
        protocol_finish_departure(m);
    }
}

/* Gs tend to stop as their neighbours do, so the caller's `usual` kind of departure is tested
 * first. */
ALWAYS_INLINE void publish_departure(struct m *m, enum departure_kind usual)
{
    if (likely(m->left.kind == usual))
        publish_departure_of_kind(m, usual);
    else
        publish_departure_of_kind(m, m->left.kind);
}

/* Leaves `from` for `next`, or for home. Returns when some M resumes `from`. */
ALWAYS_INLINE struct m *switch_away(struct m *m, struct stack *from, struct sl_pick next,
                                    enum departure_kind usual)
{
    struct context *to = &m->home;
    if (likely(next.g) && likely(find_stack(m, next.g))) {
        to = &next.g->stack->context;
        begin_run(m, next);
    } else {
        m->handed = next; /* a new stack takes system calls, and the caller may hold a lock */
        m->g = NULL;
    }
    SL_RACE_POINT();
    m = context_switch(&from->context, to, m);
    publish_departure(m, usual);
    return m;
}

struct m *g_park(struct m *m, struct sl_lock *held)
{
    struct stack *stack = m->g->stack;
    end_run(m, G_WAITING);
    m->left.kind = LEFT_PARKED;
    m->left.lock = held;
    return switch_away(m, stack, pick_next(m), LEFT_PARKED);
}

ALWAYS_INLINE void leave_runnable(struct m *m, enum sl_put_reason why)
{
    m->left.kind = LEFT_RUNNABLE;
    m->left.why = why;
    m->left.g = m->g;
}

ALWAYS_INLINE struct m *requeue(struct m *m, enum sl_put_reason why)
{
    struct sl_g *g = m->g;
    struct stack *stack = g->stack;
    end_run(m, G_RUNNABLE);
    leave_runnable(m, why);
    struct sl_pick next = pick_next(m);
    if (likely(next.g != g))
        return switch_away(m, stack, next, LEFT_RUNNABLE);
    begin_run(m, next); /* the policy chose sl_yielding() */
    return m;
}

struct sl_g *sl_yielding(void)
{
    const struct m *m = current_m();
    const struct p *p = p_held_by(m);
    return p && m->left.kind == LEFT_RUNNABLE && !protocol_picks(p) ? m->g : NULL;
}

struct m *g_requeue(struct m *m, enum sl_put_reason why)
{
    return requeue(m, why);
}

struct m *g_leave_to_protocol(struct m *m)
{
    end_run(m, G_RUNNABLE);
    m->left.kind = LEFT_TO_PROTOCOL;
    m->left.g = m->g;
    return switch_away(m, m->g->stack, pick_next(m), LEFT_PARKED);
}

struct m *g_preempt(struct m *m)
{
    count(m, SL_PREEMPTIONS);
    STEP(STEP_G_PREEMPTED, NULL);
    if (!protocol_preempts_at_home(m))
        return g_requeue(m, SL_PUT_PREEMPTED);
    end_run(m, G_RUNNABLE);
    leave_runnable(m, SL_PUT_PREEMPTED);
    return switch_away(m, m->g->stack, (struct sl_pick){0}, LEFT_NOTHING);
}

struct m *g_preempt_if_due(struct m *m)
{
    int p = queue_of(m);
    bool due = p_must_preempt(m->p) ||
               (run.policy.should_yield && p != SL_NO_P && run.policy.should_yield(p, m->g));
    return due ? g_preempt(m) : m;
}

/* A yield in which the policy takes and puts in one call. Go has nothing like it. */
NEVER_INLINE void yield_by_swap(void)
{
    struct m *m = m_of_calling_g();
    struct sl_swap swap = protocol_swap(m->p, m->g);
    if (unlikely(!swap.next)) {
        g_requeue(m, SL_PUT_YIELDED);
        return;
    }
    struct stack *stack = m->g->stack;
    end_run(m, G_RUNNABLE);
    m->left.kind = LEFT_SWAPPED;
    m->left.tail = swap.tail;
    /* A ring runs its Gs in the same order each time round, so the stack after next can be fetched
     * ahead. That pays once there are more stacks than the TLB has entries. */
    if (likely(swap.next->stack)) {
        stack->follower = swap.next->stack;
        os_prefetch_to_read(swap.next->stack->follower);
    }
    switch_away(m, stack, (struct sl_pick){swap.next, SL_FROM_LOCAL}, LEFT_SWAPPED);
}

NEVER_INLINE void yield_by_take_and_put(void)
{
    requeue(m_of_calling_g(), SL_PUT_YIELDED);
}

void sl_yield(void)
{
    if (protocol_swaps())
        yield_by_swap();
    else
        yield_by_take_and_put();
}

void sl_preempt_check(void)
{
    runtime_enter();
}

void g_wait_for_p(struct m *m)
{
    g_transition(m->g, G_IN_CALL, G_RUNNABLE);
    leave_runnable(m, SL_PUT_CALL_RETURNED);
    switch_away(m, m->g->stack, (struct sl_pick){0}, LEFT_NOTHING);
}

/* Ends the current G. Returns once its stack has a new one to run. */
ALWAYS_INLINE struct m *end_g(struct m *m)
{
    struct sl_g *g = m->g;
    struct stack *stack = g->stack;
    if (unlikely(!m->p))
        runtime_bug("goroutine %llu returned inside a blocking call", (unsigned long long)g->id);
    end_run(m, G_DEAD);
    m->left.kind = LEFT_DEAD;
    m->left.stack = stack;
    if (!protocol_frees(m, g))
        g_free(m, g);

    struct sl_pick next = pick_next(m);
    if (unlikely(!next.g) || unlikely(next.g->stack))
        return switch_away(m, stack, next, LEFT_PARKED);
    next.g->stack = stack;
    begin_run(m, next);
    return m;
}

void stack_entry(void *first_m)
{
    struct m *m = first_m;
    context_arrived(&m->g->stack->context);
    publish_departure_of_kind(m, m->left.kind);
    for (;;) {
        m->g->task(m->g->argument);
        m = end_g(current_m());
    }
}

void m_run_gs(struct m *m)
{
    for (;;) {
        struct sl_pick pick = m_take_handed(m);
        if (!pick.g)
            pick = protocol.find_work(m);
        if (!pick.g)
            return;
        m->left.kind = LEFT_NOTHING;
        if (!find_stack(m, pick.g))
            pick.g->stack = stack_create();
        begin_run(m, pick);
        context_switch(&m->home, &pick.g->stack->context, m);
        if (!protocol_queues_departure(m))
            publish_departure_of_kind(m, m->left.kind);
    }
}
