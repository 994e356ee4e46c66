/* Lending: extra Ps for Gs that make slow blocking calls. A policy chooses it with handoff=lend, as
 * `adaptive` does. Go has nothing like it.
 *
 * In Go a slow call costs twice. Its P does nothing until the monitor takes it, and when the call
 * returns, its G waits for a P. Here the policy forecasts each call. A quick one keeps its P, as in
 * Go. Before a slow one the M hands its P on at once, and gets a P on loan to keep through the
 * call. The G carries on as soon as the call returns, and keeps the loan for its next call.
 *
 * A P on loan has no queue and never searches: Gs that it spawns or wakes go to the global queue.
 * When its G stops, it takes up one that waits to make a slow call (callers.c) or, after a slow
 * call, any that has been waiting. The loan ends when there is none, or when its G makes quick
 * calls or computes for so long that the monitor preempts it. Only yields of Gs that call slowly
 * prolong it, by up to a time slice. So with no blocking call in flight, soon only the regular Ps
 * run. stand_ins.c adds loans for Gs that block without a call, and ends those that only wait for a
 * CPU.
 *
 * Rejected designs:
 *
 *   - A large GOMAXPROCS, which is the usual cure in Go. It also lets that many threads compute,
 *     and makes every search for work longer.
 *   - Hand the P on at every call (handoff=eager). Quick calls then pay for waking a thread, and
 *     slow ones still wait for a P when they return.
 *   - Raise and lower GOMAXPROCS as the load changes. Each change stops the world. */
#include "sched/scheduler.h"

#include <string.h>

#define LOAN_SLICE_NS SL_MS       /* a guess: long beside a hand-off, short beside a time slice */
#define LATE_ROUND_NS (3 * SL_MS) /* a kernel time slice; rounds are at most 1 ms apart */
enum { SHARE_TRIES = 4, MANY_LOANS_PER_P = 16 };

/* Written under the scheduler lock. Loans are the Ps from SL_MAX_PROCS on. */
static struct p *spare[SL_MAX_LOANS];
static int spare_count;
static _Atomic int made;

static _Atomic int starting; /* loans that await their first G */

/* Written by the monitor. */
static struct sighting last_calls[SL_MAX_LOANS], last_gs[SL_MAX_LOANS];
static _Alignas(2 * SL_CACHE_LINE) _Atomic int64_t last_round;
static _Atomic int settled_loans; /* that kept one G through the last round */

int lending_loans_made(void)
{
    return load_acquire(&made); /* pairs with the store after p_init */
}

int lending_loans_starting(void)
{
    return load_relaxed(&starting);
}

/* Whether some loan is likely to look for another G soon. */
bool lending_loans_change_gs(void)
{
    return protocol_extra_ps() > load_relaxed(&settled_loans);
}

/* Returns an idle P, or NULL if all are out. */
static struct p *loan_begin(struct m *m)
{
    sched_lock(m);
    int count_made = load_relaxed(&made);
    if (spare_count == 0 && count_made < SL_MAX_LOANS) {
        p_init(SL_MAX_PROCS + count_made);
        spare[spare_count++] = &run.ps[SL_MAX_PROCS + count_made];
        store_release(&made, count_made + 1);
    }
    struct p *p = spare_count > 0 ? spare[--spare_count] : NULL;
    if (p) {
        int loans = atomic_fetch_add(&protocol.extra_ps, 1) + 1;
        /* Less the regular P that a calling M is about to give up. */
        if (!atomic_load(&run.stopping))
            raise_peak(&run.stats->peak_ps,
                       (uint32_t)(procs_now() - idle_p_count() - (m != NULL) + loans));
        p_transition(p, P_STOPPED, P_IDLE);
        store_relaxed(&p->preempt, PREEMPT_NO);
        count(m, SL_LOANS);
    }
    sched_unlock();
    return p;
}

/* After a call. A loan is for slow calls, and must not keep a thread from Gs that wait for one. A G
 * that loops on calls never stops, so while loans are too many its turn is a time slice. A turn of
 * one call would cost a hand-off for each. */
bool lending_turn_is_over(struct m *m)
{
    if (m->protocol.forecast != SL_CALL_SLOW || load_relaxed(&sched.short_of_threads))
        return true;
    if (!m->protocol.first_call_ended)
        m->protocol.first_call_ended = m->protocol.call_ended;
    return m->protocol.call_started - m->protocol.first_call_ended > run.slice_ns &&
           stand_ins_too_many_loans();
}

/* Gs that compute and yield between their slow calls soon need the loans again, and those would
 * come back only one by one, a thread's wake-up apart. */
static bool yields_between_slow_calls(const struct m *m)
{
    return m->g && m->left.kind == LEFT_RUNNABLE && m->left.why == SL_PUT_YIELDED &&
           m->g->calls_slowly && sl_now() - m->protocol.call_ended < run.slice_ns;
}

struct sl_pick lending_pick_next(struct m *m)
{
    bool is_of_use = m->protocol.forecast == SL_CALL_SLOW || yields_between_slow_calls(m);
    bool may_go_on =
        run.policy.take_on_loan && (sl_loans_stand_in() || (is_of_use && !p_must_preempt(m->p)));
    m->protocol.first_call_ended = 0;
    m->protocol.forecast = SL_CALL_QUICK; /* the next G must make a slow call of its own */
    if (may_go_on && stand_ins_loan_is_surplus())
        return (struct sl_pick){0};
    struct sl_g *caller = callers_take(m);
    if (caller || !may_go_on)
        return (struct sl_pick){caller, SL_FROM_GLOBAL};
    return run.policy.take_on_loan();
}

/* `p` is stopped. */
static void loan_end(struct m *m, struct p *p)
{
    p_give_up_free_lists(p);
    loan_cache_give_up(m, p);
    add_as_owner(&p->tick, 1); /* the monitor times each loan afresh */
    sched_lock(m);
    spare[spare_count++] = p;
    bool was_last = atomic_fetch_sub(&protocol.extra_ps, 1) == 1;
    sched_unlock();
    if (was_last)
        callers_disband(m);
    if (atomic_load(&run.stopping))
        world_note_stopped_p();
}

/* So many threads want a CPU that even the monitor waits for one. Another would only slow them. */
static bool cpus_are_swamped(void)
{
    return protocol_extra_ps() > MANY_LOANS_PER_P * procs_now() &&
           sl_now() - load_relaxed(&last_round) > LATE_ROUND_NS;
}

/* Returns the M that goes on to make the call. */
struct m *lending_before_slow_call(struct m *m)
{
    if (p_is_on_loan(m->p) || !callers_should_wait(m))
        return m;
    m = g_leave_to_protocol(m);
    m->protocol.forecast = SL_CALL_SLOW;
    return m;
}

/* The call has been forecast. Returns the P to keep through it. With no loan to be had that is the
 * M's own, as in Go, so that the monitor sets the pace at which still more threads start. */
struct p *lending_p_for_call(struct m *m)
{
    enum sl_forecast forecast = m->protocol.forecast;
    struct p *kept = m->p;
    m->g->calls_slowly = forecast == SL_CALL_SLOW;
    if (p_is_on_loan(kept)) {
        loan_cache_give_up(m, kept);
    } else if (forecast == SL_CALL_SLOW) {
        struct p *loan = cpus_are_swamped() ? NULL : loan_begin(m);
        if (loan) {
            kept = loan;
            m->protocol.first_call_ended = 0;
            count(m, SL_HANDOFFS);
            protocol.hand_off(m, m_unbind(m));
        }
    }
    /* After the hand-off, whose cost must not look like the call's. */
    if (forecast != SL_CALL_QUICK)
        m->protocol.call_started = sl_now();
    if (!m->p) {
        store_release(&kept->holder, m);
        p_transition(kept, P_IDLE, P_RUNNING); /* no sooner, or the monitor would count it */
    }
    return kept;
}

/* With more slow calls than loans, the threads share them: a loan is needed only between calls.
 * Names one that is in a call, or NULL. Its holder will do the same when it returns. */
struct p *lending_loan_to_share(struct m *m)
{
    if (m->protocol.forecast != SL_CALL_SLOW || lending_loans_made() < SL_MAX_LOANS)
        return NULL;
    for (int tries = 0; tries < SHARE_TRIES; tries++) {
        struct p *p = &run.ps[SL_MAX_PROCS + next_random(m) % SL_MAX_LOANS];
        if (load_relaxed(&p->state) == P_IN_CALL)
            return p;
    }
    return NULL;
}

static void end_wait_for_first_g(struct p *p)
{
    if (p->awaits_first_g)
        atomic_fetch_sub(&starting, 1);
    p->awaits_first_g = false;
}

void lending_take_back(struct m *m, struct p *p)
{
    end_wait_for_first_g(p);
    p_transition(p, P_IDLE, P_STOPPED);
    loan_end(m, p);
}

/* The monitor holds no P, so a stop may be ending. It sets `stopping` and then counts the loans,
 * and this does the reverse. */
bool lending_start_stand_in(void)
{
    struct p *p = load_relaxed(&sched.short_of_threads) ? NULL : loan_begin(NULL);
    if (!p)
        return false;
    if (atomic_load(&run.stopping)) {
        lending_take_back(NULL, p);
        return false;
    }
    p->awaits_first_g = true;
    atomic_fetch_add(&starting, 1);
    m_start(NULL, p, (struct sl_pick){0}, false);
    return true;
}

/* A loan never searches. Returns the first G of a new stand-in, or else ends the loan. */
struct sl_pick lending_instead_of_search(struct m *m)
{
    if (m->p->awaits_first_g && !atomic_load(&run.stopping)) {
        end_wait_for_first_g(m->p);
        struct sl_pick pick = lending_pick_next(m);
        callers_serve_due(m);
        if (pick.g)
            return pick;
    }
    lending_take_back(m, m_unbind(m));
    return (struct sl_pick){0};
}

/* Preempts each running loan that has stopped making calls. One pass over them in each round. */
int lending_watch_loans(int64_t now)
{
    store_relaxed(&last_round, now);
    callers_watch();
    stand_ins_watch(now);
    int64_t slice_ns = stand_ins_slice(LOAN_SLICE_NS);
    int running = 0, settled = 0;
    for (int i = 0, loans = lending_loans_made(); i < loans; i++) {
        struct p *p = &run.ps[SL_MAX_PROCS + i];
        uint32_t state = load_relaxed(&p->state);
        if (state >= P_RUNNING)
            settled += unchanged_for(&last_gs[i], load_relaxed(&p->tick), now) >= 0;
        if (state != P_RUNNING)
            continue;
        running++;
        uint32_t progress = load_relaxed(&p->call_tick) + load_relaxed(&p->tick);
        if (unchanged_for(&last_calls[i], progress, now) >= slice_ns)
            store_relaxed(&p->preempt, PREEMPT_NOW);
    }
    store_relaxed(&settled_loans, settled);
    return running;
}

void lending_stop_loans(void)
{
    for (int id = SL_MAX_PROCS, end = id + lending_loans_made(); id < end; id++)
        if (p_stop_or_preempt(&run.ps[id]))
            loan_end(NULL, &run.ps[id]);
}

void lending_install(void)
{
    spare_count = 0;
    atomic_store(&made, 0);
    atomic_store(&starting, 0);
    memset(last_calls, 0, sizeof last_calls);
    memset(last_gs, 0, sizeof last_gs);
    atomic_store(&settled_loans, 0);
    stand_ins_reset();
    callers_reset();
    protocol.lending = true;
}
