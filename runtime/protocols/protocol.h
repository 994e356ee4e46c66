/* The seam between Go's scheduler in sched/ and the protocols that depart from it.
 *
 * A protocol is a set of rules by which Ms learn of work and pass Ps on. A policy's traits and
 * hooks choose among them once, in protocol_choose.
 *
 *     spinning    Go since 1.1, and the default     sched/wake.c and find_work.c
 *     serial      Go 1.0; replaces spinning         serial.c
 *     wake=each   spinning, with Go 1.0's wake-up   wake_each.c
 *     hinted      spinning, with fewer wake-ups     hinted.c
 *     lending     extra Ps for slow calls           lending.c, callers.c, stand_ins.c
 *     prompt      sockets and timers served sooner  prompt.c
 *     reserved    some Gs are kept from thieves     reserved.c
 *
 * The last five can be combined. Outside this folder no code asks which protocol is in force. A
 * slow path calls through the table, which starts out filled with Go's functions. A hot path, or a
 * step that Go does not have, calls one of the inline functions below. Under Go's protocol each of
 * those changes nothing, so a reader who wants only Go can skip every protocol_ call.
 *
 * Included by sched/scheduler.h. */
#ifndef RUNTIME_PROTOCOL_H
#define RUNTIME_PROTOCOL_H

#include "sched/state.h"

#pragma GCC visibility push(hidden)

/* Constant through a run, but for `extra_ps`. Each comment names Go's function for the entry. */
struct protocol {
    _Alignas(2 * SL_CACHE_LINE) bool serial;
    bool hinted, lending, prompt;
    void (*publish)(struct m *m, struct sl_g *g, enum sl_put_reason why); /* NULL: in g_publish */
    bool (*put_woken)(int p, struct sl_g *g);                             /* NULL: likewise */
    struct sl_swap (*swap)(int p, uint32_t tick, struct sl_g *g); /* NULL: take, and then put */

    struct sl_pick (*find_work)(struct m *m);                /* find_work */
    struct sl_pick (*search)(struct m *m);                   /* search_for_work */
    bool (*has_work_to_steal)(int p);                        /* p_has_work */
    void (*wake_successor)(struct m *m);                     /* wake_spinner */
    void (*wake_if_a_p_is_idle)(struct m *m);                /* wake_spinner_if_a_p_is_idle */
    void (*inject)(struct m *m, struct sl_g_list *runnable); /* gs_share_out */
    void (*hand_off)(struct m *m, struct p *p);              /* p_hand_off */
    struct p *(*take_idle_p)(struct m *m);                   /* idle_p_pop_with_lock */
    struct sl_g_list (*poll_for_monitor)(int64_t now);       /* poller_poll_if_overdue */
    void (*start_the_world)(void);                           /* start_the_world */

    /* Ps in use beyond GOMAXPROCS. Written under the scheduler lock. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic int extra_ps;
};

extern struct protocol protocol;

void protocol_choose(void); /* once `run` is filled in, before there are threads */
void protocol_stop(void);   /* after poller_stop */
void protocol_fini(void);

/* ---- What each protocol offers to the seam ---- */

bool serial_suits(const struct sl_traits *traits);
void serial_install(void);
void serial_spawn(struct m *m, sl_task *task, void *argument, uint8_t g_class);
struct sl_pick serial_pick_next(struct m *m);
bool serial_needs_monitor(void);
void serial_start_poller(void);
void serial_join_poller(void);

void wake_each_install(void);
void reserved_install(void);

void hinted_install(void);
void hinted_before_io_wait(struct m *m);
void long_search_install(void);

void lending_install(void);
struct m *lending_before_slow_call(struct m *m);
struct p *lending_p_for_call(struct m *m);
struct p *lending_loan_to_share(struct m *m);
bool lending_turn_is_over(struct m *m);
struct sl_pick lending_pick_next(struct m *m);
struct sl_pick lending_instead_of_search(struct m *m);
int lending_watch_loans(int64_t now);
void lending_stop_loans(void);
int lending_loans_made(void);
int lending_loans_starting(void);
bool lending_loans_change_gs(void);
bool lending_start_stand_in(void);
void lending_take_back(struct m *m, struct p *p); /* which is idle */

void callers_reset(void);
bool callers_are_waiting(void);
bool callers_should_wait(const struct m *m);
void callers_join(struct m *m, struct sl_g *g);
struct sl_g *callers_take(struct m *m);
void callers_serve_due(struct m *m);
void callers_serve_all(struct m *m);
void callers_watch(void);
void callers_disband(struct m *m);

void stand_ins_reset(void);
void stand_ins_watch(int64_t now);
int64_t stand_ins_slice(int64_t usual_ns);
bool stand_ins_loan_is_surplus(void);
bool stand_ins_too_many_loans(void);
bool stand_ins_saw_a_crowd(void);

bool prompt_suits(const struct sl_policy *policy, const struct sl_traits *traits);
bool prompt_keeps_request(struct p *p);

int loan_cache_take(struct m *m); /* 0 if none is free */
void loan_cache_give_up(struct m *m, struct p *loan);
void loan_caches_fini(void);

void wake_spinner(struct m *m); /* sched/wake.c */

static inline bool p_is_on_loan(const struct p *p)
{
    return p->queue == SL_NO_P;
}

/* ---- Spawning, waking, picking and exiting. True means that Go's step is left out. ---- */

static inline bool protocol_spawns(struct m *m, sl_task *task, void *argument, uint8_t g_class)
{
    if (likely(!protocol.serial))
        return false;
    serial_spawn(m, task, argument, g_class);
    return true;
}

static inline bool protocol_publishes(struct m *m, struct sl_g *g, enum sl_put_reason why)
{
    if (likely(!protocol.publish))
        return false;
    protocol.publish(m, g, why);
    return true;
}

static inline void hinted_wake(struct m *m, int p)
{
    if (unlikely(idle_p_count() > 0) && run.policy.worth_stealing(p))
        wake_spinner(m);
}

/* The hinted protocol's short cut for a woken G, on P `p`. */
static inline bool protocol_puts_woken(struct m *m, int p, struct sl_g *g)
{
    if (!protocol.put_woken || unlikely(p == SL_NO_P))
        return false;
    if (unlikely(protocol.put_woken(p, g)))
        hinted_wake(m, p);
    return true;
}

/* Its short cut for a yield, which it leaves out when pick_next has more to do than to `take`. */
static inline bool protocol_swaps(void)
{
    return protocol.swap != NULL;
}

static inline struct sl_swap protocol_swap(struct p *p, struct sl_g *g)
{
    if (unlikely(load_relaxed(&run.stopping)) || unlikely(p->protocol_picks) ||
        unlikely(load_relaxed(&p->next_timer)))
        return (struct sl_swap){0};
    return protocol.swap(p->id, load_relaxed(&p->tick), g);
}

static inline void protocol_finish_swap(struct m *m)
{
    store_release(m->left.tail, load_relaxed(m->left.tail) + 1);
    if (unlikely(idle_p_count() > 0)) /* first, to spare the common case the loads of the id */
        hinted_wake(m, m->p->id);
}

/* There is no fence here on purpose: hinted.c says what makes up for it. */
static inline bool protocol_wakes_after_put(struct m *m, int p)
{
    if (unlikely(p == SL_NO_P) || !protocol.hinted)
        return false;
    hinted_wake(m, p);
    return true;
}

/* A G has yielded to queue `p`, and its M has no other G. The M will look at that queue next, so
 * the hinted protocol wakes nobody. */
static inline bool protocol_skips_wake_after_yield(const struct m *m, int p)
{
    return unlikely(!m->g) && !m->handed.g && p != SL_NO_P && protocol.hinted;
}

static inline void protocol_prepares(struct p *p)
{
    p->protocol_picks = p_is_on_loan(p) || protocol.serial;
}

static inline bool protocol_picks(const struct p *p)
{
    return p->protocol_picks;
}

static inline struct sl_pick protocol_pick(struct m *m)
{
    return protocol.serial ? serial_pick_next(m) : lending_pick_next(m);
}

/* Without a G, the M is left with a regular P or none. */
static inline struct sl_pick protocol_before_search(struct m *m)
{
    if (!protocol.lending || !m->p)
        return (struct sl_pick){0};
    if (p_is_on_loan(m->p))
        return lending_instead_of_search(m);
    if (run.policy.queued(m->p->id) == 0)
        callers_serve_all(m);
    return (struct sl_pick){0};
}

/* A G from the slot finds a request to preempt on its P. */
static inline bool protocol_keeps_request(struct p *p)
{
    return protocol.prompt && prompt_keeps_request(p);
}

/* True if the preempted G is to be queued before the next is chosen, so that the policy knows. */
static inline bool protocol_preempts_at_home(struct m *m)
{
    return protocol.prompt && !p_is_on_loan(m->p);
}

/* As Go 1.0 does, whichever way its threads are woken. */
static inline bool protocol_wakes_oldest_first(void)
{
    return protocol.prompt || run.traits.one_lock;
}

/* The serial protocol frees a dead G, or queues a runnable one, as it takes the next, so that it
 * needs the lock only once. These three leave that to it, and release the lock after the switch.
 * Lending uses the third, for a G that is to wait for a loan. */
static inline bool protocol_frees(struct m *m, struct sl_g *dead)
{
    if (likely(!protocol.serial))
        return false;
    m->left.g = dead;
    return true;
}

static inline bool protocol_queues_departure(const struct m *m)
{
    return protocol.serial && m->left.kind == LEFT_RUNNABLE;
}

static inline void protocol_finish_departure(struct m *m)
{
    if (protocol.serial)
        sched_unlock();
    else
        callers_join(m, m->left.g);
}

/* ---- Blocking calls ---- */

/* Returns the M that is to make the call. */
static inline struct m *protocol_before_call(struct m *m)
{
    if (likely(!protocol.lending))
        return m;
    m->protocol.forecast = run.policy.forecast_call(m->g);
    return m->protocol.forecast == SL_CALL_SLOW ? lending_before_slow_call(m) : m;
}

/* The P that the M keeps through a call, or NULL. In Go it is the M's own. */
static inline struct p *protocol_p_for_call(struct m *m)
{
    if (likely(!protocol.lending))
        return m->p;
    bool as_in_go = m->protocol.forecast == SL_CALL_QUICK && !p_is_on_loan(m->p);
    return as_in_go ? m->p : lending_p_for_call(m);
}

/* Another P to take back, for an M that has lost its own; or NULL. */
static inline struct p *protocol_other_p_in_call(struct m *m)
{
    return protocol.lending ? lending_loan_to_share(m) : NULL;
}

static inline void protocol_call_returned(struct m *m)
{
    if (m->protocol.forecast == SL_CALL_QUICK)
        return;
    m->protocol.call_ended = sl_now();
    run.policy.call_took(m->g, m->protocol.call_ended - m->protocol.call_started);
}

static inline bool protocol_requeues_after_call(struct m *m)
{
    return unlikely(p_is_on_loan(m->p)) && lending_turn_is_over(m);
}

/* ---- The monitor, the poller, stopping the world and allocation ---- */

static inline bool protocol_needs_monitor(void)
{
    return !protocol.serial || serial_needs_monitor();
}

/* Go takes a P whose time slice is over from whatever call it is in, however quick. Lending ends
 * such a slice by preemption, which moves no thread. */
static inline bool protocol_preempts_calls(void)
{
    return protocol.lending;
}

static inline int protocol_extra_ps(void)
{
    return atomic_load(&protocol.extra_ps);
}

/* In each round of the monitor. Returns how many of the extra Ps are running. */
static inline int protocol_watch_extra_ps(int64_t now)
{
    return protocol.lending ? lending_watch_loans(now) : 0;
}

/* Runnable Gs that are in none of the policy's queues. */
static inline bool protocol_holds_gs(void)
{
    return protocol.lending && callers_are_waiting();
}

/* No thread is to be had for `p`. */
static inline bool protocol_takes_back(struct m *m, struct p *p)
{
    if (!p_is_on_loan(p))
        return false;
    lending_take_back(m, p);
    return true;
}

static inline void protocol_stop_extra_ps(void)
{
    if (protocol.lending)
        lending_stop_loans();
}

static inline bool protocol_keeps_poller_attended(void)
{
    return protocol.prompt;
}

static inline bool protocol_shortens_socket_calls(void)
{
    return protocol.prompt;
}

static inline void protocol_before_timer_wait(void)
{
    if (protocol.serial)
        serial_start_poller();
}

/* The calling G already counts in `sched.io_waiters`. */
static inline void protocol_before_io_wait(struct m *m)
{
    if (protocol.serial)
        serial_start_poller();
    else if (protocol.hinted)
        hinted_before_io_wait(m);
}

/* An allocator cache for the M's P, which has none. 0 means that the caller makes one. */
static inline int protocol_spare_cache(struct m *m)
{
    return p_is_on_loan(m->p) && run.traits.cache == SL_CACHE_PER_P ? loan_cache_take(m) : 0;
}

#pragma GCC visibility pop

#endif
