/* Go's checkdead: noticing that no G can ever run again. As in Go, a deadlock among only some Gs
 * goes unnoticed, and so does one while any G waits for a timer or for IO. */
#include "sched/scheduler.h"

static _Atomic int outside_threads; /* may be raised before the runtime starts */

void deadlock_check_locked(void)
{
    rank_assert_held(RANK_SCHEDULER);
    if (sched.idle_m_count + sched.polling_m_count < sched.m_count || sched.m_count == 0 ||
        sched.main_returned || atomic_load(&outside_threads) > 0 ||
        atomic_load(&sched.sleepers) > 0 || atomic_load(&sched.io_waiters) > 0)
        return;
    /* A P or a G can be in the hands of the monitor or a stopper, on its way to an M. */
    if (atomic_load(&run.stopping) || idle_p_count() < procs_now() ||
        run.policy.queued(SL_NO_P) > 0 || protocol_holds_gs())
        return;
    runtime_fatal("all goroutines are asleep - deadlock!", NULL);
}

void sl_outside_begin(void)
{
    atomic_fetch_add(&outside_threads, 1);
}

void sl_outside_end(void)
{
    if (atomic_fetch_sub(&outside_threads, 1) > 1 || !run.ps)
        return;
    sl_refuse_in_hook("sl_outside_end");
    sched_lock(current_m());
    deadlock_check_locked();
    sched_unlock();
}
