/* G, M and P, and the state that they share. Each field names its lock or its only writer. */
#ifndef RUNTIME_STATE_H
#define RUNTIME_STATE_H

#include "base/fatal.h"
#include "base/note.h"
#include "base/stack.h"
#include "observe/step.h"
#include "policy.h"

#pragma GCC visibility push(hidden)

/*     DEAD -> RUNNABLE <-> RUNNING -> DEAD
 *               ^  ^        |   ^
 *               |  WAITING <+   v
 *               +---------- IN_CALL
 */
enum g_state { G_DEAD, G_RUNNABLE, G_RUNNING, G_WAITING, G_IN_CALL };

/* Belongs to whoever holds the G: the M that runs it, or the queue that it waits in. */
struct sl_g {
    _Alignas(SL_CACHE_LINE) struct sl_g_head head;
    struct stack *stack; /* NULL until it first runs */
    sl_task *task;
    void *argument;
    uint64_t value; /* handed to or taken from the G while it waits */
    uint64_t id;
    int32_t last_m;        /* the M that last ran it, or at first spawned it */
    _Atomic uint8_t state; /* only checked, never synchronised on */
    bool delivered;        /* whether its wait ended with a value, as opposed to a close */
    uint8_t g_class;
    bool calls_slowly; /* its last call was forecast as slow; used only in protocols/ */
};
_Static_assert(sizeof(struct free_link) <= offsetof(struct sl_g, task), "a dead G keeps its state");
_Static_assert(sizeof(struct sl_g) == SL_CACHE_LINE, "a G is one cache line");

/*     STOPPED <-> IDLE <-> RUNNING <-> IN_CALL
 *        ^         ^                    |  |
 *        |         +----- retaken ------+  |
 *        +---------- by a stop ------------+
 *
 * An IDLE P has no M: it is on the idle list, or on its way there or to an M. Whoever holds a P
 * changes its state. Only IN_CALL is contested, by the returning M, the monitor and a stop. */
enum p_state { P_STOPPED, P_IDLE, P_RUNNING, P_IN_CALL };

/* A preemption point tests only for zero, so `should_yield` costs other policies nothing. */
enum preempt { PREEMPT_NO, PREEMPT_NOW, PREEMPT_IF_POLICY_SAYS };

struct p {
    /* Written by the holder, but for `state` and `preempt`; the monitor reads them. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic uint32_t state;
    _Atomic uint32_t tick;      /* time slices started: Go's schedtick */
    _Atomic uint32_t call_tick; /* blocking calls ended: Go's syscalltick */
    _Atomic uint8_t preempt;    /* whether the G that is running must give way */
    bool protocol_picks;        /* constant: see protocols/protocol.h */
    int id;
    int queue;                  /* constant: `id`, or SL_NO_P for an extra P that a protocol made */
    _Atomic int64_t next_timer; /* 0 if none; written under `timer_lock` */
    struct sl_counters *counters;

    /* The holder's alone. */
    struct local_free_list free_gs, free_stacks;
    uint64_t next_g_id, end_g_id;
    int alloc_cache; /* mallocx flags; 0 until first used */

    /* Used only in protocols/. */
    _Atomic(struct m *) holder; /* the latest, for the monitor; Ms last through a run */
    bool awaits_first_g;
    _Atomic bool waits_for_lock;
    uint32_t spared_tick;

    _Atomic uint32_t next_idle; /* see idle_p.c */

    struct sl_lock timer_lock;
    struct heap_entry *timers; /* a heap, under `timer_lock` */
    size_t timer_count, timer_room;

    /* The holder's alone; see g.c. */
    struct g_slab *slabs;
    uint64_t migrations_seen;
    struct shared_free_list own_gs;
};

/* What is left to do for the G that an M has switched away from. It cannot be done sooner: once
 * the G is published another M may resume it, and its stack must be free by then. */
struct departure {
    enum departure_kind {
        LEFT_NOTHING,
        LEFT_PARKED,
        LEFT_RUNNABLE,
        LEFT_SWAPPED,
        LEFT_TO_PROTOCOL,
        LEFT_DEAD
    } kind;
    enum sl_put_reason why; /* LEFT_RUNNABLE */
    struct sl_g *g;         /* LEFT_RUNNABLE; LEFT_DEAD if it is not freed yet */
    struct sl_lock *lock;   /* LEFT_PARKED */
    struct stack *stack;    /* LEFT_DEAD */
    _Atomic uint32_t *tail; /* LEFT_SWAPPED */
};

/* The hook that an M is in, if the policy is guarded; otherwise zero. See guard.c. */
struct guarded_hook {
    const char *name;
    struct p *p; /* the M's own, hidden from it meanwhile */
    bool under_lock;
};

enum { NO_M = -1 };

struct m {
    /* The thread's own. While it is parked, its waker fills in `p`, `handed` and `spinning`. */
    _Alignas(2 * SL_CACHE_LINE) struct sl_g *g;
    struct p *p;
    struct departure left;
    int id;
    bool spinning; /* counted in sched.spinning */
    struct sl_pick handed;
    struct context home; /* the thread's own stack, where it searches and parks: Go's g0 */
    struct p *p_before_call;
    struct {
        enum sl_forecast forecast;
        int64_t call_started, call_ended; /* of the last call that was timed */
        int64_t first_call_ended;         /* in its G's turn on a loan, or 0 */
    } protocol;                           /* used only in protocols/ */
    int64_t traced_since;
    uint64_t random;
    int alloc_cache;
    struct guarded_hook hook;

    struct note wake;
    bool started;
    os_thread thread;
    _Atomic os_task task;          /* 0 until the thread has started */
    _Atomic bool waits_in_runtime; /* it is parked, or waits for the scheduler lock */
    int64_t seen_cpu_ns, seen_at;  /* the monitor's */
    void *signal_stack;
    struct m *next_idle, *next_made; /* under the scheduler lock */
    const struct p *last_p;          /* likewise; the P on which it last ran out of work */
};

enum { P_MASK_WORDS = SL_MAX_PROCS / 64 };

struct p_mask {
    _Alignas(SL_CACHE_LINE) _Atomic uint64_t words[P_MASK_WORDS];
};

/* Constant through a run, or nearly so: every switch reads this. */
struct run {
    _Alignas(2 * SL_CACHE_LINE) struct sl_policy policy; /* put and take lock for themselves */
    struct sl_traits traits;
    _Atomic bool stopping; /* Ms must give up their Ps */
    _Atomic bool tracing;
    _Atomic int procs;              /* changes only while the world is stopped */
    _Atomic int procs_asked;        /* before `procs_up_to_cpus` is applied */
    struct p *ps;                   /* SL_MAX_PS; a protocol's extra ones start at SL_MAX_PROCS */
    const struct sl_policy *chosen; /* `policy` as it was registered */
    struct sl_stats *stats;
    struct sl_own_stats *own_stats;
    unsigned own_counter_count;
    int cpus;
    uint8_t usual_preempt; /* a P's `preempt` while there is no request */
    bool multicore, uring, polls_in_ms, skips_busy_wake;
    bool keeps_own_gs; /* see free_g_batch in policy.h */
    int64_t slice_ns, schedtrace_ns;
    uint64_t seed;
};

struct sched {
    _Alignas(2 * SL_CACHE_LINE) struct futex_lock lock;
    /* Under `lock`. */
    struct sl_global_queue global_queue; /* the policy's */
    struct free_list free_gs;            /* free_g=global */
    struct m *idle_ms, *all_ms;
    int m_count, idle_m_count, polling_m_count, max_threads;
    bool main_returned, exiting;

    _Alignas(2 * SL_CACHE_LINE) _Atomic int spinning; /* Ms searching for work */
    _Atomic bool need_spinning;                       /* work was seen while no P was idle */
    _Atomic bool short_of_threads; /* work waits because the thread limit was reached */

    /* See idle_p.c. Apart from `spinning`, since under hints every put reads this alone. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic uint64_t idle_ps;

    /* A G that sleeps, waits for IO or was woken by a timer counts in one of these until it runs
     * again. `sleepers` also counts each P that has timers. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic int io_waiters;
    _Atomic int sleepers;
    struct p_mask idle_mask, timer_mask;

    /* 0 unless the monitor is in its deep sleep. Every blocking call reads it. */
    _Alignas(2 * SL_CACHE_LINE) _Atomic int64_t monitor_sleeps_until;
};

_Static_assert(offsetof(struct sched, idle_ms) <= SL_CACHE_LINE,
               "what the lock guards most often shares its cache line");

extern struct run run;
extern struct sched sched;

/* NULL outside the runtime. Ask again after each context switch: the G may have changed threads. */
static inline struct m *current_m(void)
{
    return os_thread_pointer();
}

_Noreturn void g_state_is_wrong(const struct sl_g *g, enum g_state expected);

static inline void g_transition(struct sl_g *g, enum g_state from, enum g_state to)
{
    if (unlikely(load_relaxed(&g->state) != from))
        g_state_is_wrong(g, from);
    store_relaxed(&g->state, to);
    STEP(STEP_G_CHANGED, g);
}

_Noreturn void p_transition_is_wrong(const struct p *p, enum p_state from, enum p_state to);

/* The arrows of the diagram at enum p_state: between neighbours, and out of IN_CALL. */
static inline bool p_may_go(enum p_state from, enum p_state to)
{
    return from == P_IN_CALL ? to != P_IN_CALL : to == from + 1 || to + 1 == from;
}

/* The only way in which a P's state changes. Leaving IN_CALL is a race, and returns false if
 * somebody else has won it. Any other surprise is a bug, and aborts. */
static inline bool p_transition(struct p *p, enum p_state from, enum p_state to)
{
    uint32_t expected = from;
    if (unlikely(!p_may_go(from, to) || (from != P_IN_CALL && load_relaxed(&p->state) != from)))
        p_transition_is_wrong(p, from, to);
    if (from == P_IN_CALL)
        return atomic_compare_exchange_strong(&p->state, &expected, to);
    if (to == P_IN_CALL)
        store_release(&p->state, to); /* pairs with the CAS above, in whoever takes the P */
    else
        store_relaxed(&p->state, to); /* the P changes hands through a lock or the idle list */
    return true;
}

enum { IDLE_P_BITS = 12, IDLE_P_MASK = (1 << IDLE_P_BITS) - 1 }; /* see idle_p.c */

static inline int idle_p_count(void)
{
    return (int)(atomic_load(&sched.idle_ps) >> IDLE_P_BITS & IDLE_P_MASK);
}

static inline int procs_now(void)
{
    return load_acquire(&run.procs); /* pairs with the resize that made the Ps */
}

/* The P that the thread holds, even inside a guarded hook; or NULL. */
static inline struct p *p_held_by(const struct m *m)
{
    if (unlikely(!m))
        return NULL;
    return likely(m->p) ? m->p : m->hook.p;
}

/* The P that the policy may queue on. */
static inline int queue_of(const struct m *m)
{
    return likely(m) && likely(m->p) ? m->p->queue : SL_NO_P;
}

static inline uint32_t next_random(struct m *m)
{
    m->random ^= m->random << 13;
    m->random ^= m->random >> 7;
    m->random ^= m->random << 17;
    return (uint32_t)(m->random >> 32);
}

static inline void count_on(struct p *p, enum sl_counter counter, uint64_t amount)
{
    add_as_owner(&p->counters->of[counter], amount);
}

static inline void count(const struct m *m, enum sl_counter counter)
{
    struct p *p = p_held_by(m);
    if (likely(p))
        count_on(p, counter, 1);
    else
        atomic_fetch_add_explicit(&run.stats->without_p.of[counter], 1, memory_order_relaxed);
}

static inline void raise_peak(_Atomic uint32_t *peak, uint32_t value)
{
    uint32_t seen = load_relaxed(peak);
    while (seen < value && !atomic_compare_exchange_weak(peak, &seen, value))
        continue;
}

void sched_lock_wait(void);

static inline void sched_lock(const struct m *m)
{
    rank_acquired(RANK_SCHEDULER);
    count(m, SL_SCHEDULER_LOCKS);
    os_lock_wanted(true);
    if (unlikely(!futex_lock_try(&sched.lock))) {
        count(m, SL_CONTENDED_LOCKS);
        sched_lock_wait();
    }
    os_lock_taken(true);
    STEP(STEP_LOCK_TAKEN, NULL);
}

static inline void sched_unlock(void)
{
    rank_released(RANK_SCHEDULER);
    STEP(STEP_LOCK_RELEASED, NULL);
    futex_lock_release(&sched.lock);
}

static inline bool p_mask_has(struct p_mask *mask, unsigned p)
{
    return load_relaxed(&mask->words[p / 64]) >> (p % 64) & 1;
}

static inline void p_mask_add(struct p_mask *mask, unsigned p)
{
    atomic_fetch_or(&mask->words[p / 64], UINT64_C(1) << (p % 64));
}

static inline void p_mask_remove(struct p_mask *mask, unsigned p)
{
    atomic_fetch_and(&mask->words[p / 64], ~(UINT64_C(1) << (p % 64)));
}

#pragma GCC visibility pop

#endif
