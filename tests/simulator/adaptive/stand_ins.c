/* Gs that block without saying so get stand-ins, and no others do. */
#include "program.h"

#include "sched/scheduler.h"

static const struct silence {
    int procs, tasks;
    int64_t asleep_ns;
    bool yields;
} silences[] = {{2, 32, 300 * SL_US, false},
                {2, 32, 300 * SL_US, true},
                {1, 200, 20 * SL_MS, true},
                {2, 4, 20 * SL_US, false},
                {16, 100, SL_MS, false}},
  *silence;
static int64_t naps;
static int on_loan;
static bool computes;
static double gain;

static void nap_then_compute(void *unused)
{
    (void)unused;
    for (; !computes; naps++) {
        sl_os_sleep(silence->asleep_ns);
        (silence->yields ? sl_yield : sl_preempt_check)();
    }
    for (; !stop; sl_preempt_check()) {
        on_loan += is_on_loan();
        compute_for(20 * SL_US);
    }
    leave();
}

static void nap_for_a_while(void)
{
    spawn(silence->tasks, nap_then_compute);
    sl_sleep(100 * SL_MS);
    int64_t start = sl_now();
    naps = 0;
    sl_sleep(100 * SL_MS);
    double nap_ns = (double)silence->asleep_ns + 50 * SL_US; /* with the timer slack */
    gain = (double)naps * nap_ns / (double)(sl_now() - start) / silence->tasks;
    computes = true;
    sl_sleep(400 * SL_MS);
    on_loan = 0;
    sl_sleep(50 * SL_MS);
    ck_assert_int_eq(on_loan, 0);
}

START_TEST(silent_blocking_gets_stand_ins_while_it_lasts)
{
    silence = &silences[_i];
    run_adaptive(silence->procs, nap_for_a_while);
    ck_assert_double_ge(gain, 0.8); /* of what a thread for each G would do */
}
END_TEST

enum { FAULTERS = 100 };

static void compute_and_nap(void *unused)
{
    (void)unused;
    for (; !stop; sl_preempt_check()) {
        compute_for(20 * SL_US);
        sl_os_sleep(100 * SL_US);
    }
    leave();
}

static void start_faulters(void)
{
    spawn(FAULTERS, compute_and_nap);
    sl_sleep(200 * SL_MS);
}

/* About 16 fill two CPUs. Only a higher P count brings a thread for each G. */
START_TEST(higher_p_count_allows_stand_ins_on_full_cpus)
{
    struct sl_config config = {.policy = "adaptive", .procs = _i ? 128 : 2};
    run_program(config, 2, start_faulters);
    ck_assert_int_eq(sl_stats()->threads > FAULTERS, config.procs > FAULTERS);
}
END_TEST

static void sleep_briefly(void *unused)
{
    (void)unused;
    sl_sleep(SL_MS);
    note_wait_since(queued_at);
    leave();
}

static bool sleeps_first, wakes;

/* The other G is a spawn, a sleeper whose timer is on this P, or woken into the slot. */
static void block_with_a_g_behind(void)
{
    sl_wait_group_add(&gate, wakes);
    spawn(1, wakes ? start_late : sleep_briefly);
    if (sleeps_first)
        sl_sleep(100 * SL_US);
    queued_at = sl_now();
    if (wakes)
        sl_wait_group_done(&gate);
    sl_os_sleep(SL_SECOND);
}

START_TEST(g_runs_behind_a_silently_blocked_one)
{
    sleeps_first = _i > 0;
    wakes = _i > 1;
    run_adaptive(1, block_with_a_g_behind);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

static void pass_on_for_a_while(void *unused)
{
    compute_for(5 * SL_US);
    if (sl_now() - queued_at < 5 * SL_MS)
        sl_spawn(pass_on_for_a_while, unused);
    else
        leave();
}

/* After two chains of spawns, both Ps keep their next G from thieves. */
static void shrink_and_block(void)
{
    queued_at = sl_now();
    spawn(2, pass_on_for_a_while);
    sl_wait_group_wait(&others);
    struct sl_error error;
    ck_assert(sl_set_procs(1, NULL, &error));
    block_with_a_g_behind();
}

START_TEST(g_runs_behind_a_silently_blocked_one_after_a_resize)
{
    sleeps_first = wakes = true;
    run_adaptive(2, shrink_and_block);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

static void keep_computing(void *unused)
{
    (void)unused;
    while (!stop)
        compute_preemptibly(100 * SL_US);
    leave();
}

static void start_hogs(void)
{
    spawn(32, keep_computing);
    sl_sleep(SL_SECOND);
}

/* Eight Ps share one CPU, so each thread uses little of it. */
START_TEST(waiting_for_a_cpu_gets_no_stand_in)
{
    run_program((struct sl_config){.policy = "adaptive", .procs = 8, .cpus = 8}, 1, start_hogs);
    ck_assert_uint_eq(counted(SL_LOANS), 0);
}
END_TEST

static void wait_for_scheduler_lock(void *unused)
{
    (void)unused;
    spawn(8, keep_yielding);
    compute_for(2 * SL_MS);
    sched_lock(NULL);
    sched_unlock();
    leave();
}

static void hold_scheduler_lock(void)
{
    spawn(1, wait_for_scheduler_lock);
    while (counted(SL_SPAWNS) < 9)
        compute_for(10 * SL_US);
    sched_lock(NULL);
    compute_for(20 * SL_MS);
    sched_unlock();
    sl_sleep(5 * SL_MS);
}

/* The other P's thread sleeps while Gs wait, but a stand-in would only sleep beside it. */
START_TEST(waiting_for_the_scheduler_lock_gets_no_stand_in)
{
    run_adaptive(2, hold_scheduler_lock);
    ck_assert_uint_eq(counted(SL_LOANS), 0);
}
END_TEST

static void stop_napping_while_monitor_is_late(void)
{
    spawn(silence->tasks, nap_then_compute);
    sl_sleep(50 * SL_MS);
    monitor_delay_ns = 20 * SL_MS;
    computes = true;
    sl_block_begin(); /* so that it does not wait behind the others */
    sl_os_sleep(50 * SL_MS);
    ck_assert(sl_loans_stand_in());
    sl_block_end();
}

/* Two looks that find no thread asleep are too few to end them, however far apart. */
START_TEST(stand_ins_outlast_a_late_monitor)
{
    silence = &(struct silence){1, 4, 300 * SL_US, false};
    run_with_late_monitor(stop_napping_while_monitor_is_late);
}
END_TEST

SUITE(stand_ins)
{
    ADD_FOR_EACH(silent_blocking_gets_stand_ins_while_it_lasts, silences);
    tcase_add_loop_test(tests, higher_p_count_allows_stand_ins_on_full_cpus, 0, 2);
    tcase_add_loop_test(tests, g_runs_behind_a_silently_blocked_one, 0, 3);
    tcase_add_test(tests, g_runs_behind_a_silently_blocked_one_after_a_resize);
    tcase_add_test(tests, waiting_for_a_cpu_gets_no_stand_in);
    tcase_add_test(tests, waiting_for_the_scheduler_lock_gets_no_stand_in);
    tcase_add_test(tests, stand_ins_outlast_a_late_monitor);
}
