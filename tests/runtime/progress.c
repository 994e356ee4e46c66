/* Gs get their turn: behaviours that Go's own tests check, and failures that real schedulers have
 * shipped. A G that never gets its turn shows as a missed deadline. */
#include "support.h"

#include <time.h>
#include <unistd.h>

static atomic_int stop, turn, arrived;

static void sleep_then_stop(intptr_t unused)
{
    (void)unused;
    sl_sleep(SL_MS);
    stop = true;
}

/* Go's YieldProgress. */
G_TEST(yielding_g_lets_another_wake_and_signal_it, EACH_POLICY, 1)
{
    go(sleep_then_stop, 0);
    while (!stop)
        sl_yield();
}

static void take_turns(intptr_t number)
{
    for (int round = 0; round < 3; round++) {
        spin_until(&turn, round * 4 + (int)number);
        turn++;
    }
}

static void spawn_next_and_take_turns(intptr_t number)
{
    if (number < 3)
        go(spawn_next_and_take_turns, number + 1);
    take_turns(number);
}

static void read_to_the_end(intptr_t fd)
{
    char byte;
    REQUIRE_EQUAL(sl_read((int)fd, &byte, 1), 0);
}

/* Go's GoroutineParallelism and GoroutineParallelism2. */
G_TEST(four_gs_on_four_ps_run_at_once, with_settings(EACH_POLICY, "preempt=off"), 4)
{
    for (int round = 0; round < 12; round++) {
        int ends[2];
        REQUIRE(pipe(ends) == 0 && sl_net_open(ends[0]) == 0);
        if (round % 4 >= 2)
            go(read_to_the_end, ends[0]);
        turn = 0;
        if (round % 2) {
            go(spawn_next_and_take_turns, 1);
        } else {
            for (int i = 1; i < 4; i++)
                go(take_turns, i);
        }
        take_turns(0);
        close(ends[1]);
        join();
        sl_close(ends[0]);
        REQUIRE_EQUAL(turn, 12);
    }
}

static void wait_for_turn_preemptibly(intptr_t number)
{
    for (int mine = (int)number; mine < 4; mine += 2) {
        while (turn != mine)
            sl_preempt_check();
        turn++;
    }
}

/* Go's Preemption. */
G_TEST(gs_that_busy_wait_on_each_other_progress, with_settings(EACH_POLICY, "preempt=on"), 1)
{
    go_many(2, wait_for_turn_preemptibly);
    join();
    REQUIRE(counted(SL_PREEMPTIONS) >= 2);
}

static int64_t first_turn_at;

static void note_first_turn(intptr_t unused)
{
    (void)unused;
    first_turn_at = sl_now();
    stop = true;
}

static int64_t run_started_at;

/* The loop has no explicit check: a call of the runtime must do. */
static void hog_with_runtime_calls(void)
{
    struct sl_chan *chan = sl_chan_new(1);
    go(note_first_turn, 0);
    for (uint64_t value = 0; !stop;) {
        sl_chan_send(chan, value);
        sl_chan_receive(chan, &value);
    }
    sl_chan_free(chan);
}

START_TEST(g_is_preempted_at_a_runtime_call_and_not_before_its_slice_ends)
{
    run_started_at = sl_now();
    run_on(_i ? "gmp:slice=40ms" : "gmp", 1, hog_with_runtime_calls);
    ck_assert_int_ge(first_turn_at - run_started_at, (_i ? 40 : 10) * SL_MS);
}
END_TEST

G_TEST(nothing_is_preempted_when_preemption_is_off, _i ? "gmp:preempt=off" : "gm", 1)
{
    go(note_first_turn, 0);
    for (int64_t until = sl_now() + 50 * SL_MS; sl_now() < until;)
        sl_preempt_check();
    REQUIRE(!stop);
}

static void loop_on_calls(intptr_t ns)
{
    arrived++;
    while (!stop)
        block_for(ns);
}

/* Go's PreemptionAfterSyscall. */
G_TEST(gs_that_loop_on_blocking_calls_all_start_and_stop, EACH_POLICY, 2)
{
    for (int64_t ns = 10 * SL_US; ns <= SL_MS; ns *= 10) {
        arrived = stop = 0;
        for (int i = 0; i < 8; i++)
            go(loop_on_calls, ns);
        while (arrived < 8)
            sl_sleep(100 * SL_US);
        stop = true;
        join();
    }
}

/* ---- Ping-pong pairs. Players 0 and 1 are one pair, 2 and 3 another. ---- */

static struct sl_chan *inbox[4];
static _Atomic int64_t work[2], messages;
static int64_t message_limit = INT64_MAX;
static int heavy_rounds = 1;

static void play(intptr_t player)
{
    int rounds = player < 2 ? heavy_rounds : 100;
    for (uint64_t value; sl_chan_receive(inbox[player], &value);) {
        if (stop || ++messages > message_limit)
            break;
        for (volatile int i = 0; i < rounds; i++)
            continue;
        work[player / 2] += rounds;
        sl_chan_send(inbox[player ^ 1], value);
    }
    sl_chan_close(inbox[player ^ 1]);
}

static void start_pair(int first)
{
    for (int player = first; player < first + 2; player++)
        inbox[player] = sl_chan_new(1);
    sl_chan_send(inbox[first], 0);
    go(play, first);
    go(play, first + 1);
}

/* Go's PingPongHog. A pair shares one time slice; without the slot the ratio would be 1000. */
G_TEST(heavy_and_light_pairs_share_one_p_by_time, "gmp-runnext", 1)
{
    heavy_rounds = 100000;
    start_pair(0);
    start_pair(2);
    /* Each wake-up displaces a pair from the slot and so starts a new slice: they must be rare. */
    while (counted(SL_PREEMPTIONS) < 12)
        sl_sleep(100 * SL_MS);
    stop = true;
    join();
    /* A sanitizer makes a message cost far more than the light pair's work. */
    REQUIRE_BETWEEN(work[0] / work[1], 0, runs_natively() ? 20 : 500);
    REQUIRE_BETWEEN(work[1] / work[0], 0, 20);
}

static void stop_the_pair(intptr_t unused)
{
    (void)unused;
    while (messages < 10)
        sl_yield();
    stop = true;
}

G_TEST(pair_in_the_slot_starves_a_third_g_for_a_few_slices_at_most, "gmp-runnext", 1)
{
    go(stop_the_pair, 0);
    start_pair(0);
    join();
    REQUIRE_BETWEEN(counted(SL_PREEMPTIONS), 1, 6);
}

static void arrive(intptr_t unused)
{
    (void)unused;
    arrived++;
}

G_TEST(g_in_the_slot_does_not_wait_behind_its_busy_parent,
       with_settings(EACH_POLICY, "preempt=off"), 2)
{
    for (int round = 1; round <= 20; round++) {
        go(arrive, 0);
        spin_until(&arrived, round);
    }
}

G_TEST(thieves_seldom_break_up_a_pair, _i ? "adaptive" : "gmp-runnext", 4)
{
    message_limit = 20000;
    start_pair(0);
    join();
    REQUIRE_BETWEEN(counted(SL_MIGRATIONS), 0, message_limit / 10);
}

static struct sl_wait_group gate;
static atomic_int used_ps;

static void hold_a_p_until_all_are_used(intptr_t unused)
{
    (void)unused;
    arrived++;
    sl_wait_group_wait(&gate);
    used_ps |= 1 << sl_p_id();
    spin_until(&used_ps, 0xf);
}

G_TEST(gs_woken_together_spread_over_all_ps, with_settings(EACH_POLICY, "preempt=off"), 4)
{
    sl_wait_group_add(&gate, 1);
    go_many(64, hold_a_p_until_all_are_used);
    while (arrived < 64)
        sl_sleep(SL_MS);
    sl_wait_group_done(&gate);
    join();
    REQUIRE_EQUAL(used_ps, 0xf);
}

static int64_t cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * SL_SECOND + used.tv_nsec;
}

struct cost {
    int64_t cpu_ns;
    uint64_t wakeups, ticks;
};

static struct cost cost_of_sleep(int64_t ns)
{
    const struct cost before = {cpu_ns(), counted(SL_WAKEUPS), counted(SL_MONITOR_TICKS)};
    sl_sleep(ns);
    return (struct cost){cpu_ns() - before.cpu_ns, counted(SL_WAKEUPS) - before.wakeups,
                         counted(SL_MONITOR_TICKS) - before.ticks};
}

static bool is_within(struct cost cost, struct cost limit)
{
    return cost.cpu_ns <= limit.cpu_ns && cost.wakeups <= limit.wakeups &&
           cost.ticks <= limit.ticks;
}

G_TEST(idle_runtime_with_128_ps_burns_no_cpu, EACH_POLICY, 128)
{
    const int64_t idle_ns = runs_natively() ? 300 * SL_MS : 50 * SL_MS;
    go_many(256, do_nothing);
    join();
    sl_sleep(50 * SL_MS);
    /* A thread that stalls with its P keeps the monitor busy. That only adds to a period's cost,
     * while a runtime that does not rest has no cheap period at all. */
    const struct cost limit = {.cpu_ns = runs_natively() ? idle_ns / 100 : INT64_MAX,
                               .wakeups = 8,
                               .ticks = runs_natively() ? 16 : 64};
    struct cost cost = cost_of_sleep(idle_ns);
    for (int period = 1; period < 10 && !is_within(cost, limit); period++)
        cost = cost_of_sleep(idle_ns);
    REQUIRE_BETWEEN(cost.cpu_ns, 0, limit.cpu_ns);
    REQUIRE_BETWEEN(cost.wakeups, 0, limit.wakeups);
    REQUIRE_BETWEEN(cost.ticks, 0, limit.ticks);
}

SUITE(progress)
{
    add_for_each_policy(tests, yielding_g_lets_another_wake_and_signal_it);
    add_for_each_policy(tests, four_gs_on_four_ps_run_at_once);
    add_for_each_policy(tests, gs_that_busy_wait_on_each_other_progress);
    tcase_add_loop_test(tests, g_is_preempted_at_a_runtime_call_and_not_before_its_slice_ends, 0,
                        2);
    tcase_add_loop_test(tests, nothing_is_preempted_when_preemption_is_off, 0, 2);
    add_for_each_policy(tests, gs_that_loop_on_blocking_calls_all_start_and_stop);
    tcase_add_test(tests, heavy_and_light_pairs_share_one_p_by_time);
    tcase_add_test(tests, pair_in_the_slot_starves_a_third_g_for_a_few_slices_at_most);
    add_for_each_policy(tests, g_in_the_slot_does_not_wait_behind_its_busy_parent);
    tcase_add_loop_test(tests, thieves_seldom_break_up_a_pair, 0, 2);
    add_for_each_policy(tests, gs_woken_together_spread_over_all_ps);
    add_for_each_policy(tests, idle_runtime_with_128_ps_burns_no_cpu);
}
