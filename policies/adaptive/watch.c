/* The monitor's rounds under `adaptive`. It keeps the time and compares the Ps, so that they need
 * do neither, and leaves each one word of its duties and of what thieves may take. */
#include "adaptive/local.h"

#include <math.h>

enum { STOLEN_ONE_IN = 8 }; /* thieves may take a P's next G while they take at least this share */
enum { MOST_HELP = 16 };    /* a guess; `balance` evens out larger differences */

#define SHORT_WAIT 0.1F /* in rounds of the monitor; a P whose Gs wait less needs no help */
#define STUCK_WAIT 1e6F /* longer than any wait that is worked out from a P's pace */

struct watch adaptive_watch;

/* A P keeps its next G from thieves, and wakes none for it, unless that G is seen to linger or
 * thieves have lately had reason to take it. So a G waits behind a busy waker for a round or two.
 */
static void watch_next(struct local *local, uint32_t newly_readied)
{
    bool offer = atomic_exchange(&local->next_stolen, 0) * STOLEN_ONE_IN >= newly_readied ||
                 (fresh_gs(local) == 1 && next_lingers(local));
    atomic_store_explicit(&local->keeps, !offer, memory_order_relaxed);
}

/* Returns how many rounds the P's Gs would wait, at the pace of its ring in the last one. */
static float watch_waits(struct local *local, uint32_t newly_readied)
{
    uint32_t head = atomic_load(&local->waiting.head), tail = atomic_load(&local->waiting.tail);
    uint32_t lone = atomic_load(&local->lone_yields) - local->lone_yields_before;
    uint32_t served = head - local->head_before + lone, joined = tail - local->tail_before + lone;
    local->lone_yields_before += lone;
    local->head_before = head;
    local->tail_before = tail;
    uint32_t stealable = tail - head + fresh_gs(local);
    if (fresh_gs(local) == 1 && stealable > 0 && keeps(local))
        stealable--;
    float wait = (float)stealable / (float)(served + 1);
    /* With none served it may be in one long task, and then the last verdict stands. */
    if (served > 0 || tail == head)
        local->wait_if_yielding = joined > newly_readied ? wait : INFINITY;
    return wait;
}

/* A P can look slow for a round only because its thread lost the CPU, and in one round a helper
 * could take thousands of Gs. Those that yield would stay, and the two Ps would swap roles without
 * end. So help may lengthen a ring only a little. Gs that end or block do not count. */
static void ask_for_help(struct local *local, bool wanted)
{
    if (wanted)
        atomic_store_explicit(&local->help_limit, sl_ring_length(&local->waiting) + MOST_HELP,
                              memory_order_relaxed);
    set_duty(local, HELP, wanted);
}

bool adaptive_tick(int64_t now_ns)
{
    int64_t round_ns = now_ns - atomic_exchange(&adaptive_watch.now_ns, now_ns);
    bool chores_are_due = now_ns >= adaptive_watch.chores_due_ns,
         work_waits = sl_global_length(&adaptive_hogs) > 0;
    if (chores_are_due)
        adaptive_watch.chores_due_ns = now_ns + TURN_NS;
    int procs = sl_procs(), slowest = SL_NO_P;
    float longest_wait = SHORT_WAIT;
    bool some_yield = false, some_are_readied = false;
    for (int p = 0; p < procs; p++) {
        struct local *local = &adaptive_ps[p];
        local->is_stuck = (chores_are_due || local->is_stuck) && (duties(local) & CHORES);
        if (chores_are_due)
            set_duty(local, CHORES, true);
        if (procs == 1) {
            if (keeps(local)) /* from before a resize; it would keep a G from stand-ins too */
                atomic_store_explicit(&local->keeps, 0, memory_order_relaxed);
            break;
        }
        uint32_t newly_readied = readied(local) - local->readied_before;
        local->readied_before += newly_readied;
        watch_next(local, newly_readied);
        atomic_store_explicit(&local->readies_fast,
                              round_ns < (int64_t)newly_readied * 2 * SMALL_G_NS,
                              memory_order_relaxed);
        float wait = watch_waits(local, newly_readied);
        if (local->is_stuck && wait > SHORT_WAIT)
            wait += STUCK_WAIT;
        if (wait > longest_wait) {
            longest_wait = wait;
            slowest = p;
        }
        some_yield = some_yield || local->wait_if_yielding < INFINITY;
        some_are_readied = some_are_readied || newly_readied > 0;
        work_waits = work_waits || adaptive_worth_stealing(p);
    }
    if (atomic_load(&adaptive_watch.slowest) != slowest)
        atomic_store(&adaptive_watch.slowest, slowest);
    bool stuck = longest_wait >= STUCK_WAIT;
    if (atomic_load(&adaptive_watch.slowest_is_stuck) != stuck)
        atomic_store(&adaptive_watch.slowest_is_stuck, stuck);
    for (int p = 0; p < procs; p++) {
        ask_for_help(&adaptive_ps[p],
                     slowest != SL_NO_P && p != slowest &&
                         (stuck || 2 * adaptive_ps[p].wait_if_yielding < longest_wait));
        set_duty(&adaptive_ps[p], GLANCE, some_yield && some_are_readied);
    }
    return work_waits;
}
