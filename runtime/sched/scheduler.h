/* What the parts of the scheduler call in each other, by file. `m` is the calling M; where a thread
 * outside the runtime or the monitor may call, it can be NULL. */
#ifndef RUNTIME_SCHEDULER_H
#define RUNTIME_SCHEDULER_H

#include "protocols/protocol.h"
#include "sched/state.h"

#pragma GCC visibility push(hidden)

/* ---- g.c: making and recycling Gs ---- */
struct sl_g *g_make_locked(struct m *m, sl_task *task, void *argument, uint8_t g_class);
void g_free_globally(struct m *m, struct sl_g *g);
void p_make_room_for_gs(struct p *p);
void p_give_up_free_lists(struct p *p);
void gs_fini(void);

static inline void g_free(struct m *m, struct sl_g *g)
{
    if (unlikely(run.traits.free_g != SL_FREE_G_PER_P)) {
        g_free_globally(m, g);
        return;
    }
    if (unlikely(m->p->free_gs.current.length >= run.traits.free_g_batch))
        p_make_room_for_gs(m->p);
    free_list_push(&m->p->free_gs.current, g);
}

/* ---- guard.c ---- */
#define A_WAKING_CALL "a function that can start or wake a G, such as sl_spawn"
#define A_CALL_FOR_GS "a function that only a G may call, such as sl_yield or sl_mutex_lock"
void guard_hooks_if_wanted(void);

/* ---- switch.c: running and leaving Gs. These return the M that the G is now on. ---- */
void stack_entry(void *m);
void m_run_gs(struct m *m);
struct m *g_park(struct m *m, struct sl_lock *held);
struct m *g_requeue(struct m *m, enum sl_put_reason why);
struct m *g_leave_to_protocol(struct m *m); /* which queues the G in protocol_finish_departure */
struct m *g_preempt(struct m *m);
struct m *g_preempt_if_due(struct m *m);
void g_wait_for_p(struct m *m);
_Noreturn void not_called_from_a_g(void);

static inline struct m *m_of_calling_g(void)
{
    struct m *m = current_m();
    if (unlikely(!m || !m->p))
        not_called_from_a_g();
    return m;
}

static inline bool p_must_preempt(struct p *p)
{
    return unlikely(load_relaxed(&p->preempt) == PREEMPT_NOW);
}

/* Opens each call that may park the G. This is the preemption point. */
static inline struct m *runtime_enter(void)
{
    struct m *m = m_of_calling_g();
    return unlikely(load_relaxed(&m->p->preempt)) ? g_preempt_if_due(m) : m;
}

/* The same for the other calls that only a G may make. The policy is not asked. */
static inline struct m *runtime_enter_without_wait(void)
{
    struct m *m = m_of_calling_g();
    return p_must_preempt(m->p) ? g_preempt(m) : m;
}

/* Opens each call that any thread may make, but no hook. */
static inline struct m *runtime_enter_from_anywhere(void)
{
    struct m *m = current_m();
    if (likely(m && m->p))
        return p_must_preempt(m->p) ? g_preempt(m) : m;
    if (m)
        sl_refuse_in_hook(A_WAKING_CALL);
    return m;
}

/* Opens a call that a guarded hook may make too. */
static inline struct m *runtime_enter_even_from_hook(void)
{
    struct m *m = current_m();
    return m && m->p && p_must_preempt(m->p) ? g_preempt(m) : m;
}

/* ---- idle_p.c: the Ps that no M holds ---- */
int idle_p_push(struct p *p); /* returns how many were idle before */
struct p *idle_p_pop(void);   /* NULL if there is none, or the world is stopping */
struct p *idle_p_pop_with_lock(struct m *m);
struct p *idle_p_pop_to_stop(void);

static inline void m_bind(struct m *m, struct p *p)
{
    m->p = p;
    store_release(&p->holder, m);
    store_relaxed(&p->preempt, run.usual_preempt);
    p_transition(p, P_IDLE, P_RUNNING);
}

static inline struct p *m_unbind(struct m *m)
{
    struct p *p = m->p;
    m->p = NULL;
    p_transition(p, P_RUNNING, P_IDLE);
    STEP(STEP_P_RELEASED, p);
    return p;
}

/* ---- m.c: threads ---- */
struct m *m_claim_locked(struct p *p, struct sl_pick pick, bool spinning);
void m_wake(struct m *waker, struct m *claimed);
void m_start(struct m *waker, struct p *p, struct sl_pick pick, bool spinning);
bool m_park_and_unlock(struct m *m); /* false once the runtime exits */
void helper_thread_start(os_thread *thread, void *(*body)(void *));
void ms_join(void);

static inline struct sl_pick m_take_handed(struct m *m)
{
    struct sl_pick pick = m->handed;
    m->handed.g = NULL;
    return pick;
}

/* ---- wake.c: making Gs runnable, and having an M look for them ---- */
void wake_spinner_if_a_p_is_idle(struct m *m); /* protocol.h declares wake_spinner */
void gs_inject(struct m *m, struct sl_g_list *waiting);
void gs_share_out(struct m *m, struct sl_g_list *runnable);
bool p_has_work(int p);
bool work_is_stealable(void);
void p_hand_off(struct m *m, struct p *p);

/* Follows each put on queue `p`. The protocol is drawn in wake.c. */
static inline void wake_after_put(struct m *m, int p)
{
    if (protocol_wakes_after_put(m, p))
        return;
    if (run.skips_busy_wake && p != SL_NO_P && load_relaxed(&run.procs) == 1)
        return; /* the only P is ours */
    SL_RACE_POINT();
    full_fence();
    wake_spinner(m);
}

/* Queues a new or woken G, and sees that it runs. */
ALWAYS_INLINE void g_publish(struct m *m, struct sl_g *g, enum sl_put_reason why)
{
    int p = queue_of(m);
    if ((why == SL_PUT_WOKEN && protocol_puts_woken(m, p, g)) || protocol_publishes(m, g, why))
        return;
    run.policy.put(p, g, why);
    wake_after_put(m, p);
}

ALWAYS_INLINE void g_ready(struct m *m, struct sl_g *g)
{
    g_transition(g, G_WAITING, G_RUNNABLE);
    g_publish(m, g, SL_PUT_WOKEN);
}

static inline void gs_ready(struct m *m, struct sl_g_list waiting)
{
    for (struct sl_g *g; (g = sl_g_list_pop(&waiting));)
        g_ready(m, g);
}

/* Go gathers the Gs of one poll, or of one closed channel, on a stack. */
static inline struct sl_g_list gs_in_waking_order(struct sl_g_list gathered)
{
    if (protocol_wakes_oldest_first())
        return gathered;
    struct sl_g_list reversed = {.tail = gathered.head};
    for (struct sl_g *g; (g = sl_g_list_pop(&gathered)); reversed.head = g)
        g->head.next = reversed.head;
    return reversed;
}

/* ---- find_work.c and steal.c: Go's findRunnable. No G means that the runtime exits. ---- */
struct sl_pick find_work(struct m *m);
struct sl_pick search_for_work(struct m *m);
struct sl_g *steal_work(struct m *m, bool *ran_timers);
void steal_resize(int procs);

/* ---- monitor.c ---- */
void monitor_start(void);
void monitor_stop(void);
void monitor_end_deep_sleep(void);
void monitor_note_busy_p(void);

static inline void monitor_rouse(void)
{
    if (unlikely(atomic_load(&sched.monitor_sleeps_until)))
        monitor_end_deep_sleep();
}

/* When the monitor first saw a counter at its present value. */
struct sighting {
    uint32_t value;
    int64_t since;
};
int64_t unchanged_for(struct sighting *sighting, uint32_t value, int64_t now);

/* ---- world.c: stopping and resizing ---- */
void p_init(int id);
bool p_stop_or_preempt(struct p *p);
void start_the_world(void);
void world_begin(int procs);
void world_end(void);
void world_note_stopped_p(void);

/* ---- ../registry.c ---- */
enum quirk { QUIRK_POLL_WAIT, QUIRK_BUSY_WAKE, QUIRK_COUNT };
bool choice_has_quirk(const struct sl_policy_choice *choice, enum quirk quirk);

/* ---- deadlock.c ---- */
void deadlock_check_locked(void);

/* ---- overflow.c ---- */
void report_if_overflow(const char *fault_address);

/* ---- alloc.c ---- */
void alloc_cache_destroy(int cache);
void *alloc_zeroed_or_die(size_t alignment, size_t size);

#pragma GCC visibility pop

#endif
