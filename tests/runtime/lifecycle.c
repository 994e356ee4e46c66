/* Starting and stopping, threads outside the runtime, and deadlock. */
#include "support.h"

#include <dirent.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

static struct sl_wait_group gate;
static atomic_int count, arrived;

static int entries_in(const char *folder)
{
    DIR *listing = opendir(folder);
    REQUIRE(listing != NULL);
    int entries = 0;
    while (readdir(listing))
        entries++;
    closedir(listing);
    return entries;
}

static void use_everything(intptr_t unused)
{
    (void)unused;
    sl_free(sl_alloc(100));
    sl_yield();
    sl_sleep(10 * SL_US);
    block_for(100 * SL_US);
    count++;
}

static void start_twenty(void)
{
    go_many(20, use_everything);
}

START_TEST(runtime_restarts_with_any_policy_and_leaves_nothing_open)
{
    run_on("gmp", 1, start_twenty); /* lets libraries start what they keep for good */
    int descriptors = entries_in("/proc/self/fd"), threads = entries_in("/proc/self/task");
    for (int round = 0; round < 12; round++) {
        count = 0;
        run_on(policies[round % POLICY_COUNT], 1 + round % 3 * 5, start_twenty);
        ck_assert_int_eq(count, 20);
        REQUIRE_BETWEEN(counted(SL_SPAWNS), 20, 21); /* counts start again; one is the first G */
    }
    ck_assert_int_eq(entries_in("/proc/self/fd"), descriptors);
    while (entries_in("/proc/self/task") > threads)
        usleep(1000); /* a joined thread stays listed for a moment */
}
END_TEST

static void yield_for_good(void *unused)
{
    (void)unused;
    for (arrived++;;)
        sl_yield();
}

static void compute_for_good(void *unused)
{
    (void)unused;
    for (arrived++;;)
        sl_preempt_check();
}

static void sleep_for_long(void *unused)
{
    (void)unused;
    arrived++;
    sl_sleep(3600 * SL_SECOND);
}

static void block_a_while(void *unused)
{
    (void)unused;
    sl_block_begin();
    arrived++;
    usleep(20000);
    count++;
    sl_block_end();
}

static void leave_gs_behind(void)
{
    sl_spawn(sleep_for_long, NULL);
    sl_spawn(yield_for_good, NULL);
    sl_spawn(compute_for_good, NULL);
    sl_spawn(block_a_while, NULL);
    while (arrived < 4)
        sl_yield();
    for (int i = 0; i < 500; i++)
        sl_spawn(sleep_for_long, NULL);
}

START_TEST(stopping_drops_other_gs_and_waits_for_blocking_calls)
{
    run_on(EACH_POLICY, 3, leave_gs_behind);
    ck_assert_int_eq(count, 1);
    int arrived_at_stop = arrived;
    run_on(EACH_POLICY, 3, start_twenty);
    ck_assert_int_eq(count, 21);
    ck_assert_int_eq(arrived, arrived_at_stop);
}
END_TEST

static void wait_at_gate(void *unused)
{
    (void)unused;
    sl_wait_group_wait(&gate);
    join();
}

static void expect_refusal(struct sl_config config, const char *words)
{
    struct sl_error error;
    ck_assert(!sl_start(&config, wait_at_gate, NULL, &error));
    ck_assert_msg(strstr(error.text, words), "no '%s' in '%s'", words, error.text);
}

static void start(const char *policy, int procs)
{
    sl_wait_group_add(&gate, 1);
    sl_outside_begin();
    struct sl_error error;
    struct sl_config config = {.policy = policy, .procs = procs};
    ck_assert_msg(sl_start(&config, wait_at_gate, NULL, &error), "%s", error.text);
}

static void finish(void)
{
    sl_wait_group_done(&gate);
    sl_outside_end();
    sl_wait();
}

START_TEST(bad_configuration_is_refused_and_spoils_nothing)
{
    expect_refusal((struct sl_config){.policy = "gmp", .procs = 0}, "1024");
    expect_refusal((struct sl_config){.policy = "gmp", .procs = 1025}, "1025");
    expect_refusal((struct sl_config){.policy = "gpm", .procs = 1}, "gmp-runnext");
    expect_refusal((struct sl_config){.policy = "gm:steal=half", .procs = 1}, "steal");
    start("gmp", 1);
    expect_refusal((struct sl_config){.policy = "gmp", .procs = 1}, "already");
    finish();
}
END_TEST

static void add_one(intptr_t unused)
{
    (void)unused;
    count++;
}

static void *spawn_five_hundred(void *unused)
{
    go_many(500, add_one);
    return unused;
}

START_TEST(outside_threads_spawn_at_once)
{
    start(EACH_POLICY, 2);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, spawn_five_hundred, NULL), 0);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
    finish();
    ck_assert_int_eq(count, 1500);
}
END_TEST

static void wait_for_good(void)
{
    go_many(10, use_everything);
    sl_wait_group_add(&gate, 1);
    sl_wait_group_wait(&gate);
}

static const char deadlock[] = "fatal error: all goroutines are asleep - deadlock!";

/* Go's SimpleDeadlock. Its GoexitDeadlock has no twin, since a run ends with its first G. */
START_TEST(deadlock_is_reported_in_gos_words)
{
    run_to_death((struct sl_config){.policy = EACH_POLICY, .procs = 1}, wait_for_good, deadlock);
    run_to_death((struct sl_config){.policy = EACH_POLICY, .procs = 8}, wait_for_good, deadlock);
}
END_TEST

static void give_up_from_outside(void *unused)
{
    (void)unused;
    start("gmp", 2);
    usleep(10000);
    fputs("no deadlock so far\n", stderr);
    sl_outside_end();
    sl_wait();
}

START_TEST(deadlock_is_reported_once_the_last_outside_thread_leaves)
{
    struct isolated child;
    isolate(give_up_from_outside, NULL, 30, &child);
    ck_assert_int_eq(child.status, 2);
    ck_assert(strstr(child.errors, "no deadlock so far") && strstr(child.errors, deadlock));
}
END_TEST

static void *write_later(void *fd)
{
    usleep(5000);
    REQUIRE_EQUAL(write(*(int *)fd, "x", 1), 1);
    return NULL;
}

G_TEST(timer_call_or_socket_in_progress_is_no_deadlock, EACH_POLICY, 2)
{
    sl_sleep(5 * SL_MS);
    block_for(25 * SL_MS);
    int ends[2];
    pthread_t thread;
    REQUIRE(pipe(ends) == 0 && sl_net_open(ends[0]) == 0);
    REQUIRE_EQUAL(pthread_create(&thread, NULL, write_later, &ends[1]), 0);
    char byte;
    REQUIRE_EQUAL(sl_read(ends[0], &byte, 1), 1);
    pthread_join(thread, NULL);
}

static uint64_t ids[600];

static void note_id(intptr_t number)
{
    ids[number] = sl_g_id();
}

static void spawn_hundred_noters(intptr_t parent)
{
    for (int i = 0; i < 100; i++)
        go(note_id, parent * 100 + i);
}

G_TEST(g_ids_are_unique_though_gs_are_reused, EACH_POLICY, 4)
{
    go_many(6, spawn_hundred_noters);
    join();
    for (int i = 0; i < 600; i++) {
        for (int j = 0; j < i; j++)
            REQUIRE(ids[i] != ids[j]);
    }
}

SUITE(lifecycle)
{
    tcase_add_test(tests, runtime_restarts_with_any_policy_and_leaves_nothing_open);
    add_for_each_policy(tests, stopping_drops_other_gs_and_waits_for_blocking_calls);
    tcase_add_test(tests, bad_configuration_is_refused_and_spoils_nothing);
    add_for_each_policy(tests, outside_threads_spawn_at_once);
    add_for_each_policy(tests, deadlock_is_reported_in_gos_words);
    tcase_add_test(tests, deadlock_is_reported_once_the_last_outside_thread_leaves);
    add_for_each_policy(tests, timer_call_or_socket_in_progress_is_no_deadlock);
    add_for_each_policy(tests, g_ids_are_unique_though_gs_are_reused);
}
