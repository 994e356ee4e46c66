/* The mutex, the wait group and the worker pool. */
#include "support.h"

#include <stdlib.h>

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
        for (int64_t until = sl_now() + round % 50 * SL_US; sl_now() < until;)
            continue;
        sl_wait_group_wait(group);
        free(group);
        REQUIRE_EQUAL(guarded, round + 1);
    }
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
}
