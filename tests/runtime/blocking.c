/* Blocking calls: who keeps the P, where a returning G goes, and what each thread holds. */
#include "support.h"

#include <sched.h>
#include <unistd.h>

static atomic_int arrived, returned;
static int ends[2];

/* Blocks its thread until `unblock`. */
static void block_on_pipe(intptr_t unused)
{
    (void)unused;
    char byte;
    sl_block_begin();
    arrived++;
    ssize_t length = read(ends[0], &byte, 1);
    sl_block_end();
    REQUIRE_EQUAL(length, 1);
    returned++;
}

static void block_gs(int count, void (*task)(intptr_t number))
{
    REQUIRE_EQUAL(pipe(ends), 0);
    go_many(count, task);
    while (arrived < count)
        sl_yield();
}

static void unblock(int count)
{
    while (count-- > 0)
        REQUIRE_EQUAL(write(ends[1], "x", 1), 1);
}

G_TEST(monitor_retakes_the_p_of_each_blocked_thread, "gmp", 1)
{
    block_gs(10, block_on_pipe);
    REQUIRE_EQUAL(counted(SL_BLOCKING_CALLS), 10);
    REQUIRE_EQUAL(counted(SL_RETAKES), 10);
    REQUIRE_EQUAL(counted(SL_HANDOFFS), 0);
    REQUIRE_EQUAL(sl_stats()->threads, 12);   /* ours and the monitor too */
    REQUIRE(counted(SL_MONITOR_TICKS) >= 19); /* two for each call; one may be under way */
    unblock(10);
}

G_TEST(eager_hand_off_needs_no_monitor, _i ? "gmp:handoff=eager" : "gm", 1)
{
    block_gs(10, block_on_pipe);
    REQUIRE_EQUAL(counted(SL_HANDOFFS), 10);
    REQUIRE_EQUAL(counted(SL_RETAKES), 0);
    unblock(10);
}

G_TEST(gm_has_no_monitor_thread, "gm", 1)
{
    block_for(SL_MS);
    REQUIRE_EQUAL(sl_stats()->threads, 1);
    REQUIRE_EQUAL(counted(SL_MONITOR_TICKS), 0);
}

G_TEST(call_that_is_not_retaken_keeps_its_p_and_thread, "gmp:preempt=off", 1)
{
    go(do_nothing, 0); /* work that an eager hand-off would start a thread for */
    int m = sl_m_id();
    for (int i = 0; i < 1000; i++) {
        block_for(0);
        REQUIRE(sl_m_id() == m || counted(SL_RETAKES) > 0);
    }
    REQUIRE_BETWEEN(counted(SL_RETAKES), 0, 100);
}

G_TEST(returning_thread_takes_an_idle_p, "gmp:preempt=off", 1)
{
    int m = sl_m_id();
    sl_block_begin();
    while (counted(SL_PARKS) == 0) /* the P is retaken for a spinner, which leaves it idle */
        usleep(100);
    sl_block_end();
    REQUIRE_EQUAL(counted(SL_RETAKES), 1);
    REQUIRE_EQUAL(sl_m_id(), m);
}

G_TEST(returning_g_waits_in_the_global_queue_if_no_p_is_free, "gmp:preempt=off", 1)
{
    struct sl_policy_choice gmp;
    struct sl_error error;
    REQUIRE(sl_policy_choose("gmp", &gmp, &error));
    block_gs(3, block_on_pipe);
    unblock(3);
    while (gmp.policy->queued(SL_NO_P) < 3)
        usleep(100);
    REQUIRE_EQUAL(returned, 0);
}

G_TEST(idle_threads_are_reused, EACH_POLICY, 2)
{
    for (int round = 0; round < 10; round++) {
        arrived = 0;
        block_gs(8, block_on_pipe);
        unblock(8);
        join();
    }
    REQUIRE_BETWEEN(sl_stats()->threads, 9, 30); /* without reuse, 80 */
}

static void fill_cache_and_block(intptr_t unused)
{
    for (size_t size = 16; size <= 1024; size *= 2)
        sl_free(sl_alloc(size));
    block_on_pipe(unused);
}

static size_t cached;

static void measure_caches(void)
{
    arrived = 0;
    block_gs(32, fill_cache_and_block);
    cached = sl_cached_bytes();
    unblock(32);
}

START_TEST(blocked_threads_keep_their_caches_only_if_caches_are_per_m)
{
    run_on("gmp:cache=p", 1, measure_caches);
    size_t per_p = cached;
    run_on("gmp:cache=m", 1, measure_caches);
    ck_assert_uint_gt(per_p, 0);
    ck_assert_uint_gt(cached, 2 * per_p);
}
END_TEST

static cpu_set_t one_cpu;
static uintptr_t freed_last;
static int reused;

/* A cache hands out first what was freed last, and only to its holder. */
static void allocate_on_loan_and_block(intptr_t unused)
{
    block_for(100 * SL_US);
    REQUIRE_EQUAL(sched_setaffinity(0, sizeof one_cpu, &one_cpu), 0);
    void *object = sl_alloc(64);
    reused += (uintptr_t)object == freed_last;
    freed_last = (uintptr_t)object;
    sl_free(object);
    block_on_pipe(unused);
}

G_TEST(a_blocked_loan_leaves_its_cache_to_the_next_on_its_cpu, "adaptive", 1)
{
    CPU_SET(sched_getcpu(), &one_cpu);
    REQUIRE_EQUAL(pipe(ends), 0);
    for (int started = 1; started <= 32; started++) {
        go_many(1, allocate_on_loan_and_block);
        while (arrived < started)
            sl_sleep(100 * SL_US);
    }
    unblock(32);
    join();
    REQUIRE_BETWEEN(reused, 8, 31); /* on a busy machine, some are preempted onto the regular P */
}

/* Two threads in one cache would be handed the same object. */
static void allocate_between_calls(intptr_t number)
{
    for (int round = 0; round < 50; round++) {
        volatile intptr_t *objects[256];
        for (size_t i = 0; i < 256; i++) {
            objects[i] = sl_alloc(sizeof number);
            *objects[i] = number;
        }
        for (size_t i = 0; i < 256; i++) {
            REQUIRE_EQUAL(*objects[i], number);
            sl_free((void *)objects[i]);
        }
        block_for(100 * SL_US);
    }
}

G_TEST(a_shared_cache_has_one_holder_at_a_time, "adaptive", 2)
{
    go_many(64, allocate_between_calls);
    join();
    REQUIRE(counted(SL_LOANS) > 0);
}

/* A slow machine only lowers the count: 51 short rounds, 9 doublings, and then one in 10 ms. */
G_TEST(monitor_backs_off_while_it_retakes_nothing, "gmp:preempt=off", 1)
{
    while (counted(SL_MONITOR_TICKS) < 62)
        usleep(1000);
    int64_t start = sl_now();
    uint64_t before = counted(SL_MONITOR_TICKS);
    usleep(50000);
    uint64_t rounds = counted(SL_MONITOR_TICKS) - before;
    REQUIRE_BETWEEN(rounds, 0, (sl_now() - start) / (10 * SL_MS) + 8);
}

SUITE(blocking)
{
    tcase_add_test(tests, monitor_retakes_the_p_of_each_blocked_thread);
    tcase_add_loop_test(tests, eager_hand_off_needs_no_monitor, 0, 2);
    tcase_add_test(tests, gm_has_no_monitor_thread);
    tcase_add_test(tests, call_that_is_not_retaken_keeps_its_p_and_thread);
    tcase_add_test(tests, returning_thread_takes_an_idle_p);
    tcase_add_test(tests, returning_g_waits_in_the_global_queue_if_no_p_is_free);
    add_for_each_policy(tests, idle_threads_are_reused);
    tcase_add_test(tests, monitor_backs_off_while_it_retakes_nothing);
    if (!SANITIZED) { /* those builds allocate with malloc */
        tcase_add_test(tests, blocked_threads_keep_their_caches_only_if_caches_are_per_m);
        tcase_add_test(tests, a_blocked_loan_leaves_its_cache_to_the_next_on_its_cpu);
        tcase_add_test(tests, a_shared_cache_has_one_holder_at_a_time);
    }
}
