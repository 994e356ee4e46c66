/* Changing the P count while Gs run. */
#include "support.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

static atomic_int stop, arrived, finished;

G_TEST(resize_reports_its_pause_and_refuses_a_bad_count, EACH_POLICY, 2)
{
    struct sl_error error;
    int64_t pause = -1, start = sl_now();
    REQUIRE(sl_set_procs(1, &pause, &error));
    REQUIRE_BETWEEN(pause, 1, sl_now() - start);
    REQUIRE_EQUAL(sl_procs(), 1);
    REQUIRE(!sl_set_procs(0, NULL, &error));
    REQUIRE(!sl_set_procs(1025, NULL, &error));
    REQUIRE(strstr(error.text, "1025") && strstr(error.text, "1024"));
    REQUIRE_EQUAL(sl_procs(), 1);
}

static void meet_then_sleep(intptr_t unused)
{
    (void)unused;
    arrived++;
    spin_until(&arrived, 4);
    sl_sleep(20 * SL_MS);
    finished++;
}

static void grow_then_shrink(void)
{
    set_procs(4);
    go_many(3, meet_then_sleep);
    arrived++;
    spin_until(&arrived, 4); /* so the new Ps are real, and each gets a timer */
    usleep(1000);
    set_procs(1);
    REQUIRE_EQUAL(sl_p_id(), 0);
    join();
    REQUIRE_EQUAL(finished, 3);
}

START_TEST(new_ps_run_gs_and_removed_ps_hand_on_their_timers)
{
    const char *policy = with_settings(EACH_POLICY, "preempt=off");
    run_with((struct sl_config){.policy = policy, .procs = 1, .cpus = 4}, grow_then_shrink);
}
END_TEST

static void read_blocking(intptr_t fd)
{
    char byte;
    sl_block_begin();
    arrived++;
    ssize_t length = read((int)fd, &byte, 1);
    sl_block_end();
    REQUIRE_EQUAL(length, 1);
    finished++;
}

G_TEST(resize_does_not_wait_for_blocking_calls, EACH_POLICY, 4)
{
    int ends[2];
    REQUIRE_EQUAL(pipe(ends), 0);
    for (int i = 0; i < 6; i++)
        go(read_blocking, ends[0]);
    while (arrived < 6)
        sl_yield();
    set_procs(8);
    set_procs(1);
    REQUIRE_EQUAL(finished, 0);
    REQUIRE_EQUAL(write(ends[1], "123456", 6), 6);
    join();
    REQUIRE_EQUAL(finished, 6);
}

static void loop_until_stopped(intptr_t unused)
{
    (void)unused;
    arrived++;
    while (!stop)
        sl_preempt_check();
}

/* Go's PreemptionGC. */
G_TEST(world_stops_while_gs_loop, EACH_POLICY, 3)
{
    go_many(2, loop_until_stopped);
    spin_until(&arrived, 2);
    for (int round = 0; round < 10; round++) {
        set_procs(4 - round % 2);
        REQUIRE_BETWEEN(sl_procs(), 3, 4);
    }
    stop = true;
}

enum { RESIZES = 200 };

static void resize_often(intptr_t offset)
{
    for (int i = 0; i < RESIZES; i++)
        set_procs(1 + (i + (int)offset) % 4);
    finished++;
}

static void *resize_from_outside(void *unused)
{
    resize_often(2);
    return unused;
}

static void respawn(intptr_t unused)
{
    if (finished < 3)
        go(respawn, unused);
}

/* Go's StopTheWorldDeadlock, with more resizes in the place of collections. */
G_TEST(racing_resizes_and_a_respawning_g_do_not_hang,
       with_settings(EACH_POLICY, "preempt=on:slice=100us"), 4)
{
    pthread_t thread;
    REQUIRE_EQUAL(pthread_create(&thread, NULL, resize_from_outside, NULL), 0);
    go(respawn, 0);
    go_many(2, resize_often);
    join();
    sl_block_begin();
    pthread_join(thread, NULL);
    sl_block_end();
    REQUIRE_EQUAL(finished, 3);
}

static void count_finished(intptr_t unused)
{
    (void)unused;
    sl_yield();
    finished++;
}

/* Go's BigGOMAXPROCS. */
G_TEST(runs_with_1024_ps_and_resizes_between_the_limits, EACH_POLICY, SL_MAX_PROCS)
{
    REQUIRE_EQUAL(sl_procs(), SL_MAX_PROCS);
    REQUIRE_BETWEEN(sl_stats()->threads, 1, 8); /* an idle P holds no thread */
    go_many(100, count_finished);
    set_procs(1);
    go_many(100, count_finished);
    set_procs(SL_MAX_PROCS);
    join();
    REQUIRE_EQUAL(finished, 200);
}

SUITE(resize)
{
    add_for_each_policy(tests, resize_reports_its_pause_and_refuses_a_bad_count);
    add_for_each_policy(tests, new_ps_run_gs_and_removed_ps_hand_on_their_timers);
    add_for_each_policy(tests, resize_does_not_wait_for_blocking_calls);
    add_for_each_policy(tests, world_stops_while_gs_loop);
    add_for_each_policy(tests, racing_resizes_and_a_respawning_g_do_not_hang);
    add_for_each_policy(tests, runs_with_1024_ps_and_resizes_between_the_limits);
}
