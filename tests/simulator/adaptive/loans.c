/* How many Ps are lent for slow calls, and for how long. */
#include "program.h"

static void call_for_long(void *unused)
{
    (void)unused;
    call_for(100 * SL_MS);
    leave();
}

static void start_sixteen_calls(void)
{
    spawn(16, call_for_long);
}

START_TEST(each_slow_call_gets_one_loan)
{
    run_adaptive(1, start_sixteen_calls);
    ck_assert_uint_eq(counted(SL_LOANS), 16);
    ck_assert_uint_eq(counted(SL_RETAKES), 0);
    ck_assert_uint_le(sl_stats()->peak_ps, 17);
}
END_TEST

/* ---- More calls than the CPUs can serve ---- */

static int64_t calls, in_flight, in_flight_summed;

static void serve_requests(void *unused)
{
    (void)unused;
    for (; !stop; sl_yield()) {
        compute_for(20 * SL_US);
        calls++;
        in_flight_summed += ++in_flight;
        sl_block_begin();
        sl_os_sleep(200 * SL_US);
        sl_block_end();
        in_flight--;
    }
    leave();
}

static void serve_for_a_while(void)
{
    spawn(500, serve_requests);
    sl_sleep(100 * SL_MS);
    calls = in_flight_summed = 0;
    sl_sleep(100 * SL_MS);
}

/* About 25 calls in flight fill two CPUs. */
START_TEST(full_cpus_keep_requests_out_of_the_kernel)
{
    run_adaptive(2, serve_for_a_while);
    ck_assert_int_ge(in_flight_summed / calls, 20);
    ck_assert_int_le(in_flight_summed / calls, 200); /* of 500 */
}
END_TEST

enum { REQUESTS = 3000 };
static int requests_begun;

static void make_short_calls(void *unused)
{
    (void)unused;
    for (requests_begun++; !stop; calls++) {
        sl_yield();
        compute_for(3 * SL_US);
        call_for(3 * SL_US);
    }
    leave();
}

static void serve_short_calls(void)
{
    spawn(REQUESTS, make_short_calls);
    sl_sleep(80 * SL_MS);
    ck_assert_int_eq(requests_begun, REQUESTS);
    calls = 0;
    uint64_t before = counted(SL_HANDOFFS);
    sl_sleep(80 * SL_MS);
    ck_assert_int_lt(counted(SL_HANDOFFS) - before, calls / 10);
}

START_TEST(short_calls_need_few_hand_offs_and_hold_up_no_spawn)
{
    run_adaptive(2, serve_short_calls);
}
END_TEST

static void call_if_even(void *index)
{
    if ((intptr_t)index % 2 == 0)
        call_for(50 * SL_US);
    leave();
}

enum { BURST_CALLS = 2000 };

static void spawn_burst(void)
{
    spawn(2 * BURST_CALLS, call_if_even);
}

START_TEST(loans_take_up_a_burst_of_single_calls)
{
    run_adaptive(2, spawn_burst);
    ck_assert_uint_lt(counted(SL_HANDOFFS), BURST_CALLS / 3);
}
END_TEST

static void time_start_of_call(void *unused)
{
    (void)unused;
    int64_t due = sl_now();
    sl_block_begin();
    note_wait_since(due);
    sl_block_end();
    leave();
}

static int64_t pause_before_call;

/* The only loan will not come back in time to take up the second caller. */
static void call_beside_a_long_call(void)
{
    spawn(2, keep_yielding);
    sl_sleep(20 * SL_MS); /* the monitor's rounds have reached their full length */
    spawn(1, call_for_long);
    sl_sleep(pause_before_call);
    spawn(1, time_start_of_call);
    sl_sleep(20 * SL_MS);
}

START_TEST(a_call_waits_for_a_loan_only_briefly_and_not_for_a_settled_one)
{
    pause_before_call = _i ? 5 * SL_MS : 100 * SL_US;
    run_adaptive(1, call_beside_a_long_call);
    ck_assert_int_lt(longest_wait, _i ? 200 * SL_US : 3 * SL_MS);
    ck_assert_int_gt(longest_wait, _i ? 0 : 200 * SL_US);
}
END_TEST

enum { SPINNING_CALLS = 40 };
static _Atomic int calls_begun;

static void spin_until_all_call(void *unused)
{
    (void)unused;
    sl_block_begin();
    for (calls_begun++; calls_begun < SPINNING_CALLS;)
        compute_for(20 * SL_US);
    sl_block_end();
    leave();
}

static void spawn_spinning_calls(void)
{
    spawn(4, keep_yielding);
    spawn(SPINNING_CALLS, spin_until_all_call);
    for (int64_t until = sl_now() + 2 * SL_SECOND; calls_begun < SPINNING_CALLS; sl_sleep(SL_MS))
        ck_assert_int_lt(sl_now(), until);
}

START_TEST(calls_that_fill_the_cpus_hold_up_no_other_for_ever)
{
    run_adaptive(2, spawn_spinning_calls);
}
END_TEST

enum { LOOPERS = 600 };
static int64_t calls_of[LOOPERS];

static void loop_on_calls(void *index)
{
    for (; !stop; calls_of[(intptr_t)index]++) {
        compute_for(20 * SL_US);
        call_for(100 * SL_US);
    }
    leave();
}

static void loop_for_a_while(void)
{
    spawn(LOOPERS, loop_on_calls);
    sl_sleep(400 * SL_MS);
    for (int i = 0; i < LOOPERS; i++) {
        ck_assert_int_gt(calls_of[i], 0);
        calls += calls_of[i];
    }
}

/* About 15 of them fill two CPUs. */
START_TEST(gs_that_loop_on_calls_take_turns_on_few_threads)
{
    run_adaptive(2, loop_for_a_while);
    ck_assert_uint_lt(sl_stats()->threads, LOOPERS * 9 / 10);
    ck_assert_uint_lt(counted(SL_LOANS), calls / 5);
}
END_TEST

static void make_one_long_call(void *unused)
{
    (void)unused;
    compute_for(500 * SL_US);
    call_for(SL_SECOND);
    leave();
}

static void count_calls_begun(void)
{
    spawn(100, make_one_long_call);
    sl_block_begin(); /* on a loan, so that it needs no P to look */
    sl_os_sleep(80 * SL_MS);
    calls = (int64_t)counted(SL_BLOCKING_CALLS);
    sl_block_end();
}

START_TEST(starved_monitor_stops_new_loans)
{
    monitor_delay_ns = _i * 40 * SL_MS;
    run_with_late_monitor(count_calls_begun);
    if (monitor_delay_ns > 0)
        ck_assert_int_lt(calls, 50);
    else
        ck_assert_int_gt(calls, 100);
}
END_TEST

enum { CALLERS = SL_MAX_LOANS + 200, CALLS_EACH = 8 };

static void call_slowly(void *unused)
{
    (void)unused;
    for (int i = 0; i < CALLS_EACH; i++) {
        sl_block_begin();
        sl_os_sleep(50 * SL_MS);
        sl_block_end();
    }
    leave();
}

static void start_callers(void)
{
    spawn(CALLERS, call_slowly);
}

/* Without a loan, each of the 200 would give up a regular P at every call. */
START_TEST(more_slow_calls_than_loans_share_them)
{
    run_adaptive(2, start_callers);
    ck_assert_uint_gt(sl_stats()->threads, SL_MAX_LOANS + 100);
    ck_assert_uint_lt(counted(SL_HANDOFFS) + counted(SL_RETAKES), CALLERS + 400);
}
END_TEST

/* ---- Calls and computing by turns ---- */

static int on_loan;
static bool computes;

enum { PHASED_GS = 32, CYCLES = 20 };
#define PHASE_NS (1500 * SL_US)

static void follow_phases(void *unused)
{
    (void)unused;
    while (!stop) {
        if (computes || sl_now() / PHASE_NS % 2) {
            on_loan += is_on_loan();
            compute_for(5 * SL_US);
            sl_yield();
        } else {
            call_for(300 * SL_US);
        }
    }
    leave();
}

static void change_phases_then_compute(void)
{
    spawn(PHASED_GS, follow_phases);
    sl_sleep(CYCLES * 2 * PHASE_NS);
    ck_assert_uint_lt(counted(SL_LOANS), PHASED_GS * CYCLES / 2);
    computes = true;
    sl_sleep(BOUND_NS);
    on_loan = 0;
    sl_sleep(BOUND_NS);
    ck_assert_int_eq(on_loan, 0);
}

START_TEST(loans_outlast_short_phases_of_computing_but_not_long_ones)
{
    run_adaptive(2, change_phases_then_compute);
}
END_TEST

SUITE(loans)
{
    tcase_add_test(tests, each_slow_call_gets_one_loan);
    tcase_add_test(tests, full_cpus_keep_requests_out_of_the_kernel);
    tcase_add_test(tests, short_calls_need_few_hand_offs_and_hold_up_no_spawn);
    tcase_add_test(tests, loans_take_up_a_burst_of_single_calls);
    tcase_add_loop_test(tests, a_call_waits_for_a_loan_only_briefly_and_not_for_a_settled_one, 0,
                        2);
    tcase_add_test(tests, calls_that_fill_the_cpus_hold_up_no_other_for_ever);
    tcase_add_test(tests, gs_that_loop_on_calls_take_turns_on_few_threads);
    tcase_add_loop_test(tests, starved_monitor_stops_new_loans, 0, 2);
    tcase_add_test(tests, more_slow_calls_than_loans_share_them);
    tcase_add_test(tests, loans_outlast_short_phases_of_computing_but_not_long_ones);
}
