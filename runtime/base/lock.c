/* The contended paths of both locks, and the check of the lock order. */
#include "base/lock.h"

#include "base/fatal.h"

#include <limits.h>
#include <linux/membarrier.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

_Alignas(SL_CACHE_LINE) _Atomic uint32_t lock_beds[LOCK_BEDS];
static int spin_rounds; /* 0 on one CPU, where the holder cannot run while we spin */

void locks_init(bool multicore)
{
    spin_rounds = multicore ? LOCK_SPIN_ROUNDS : 0;
    syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0, 0);
}

static bool spin_then_yield(_Atomic uint32_t *state, uint32_t locked)
{
    for (int round = 0; round <= spin_rounds; round++) {
        if (load_relaxed(state) == UNLOCKED && lock_word_try(state, locked))
            return true;
        if (round < spin_rounds)
            cpu_pause(LOCK_SPIN_PAUSES);
        else
            sched_yield();
    }
    return lock_word_try(state, locked);
}

/*     releaser                    sleeper
 *     state = UNLOCKED            make the bed odd
 *     (no fence)                  membarrier: a fence in every running thread
 *     read the bed                read state
 *
 * Wherever the releaser is interrupted, one of the two reads sees the other's write. Where the
 * kernel refuses the membarrier, the waiter never sleeps and goes on yielding. */
void lock_wait(struct sl_lock *lock)
{
    while (!spin_then_yield(&lock->state, LOCKED)) {
        uint32_t made = atomic_fetch_or(lock_bed(lock), 1) | 1;
        if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0, 0) == 0 &&
            atomic_load(&lock->state) == LOCKED)
            futex_wait(lock_bed(lock), made, FOREVER);
    }
}

/* Wakes them all, since locks share beds. Only the first releaser to get here makes the call. */
void lock_wake(_Atomic uint32_t *bed)
{
    uint32_t word = atomic_load(bed);
    if (word % 2 && atomic_compare_exchange_strong(bed, &word, word + 1))
        futex_wake(bed, INT_MAX);
}

void futex_lock_wait(struct futex_lock *lock)
{
    uint32_t locked = LOCKED;
    while (!spin_then_yield(&lock->state, locked)) {
        /* Once woken we cannot tell whether others still sleep, so our release must wake one. */
        locked = LOCKED_WITH_SLEEPERS;
        if (atomic_exchange(&lock->state, locked) == UNLOCKED)
            return;
        futex_wait(&lock->state, locked, FOREVER);
    }
}

#ifdef SL_CHECKED
static _Thread_local unsigned ranks_held;

void rank_acquired(enum lock_rank rank)
{
    if (ranks_held >> rank)
        runtime_bug("lock of rank %d taken while holding ranks %#x", rank, ranks_held);
    ranks_held |= 1U << rank;
}

void rank_assert_held(enum lock_rank rank)
{
    if (!(ranks_held & (1U << rank)))
        runtime_bug("lock of rank %d is not held", rank);
}

void rank_released(enum lock_rank rank)
{
    rank_assert_held(rank);
    ranks_held &= ~(1U << rank);
}
#endif
