/* What adaptive promises beyond the contract. */
#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_int arrived, finished, stop;

static void require_two_ps(void)
{
    REQUIRE_EQUAL(sl_procs(), 2);
    set_procs(1);
    REQUIRE_EQUAL(sl_procs(), 1);
    set_procs(SL_MAX_PROCS);
    REQUIRE_EQUAL(sl_procs(), 2);
}

START_TEST(keeps_no_more_ps_than_cpus)
{
    run_with((struct sl_config){"adaptive", SL_MAX_PROCS, .cpus = 2}, require_two_ps);
    ck_assert_uint_le(sl_stats()->peak_ps, 2);
}
END_TEST

static void block_until_all_have_begun(intptr_t unused)
{
    (void)unused;
    sl_block_begin();
    arrived++;
    while (arrived < 16)
        usleep(100);
    sl_block_end();
}

/* A loan that starts for a waiting G may find it taken by another, so the counts are exact only in
 * simulated time. */
G_TEST(slow_calls_get_a_p_on_loan_and_none_is_retaken, "adaptive", 1)
{
    go_many(16, block_until_all_have_begun);
    join();
    REQUIRE(counted(SL_LOANS) >= 16);
    REQUIRE_EQUAL(counted(SL_RETAKES), 0);
    REQUIRE_BETWEEN(sl_stats()->peak_ps, 16, counted(SL_LOANS) + 1);
}

G_TEST(quick_calls_seldom_give_up_their_p, "adaptive", 1)
{
    for (int i = 0; i < 20000; i++)
        block_for(0);
    REQUIRE_BETWEEN(counted(SL_HANDOFFS), 0, 200);
}

static atomic_int running;

static void block_then_compute(intptr_t number)
{
    block_until_all_have_begun(number);
    while (sl_p_id() >= SL_MAX_PROCS)
        sl_preempt_check();
    finished++;
    for (int rounds = 0; rounds < 5;) {
        rounds += finished == 16;
        REQUIRE_BETWEEN(++running, 1, 2);
        for (int64_t until = sl_now() + 50 * SL_US; sl_now() < until;)
            sched_yield(); /* keeps the P, so that an overlap would show */
        running--;
        REQUIRE_BETWEEN(sl_p_id(), 0, 1);
        sl_yield();
    }
}

G_TEST(loans_end_when_the_work_turns_to_computing, _i ? "adaptive:preempt=off" : "adaptive", 2)
{
    go_many(16, block_then_compute);
    join();
    REQUIRE(sl_stats()->peak_ps >= 16);
}

static void sleep_until_all_have_begun(intptr_t unused)
{
    (void)unused;
    for (arrived++; arrived < 16;)
        usleep(1000);
}

G_TEST(gs_that_block_without_saying_so_get_stand_ins, "adaptive:preempt=off", 1)
{
    allow_stand_ins();
    go_many(16, sleep_until_all_have_begun);
    join();
    REQUIRE(counted(SL_LOANS) >= 15);
}

static void sleep_silently(intptr_t unused)
{
    (void)unused;
    for (int i = 0; i < 5; i++) {
        usleep(1000);
        sl_yield();
    }
    finished++;
}

static void resize_among_silent_sleepers(void)
{
    allow_stand_ins();
    go_many(40, sleep_silently);
    for (int round = 0; finished < 40; round++) {
        sl_sleep(5 * SL_MS);
        set_procs(1 + round % 2);
    }
    join();
}

G_TEST(stand_ins_survive_resizes, _i ? "adaptive:max_threads=5" : "adaptive", 2)
{
    resize_among_silent_sleepers();
}

G_TEST(stand_ins_survive_a_refused_thread, "adaptive", 2)
{
    forbid_system_call(SYS_clone3, EAGAIN);
    forbid_system_call(SYS_clone, EAGAIN);
    resize_among_silent_sleepers();
}

static void block_three_times(intptr_t unused)
{
    (void)unused;
    for (int i = 0; i < 3; i++)
        block_for(200 * SL_US);
    sl_sleep(50 * SL_US);
    finished++;
}

G_TEST(gs_wait_at_the_thread_limit, _i ? "adaptive:max_threads=2" : "adaptive:max_threads=6", 2)
{
    go_many(40, block_three_times);
    join();
    REQUIRE_EQUAL(finished, 40);
    REQUIRE_BETWEEN(sl_stats()->threads, 2, 6);
}

G_TEST(gs_wait_when_the_system_refuses_a_thread, "adaptive", 2)
{
    forbid_system_call(SYS_clone3, EAGAIN);
    forbid_system_call(SYS_clone, EAGAIN);
    go_many(40, block_three_times);
    join();
    REQUIRE_EQUAL(finished, 40);
}

static void block_until_stopped(intptr_t unused)
{
    (void)unused;
    arrived++;
    while (!stop)
        block_for(100 * SL_US);
}

G_TEST(gs_that_loop_on_calls_share_the_threads_at_the_limit, "adaptive:max_threads=4", 2)
{
    go_many(12, block_until_stopped);
    while (arrived < 12)
        sl_sleep(100 * SL_US);
    stop = true;
}

static void sleep_for_long(void *unused)
{
    (void)unused;
    sl_sleep(3600 * SL_SECOND);
}

static void arrive(intptr_t unused)
{
    (void)unused;
    arrived++;
}

/* There is the monitor, our thread, and one that waits in the poller for the far timer. */
G_TEST(thread_in_the_poller_takes_up_work_at_the_limit, "adaptive:max_threads=3:preempt=off", 2)
{
    sl_spawn(sleep_for_long, NULL);
    for (int round = 1; round <= 3; round++) {
        usleep(5000);
        go(arrive, 0);
        spin_until(&arrived, round);
    }
}

/* ---- The bounds that adaptive.c states, in turns of other Gs ---- */

enum { CHORE_PERIOD = 1024, RIVALS = 10 };
static int turns;

static void respawn(intptr_t unused)
{
    turns++;
    if (!stop)
        go(respawn, unused);
}

static void keep_yielding(intptr_t unused)
{
    (void)unused;
    for (arrived++; !stop; turns++)
        sl_yield();
}

G_TEST(yielded_g_runs_within_its_bound, "adaptive:preempt=off", 1)
{
    go_many(RIVALS, keep_yielding);
    while (arrived < RIVALS)
        sl_yield();
    go(respawn, 0);
    uint64_t locks = counted(SL_SCHEDULER_LOCKS);
    for (int i = 0; i < 300; i++) {
        turns = 0;
        sl_yield();
        REQUIRE_BETWEEN(turns, RIVALS, 2 * (RIVALS + 2));
    }
    REQUIRE_EQUAL(counted(SL_SCHEDULER_LOCKS), locks); /* a yield needs no global lock */
    stop = true;
}

static void check_own_wait(intptr_t ahead)
{
    REQUIRE_BETWEEN(turns, 0, CHORE_PERIOD * (ahead + 1));
    stop = ++finished == RIVALS;
}

G_TEST(old_spawn_runs_within_its_bound_despite_newer_ones, "adaptive:preempt=off", 1)
{
    go_many(RIVALS, check_own_wait);
    go(respawn, 0);
    join();
    REQUIRE_EQUAL(finished, RIVALS);
}

enum { CROWD = 7171, CROWD_ROUNDS = 20 }; /* more than a ring holds */

static void take_turns_in_a_crowd(intptr_t unused)
{
    (void)unused;
    for (arrived++; arrived < CROWD;)
        sl_yield();
    for (int round = 0; round < CROWD_ROUNDS; round++) {
        int before = turns++;
        sl_yield();
        REQUIRE_BETWEEN(turns - before, 1, 2 * (CROWD + 2));
    }
}

G_TEST(bound_holds_for_more_gs_than_a_ring_holds, "adaptive:preempt=off", 1)
{
    go_many(CROWD, take_turns_in_a_crowd);
    join();
}

static void arrive_in_order(void *place)
{
    REQUIRE_EQUAL(arrived++, (intptr_t)place);
}

static void *spawn_from_outside(void *unused)
{
    for (intptr_t place = 0; place < RIVALS; place++)
        sl_spawn(arrive_in_order, (void *)place);
    return unused;
}

G_TEST(spawns_from_outside_run_in_order, "adaptive:preempt=off", 1)
{
    for (int round = 0; round < 4; round++) {
        arrived = 0;
        for (int i = 0; i < round; i++)
            sl_yield(); /* odd and even slices choose differently */
        pthread_t thread;
        REQUIRE_EQUAL(pthread_create(&thread, NULL, spawn_from_outside, NULL), 0);
        pthread_join(thread, NULL);
        while (arrived < RIVALS)
            sl_yield();
    }
}

SUITE(adaptive)
{
    tcase_add_test(tests, keeps_no_more_ps_than_cpus);
    tcase_add_test(tests, slow_calls_get_a_p_on_loan_and_none_is_retaken);
    tcase_add_loop_test(tests, loans_end_when_the_work_turns_to_computing, 0, 2);
    tcase_add_test(tests, gs_that_block_without_saying_so_get_stand_ins);
    tcase_add_loop_test(tests, stand_ins_survive_resizes, 0, 2);
    tcase_add_loop_test(tests, gs_wait_at_the_thread_limit, 0, 2);
    tcase_add_test(tests, gs_that_loop_on_calls_share_the_threads_at_the_limit);
    tcase_add_test(tests, thread_in_the_poller_takes_up_work_at_the_limit);
    tcase_add_test(tests, yielded_g_runs_within_its_bound);
    tcase_add_test(tests, old_spawn_runs_within_its_bound_despite_newer_ones);
    tcase_add_test(tests, spawns_from_outside_run_in_order);
    if (runs_natively()) {
        tcase_add_test(tests, bound_holds_for_more_gs_than_a_ring_holds);
        tcase_add_test(tests, quick_calls_seldom_give_up_their_p);
        tcase_add_test(tests, stand_ins_survive_a_refused_thread);
        tcase_add_test(tests, gs_wait_when_the_system_refuses_a_thread);
    }
}
