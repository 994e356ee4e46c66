/* The mutexes, the semaphore, the wait group and the worker pool. */
#include "support.h"

#include <stdlib.h>
#include <string.h>

static struct sl_mutex mutex;
static int guarded;
static atomic_int finished;

static void add_across_a_yield(intptr_t number)
{
    for (int i = 0; i < 100; i++) {
        sl_mutex_lock(&mutex);
        int seen = guarded;
        if ((i + number) % 4 == 0)
            sl_yield();
        guarded = seen + 1;
        sl_mutex_unlock(&mutex);
    }
}

G_TEST(mutex_excludes, EACH_POLICY, 4)
{
    go_many(16, add_across_a_yield);
    join();
    REQUIRE_EQUAL(guarded, 1600);
}

static void keep_relocking(intptr_t unused)
{
    (void)unused;
    while (!finished) {
        sl_mutex_lock(&mutex);
        sl_sleep(100 * SL_US);
        guarded++;
        sl_mutex_unlock(&mutex);
    }
}

/* Go's MutexFairness. On one P the rival always relocks first, so only starvation mode, which
 * starts after 1 ms or 10 of the rival's turns, lets us in. */
G_TEST(mutex_is_handed_to_a_starving_waiter, EACH_POLICY, 1)
{
    go(keep_relocking, 0);
    for (int i = 0; i < 10; i++) {
        sl_sleep(100 * SL_US);
        int before = guarded;
        sl_mutex_lock(&mutex);
        REQUIRE_BETWEEN(guarded - before, 0, 20);
        sl_mutex_unlock(&mutex);
    }
    finished = true;
}

static struct sl_wait_group gate;

static void pass_the_gate(intptr_t round)
{
    sl_wait_group_wait(&gate);
    REQUIRE_EQUAL(guarded, round);
}

G_TEST(wait_group_releases_every_waiter_and_can_be_reused, EACH_POLICY, 3)
{
    sl_wait_group_wait(&gate); /* at zero it returns at once */
    for (int round = 1; round <= 20; round++) {
        sl_wait_group_add(&gate, 2);
        for (int i = 0; i < 10; i++)
            go(pass_the_gate, round);
        sl_wait_group_done(&gate);
        sl_yield();
        guarded = round;
        sl_wait_group_done(&gate);
        join();
    }
}

static void mark_done(void *group)
{
    guarded++;
    sl_wait_group_done(group);
}

/* The sanitizers see it if the last `done` still touches the group after `wait` has returned. */
G_TEST(wait_group_may_be_freed_once_wait_returns, EACH_POLICY, 2)
{
    for (int round = 0; round < 500; round++) {
        struct sl_wait_group *group = calloc(1, sizeof *group);
        sl_wait_group_add(group, 1);
        sl_spawn(mark_done, group);
        spin_for(round % 50 * SL_US);
        sl_wait_group_wait(group);
        free(group);
        REQUIRE_EQUAL(guarded, round + 1);
    }
}

static struct sl_rwmutex rwmutex;
static char turns[8];

static void take_a_turn(intptr_t name)
{
    bool writes = name == 'W';
    (writes ? sl_rwmutex_lock : sl_rwmutex_read_lock)(&rwmutex);
    turns[finished++] = (char)name;
    sl_yield();
    turns[finished++] = (char)name;
    (writes ? sl_rwmutex_unlock : sl_rwmutex_read_unlock)(&rwmutex);
}

G_TEST(waiting_writer_holds_up_readers_who_then_go_together_before_the_next, "gm", 1)
{
    sl_rwmutex_read_lock(&rwmutex);
    for (const char *name = "WWab"; *name; name++)
        go(take_a_turn, *name);
    sl_yield();
    REQUIRE_EQUAL(finished, 0);
    sl_rwmutex_read_unlock(&rwmutex);
    join();
    REQUIRE(memcmp(turns, "WWababWW", 8) == 0);
}

static void read_or_write(intptr_t number)
{
    for (int i = 0; i < 100; i++) {
        bool writes = (i + number) % 5 == 0;
        (writes ? sl_rwmutex_lock : sl_rwmutex_read_lock)(&rwmutex);
        int seen = guarded;
        if (i % 3 == 0)
            sl_yield();
        REQUIRE_EQUAL(guarded, seen);
        if (writes)
            guarded++;
        (writes ? sl_rwmutex_unlock : sl_rwmutex_read_unlock)(&rwmutex);
    }
}

/* Go's HammerRWMutex. */
G_TEST(writer_excludes_readers_and_writers, EACH_POLICY, 4)
{
    go_many(16, read_or_write);
    join();
    REQUIRE_EQUAL(guarded, 16 * 20);
}

static struct sl_semaphore semaphore;

static void acquire_in_turn(intptr_t number)
{
    sl_semaphore_acquire(&semaphore);
    REQUIRE_EQUAL(finished++, number);
}

G_TEST(permits_go_to_the_oldest_waiters_and_the_rest_are_kept, "gm", 1)
{
    go_many(5, acquire_in_turn);
    sl_yield();
    sl_semaphore_release(&semaphore, 2);
    REQUIRE(!sl_semaphore_try_acquire(&semaphore));
    sl_yield();
    REQUIRE_EQUAL(finished, 2);
    sl_semaphore_release(&semaphore, 5);
    sl_semaphore_acquire(&semaphore);
    REQUIRE(sl_semaphore_try_acquire(&semaphore));
    REQUIRE(!sl_semaphore_try_acquire(&semaphore));
}

static void release_one(void *parked)
{
    guarded++;
    sl_semaphore_release(parked, 1);
}

G_TEST(semaphore_may_be_freed_once_acquire_returns, EACH_POLICY, 2)
{
    for (int round = 0; round < 200; round++) {
        struct sl_semaphore *parked = calloc(1, sizeof *parked);
        sl_spawn(release_one, parked);
        spin_for(round % 50 * SL_US);
        sl_semaphore_acquire(parked);
        free(parked);
        REQUIRE_EQUAL(guarded, round + 1);
    }
}

static void unlock_as_writer_after_reading(void)
{
    sl_rwmutex_read_lock(&rwmutex);
    sl_rwmutex_unlock(&rwmutex);
}

static void unlock_as_reader_after_writing(void)
{
    sl_rwmutex_lock(&rwmutex);
    sl_rwmutex_read_unlock(&rwmutex);
}

static void release_too_many(void)
{
    sl_semaphore_release(&semaphore, UINT32_MAX);
    sl_semaphore_release(&semaphore, 1);
}

static void unlock_unlocked(void)
{
    sl_mutex_unlock(&mutex);
}

static void count_below_zero(void)
{
    sl_wait_group_done(&gate);
}

START_TEST(misuse_is_fatal)
{
    struct sl_config config = {.policy = "gmp", .procs = 1};
    run_to_death(config, unlock_unlocked, "unlock of unlocked mutex");
    run_to_death(config, count_below_zero, "negative");
    run_to_death(config, unlock_as_writer_after_reading, "sync: Unlock of unlocked RWMutex");
    run_to_death(config, unlock_as_reader_after_writing, "sync: RUnlock of unlocked RWMutex");
    run_to_death(config, release_too_many, "semaphore overflow");
}
END_TEST

enum { POOL_CAPACITY = 4, POOL_TASKS = 200 };
static atomic_int in_pool;

static void pooled_task(void *runs)
{
    REQUIRE_BETWEEN(++in_pool, 1, POOL_CAPACITY);
    sl_yield();
    ++*(int *)runs;
    in_pool--;
}

G_TEST(pool_runs_each_task_once_on_a_few_reused_workers, EACH_POLICY, 3)
{
    static int runs[POOL_TASKS];
    uint64_t spawns = counted(SL_SPAWNS);
    struct sl_pool *pool = sl_pool_new(POOL_CAPACITY);
    for (int i = 0; i < POOL_TASKS; i++)
        sl_pool_submit(pool, pooled_task, &runs[i]);
    REQUIRE_BETWEEN(sl_pool_workers(pool), 1, POOL_CAPACITY);
    sl_pool_finish(pool);
    REQUIRE_BETWEEN(counted(SL_SPAWNS) - spawns, 1, POOL_CAPACITY);
    for (int i = 0; i < POOL_TASKS; i++)
        REQUIRE_EQUAL(runs[i], 1);
}

static void wait_at_the_gate(void *unused)
{
    (void)unused;
    sl_wait_group_wait(&gate);
    finished++;
}

G_TEST(full_pool_refuses_until_a_worker_is_free, EACH_POLICY, 2)
{
    sl_wait_group_add(&gate, 1);
    struct sl_pool *pool = sl_pool_new(2);
    REQUIRE(sl_pool_try_submit(pool, wait_at_the_gate, NULL));
    REQUIRE(sl_pool_try_submit(pool, wait_at_the_gate, NULL));
    REQUIRE(!sl_pool_try_submit(pool, wait_at_the_gate, NULL));
    sl_wait_group_done(&gate);
    while (!sl_pool_try_submit(pool, wait_at_the_gate, NULL))
        sl_yield();
    REQUIRE_EQUAL(sl_pool_workers(pool), 2);
    sl_pool_finish(pool);
    REQUIRE_EQUAL(finished, 3);
}

SUITE(sync)
{
    add_for_each_policy(tests, mutex_excludes);
    add_for_each_policy(tests, mutex_is_handed_to_a_starving_waiter);
    add_for_each_policy(tests, wait_group_releases_every_waiter_and_can_be_reused);
    add_for_each_policy(tests, wait_group_may_be_freed_once_wait_returns);
    tcase_add_test(tests, misuse_is_fatal);
    add_for_each_policy(tests, pool_runs_each_task_once_on_a_few_reused_workers);
    add_for_each_policy(tests, full_pool_refuses_until_a_worker_is_free);
    tcase_add_test(tests, waiting_writer_holds_up_readers_who_then_go_together_before_the_next);
    add_for_each_policy(tests, writer_excludes_readers_and_writers);
    tcase_add_test(tests, permits_go_to_the_oldest_waiters_and_the_rest_are_kept);
    add_for_each_policy(tests, semaphore_may_be_freed_once_acquire_returns);
}
