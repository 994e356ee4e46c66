/* What an idle P, or a P on loan, takes from the others under `adaptive`. */
#include "adaptive/local.h"

enum {
    MOST_STOLEN_SPAWNS = 16,
    GRACE_NS = 1500, /* a guess: an owner that is about to block does so within this */
};

bool adaptive_worth_stealing(int p)
{
    return sl_ring_length(&adaptive_ps[p].waiting) > 0 ||
           fresh_gs(&adaptive_ps[p]) > keeps(&adaptive_ps[p]);
}

/* Watches whether the owner leaves its next G waiting. */
bool next_lingers(struct local *local)
{
    uint32_t before = readied(local);
    if (fresh_gs(local) == 0)
        return false;
    for (int64_t until = sl_now() + GRACE_NS; sl_now() < until;)
        continue;
    return fresh_gs(local) > 0 && readied(local) == before;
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

static struct sl_g *steal_spawned(struct local *thief, struct local *victim)
{
    struct sl_g *g = NULL, *newer;
    uint32_t half = keeps(victim) == KEEPS_ALL ? 0 : fresh_gs(victim) / 2, taken = 0;
    for (; taken < half && taken < MOST_STOLEN_SPAWNS &&
           (newer = sl_deque_take_oldest(&victim->spawned));
         taken++) {
        if (g)
            put_in(&thief->spawned.ring, g);
        g = newer;
    }
    if (g && atomic_load_explicit(&victim->readies_fast, memory_order_relaxed))
        thief->haul = (struct haul){victim, sl_now() + (int64_t)taken * SMALL_G_NS};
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

struct sl_g *adaptive_steal(int thief, int victim, bool last_pass)
{
    judge_haul(&adaptive_ps[thief].haul);
    struct sl_g *g =
        sl_ring_steal_many(&adaptive_ps[thief].waiting, &adaptive_ps[victim].waiting, UINT32_MAX);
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
