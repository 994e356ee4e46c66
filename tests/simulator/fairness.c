/* The bounds in time and the limits that docs/adaptive.md states, checked in simulated time. */
#include "support.h"

#include "policy.h"

#include <sys/param.h>

#define BOUND_NS (30 * SL_MS)

static struct sl_wait_group others;
static void (*first_g)(void);
static struct sl_config config;
static bool stop;
static int64_t longest_wait;

static void run_first_g(void *unused)
{
    (void)unused;
    first_g();
    stop = true;
    sl_wait_group_wait(&others);
}

static void run_runtime(void)
{
    struct sl_error error;
    ck_assert_msg(sl_run(&config, run_first_g, NULL, &error), "%s", error.text);
}

static void run_adaptive(int procs, void (*body)(void))
{
    config = (struct sl_config){.policy = "adaptive", .procs = procs};
    first_g = body;
    simulate(procs, run_runtime);
}

/* Each task ends with `leave`. */
static void spawn(int count, sl_task *task)
{
    sl_wait_group_add(&others, count);
    for (intptr_t i = 0; i < count; i++)
        sl_spawn(task, (void *)i); /* NOLINT(performance-no-int-to-ptr) */
}

static void leave(void)
{
    sl_wait_group_done(&others);
}

static void note_wait_since(int64_t due)
{
    int64_t wait = sl_now() - due;
    longest_wait = MAX(longest_wait, wait);
}

static void compute_preemptibly(int64_t ns)
{
    for (; ns > 0; ns -= 20 * SL_US) {
        compute_for(20 * SL_US);
        sl_preempt_check();
    }
}

/* ---- The order of spawns ---- */

static int64_t spawner_ns;
static intptr_t order; /* a digit for each G that has run */

static void note_turn(void *number)
{
    order = 10 * order + (intptr_t)number + 1;
    leave();
}

static void spawn_three_and_compute(void)
{
    spawn(3, note_turn);
    compute_for(spawner_ns);
}

START_TEST(spawns_run_newest_first_until_they_are_old)
{
    spawner_ns = _i ? 12 * SL_MS : 8 * SL_MS;
    run_adaptive(1, spawn_three_and_compute);
    ck_assert_int_eq(order, _i ? 123 : 321);
}
END_TEST

/* ---- Older Gs behind a chain of spawns ---- */

static const struct chain {
    int64_t link_ns;
    int older;
} chains[] = {{SL_MS, 1}, {SL_MS, 1000}, {10 * SL_US, 1000}, {8 * SL_MS, 10}}, *chain;
static int64_t queued_at;
static int older_left;

static void chain_link(void *unused)
{
    compute_for(chain->link_ns);
    if (older_left > 0)
        sl_spawn(chain_link, unused);
    else
        leave();
}

static void child_of_older(void *unused)
{
    (void)unused;
    note_wait_since(queued_at);
    older_left--;
    leave();
}

static void older(void *unused)
{
    sl_spawn(child_of_older, unused);
}

static void chain_after_older_gs(void)
{
    older_left = chain->older;
    spawn(chain->older, older);
    spawn(1, chain_link);
    queued_at = sl_now();
    sl_wait_group_wait(&others);
}

START_TEST(older_gs_get_past_a_chain_of_spawns)
{
    chain = &chains[_i];
    run_adaptive(1, chain_after_older_gs);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

/* ---- Equal shares ---- */

enum { MOST_HOGS = 320 };
static const struct crowd {
    int procs, hogs, sleepers;
    int64_t pause_after_ns, pause_ns; /* a pause of 0 is a yield */
} * crowd;
static int64_t turns_of[MOST_HOGS];

static void hog(void *index)
{
    for (int64_t *turns = &turns_of[(intptr_t)index]; !stop;) {
        compute_preemptibly(100 * SL_US);
        ++*turns;
        if (!crowd->pause_after_ns || *turns * 100 * SL_US % crowd->pause_after_ns != 0)
            continue;
        if (crowd->pause_ns)
            sl_sleep(crowd->pause_ns);
        else
            sl_yield();
    }
    leave();
}

static void early_hog(void *unused)
{
    (void)unused;
    hog((void *)(intptr_t)(crowd->hogs - 1)); /* NOLINT(performance-no-int-to-ptr) */
}

static void compute_for_a_second(void)
{
    spawn(1, early_hog);
    sl_sleep(5 * SL_MS);
    spawn(crowd->hogs - 1, hog);
    if (crowd->pause_ns) {
        /* They are no hogs, so those that have begun take every other slice from the rest. */
        sl_sleep(400 * SL_MS); /* two slices for each of the 16 that a P may hold */
        for (int i = 0; i < crowd->hogs; i++) {
            ck_assert_int_gt(turns_of[i], 0);
            turns_of[i] = 0;
        }
    }
    sl_sleep(SL_SECOND);
}

static const struct crowd equals[] = {
    {2, 8, 0, 0, 0},
    {2, 3, 0, 0, 0},
    {2, 24, 0, 0, 0},
    {8, 9, 0, 0, 0},
    {8, 50, 0, 0, 0},
    {2, 8, 0, 3 * SL_MS, 0},
    {2, 32, 0, 5 * SL_MS, 100 * SL_US},
    {2, 16, 0, 9 * SL_MS, 100 * SL_US},
    {8, 50, 0, 5 * SL_MS, 100 * SL_US},
};

START_TEST(equal_gs_get_like_shares)
{
    crowd = &equals[_i];
    run_adaptive(crowd->procs, compute_for_a_second);
    int64_t least = INT64_MAX, most = 0;
    for (int i = 0; i < crowd->hogs; i++) {
        least = MIN(least, turns_of[i]);
        most = MAX(most, turns_of[i]);
    }
    ck_assert_int_le(most, 2 * least);
}
END_TEST

/* ---- Sleepers beside hogs ---- */

static int sleepers_begun;

static void sleeper(void *index)
{
    for (sleepers_begun++; !stop;) {
        int64_t ns = SL_MS + (intptr_t)index * 100 * SL_US, due = sl_now() + ns;
        sl_sleep(ns);
        note_wait_since(due);
        compute_preemptibly(200 * SL_US);
    }
    leave();
}

static void sleep_beside_hogs(void)
{
    spawn(crowd->sleepers, sleeper);
    while (sleepers_begun < crowd->sleepers)
        sl_sleep(SL_MS);
    spawn(crowd->hogs, hog);
    sl_sleep(SL_SECOND);
}

static const struct crowd mixed[] = {
    {2, 8, 1, 0, 0},   {2, 32, 1, 0, 0},  {2, MOST_HOGS, 1, 0, 0},
    {1, 32, 10, 0, 0}, {2, 32, 20, 0, 0}, {8, 64, 8, 0, 0},
};

START_TEST(sleepers_wake_on_time_beside_hogs)
{
    crowd = &mixed[_i];
    run_adaptive(crowd->procs, sleep_beside_hogs);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

/* ---- Long turns from every queue at once ---- */

static struct sl_chan *balls;

static void play(void *index)
{
    for (uint64_t ball = 0; (intptr_t)index ? sl_chan_receive(balls, &ball) : !stop;) {
        compute_for(20 * SL_US);
        if (!(intptr_t)index)
            sl_chan_send(balls, ball);
    }
    if (!(intptr_t)index)
        sl_chan_close(balls);
    leave();
}

static void spawn_successor_and_hog(void *unused)
{
    note_wait_since(queued_at);
    queued_at = sl_now();
    if (!stop)
        spawn(1, spawn_successor_and_hog);
    (void)unused;
    compute_preemptibly(15 * SL_MS);
    leave();
}

static void fill_every_queue(void)
{
    balls = sl_chan_new(0);
    spawn(2, play);
    spawn(crowd->hogs, hog);
    sl_sleep(100 * SL_MS);
    queued_at = sl_now();
    spawn(1, spawn_successor_and_hog);
    turns_of[0] = 0;
    sl_sleep(SL_SECOND);
    ck_assert(crowd->hogs == 0 || turns_of[0] > 0);
}

START_TEST(long_turns_shut_no_queue_out)
{
    crowd = &(struct crowd){.hogs = _i};
    run_adaptive(1, fill_every_queue);
    ck_assert_int_le(longest_wait, 3 * BOUND_NS); /* each queue's turn, and the spawner's own */
}
END_TEST

/* ---- A P whose Gs only yield ---- */

static int yielders, yielders_begun;
static bool wakes;
static struct sl_wait_group gate, tasks;

static void keep_yielding(void *unused)
{
    (void)unused;
    for (yielders_begun++; !stop; sl_yield())
        compute_for(SL_US);
    leave();
}

/* The caller keeps its P meanwhile, so they all go to the other. */
static void occupy_other_p(void)
{
    spawn(yielders, keep_yielding);
    for (int64_t until = sl_now() + 5 * SL_MS; sl_now() < until;)
        compute_for(10 * SL_US);
}

static void start_late(void *unused)
{
    (void)unused;
    sl_wait_group_wait(&gate);
    note_wait_since(queued_at);
    leave();
}

static void queue_behind_long_task(void)
{
    if (wakes) {
        sl_wait_group_add(&gate, 1);
        spawn(1, start_late);
        sl_sleep(SL_MS);
    }
    occupy_other_p();
    queued_at = sl_now();
    if (wakes)
        sl_wait_group_done(&gate);
    else
        spawn(1, start_late);
    for (int i = 0; i < 2000; i++)
        compute_for(100 * SL_US);
}

START_TEST(yielding_p_takes_work_from_behind_a_long_task)
{
    yielders = _i / 2 ? 5 : 1;
    wakes = _i % 2;
    run_adaptive(2, queue_behind_long_task);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

static const struct busy_p {
    int procs, yielders;
    int64_t turn_ns;
    bool spawns;
} busy_ps[] = {{2, 1, 3 * SL_MS, false},
               {2, 5, 200 * SL_US, false},
               {4, 30, 200 * SL_US, false},
               {2, 2, SL_US, true}},
  *busy_p;

static void end_at_once(void *unused)
{
    (void)unused;
    leave();
}

static void compute_and_yield(void *unused)
{
    (void)unused;
    for (; !stop; sl_yield()) {
        compute_for(busy_p->turn_ns);
        spawn(busy_p->spawns, end_at_once);
    }
    leave();
}

static void spawn_amid_long_task(void)
{
    spawn(busy_p->yielders, compute_and_yield);
    for (int i = 0; i < 1000; i++) {
        if (i == 300) {
            queued_at = sl_now();
            spawn(1, start_late);
        }
        compute_for(100 * SL_US);
    }
}

/* The other Ps' own Gs wait too, so no comparison of queues would favour the one that is stuck. */
START_TEST(busy_p_takes_work_from_behind_a_long_task)
{
    busy_p = &busy_ps[_i];
    run_adaptive(busy_p->procs, spawn_amid_long_task);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

static const struct fan {
    int width;
    int64_t task_ns;
} fans[] = {{64, SL_MS}, {8, 5 * SL_MS}, {32, 40 * SL_US}, {4, 50 * SL_MS}}, *fan;
static double gain;

static void fan_task(void *unused)
{
    (void)unused;
    compute_preemptibly(fan->task_ns);
    sl_wait_group_done(&tasks);
}

static void fan_out(void)
{
    occupy_other_p();
    int64_t start = sl_now(), work = 0;
    for (; work < 200 * SL_MS; work += fan->width * fan->task_ns) {
        sl_wait_group_add(&tasks, fan->width);
        for (int i = 0; i < fan->width; i++)
            sl_spawn(fan_task, NULL);
        sl_wait_group_wait(&tasks);
    }
    gain = (double)work / (double)(sl_now() - start);
}

START_TEST(fan_out_gains_beside_a_yielding_g)
{
    yielders = 1;
    fan = &fans[_i];
    run_adaptive(2, fan_out);
    ck_assert_double_ge(gain, 1.5);
}
END_TEST

/* ---- Gs that block without saying so ---- */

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

static void nap_then_compute(void *unused)
{
    (void)unused;
    for (; !computes; naps++) {
        sl_os_sleep(silence->asleep_ns);
        (silence->yields ? sl_yield : sl_preempt_check)();
    }
    for (; !stop; sl_preempt_check()) {
        on_loan += sl_p_id() >= SL_MAX_PROCS;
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
    config = (struct sl_config){.policy = "adaptive", .procs = _i ? 128 : 2};
    first_g = start_faulters;
    simulate(2, run_runtime);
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

/* The other G is a spawn, a sleeper whose timer is on this P, or woken into the slot. */
static void block_with_a_g_behind(void)
{
    sl_wait_group_add(&gate, wakes);
    spawn(1, wakes ? start_late : sleep_briefly);
    if (yielders)
        sl_sleep(100 * SL_US);
    queued_at = sl_now();
    if (wakes)
        sl_wait_group_done(&gate);
    sl_os_sleep(SL_SECOND);
}

START_TEST(g_runs_behind_a_silently_blocked_one)
{
    yielders = _i > 0;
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
    yielders = wakes = true;
    run_adaptive(2, shrink_and_block);
    ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

/* Eight Ps share one CPU, so each thread uses little of it. */
START_TEST(waiting_for_a_cpu_gets_no_stand_in)
{
    crowd = &(struct crowd){.hogs = 32};
    config = (struct sl_config){.policy = "adaptive", .procs = 8, .cpus = 8};
    first_g = compute_for_a_second;
    simulate(1, run_runtime);
    ck_assert_uint_eq(sl_stats_total(sl_stats(), SL_LOANS), 0);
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

static void call_for(int64_t ns)
{
    sl_block_begin();
    sl_os_sleep(ns);
    sl_block_end();
}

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
    uint64_t before = sl_stats_total(sl_stats(), SL_HANDOFFS);
    sl_sleep(80 * SL_MS);
    ck_assert_int_lt(sl_stats_total(sl_stats(), SL_HANDOFFS) - before, calls / 10);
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
    ck_assert_uint_lt(sl_stats_total(sl_stats(), SL_HANDOFFS), BURST_CALLS / 3);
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

static void call_for_long(void *unused)
{
    (void)unused;
    call_for(100 * SL_MS);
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
    ck_assert_uint_lt(sl_stats_total(sl_stats(), SL_LOANS), calls / 5);
}
END_TEST

/* `adaptive`, but each of the monitor's rounds is held up for `monitor_delay_ns`. */
static struct sl_policy delayed;
static bool (*usual_tick)(int64_t now_ns);
static int64_t monitor_delay_ns;

static bool delayed_tick(int64_t now_ns)
{
    if (monitor_delay_ns > 0)
        sl_os_sleep(monitor_delay_ns);
    return usual_tick(now_ns);
}

static void run_delayed(void (*body)(void))
{
    struct sl_policy_choice usual;
    struct sl_error error;
    ck_assert(sl_policy_choose("adaptive", &usual, &error));
    delayed = *usual.policy;
    delayed.name = "delayed";
    usual_tick = delayed.tick;
    delayed.tick = delayed_tick;
    SL_REGISTER_POLICY(delayed);
    config = (struct sl_config){.policy = "delayed", .procs = 1};
    first_g = body;
    simulate(2, run_runtime);
}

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
    calls = (int64_t)sl_stats_total(sl_stats(), SL_BLOCKING_CALLS);
    sl_block_end();
}

START_TEST(starved_monitor_stops_new_loans)
{
    monitor_delay_ns = _i * 40 * SL_MS;
    run_delayed(count_calls_begun);
    if (monitor_delay_ns > 0)
        ck_assert_int_lt(calls, 50);
    else
        ck_assert_int_gt(calls, 100);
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
    run_delayed(stop_napping_while_monitor_is_late);
}
END_TEST

/* ---- Calls and computing by turns ---- */

enum { PHASED_GS = 32, CYCLES = 20 };
#define PHASE_NS (1500 * SL_US)

static void follow_phases(void *unused)
{
    (void)unused;
    while (!stop) {
        if (computes || sl_now() / PHASE_NS % 2) {
            on_loan += sl_p_id() >= SL_MAX_PROCS;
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
    ck_assert_uint_lt(sl_stats_total(sl_stats(), SL_LOANS), PHASED_GS * CYCLES / 2);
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

/* ---- A quota ---- */

static const struct {
    double cpus;
    int procs;
} quotas[] = {{1, 1}, {0.2, 1}, {2.5, 3}, {100, 8}};
static int procs_used;

static void watch_for_pauses(void *unused)
{
    (void)unused;
    while (!stop) {
        int64_t before = sl_now();
        compute_for(100 * SL_US);
        note_wait_since(before);
        sl_preempt_check();
    }
    leave();
}

static void compute_under_quota(void)
{
    procs_used = sl_procs();
    spawn(8, watch_for_pauses);
    sl_sleep(500 * SL_MS);
}

START_TEST(quota_limits_the_ps_of_a_program_on_the_library)
{
    setup.cpu_quota = quotas[_i].cpus;
    run_adaptive(8, compute_under_quota);
    ck_assert_int_eq(procs_used, quotas[_i].procs);
    if (quotas[_i].cpus >= procs_used)
        ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

/* ---- Sizes ---- */

static int64_t child_ns;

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
    ck_assert_uint_lt(sl_stats_total(sl_stats(), SL_HANDOFFS) +
                          sl_stats_total(sl_stats(), SL_RETAKES),
                      CALLERS + 400);
}
END_TEST

static void small_child(void *unused)
{
    (void)unused;
    if (child_ns > 0)
        compute_for(child_ns);
    leave();
}

static void spawn_batches(int64_t ns)
{
    for (int64_t until = sl_now() + ns; sl_now() < until;) {
        spawn(100, small_child);
        sl_wait_group_wait(&others);
    }
}

static uint64_t moved, spawned;

/* The monitor's first rounds are short, and thieves try again after each. */
static void count_moves_once_warm(void)
{
    spawn_batches(15 * SL_MS);
    moved = sl_stats_total(sl_stats(), SL_MIGRATIONS);
    spawned = sl_stats_total(sl_stats(), SL_SPAWNS);
    spawn_batches(15 * SL_MS);
    moved = sl_stats_total(sl_stats(), SL_MIGRATIONS) - moved;
    spawned = sl_stats_total(sl_stats(), SL_SPAWNS) - spawned;
}

START_TEST(thieves_leave_small_gs_and_take_larger_ones)
{
    child_ns = _i * 2 * SL_US;
    run_adaptive(2, count_moves_once_warm);
    if (child_ns == 0)
        ck_assert_uint_lt(moved, spawned / 20);
    else
        ck_assert_uint_gt(moved, spawned / 3);
}
END_TEST

#define ADD_FOR_EACH(test, table)                                                                  \
    tcase_add_loop_test(tests, test, 0, sizeof(table) / sizeof *(table))

SUITE(fairness)
{
    tcase_add_loop_test(tests, spawns_run_newest_first_until_they_are_old, 0, 2);
    ADD_FOR_EACH(older_gs_get_past_a_chain_of_spawns, chains);
    ADD_FOR_EACH(equal_gs_get_like_shares, equals);
    ADD_FOR_EACH(sleepers_wake_on_time_beside_hogs, mixed);
    tcase_add_loop_test(tests, long_turns_shut_no_queue_out, 0, 3);
    tcase_add_loop_test(tests, yielding_p_takes_work_from_behind_a_long_task, 0, 4);
    ADD_FOR_EACH(busy_p_takes_work_from_behind_a_long_task, busy_ps);
    ADD_FOR_EACH(fan_out_gains_beside_a_yielding_g, fans);
    ADD_FOR_EACH(silent_blocking_gets_stand_ins_while_it_lasts, silences);
    tcase_add_loop_test(tests, g_runs_behind_a_silently_blocked_one, 0, 3);
    tcase_add_test(tests, g_runs_behind_a_silently_blocked_one_after_a_resize);
    tcase_add_test(tests, waiting_for_a_cpu_gets_no_stand_in);
    tcase_add_test(tests, full_cpus_keep_requests_out_of_the_kernel);
    tcase_add_test(tests, short_calls_need_few_hand_offs_and_hold_up_no_spawn);
    tcase_add_test(tests, stand_ins_outlast_a_late_monitor);
    tcase_add_test(tests, loans_take_up_a_burst_of_single_calls);
    tcase_add_test(tests, calls_that_fill_the_cpus_hold_up_no_other_for_ever);
    tcase_add_loop_test(tests, a_call_waits_for_a_loan_only_briefly_and_not_for_a_settled_one, 0,
                        2);
    tcase_add_test(tests, gs_that_loop_on_calls_take_turns_on_few_threads);
    tcase_add_loop_test(tests, starved_monitor_stops_new_loans, 0, 2);
    tcase_add_loop_test(tests, higher_p_count_allows_stand_ins_on_full_cpus, 0, 2);
    tcase_add_test(tests, loans_outlast_short_phases_of_computing_but_not_long_ones);
    tcase_add_loop_test(tests, thieves_leave_small_gs_and_take_larger_ones, 0, 2);
    tcase_add_test(tests, more_slow_calls_than_loans_share_them);
    ADD_FOR_EACH(quota_limits_the_ps_of_a_program_on_the_library, quotas);
}
