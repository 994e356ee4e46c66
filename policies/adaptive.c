/* adaptive: a scheduler that needs no GOMAXPROCS tuning.
 *
 * GOMAXPROCS sets both how many threads compute and how many blocking calls can be under way.
 * This policy separates the two. It keeps as many Ps looking for work as there are CPUs, and lends
 * an extra P to each G whose calls are slow, for as long as they are (forecast.c).
 *
 * Each P has three places for Gs. None takes a lock, and the two queues grow as needed:
 *
 *     slot      the G woken last. It runs next, as under runnext.
 *     spawned   new Gs, newest first, so that a tree of spawns stays small and in the cache.
 *     waiting   all others, oldest first. A yield comes here, and not to the global queue.
 *
 * A G that uses up a time slice is a hog. Hogs wait in one queue for all Ps, so that they get equal
 * shares, and so that no other G waits behind more than one of them.
 *
 * Every G gets its turn; docs/adaptive.md has the bounds. Reading the clock would cost more than a
 * switch, so the monitor keeps the time, and leaves each P word of its `duties`.
 *
 * This file has the common case of a put and a take. The folder adaptive/ has the rest:
 *
 *     local.h   what each P holds
 *     turns.c   a take while a P has duties, hogs or a global queue to see to
 *     steal.c   what thieves and Ps on loan take
 *     watch.c   the monitor's rounds, which set the duties */
#include "adaptive/local.h"
#include "forecast.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct local adaptive_ps[SL_MAX_PROCS];
struct sl_global_queue *adaptive_global;
_Alignas(2 * SL_CACHE_LINE) struct sl_global_queue adaptive_hogs;
static struct local *local_of[SL_MAX_PROCS]; /* gcc would work an address out again at each use */

static bool adaptive_init(const struct sl_settings *settings, struct sl_traits *traits)
{
    (void)settings, (void)traits;
    memset(adaptive_ps, 0, sizeof adaptive_ps);
    for (size_t p = 0; p < SL_MAX_PROCS; p++) {
        local_of[p] = &adaptive_ps[p];
        adaptive_ps[p].wait_if_yielding = INFINITY;
    }
    adaptive_global = sl_global_queue();
    adaptive_hogs = (struct sl_global_queue){0};
    atomic_store(&adaptive_watch.slowest, SL_NO_P);
    adaptive_watch.chores_due_ns = sl_now() + TURN_NS;
    forget_calls_for_diggers();
    sl_forecast_reset();
    return true;
}

static void adaptive_fini(void)
{
    for (size_t p = 0; p < SL_MAX_PROCS; p++) {
        sl_ring_free(&adaptive_ps[p].waiting);
        sl_ring_free(&adaptive_ps[p].spawned.ring);
    }
    free(adaptive_hogs.slots);
}

/* Not inlined, so that the common case needs no stack frame. */
__attribute__((noinline)) void grow_and_put(struct sl_ring *ring, struct sl_g *g)
{
    if (!sl_ring_reserve(ring, 1) || !sl_ring_put(ring, g))
        sl_global_put(adaptive_global, g);
}

static void put_preempted(struct local *local, struct sl_g *g)
{
    if (g == local->inheritor)
        put_waiting(local, g); /* others may have used up the slice */
    else
        sl_global_put(&adaptive_hogs, g);
    local->inheritor = NULL;
    set_duty(local, AFTER_LONG_TURN, true);
}

static inline void count_readied(struct local *local)
{
    atomic_store_explicit(&local->readied, readied(local) + 1, memory_order_relaxed);
}

__attribute__((noinline)) static bool displace_next(int p, struct sl_g *g)
{
    struct local *local = local_of[p];
    if ((g = sl_slot_replace(&local->slot, g)))
        put_waiting(local, g);
    return adaptive_worth_stealing(p);
}

/* A lone next G that the P keeps is no reason to wake a thief. */
static bool adaptive_put_woken(int p, struct sl_g *g)
{
    struct local *local = local_of[p];
    count_readied(local);
    note_wake_up(local);
    if (sl_slot_peek(&local->slot))
        return displace_next(p, g);
    atomic_store_explicit(&local->slot, g, memory_order_release); /* as sl_slot_replace does */
    return !keeps(local) || !sl_ring_is_empty(&local->spawned.ring) ||
           !sl_ring_is_empty(&local->waiting);
}

__attribute__((noinline)) static void put_other(int p, struct sl_g *g, enum sl_put_reason why)
{
    if (p == SL_NO_P)
        sl_global_put(adaptive_global, g);
    else if (why == SL_PUT_WOKEN)
        adaptive_put_woken(p, g);
    else if (why == SL_PUT_PREEMPTED)
        put_preempted(local_of[p], g);
    else
        put_waiting(local_of[p], g);
}

static void adaptive_put(int p, struct sl_g *g, enum sl_put_reason why)
{
    if (SL_UNLIKELY(p == SL_NO_P) || SL_UNLIKELY(why != SL_PUT_SPAWNED)) {
        put_other(p, g, why);
        return;
    }
    struct local *local = local_of[p];
    count_readied(local);
    put_in(&local->spawned.ring, g);
}

/* A G that yields to nobody need not leave its stack. */
__attribute__((noinline)) static struct sl_pick take_or_carry_on(struct local *local, uint32_t tick)
{
    struct sl_pick pick = take_local(local, tick);
    if (pick.g)
        return pick;
    struct sl_g *g = sl_yielding();
    uint32_t before = atomic_load_explicit(&local->lone_yields, memory_order_relaxed);
    atomic_store_explicit(&local->lone_yields, before + (g != NULL), memory_order_relaxed);
    return (struct sl_pick){g, SL_FROM_LOCAL};
}

static inline bool needs_slow_path(struct local *local, uint32_t tick)
{
    return SL_UNLIKELY(sl_global_length(adaptive_global) | sl_global_length(&adaptive_hogs) |
                       duties(local)) ||
           SL_UNLIKELY(balance_is_due(tick));
}

static struct sl_pick adaptive_take(int p, uint32_t tick)
{
    struct local *local = local_of[p];
    struct sl_g *g = sl_slot_take(&local->slot);
    if (g) {
        local->inheritor = g;
        return (struct sl_pick){g, SL_FROM_SLOT};
    }
    if (needs_slow_path(local, tick))
        return take_slow_path(p, tick);
    /* Mostly one of the two queues is empty, and there is nothing to weigh. */
    uint32_t tail = atomic_load_explicit(&local->spawned.ring.tail, memory_order_relaxed);
    if (tail == atomic_load_explicit(&local->spawned.ring.head, memory_order_relaxed))
        g = sl_ring_get(&local->waiting);
    else if (SL_LIKELY(sl_ring_is_empty(&local->waiting)) &&
             SL_LIKELY(tail != local->old_spawns_end))
        g = sl_deque_take_before(&local->spawned, tail);
    return SL_LIKELY(g) ? (struct sl_pick){g, SL_FROM_LOCAL} : take_or_carry_on(local, tick);
}

static struct sl_swap adaptive_swap(int p, uint32_t tick, struct sl_g *g)
{
    struct local *local = local_of[p];
    if (SL_UNLIKELY(sl_slot_peek(&local->slot)) || needs_slow_path(local, tick) ||
        SL_UNLIKELY(!sl_ring_is_empty(&local->spawned.ring)))
        return (struct sl_swap){0};
    return sl_ring_swap(&local->waiting, g);
}

size_t adaptive_queued(int p)
{
    if (p == SL_NO_P)
        return sl_global_length(adaptive_global) + sl_global_length(&adaptive_hogs);
    size_t in_slot = sl_slot_peek(&adaptive_ps[p].slot) != NULL;
    return in_slot + sl_ring_length(&adaptive_ps[p].waiting) +
           sl_deque_length(&adaptive_ps[p].spawned);
}

static void adaptive_release(int p)
{
    sl_global_take_over(adaptive_global, sl_slot_take(&adaptive_ps[p].slot),
                        &adaptive_ps[p].waiting);
    for (struct sl_g *g; (g = sl_deque_take_oldest(&adaptive_ps[p].spawned));)
        sl_global_put(adaptive_global, g);
}

static const struct sl_policy adaptive = {
    .name = "adaptive",
    .summary = "our own design, which lends extra Ps while goroutines sit in system calls",
    .rank = 4,
    .traits = {.handoff = SL_HANDOFF_LEND,
               .procs_up_to_cpus = true,
               .wait_for_threads = true,
               .free_g_batch = 2048,
               .search_ns = 10 * SL_US,
               .max_tick_ns = SL_MS},
    .init = adaptive_init,
    .fini = adaptive_fini,
    .put = adaptive_put,
    .take = adaptive_take,
    .queued = adaptive_queued,
    .steal = adaptive_steal,
    .release = adaptive_release,
    .tick = adaptive_tick,
    .worth_stealing = adaptive_worth_stealing,
    .forecast_call = sl_forecast_call,
    .call_took = sl_forecast_learn,
    .take_on_loan = adaptive_take_on_loan,
    .put_woken = adaptive_put_woken,
    .swap = adaptive_swap,
};
SL_POLICY(adaptive);
