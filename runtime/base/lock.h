/* The runtime's two kinds of lock. Both spin, yield once and then sleep, as Go's does.
 *
 * A `futex_lock` is the textbook one. It serves as the scheduler lock, whose behaviour under
 * contention is what GM and GMP are compared on.
 *
 * An `sl_lock` guards one channel or the like, and is seldom contended. It is released by a plain
 * store, which halves its cost; a thread that goes to sleep pays for the missing fence instead.
 *
 * A parking G keeps its lock until its M has left the G's stack, so a lock is always released by
 * the thread that took it, but not always by the same G. */
#ifndef RUNTIME_LOCK_H
#define RUNTIME_LOCK_H

#include "base/cpu.h"
#include "os/os.h"
#include "schedlab.h"

#pragma GCC visibility push(hidden)

/* The lock order: a thread takes locks from top to bottom, and at most one of each rank. */
enum lock_rank {
    RANK_TIMER_OWNER, /* an sl_timer, or a socket's deadlines and close */
    RANK_TIMER_HEAP,
    RANK_WAIT_QUEUE, /* a channel, wait group, semaphore, pool, socket or io_uring */
    RANK_SCHEDULER,
    RANK_MEMORY, /* global free lists and stack slabs */
};

#ifdef SL_CHECKED
void rank_acquired(enum lock_rank rank);
void rank_released(enum lock_rank rank);
void rank_assert_held(enum lock_rank rank);
#else
#define rank_acquired(rank) ((void)(rank))
#define rank_released(rank) ((void)(rank))
#define rank_assert_held(rank) ((void)(rank))
#endif

enum { UNLOCKED, LOCKED, LOCKED_WITH_SLEEPERS };

/* Go's active_spin and active_spin_cnt. */
enum { LOCK_SPIN_ROUNDS = 4, LOCK_SPIN_PAUSES = 30 };

struct futex_lock {
    _Atomic uint32_t state;
};

/* Threads that wait for an sl_lock sleep on a futex word in this hash table, and not in the lock,
 * which may be freed as soon as it is released. A bucket's word is odd while somebody may sleep on
 * it, and each wake-up advances it. */
enum { LOCK_BUCKETS = 256 };
extern _Atomic uint32_t lock_buckets[LOCK_BUCKETS];

static inline _Atomic uint32_t *lock_bucket(const struct sl_lock *lock)
{
    return &lock_buckets[(uintptr_t)lock / SL_CACHE_LINE % LOCK_BUCKETS];
}

/* If set, called before and after a thread waits for a struct sl_lock, or wakes its waiters. */
extern void (*lock_wait_hook)(bool waits);

void locks_init(bool multicore);
void lock_wait(struct sl_lock *lock);
void lock_wake(_Atomic uint32_t *bucket);
void futex_lock_wait(struct futex_lock *lock);

static inline bool lock_word_try(_Atomic uint32_t *state, uint32_t locked)
{
    uint32_t unlocked = UNLOCKED;
    return atomic_compare_exchange_strong_explicit(state, &unlocked, locked, memory_order_acquire,
                                                   memory_order_relaxed);
}

static inline void lock_acquire(struct sl_lock *lock, enum lock_rank rank)
{
    rank_acquired(rank);
    os_lock_wanted(false);
    if (unlikely(!lock_word_try(&lock->state, LOCKED)))
        lock_wait(lock);
    os_lock_taken(false);
}

static inline bool lock_try(struct sl_lock *lock, enum lock_rank rank)
{
    if (!lock_word_try(&lock->state, LOCKED))
        return false;
    rank_acquired(rank);
    return true;
}

/* Never reads the lock after the store, since the next holder may free it. */
static inline void lock_release(struct sl_lock *lock, enum lock_rank rank)
{
    rank_released(rank);
    store_release(&lock->state, UNLOCKED);
    atomic_signal_fence(memory_order_seq_cst); /* made a real fence by lock_wait's membarrier */
    if (unlikely(load_relaxed(lock_bucket(lock)) % 2))
        lock_wake(lock_bucket(lock));
}

/* The exception to the lock order: further locks of a rank that the thread holds. All who do this
 * must take them in the same order. */
static inline void lock_acquire_another(struct sl_lock *lock, enum lock_rank rank)
{
    rank_released(rank);
    lock_acquire(lock, rank);
}

static inline void lock_release_another(struct sl_lock *lock, enum lock_rank rank)
{
    lock_release(lock, rank);
    rank_acquired(rank);
}

static inline bool futex_lock_try(struct futex_lock *lock)
{
    return lock_word_try(&lock->state, LOCKED);
}

static inline void futex_lock_acquire(struct futex_lock *lock)
{
    if (unlikely(!futex_lock_try(lock)))
        futex_lock_wait(lock);
}

static inline void futex_lock_release(struct futex_lock *lock)
{
    if (atomic_exchange_explicit(&lock->state, UNLOCKED, memory_order_release) != LOCKED)
        os_futex_wake(&lock->state, 1);
}

#pragma GCC visibility pop

#endif
