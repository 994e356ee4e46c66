/* The contended paths of both locks, and the check of the lock order. */
#include "base/lock.h"

#include "base/fatal.h"
#include "observe/step.h"

#include <limits.h>

_Alignas(SL_CACHE_LINE) _Atomic uint32_t lock_buckets[LOCK_BUCKETS];
void (*lock_wait_hook)(bool waits);
static int spin_rounds; /* 0 on one CPU, where the holder cannot run while we spin */

void locks_init(bool multicore)
{
    spin_rounds = multicore ? LOCK_SPIN_ROUNDS : 0;
    os_fence_all_threads_init();
}

static void report_wait(bool waits)
{
    if (lock_wait_hook)
        lock_wait_hook(waits);
}

static bool spin_then_yield(_Atomic uint32_t *state, uint32_t locked)
{
    for (int round = 0; round <= spin_rounds; round++) {
        if (load_relaxed(state) == UNLOCKED && lock_word_try(state, locked))
            return true;
        if (round < spin_rounds)
            os_pause(LOCK_SPIN_PAUSES);
        else
            os_thread_yield();
    }
    return lock_word_try(state, locked);
}

/*     releaser                    sleeper
 *     state = UNLOCKED            make the bucket odd
 *     (no fence)                  membarrier: a fence in every running thread
 *     read the bucket             read state
 *
 * Wherever the releaser is interrupted, one of the two reads sees the other's write. Where the
 * kernel refuses the membarrier, the waiter never sleeps and goes on yielding. */
void lock_wait(struct sl_lock *lock)
{
    report_wait(true);
    while (!spin_then_yield(&lock->state, LOCKED)) {
        uint32_t marked = atomic_fetch_or(lock_bucket(lock), 1) | 1;
        if (os_fence_all_threads() && atomic_load(&lock->state) == LOCKED)
            os_futex_wait(lock_bucket(lock), marked, FOREVER);
    }
    report_wait(false);
}

/* Wakes them all, since locks share buckets. Only the first releaser to get here makes the call. */
void lock_wake(_Atomic uint32_t *bucket)
{
    uint32_t word = atomic_load(bucket);
    if (word % 2 && atomic_compare_exchange_strong(bucket, &word, word + 1)) {
        report_wait(true);
        os_futex_wake(bucket, INT_MAX);
        report_wait(false);
    }
}

void futex_lock_wait(struct futex_lock *lock)
{
    uint32_t locked = LOCKED;
    STEP(STEP_LOCK_BUSY, lock);
    while (!spin_then_yield(&lock->state, locked)) {
        /* Once woken we cannot tell whether others still sleep, so our release must wake one. */
        locked = LOCKED_WITH_SLEEPERS;
        if (atomic_exchange(&lock->state, locked) == UNLOCKED)
            return;
        os_futex_wait(&lock->state, locked, FOREVER);
    }
}

#ifdef SL_CHECKED
/* The thread's word has a bit for each rank that it holds. */
void rank_acquired(enum lock_rank rank)
{
    unsigned *held = os_thread_word();
    if (*held >> rank)
        runtime_bug("lock of rank %d taken while holding ranks %#x", rank, *held);
    *held |= 1U << rank;
}

void rank_assert_held(enum lock_rank rank)
{
    if (!(*os_thread_word() & (1U << rank)))
        runtime_bug("lock of rank %d is not held", rank);
}

void rank_released(enum lock_rank rank)
{
    rank_assert_held(rank);
    *os_thread_word() &= ~(1U << rank);
}
#endif
