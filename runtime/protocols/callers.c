/* Gs that wait for a loan, to make a slow call on it.
 *
 * A hand-off costs two thread switches, and the P does nothing until its new thread has a CPU. Gs
 * that make one call each would pay that for every call, while loans end for want of such a G. So
 * on full CPUs the G steps aside, and its P carries on with the same thread. The next loan whose G
 * stops takes it up. New loans are started for the Gs here when a P runs out of work, and for those
 * that have waited through a round of the monitor.
 *
 * A G waits here only while a loan is out, which keeps the monitor awake. With no loan left, or
 * none to be had, the Gs go to the global queue, and then make their calls with a hand-off. */
#include "sched/scheduler.h"

/* With no limit, a P would start all its new Gs, and each would hold a stack here. */
enum { MOST_WAITING = SL_MAX_LOANS };

/* Written under the scheduler lock. The counts wrap. */
static struct {
    _Alignas(2 * SL_CACHE_LINE) struct sl_g_list list;
    _Atomic uint32_t joined, left;
    _Atomic uint32_t
        due; /* those that joined before this are to get new loans; not under the lock */
} callers;

static struct counts {
    uint32_t joined, left;
} last_round; /* the monitor's */

void callers_reset(void)
{
    callers.list = (struct sl_g_list){0};
    atomic_store(&callers.joined, 0);
    atomic_store(&callers.left, 0);
    atomic_store(&callers.due, 0);
    last_round = (struct counts){0};
}

/* A hint, outside the lock. */
static int32_t waiting(void)
{
    return (int32_t)(load_relaxed(&callers.joined) - load_relaxed(&callers.left));
}

bool callers_are_waiting(void)
{
    return waiting() > 0;
}

bool callers_should_wait(const struct m *m)
{
    return waiting() < MOST_WAITING && lending_loans_change_gs() &&
           !load_relaxed(&sched.short_of_threads) && idle_p_count() == 0 &&
           atomic_load(&sched.spinning) == 0 && run.policy.queued(m->p->id) > 0;
}

static void send_to_global_queue(struct m *m, struct sl_g *g)
{
    run.policy.put(SL_NO_P, g, SL_PUT_BEHIND);
    wake_after_put(m, SL_NO_P);
}

/* After the switch away from `g`. */
void callers_join(struct m *m, struct sl_g *g)
{
    sched_lock(m);
    bool a_loan_is_out = protocol_extra_ps() > 0;
    if (a_loan_is_out) {
        sl_g_list_push(&callers.list, g);
        add_as_owner(&callers.joined, 1);
    }
    sched_unlock();
    if (!a_loan_is_out)
        send_to_global_queue(m, g);
}

/* The oldest, or NULL. */
struct sl_g *callers_take(struct m *m)
{
    if (!callers_are_waiting())
        return NULL;
    sched_lock(m);
    struct sl_g *g = sl_g_list_pop(&callers.list);
    add_as_owner(&callers.left, g != NULL);
    sched_unlock();
    return g;
}

void callers_disband(struct m *m)
{
    if (!callers_are_waiting())
        return;
    sl_outside_begin(); /* a G in the monitor's hands is hidden from the deadlock check */
    for (struct sl_g *g; (g = callers_take(m));)
        send_to_global_queue(m, g);
    sl_outside_end();
}

/* New loans start no faster than their threads get a CPU, and each carries on the chain. Starting
 * one for each G at once would wake a herd, whose Gs the older loans would take first. */
static void start_loans(struct m *m)
{
    int32_t due = (int32_t)(load_relaxed(&callers.due) - load_relaxed(&callers.left));
    int32_t most = procs_now();
    for (int wanted = (due < most ? due : most) - lending_loans_starting(); wanted > 0; wanted--)
        if (!lending_start_stand_in())
            callers_disband(m);
}

/* While the loans mostly wait for a CPU, more would not help. */
void callers_serve_due(struct m *m)
{
    if (!stand_ins_saw_a_crowd())
        start_loans(m);
}

/* Two threads may race here. The monitor's next rounds make up for a write that is lost. */
static void make_due(uint32_t joined)
{
    if ((int32_t)(joined - load_relaxed(&callers.due)) > 0)
        store_relaxed(&callers.due, joined);
}

void callers_serve_all(struct m *m)
{
    if (!callers_are_waiting())
        return;
    make_due(load_relaxed(&callers.joined));
    callers_serve_due(m);
}

/* In each round of the monitor. A queue that stands still gets loans even on crowded CPUs, since
 * the crowd may be in calls that compute for long, or that spin until one of these Gs has run. */
void callers_watch(void)
{
    make_due(last_round.joined);
    bool stands_still = load_relaxed(&callers.left) == last_round.left;
    last_round = (struct counts){load_relaxed(&callers.joined), load_relaxed(&callers.left)};
    if (stands_still || !stand_ins_saw_a_crowd())
        start_loans(NULL);
}
