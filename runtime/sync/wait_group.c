/* Go's sync.WaitGroup. One word holds the count and whether anybody waits, so the G that brings the
 * count to zero touches the group again only if a waiter is still there to keep it alive. */
#include "sched/scheduler.h"

enum { HAS_WAITERS = 1, ONE = 2 };

NEVER_INLINE void wake_waiters(struct sl_wait_group *group)
{
    lock_acquire(&group->lock, RANK_WAIT_QUEUE);
    struct sl_g_list waiters = group->waiters;
    group->waiters = (struct sl_g_list){0};
    atomic_fetch_and(&group->count, ~(int64_t)HAS_WAITERS);
    lock_release(&group->lock, RANK_WAIT_QUEUE);
    gs_ready(current_m(), waiters);
}

ALWAYS_INLINE void add(struct sl_wait_group *group, int64_t delta)
{
    runtime_enter_from_anywhere();
    int64_t word = atomic_fetch_add(&group->count, delta * ONE) + delta * ONE;
    if (unlikely(word < 0))
        runtime_fatal("sync: negative WaitGroup counter", NULL);
    if (unlikely(word == HAS_WAITERS) && delta != 0)
        wake_waiters(group);
}

void sl_wait_group_add(struct sl_wait_group *group, int64_t delta)
{
    add(group, delta);
}

void sl_wait_group_done(struct sl_wait_group *group)
{
    add(group, -1);
}

void sl_wait_group_wait(struct sl_wait_group *group)
{
    struct m *m = runtime_enter();
    if (atomic_load(&group->count) < ONE)
        return;
    lock_acquire(&group->lock, RANK_WAIT_QUEUE);
    int64_t word = atomic_load(&group->count);
    while (word >= ONE) {
        if (atomic_compare_exchange_weak(&group->count, &word, word | HAS_WAITERS)) {
            sl_g_list_push(&group->waiters, m->g);
            g_park(m, &group->lock);
            return;
        }
    }
    lock_release(&group->lock, RANK_WAIT_QUEUE);
}
