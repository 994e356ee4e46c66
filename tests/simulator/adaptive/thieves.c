/* What other Ps take from a P, and what they leave. */
#include "program.h"

/* ---- Work behind a long task ---- */

static int yielders;
static bool wakes;
static struct sl_wait_group tasks;

/* The caller keeps its P meanwhile, so they all go to the other. */
static void occupy_other_p(void)
{
    spawn(yielders, keep_yielding);
    for (int64_t until = sl_now() + 5 * SL_MS; sl_now() < until;)
        compute_for(10 * SL_US);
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

/* ---- Fan-outs ---- */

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

/* ---- A P that is slow for a moment ---- */

static const int crowds[] = {600, 6000};
static int64_t turns, next_stall;

static void yield_and_seldom_stall(void *unused)
{
    (void)unused;
    for (; !stop; sl_yield(), turns++) {
        if (sl_now() < next_stall)
            continue;
        next_stall = sl_now() + 5 * SL_MS;
        compute_for(1500 * SL_US);
    }
    leave();
}

static void yield_in_a_crowd(void)
{
    spawn(yielders, yield_and_seldom_stall);
    sl_sleep(40 * SL_MS);
    uint64_t before = counted(SL_MIGRATIONS);
    turns = 0;
    sl_sleep(40 * SL_MS);
    ck_assert_int_lt(counted(SL_MIGRATIONS) - before, turns / 200);
}

START_TEST(brief_stalls_move_few_yielding_gs)
{
    yielders = crowds[_i];
    run_adaptive(2, yield_in_a_crowd);
}
END_TEST

/* ---- Small Gs ---- */

static int64_t child_ns;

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
    moved = counted(SL_MIGRATIONS);
    spawned = counted(SL_SPAWNS);
    spawn_batches(15 * SL_MS);
    moved = counted(SL_MIGRATIONS) - moved;
    spawned = counted(SL_SPAWNS) - spawned;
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

SUITE(thieves)
{
    tcase_add_loop_test(tests, yielding_p_takes_work_from_behind_a_long_task, 0, 4);
    ADD_FOR_EACH(busy_p_takes_work_from_behind_a_long_task, busy_ps);
    ADD_FOR_EACH(fan_out_gains_beside_a_yielding_g, fans);
    ADD_FOR_EACH(brief_stalls_move_few_yielding_gs, crowds);
    tcase_add_loop_test(tests, thieves_leave_small_gs_and_take_larger_ones, 0, 2);
}
