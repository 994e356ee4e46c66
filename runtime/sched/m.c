/* Ms: threads that are created on demand, park on a futex, and exit only with the runtime.
 *
 * Starting one takes two steps, so that no system call is made under the scheduler lock: a waker
 * claims an M under the lock and gives it a P, then wakes it after the unlock. */
#include "io/poller.h"
#include "sched/scheduler.h"

#include <errno.h>
#include <stdlib.h>

enum {
#if defined(WITH_ASAN) || defined(WITH_TSAN)
    THREAD_STACK_BYTES = 2 << 20, /* the sanitizers keep large thread-locals there */
#else
    THREAD_STACK_BYTES = 256 << 10, /* the default of 8 MiB would be 80 GiB for 10,000 Ms */
#endif
    SIGNAL_STACK_BYTES = 64 << 10,
};

int sl_m_id(void)
{
    const struct m *m = current_m();
    return m ? m->id : NO_M;
}

int sl_p_id(void)
{
    const struct p *p = p_held_by(current_m());
    return likely(p) ? p->id : SL_NO_P;
}

void sched_lock_wait(void)
{
    struct m *m = current_m();
    if (m)
        store_relaxed(&m->waits_in_runtime, true);
    futex_lock_wait(&sched.lock);
    if (m)
        store_relaxed(&m->waits_in_runtime, false);
}

static void describe_own_stack(struct context *home)
{
#ifdef WITH_ASAN
    os_thread_stack(&home->low, &home->size);
#endif
    (void)home;
}

static void run_gs(void *m)
{
    m_run_gs(m);
}

static void *m_main(void *self)
{
    struct m *m = self;
    os_set_thread_pointer(m);
    m->thread = os_thread_self();
    store_release(&m->task, os_task_self()); /* the monitor reads both */
    describe_own_stack(&m->home);
    /* The handler of a stack overflow cannot run on the stack that overflowed. */
    os_run_with_signal_stack(m->signal_stack, SIGNAL_STACK_BYTES, run_gs, m);
    os_set_thread_pointer(NULL);
    return NULL;
}

/* Returns 0 or an error number. */
static int thread_create(os_thread *thread, void *(*body)(void *), void *argument)
{
    return -os_thread_start(thread, THREAD_STACK_BYTES, body, argument);
}

static _Noreturn void report_refused_thread(int error)
{
    runtime_fatal("newosproc",
                  "failed to create new OS thread (have %u already; errno=%d)\n"
                  "runtime: see the limits on threads (ulimit -u, pids.max) and memory (ulimit -v)",
                  atomic_load(&run.stats->threads), error);
}

void helper_thread_start(os_thread *thread, void *(*body)(void *))
{
    int error = thread_create(thread, body, NULL);
    if (error)
        report_refused_thread(error);
    atomic_fetch_add(&run.stats->threads, 1);
}

static struct m *m_make_locked(void)
{
    if ((int)atomic_load(&run.stats->threads) >= sched.max_threads) {
        if (run.traits.wait_for_threads)
            return NULL;
        runtime_fatal("thread exhaustion", "program exceeds %d-thread limit", sched.max_threads);
    }
    atomic_fetch_add(&run.stats->threads, 1);
    sched.m_count++;
    struct m *m = alloc_zeroed_or_die(_Alignof(struct m), sizeof *m);
    m->id = sched.all_ms ? sched.all_ms->id + 1 : 0;
    m->random = (run.seed + (uint64_t)m->id + 1) * UINT64_C(0x9e3779b97f4a7c15) | 1;
    m->next_made = sched.all_ms;
    sched.all_ms = m;
    return m;
}

/* The link to the M that parked last. A policy that chooses which P to wake gets the M that last
 * ran it, since the kernel wakes a thread near its last CPU. */
static struct m **idle_m_for(const struct p *p)
{
    if (run.policy.wake_cost)
        for (struct m **link = &sched.idle_ms; *link; link = &(*link)->next_idle)
            if ((*link)->last_p == p)
                return link;
    return &sched.idle_ms;
}

/* NULL only at the thread limit, under a policy that waits there. */
struct m *m_claim_locked(struct p *p, struct sl_pick pick, bool spinning)
{
    rank_assert_held(RANK_SCHEDULER);
    struct m **link = idle_m_for(p), *m = *link;
    if (m) {
        *link = m->next_idle;
        sched.idle_m_count--;
    } else if (!(m = m_make_locked())) {
        return NULL;
    }
    m_bind(m, p);
    m->handed = pick;
    m->spinning = spinning;
    return m;
}

/* No thread is to be had for `p`, unless one parks meanwhile. Its work waits in the global queue,
 * and `short_of_threads` makes the next M that comes free take it up. */
static struct m *claim_or_leave_waiting(struct m *waker, struct p *p, struct sl_pick pick,
                                        bool spinning)
{
    if (protocol_takes_back(waker, p))
        return NULL;
    if (pick.g)
        run.policy.put(SL_NO_P, pick.g, SL_PUT_WOKEN);
    if (run.policy.release)
        run.policy.release(p->id);
    sched_lock(waker);
    struct m *m = m_claim_locked(p, (struct sl_pick){0}, spinning);
    if (!m) {
        idle_p_push(p);
        atomic_store(&sched.short_of_threads, true);
        if (spinning)
            atomic_fetch_sub(&sched.spinning, 1);
    }
    sched_unlock();
    if (!m)
        poller_interrupt(); /* an M that waits there is free, though it is not on the idle list */
    return m;
}

/* The system's limit is lower than ours: adopt it, and pass on what `m` was given. */
static struct m *replace_refused(struct m *waker, struct m *m, int error)
{
    sched_lock(waker);
    sched.max_threads = (int)atomic_fetch_sub(&run.stats->threads, 1) - 1;
    bool others_exist = --sched.m_count > 0;
    sched_unlock();
    if (!run.traits.wait_for_threads || !others_exist)
        report_refused_thread(error);
    m->started = false;
    return claim_or_leave_waiting(waker, m_unbind(m), m->handed, m->spinning);
}

void m_wake(struct m *waker, struct m *claimed)
{
    count(waker, SL_WAKEUPS);
    STEP(STEP_M_WOKEN, claimed);
    while (claimed && !claimed->started) {
        os_thread thread; /* the M records its own, since it may finish before this returns */
        claimed->started = true;
        claimed->signal_stack = malloc(SIGNAL_STACK_BYTES);
        int error = claimed->signal_stack ? thread_create(&thread, m_main, claimed) : ENOMEM;
        if (!error)
            return;
        claimed = replace_refused(waker, claimed, error);
    }
    if (claimed)
        note_signal(&claimed->wake);
}

void m_start(struct m *waker, struct p *p, struct sl_pick pick, bool spinning)
{
    sched_lock(waker);
    struct m *m = m_claim_locked(p, pick, spinning);
    sched_unlock();
    if (m || (m = claim_or_leave_waiting(waker, p, pick, spinning)))
        m_wake(waker, m);
}

/* Returns with a P, or without one if the M should look for work again. */
bool m_park_and_unlock(struct m *m)
{
    bool exiting = sched.exiting;
    if (exiting || (load_relaxed(&sched.short_of_threads) &&
                    atomic_exchange(&sched.short_of_threads, false))) {
        sched_unlock();
        return !exiting;
    }
    count(m, SL_PARKS);
    STEP(STEP_M_PARKS, NULL);
    m->next_idle = sched.idle_ms;
    sched.idle_ms = m;
    sched.idle_m_count++;
    deadlock_check_locked();
    store_relaxed(&m->waits_in_runtime, true);
    sched_unlock();
    SL_RACE_POINT();
    note_wait(&m->wake);
    store_relaxed(&m->waits_in_runtime, false);
    return m->p != NULL;
}

/* The world is stopped for good, so no M is being claimed. */
void ms_join(void)
{
    sched_lock(NULL);
    sched.exiting = true;
    for (struct m *m = sched.idle_ms; m; m = m->next_idle)
        note_signal(&m->wake);
    sched_unlock();
    for (struct m *m = sched.all_ms; m; m = m->next_made)
        if (m->started)
            os_thread_join(m->thread);
    for (struct m *m = sched.all_ms, *next; m; m = next) {
        next = m->next_made;
        alloc_cache_destroy(m->alloc_cache);
        free(m->signal_stack);
        free(m);
    }
}
