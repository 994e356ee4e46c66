/* What policy.h offers to policies. */
#include "sched/scheduler.h"

void (*sl_race_hook)(void);

void sl_scheduler_lock(void)
{
    sched_lock(current_m());
}

void sl_scheduler_unlock(void)
{
    sched_unlock();
}

void sl_count(enum sl_counter counter)
{
    count(current_m(), counter);
}

bool sl_p_is_running(int p)
{
    return load_relaxed(&run.ps[p].state) == P_RUNNING;
}
