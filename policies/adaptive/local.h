/* What each P holds under `adaptive`, and what the policy's files share. Start at adaptive.c. */
#ifndef SCHEDLAB_ADAPTIVE_LOCAL_H
#define SCHEDLAB_ADAPTIVE_LOCAL_H

#include "deque.h"
#include "global_queue.h"
#include "growing_ring.h"
#include "slot.h"

#pragma GCC visibility push(hidden)

enum { BALANCE_PERIOD = 1024 }; /* time slices between two calls of `balance` on a P */

#define SMALL_G_NS 500 /* a guess: what the few cache misses of moving a G cost the two Ps */
#define KEEPS_ALL UINT32_MAX
#define TURN_NS (10 * SL_MS) /* the longest that a P puts off its chores, or the hogs */

enum duty {
    CHORES = 1,          /* balance, and turn to the oldest spawns */
    HELP = 2,            /* take Gs from the slowest P, though this one has Gs that yield */
    GLANCE = 4,          /* Gs yield and others are spawned, so look for those now and then */
    AFTER_LONG_TURN = 8, /* a G has just had the P for a whole slice, or as a hog */
    RING_FIRST = 16,     /* those that waited meanwhile go before any G that may take as long */
};

struct local {
    _Alignas(2 * SL_CACHE_LINE) sl_g_slot slot;
    _Atomic uint32_t readied;    /* Gs spawned or woken here; written by the owner */
    _Atomic uint32_t buried_end; /* the deque's tail at the last wake-up; written by the owner */
    struct sl_ring waiting;
    struct sl_deque spawned;
    _Atomic uint32_t duties; /* any of enum duty */

    /* The owner's. */
    uint32_t old_spawns_end; /* the spawns before this place in the deque run oldest first */
    struct sl_g *inheritor;  /* taken from the slot last, so it began no slice of its own */
    uint32_t pass_end, pass_end_tick; /* of RING_FIRST: a place in the ring, and the latest tick */
    uint32_t hog_tick, spawn_tick, balanced_with, glanced_at, glance_tick;
    uint32_t laid_down;   /* HELP or GLANCE, while they find nothing */
    bool has_helped;      /* in this balance period */
    bool owes_a_spawn;    /* so that long turns of the ring and the hogs cannot shut spawns out */
    int64_t hog_began_ns; /* 0 unless it runs a hog */
    int64_t hog_due_ns;

    _Atomic uint32_t lone_yields; /* that found no other G, and so passed through no queue */
    struct haul {
        struct local *victim;
        int64_t small_until_ns;
    } haul;                /* its last theft of spawns */
    struct local *digs_at; /* whose buried spawns it takes first */

    /* How many fresh Gs thieves must leave: 0, 1 or KEEPS_ALL. The monitor sets it in each round.
     */
    _Alignas(2 * SL_CACHE_LINE) _Atomic uint32_t keeps;
    _Atomic bool readies_fast;    /* in the last round, as fast as only small Gs allow */
    _Atomic uint32_t next_stolen; /* since the monitor's last round */
    _Atomic uint32_t help_limit;  /* the length of the ring at which HELP ends for this round */
    uint32_t readied_before;      /* the monitor's, like the rest */
    uint32_t head_before, tail_before, lone_yields_before;
    float wait_if_yielding; /* see watch_waits */
    bool is_stuck;          /* it has left its chores undone for TURN_NS, so it is in a long task */
};

/* Written by the monitor. */
struct watch {
    _Alignas(2 * SL_CACHE_LINE) _Atomic int slowest; /* the P whose Gs wait longest, or SL_NO_P */
    _Atomic bool slowest_is_stuck;
    _Alignas(2 * SL_CACHE_LINE) _Atomic int64_t now_ns;
    int64_t chores_due_ns;
};

extern struct local adaptive_ps[SL_MAX_PROCS];
extern struct sl_global_queue *adaptive_global, adaptive_hogs;
extern struct watch adaptive_watch;

/* adaptive.c */
void grow_and_put(struct sl_ring *ring, struct sl_g *g);
size_t adaptive_queued(int p);

/* turns.c */
struct sl_pick take_slow_path(int p, uint32_t tick);

/* steal.c */
bool adaptive_worth_stealing(int p);
struct sl_g *adaptive_steal(int thief, int victim, bool last_pass);
struct sl_pick adaptive_take_on_loan(void);
void call_for_a_digger(struct local *local);
void forget_calls_for_diggers(void);
struct sl_g *steal_next(struct local *victim);
bool next_lingers(struct local *local);

/* watch.c */
bool adaptive_tick(int64_t now_ns);

static inline uint32_t readied(struct local *local)
{
    return atomic_load_explicit(&local->readied, memory_order_relaxed);
}

static inline uint32_t duties(struct local *local)
{
    return atomic_load_explicit(&local->duties, memory_order_relaxed);
}

/* Writes only on a change, since the monitor would take the cache line from the owner. */
static inline void set_duty(struct local *local, uint32_t duty, bool on)
{
    if (on && !(duties(local) & duty))
        atomic_fetch_or_explicit(&local->duties, duty, memory_order_relaxed);
    else if (!on && (duties(local) & duty))
        atomic_fetch_and_explicit(&local->duties, ~duty, memory_order_relaxed);
}

static inline void put_in(struct sl_ring *ring, struct sl_g *g)
{
    if (SL_UNLIKELY(!sl_ring_put(ring, g)))
        grow_and_put(ring, g);
}

static inline void put_waiting(struct local *local, struct sl_g *g)
{
    put_in(&local->waiting, g);
}

/* The woken G will run before the spawns that are here, and so will all that it spawns. */
static inline void note_wake_up(struct local *local)
{
    uint32_t tail = atomic_load_explicit(&local->spawned.ring.tail, memory_order_relaxed);
    atomic_store_explicit(&local->buried_end, tail, memory_order_relaxed);
}

/* Newest first, except among the old. So each old spawn runs, and then all that it spawns. */
static inline struct sl_g *take_spawned(struct local *local)
{
    struct sl_ring *ring = &local->spawned.ring;
    if (atomic_load_explicit(&ring->tail, memory_order_relaxed) == local->old_spawns_end)
        return sl_ring_get(ring); /* the oldest */
    return sl_deque_take_newest(&local->spawned);
}

/* The two queues take turns, so that neither can starve the other. */
static inline struct sl_pick take_local(struct local *local, uint32_t tick)
{
    struct sl_g *g = tick % 2 ? take_spawned(local) : NULL;
    if (!g)
        g = sl_ring_get(&local->waiting);
    if (!g)
        g = take_spawned(local);
    return (struct sl_pick){g, SL_FROM_LOCAL};
}

/* For other threads. The queues take turns here too, since loans may do nearly all of the taking.
 * Each take moves one of the two heads, so their sum says whose turn it is. */
static inline struct sl_g *take_oldest(struct local *victim)
{
    uint32_t takes = atomic_load_explicit(&victim->waiting.head, memory_order_relaxed) +
                     atomic_load_explicit(&victim->spawned.ring.head, memory_order_relaxed);
    struct sl_g *g = takes % 2 ? sl_deque_take_oldest(&victim->spawned) : NULL;
    if (!g)
        g = sl_ring_take_oldest(&victim->waiting);
    return g ? g : sl_deque_take_oldest(&victim->spawned);
}

static inline bool balance_is_due(uint32_t tick)
{
    return (tick + 1) % BALANCE_PERIOD == 0;
}

/* A P's next G is its slot's or, failing that, its only spawned one. Its waker usually blocks at
 * once and runs it, so stealing it would only part two Gs that work together. All others are
 * surplus, and always worth stealing. */
static inline uint32_t fresh_gs(struct local *local)
{
    return (sl_slot_peek(&local->slot) != NULL) + sl_deque_length(&local->spawned);
}

static inline uint32_t keeps(struct local *local)
{
    return atomic_load_explicit(&local->keeps, memory_order_relaxed);
}

#pragma GCC visibility pop

#endif
