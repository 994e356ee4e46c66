/* What an idle P, or a P on loan, takes from the others under `adaptive`. */
#include "adaptive/local.h"

enum {
    MOST_STOLEN_SPAWNS = 16,
    GRACE_NS = 1500, /* a guess: an owner that is about to block does so within this */
};

bool adaptive_worth_stealing(int p)
{
    if (sl_ring_length(&adaptive_ps[p].waiting) > 0)
        return true;
    uint32_t fresh = fresh_gs(&adaptive_ps[p]);
    return fresh > keeps(&adaptive_ps[p]) && (fresh > 1 || !sl_p_waits_for_lock(p));
}

/* Watches whether the owner leaves its next G waiting. A wait for a lock does not count: that G
 * probably wants the same lock, and one more thread in its queue would slow them all. */
bool next_lingers(struct local *local)
{
    uint32_t before = readied(local);
    int p = (int)(local - adaptive_ps);
    if (fresh_gs(local) == 0 || sl_p_waits_for_lock(p))
        return false;
    for (int64_t until = sl_now() + GRACE_NS; sl_now() < until;)
        continue;
    return fresh_gs(local) > 0 && readied(local) == before && !sl_p_waits_for_lock(p);
}

struct sl_g *steal_next(struct local *victim)
{
    if (keeps(victim) || !next_lingers(victim))
        return NULL;
    struct sl_g *g = sl_slot_peek(&victim->slot);
    g = g ? sl_slot_steal(&victim->slot, g) : sl_deque_take_oldest(&victim->spawned);
    if (g)
        atomic_fetch_add(&victim->next_stolen, 1);
    return g;
}

/* Returns the newest of those that it takes, and puts the others into the thief's empty deque. */
static struct sl_g *move_spawns(struct local *thief, struct local *victim, uint32_t most)
{
    struct sl_g *g = NULL, *newer;
    for (uint32_t taken = 0; taken < most && taken < MOST_STOLEN_SPAWNS &&
                             (newer = sl_deque_take_oldest(&victim->spawned));
         taken++) {
        if (g)
            put_in(&thief->spawned.ring, g);
        g = newer;
    }
    return g;
}

static struct sl_g *steal_spawned(struct local *thief, struct local *victim)
{
    struct sl_g *g =
        keeps(victim) == KEEPS_ALL ? NULL : move_spawns(thief, victim, fresh_gs(victim) / 2);
    if (g && atomic_load_explicit(&victim->readies_fast, memory_order_relaxed)) {
        int64_t taken = sl_deque_length(&thief->spawned) + 1;
        thief->haul = (struct haul){victim, sl_now() + taken * SMALL_G_NS};
    }
    return g;
}

/* A thief that is back so soon took Gs that cost more to move than to run. Their P then keeps its
 * spawns until the monitor's next round, and so is tried about once a millisecond. */
static void judge_haul(struct haul *haul)
{
    if (haul->victim && sl_now() < haul->small_until_ns)
        atomic_store_explicit(&haul->victim->keeps, KEEPS_ALL, memory_order_relaxed);
    haul->victim = NULL;
}

/* ---- Buried spawns ----
 *
 * When two Gs on one P each spawn a batch, wait and repeat, the batch of one lies under those of
 * the other. A thief that takes it all wakes its G, and then both Ps have lasting work. Among many
 * Ps, a thief would seldom find that one by chance, and at the others it only takes a G's batch
 * apart. So the P calls for a thief, which keeps coming back, however small the Gs are. */

static _Alignas(2 * SL_CACHE_LINE) _Atomic(struct local *) calling; /* a hint, so relaxed */

void forget_calls_for_diggers(void)
{
    atomic_store(&calling, NULL);
}

static uint32_t buried_spawns(struct local *local)
{
    int32_t buried =
        (int32_t)(atomic_load_explicit(&local->buried_end, memory_order_relaxed) -
                  atomic_load_explicit(&local->spawned.ring.head, memory_order_relaxed));
    return buried > 0 && (uint32_t)buried < sl_deque_length(&local->spawned) ? (uint32_t)buried : 0;
}

void call_for_a_digger(struct local *local)
{
    if (buried_spawns(local) == 0 || atomic_load_explicit(&calling, memory_order_relaxed))
        return;
    atomic_store_explicit(&calling, local, memory_order_relaxed);
    if (keeps(local) == KEEPS_ALL) /* or its puts would wake no thief */
        atomic_store_explicit(&local->keeps, 1, memory_order_relaxed);
}

static struct sl_g *dig(struct local *thief)
{
    if (!thief->digs_at && atomic_load_explicit(&calling, memory_order_relaxed))
        thief->digs_at = atomic_exchange_explicit(&calling, NULL, memory_order_relaxed);
    struct local *victim = thief->digs_at;
    struct sl_g *g = victim ? move_spawns(thief, victim, buried_spawns(victim)) : NULL;
    if (victim && !g)
        thief->digs_at = NULL;
    return g;
}

struct sl_g *adaptive_steal(int thief, int victim, bool last_pass)
{
    judge_haul(&adaptive_ps[thief].haul);
    struct sl_g *g = dig(&adaptive_ps[thief]);
    if (!g)
        g = sl_ring_steal_many(&adaptive_ps[thief].waiting, &adaptive_ps[victim].waiting,
                               UINT32_MAX);
    if (!g)
        g = steal_spawned(&adaptive_ps[thief], &adaptive_ps[victim]);
    return g || !last_pass ? g : steal_next(&adaptive_ps[victim]);
}

/* The Ps' queues first: what is there has left the global queue already, and so is older. */
struct sl_pick adaptive_take_on_loan(void)
{
    for (int i = 0, procs = sl_procs(), first = sl_p_id(); i < procs; i++) {
        struct sl_g *g = take_oldest(&adaptive_ps[(first + i) % procs]);
        if (g)
            return (struct sl_pick){g, SL_FROM_STEAL};
    }
    struct sl_g *g = sl_global_get(adaptive_global);
    if (g || !sl_loans_stand_in() || (g = sl_global_get(&adaptive_hogs)))
        return (struct sl_pick){g, SL_FROM_GLOBAL};
    for (int p = 0, procs = sl_procs(); p < procs && !g; p++)
        g = steal_next(&adaptive_ps[p]);
    return (struct sl_pick){g, SL_FROM_STEAL};
}
