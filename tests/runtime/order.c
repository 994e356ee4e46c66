/* The exact order and cost of scheduling, on one P with preemption off, where nothing races. */
#include "support.h"

#include <string.h>

static int order[1024], ran;

static void note(intptr_t number)
{
    order[ran++] = (int)number;
}

static void require_order(const char *digits)
{
    REQUIRE_EQUAL(ran, strlen(digits));
    for (int i = 0; i < ran; i++)
        REQUIRE_EQUAL(order[i], digits[i] - '0');
}

static void spawn_one_two_three(void)
{
    for (int i = 1; i <= 3; i++)
        go(note, i);
}

/* The order under adaptive depends on the clock, so tests/simulator/adaptive/ checks it. */
START_TEST(spawned_gs_run_in_the_policys_order)
{
    const char *const expected[] = {"123", "123", "312"};
    run_on(with_settings(EACH_POLICY, "preempt=off"), 1, spawn_one_two_three);
    require_order(expected[_i]);
}
END_TEST

static struct sl_wait_group gate;

static void wait_then_note(intptr_t number)
{
    sl_wait_group_wait(&gate);
    note(number);
}

static void wake_after_spawning(void)
{
    sl_wait_group_add(&gate, 1);
    go(wait_then_note, 4);
    sl_yield();
    spawn_one_two_three();
    sl_wait_group_done(&gate);
}

START_TEST(woken_g_runs_before_older_local_work_only_with_the_slot)
{
    run_on(_i ? "gmp-runnext:preempt=off" : "gmp:preempt=off", 1, wake_after_spawning);
    require_order(_i ? "4123" : "1234");
    ck_assert_uint_eq(counted(SL_FROM_SLOT) > 0, _i);
}
END_TEST

G_TEST(yielded_g_goes_behind_local_work, _i ? "gmp-runnext:preempt=off" : "gmp:preempt=off", 1)
{
    spawn_one_two_three();
    uint64_t from_global = counted(SL_FROM_GLOBAL);
    sl_yield();
    REQUIRE_EQUAL(ran, 3);
    REQUIRE_EQUAL(counted(SL_FROM_GLOBAL) - from_global, 1);
}

/* After the first, each yield returns on a tick that is a multiple of the period. */
static void count_local_gs_between_global_checks(int period)
{
    go_many(250, note);
    sl_yield();
    for (int round = 0; round < 2; round++) {
        int before = ran;
        sl_yield();
        REQUIRE_EQUAL(ran - before, period - 1);
    }
}

G_TEST(global_queue_is_served_on_every_61st_tick, "gmp:preempt=off", 1)
{
    count_local_gs_between_global_checks(61);
}

G_TEST(global_check_sets_that_period, "gmp-runnext:preempt=off:global_check=7", 1)
{
    count_local_gs_between_global_checks(7);
}

static void pass_through_slot(intptr_t left)
{
    note(left);
    if (left > 0)
        go(pass_through_slot, left - 1);
}

G_TEST(gs_from_the_slot_do_not_advance_the_tick, "gmp-runnext:preempt=off", 1)
{
    go(pass_through_slot, 199);
    sl_yield();
    REQUIRE_EQUAL(ran, 200);
}

static uint64_t locks_since_last_call(void)
{
    static uint64_t before;
    uint64_t now = counted(SL_SCHEDULER_LOCKS), taken = now - before;
    before = now;
    return taken;
}

static struct sl_chan *chan;

static void receive_until_closed(intptr_t unused)
{
    (void)unused;
    for (uint64_t value; sl_chan_receive(chan, &value);)
        ran++;
}

G_TEST(gm_takes_its_lock_once_per_spawn_wake_up_or_switch, "gm", 1)
{
    locks_since_last_call();
    go_many(100, do_nothing);
    REQUIRE_EQUAL(locks_since_last_call(), 100);
    sl_yield();
    REQUIRE_EQUAL(locks_since_last_call(), 1 + 100); /* our switch, and one as each G ends */
    for (int i = 0; i < 100; i++)
        sl_yield();
    REQUIRE_EQUAL(locks_since_last_call(), 100);

    chan = sl_chan_new(0);
    go(receive_until_closed, 0);
    sl_yield();
    REQUIRE_EQUAL(locks_since_last_call(), 3); /* the spawn, our switch, and its switch to park */
    sl_chan_send(chan, 1);
    REQUIRE_EQUAL(locks_since_last_call(), 1);
    sl_chan_close(chan);
    join();
    sl_chan_free(chan);
}

G_TEST(gmp_spawns_wakes_and_switches_without_that_lock, "gmp:preempt=off", 1)
{
    chan = sl_chan_new(0);
    locks_since_last_call();
    go_many(20, do_nothing);
    go(receive_until_closed, 0);
    for (int i = 0; i < 1000; i++)
        sl_chan_send(chan, i);
    REQUIRE_BETWEEN(locks_since_last_call(), 0, 2); /* the monitor or a refill of free Gs */
    sl_chan_close(chan);
    join();
    sl_chan_free(chan);
}

G_TEST(todays_go_takes_the_lock_for_each_wake_up_while_no_p_is_idle,
       "gmp:preempt=off:busy_wake=lock", 1)
{
    locks_since_last_call();
    go_many(20, do_nothing);
    REQUIRE_EQUAL(locks_since_last_call(), 20);
}

G_TEST(each_start_of_a_g_is_counted_under_one_source, with_settings(EACH_POLICY, "preempt=off"), 1)
{
    go_many(600, do_nothing);
    join();
    uint64_t starts = 0;
    for (enum sl_counter source = SL_FROM_SLOT; source <= SL_FROM_POLLER; source++)
        starts += counted(source);
    REQUIRE_EQUAL(starts, 600 + 2); /* we started, and resumed */
    REQUIRE_EQUAL(counted(SL_MIGRATIONS), 0);
}

SUITE(order)
{
    tcase_add_loop_test(tests, spawned_gs_run_in_the_policys_order, 0, 3);
    tcase_add_loop_test(tests, woken_g_runs_before_older_local_work_only_with_the_slot, 0, 2);
    tcase_add_loop_test(tests, yielded_g_goes_behind_local_work, 0, 2);
    tcase_add_test(tests, global_queue_is_served_on_every_61st_tick);
    tcase_add_test(tests, global_check_sets_that_period);
    tcase_add_test(tests, gs_from_the_slot_do_not_advance_the_tick);
    tcase_add_test(tests, gm_takes_its_lock_once_per_spawn_wake_up_or_switch);
    tcase_add_test(tests, gmp_spawns_wakes_and_switches_without_that_lock);
    tcase_add_test(tests, todays_go_takes_the_lock_for_each_wake_up_while_no_p_is_idle);
    add_for_each_policy(tests, each_start_of_a_g_is_counted_under_one_source);
}
