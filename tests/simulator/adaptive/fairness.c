/* Every G gets its turn on its own P: behind spawns, beside hogs, and from every queue. */
#include "program.h"

#include <sys/param.h>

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

SUITE(fairness)
{
    tcase_add_loop_test(tests, spawns_run_newest_first_until_they_are_old, 0, 2);
    ADD_FOR_EACH(older_gs_get_past_a_chain_of_spawns, chains);
    ADD_FOR_EACH(equal_gs_get_like_shares, equals);
    ADD_FOR_EACH(sleepers_wake_on_time_beside_hogs, mixed);
    tcase_add_loop_test(tests, long_turns_shut_no_queue_out, 0, 3);
}
