/* How a P under `adaptive` gives every G its turn: the hogs, old spawns, the global queue, and Gs
 * that are stuck on other Ps. */
#include "adaptive/local.h"

enum {
    GLOBAL_BATCH = 128, /* room that a P makes before it takes from the global queue */
    GLANCE_PERIOD = 16, /* time slices between two glances that find nothing */
};

#define SHORT_TURN_NS (100 * SL_US)

/* Yields stay local, so a P with few Gs never runs dry and would never help one with many. */
static void balance(int p)
{
    struct local *other =
        &adaptive_ps[((uint32_t)p + ++adaptive_ps[p].balanced_with) % (uint32_t)sl_procs()];
    uint32_t ours = sl_ring_length(&adaptive_ps[p].waiting) + 1,
             theirs = sl_ring_length(&other->waiting);
    struct sl_g *g = NULL;
    if (theirs > ours)
        g = sl_ring_steal_many(&adaptive_ps[p].waiting, &other->waiting, (theirs - ours + 1) / 2);
    else if (other != &adaptive_ps[p] && ours < sl_deque_length(&other->spawned) / BALANCE_PERIOD)
        g = sl_deque_take_oldest(&other->spawned);
    if (g)
        put_waiting(&adaptive_ps[p], g);
}

/* A P with a G that yields, or with hogs to run, is never idle, and so never searches for work. */
static struct sl_g *take_from_slowest(int p)
{
    int slowest = atomic_load_explicit(&adaptive_watch.slowest, memory_order_relaxed);
    if (slowest == SL_NO_P || slowest == p)
        return NULL;
    struct sl_g *g = take_oldest(&adaptive_ps[slowest]);
    return g ? g : steal_next(&adaptive_ps[slowest]);
}

/* For bursts of spawns that are over before the monitor's next round. */
static struct sl_g *glance_at_another(int p, uint32_t tick)
{
    struct local *local = &adaptive_ps[p];
    uint32_t procs = (uint32_t)sl_procs();
    if (procs == 1 || tick - local->glance_tick < GLANCE_PERIOD)
        return NULL;
    struct local *other = &adaptive_ps[((uint32_t)p + 1 + local->glanced_at % (procs - 1)) % procs];
    if (sl_deque_length(&other->spawned) > 1)
        return sl_deque_take_oldest(&other->spawned);
    local->glanced_at++;
    local->glance_tick = tick;
    return NULL;
}

static bool has_helped_enough(struct local *local)
{
    return sl_ring_length(&local->waiting) >=
           atomic_load_explicit(&local->help_limit, memory_order_relaxed);
}

static struct sl_g *help_others(int p, uint32_t tick, uint32_t ways)
{
    struct local *local = &adaptive_ps[p];
    if (tick % 2 == 0)
        return NULL; /* it is the ring's turn */
    bool stuck = atomic_load_explicit(&adaptive_watch.slowest_is_stuck, memory_order_relaxed);
    /* Its own spawns give up every other turn, but only to Gs that are stuck. */
    if (sl_deque_length(&local->spawned) > 0)
        ways &= stuck && tick % 4 == 1 ? HELP : 0;
    if ((ways & HELP) && !stuck && has_helped_enough(local)) {
        set_duty(local, HELP, false);
        ways &= ~HELP;
    }
    struct sl_g *g = ways & HELP ? take_from_slowest(p) : NULL;
    if (!g && (ways & GLANCE) && sl_ring_length(&local->waiting) > 0)
        g = glance_at_another(p, tick);
    local->has_helped |= g != NULL;
    return g;
}

/* Looking for Gs to help slows every take, and on full CPUs the monitor can take milliseconds to
 * call it off. So after a period in which it found none, a P looks once a period until it does. */
static struct sl_g *review_help(int p, uint32_t tick)
{
    struct local *local = &adaptive_ps[p];
    if (!local->has_helped) {
        local->laid_down |= duties(local) & (HELP | GLANCE);
        set_duty(local, HELP | GLANCE, false);
    }
    local->has_helped = false;
    struct sl_g *g = local->laid_down ? help_others(p, tick, local->laid_down) : NULL;
    if (g) {
        set_duty(local, local->laid_down, true);
        local->laid_down = 0;
    }
    return g;
}

/* A hog runs in three cases: the P has given other Gs as long as its last hog took, it has no other
 * Gs, or one of them yields after all have had a turn. In the last two cases, a G that is stuck on
 * another P goes before the hog. */
static struct sl_pick take_hog(int p, uint32_t tick)
{
    struct local *local = &adaptive_ps[p];
    if (atomic_load_explicit(&adaptive_watch.now_ns, memory_order_relaxed) < local->hog_due_ns) {
        size_t queued = adaptive_queued(p);
        if (queued > 0 && !(tick - local->hog_tick > queued && sl_yielding()))
            return (struct sl_pick){0};
        struct sl_g *stuck = take_from_slowest(p);
        if (stuck)
            return (struct sl_pick){stuck, SL_FROM_STEAL};
    }
    struct sl_g *g = sl_global_get(&adaptive_hogs);
    if (g) {
        local->hog_tick = tick;
        local->hog_began_ns = sl_now();
        local->owes_a_spawn = true;
        set_duty(local, AFTER_LONG_TURN, true);
    }
    return (struct sl_pick){g, SL_FROM_GLOBAL};
}

/* A G that only waited for a CPU looks like a hog too. Its turn then turns out short, and the next
 * hog follows at once. */
static bool end_hog_turn(struct local *local)
{
    int64_t now = sl_now(), took = now - local->hog_began_ns;
    local->hog_began_ns = 0;
    local->hog_due_ns = took < SHORT_TURN_NS ? 0 : now + (took < TURN_NS ? took : TURN_NS);
    return took >= SHORT_TURN_NS;
}

/* After a long turn, the Gs in the ring go first. A long turn within that pass begins no new one,
 * or the ring could starve the rest. It earns a spawn a turn instead: else each new G would wait
 * for a pass over all that began before it. */
static struct sl_g *take_in_pass(struct local *local, uint32_t tick)
{
    bool in_pass = duties(local) & RING_FIRST, spawn_is_due = false;
    if (duties(local) & AFTER_LONG_TURN) {
        set_duty(local, AFTER_LONG_TURN, false);
        local->owes_a_spawn |= sl_global_length(&adaptive_hogs) == 0;
        spawn_is_due = in_pass && tick != local->spawn_tick + 1;
        if ((!local->hog_began_ns || end_hog_turn(local)) && !in_pass) {
            local->pass_end = atomic_load(&local->waiting.tail);
            local->pass_end_tick = tick + sl_ring_length(&local->waiting);
            in_pass = true;
        }
    }
    in_pass = in_pass && (int32_t)(local->pass_end_tick - tick) > 0 &&
              (int32_t)(local->pass_end - atomic_load(&local->waiting.head)) > 0;
    set_duty(local, RING_FIRST, in_pass);
    if (!in_pass)
        return NULL;
    struct sl_g *g = spawn_is_due ? take_spawned(local) : NULL;
    if (!g)
        return sl_ring_get(&local->waiting);
    local->spawn_tick = tick;
    local->pass_end_tick++;
    return g;
}

struct sl_pick take_slow_path(int p, uint32_t tick)
{
    struct local *local = &adaptive_ps[p];
    uint32_t waiting = sl_ring_length(&local->waiting);
    sl_ring_reserve(&local->waiting, GLOBAL_BATCH); /* with less room, fewer Gs move */
    struct sl_g *g;
    if (waiting == 0 && tick % 2 == 0 && !duties(local) && sl_global_length(&adaptive_hogs) == 0 &&
        (g = sl_global_get_share(adaptive_global, &local->waiting)))
        return (struct sl_pick){g, SL_FROM_GLOBAL};
    sl_global_move_share(adaptive_global, &local->waiting); /* they line up behind the P's own */
    if (duties(local) & CHORES) {
        set_duty(local, CHORES, false);
        local->laid_down = 0;
        balance(p);
        local->old_spawns_end = atomic_load(&local->spawned.ring.tail);
    }
    if ((g = take_in_pass(local, tick)))
        return (struct sl_pick){g, SL_FROM_LOCAL};
    if (local->owes_a_spawn) {
        local->owes_a_spawn = false;
        if ((g = take_spawned(local)))
            return (struct sl_pick){g, SL_FROM_LOCAL};
    }
    if (balance_is_due(tick)) {
        balance(p);
        call_for_a_digger(local);
        if ((g = review_help(p, tick))) /* none if the P has spawns of its own */
            return (struct sl_pick){g, SL_FROM_STEAL};
        if ((g = sl_deque_take_oldest(&local->spawned)))
            return (struct sl_pick){g, SL_FROM_LOCAL};
    }
    struct sl_pick hog =
        sl_global_length(&adaptive_hogs) > 0 ? take_hog(p, tick) : (struct sl_pick){0};
    if (hog.g)
        return hog;
    if ((duties(local) & (HELP | GLANCE)) && (g = help_others(p, tick, duties(local))))
        return (struct sl_pick){g, SL_FROM_STEAL};
    return take_local(local, tick);
}
