/* What `adaptive` gains from many simulated cores. */
#include "support.h"

enum { CORES = 64, LEAST_GAIN = 48 };

static const struct load {
    int spawners_per_p, batch;
} loads[] = {{1, 200}, {4, 1000}}, *load;

static struct spawner {
    _Alignas(2 * SL_CACHE_LINE) struct sl_wait_group children;
} spawners[4 * CORES];
static struct sl_wait_group all;
static bool stop;

static void child(void *children)
{
    sl_wait_group_done(children);
}

static void spawn_batches(void *children)
{
    while (!stop) {
        sl_wait_group_add(children, load->batch);
        for (int i = 0; i < load->batch; i++)
            sl_spawn(child, children);
        sl_wait_group_wait(children);
    }
    sl_wait_group_done(&all);
}

static void start_spawners(void *unused)
{
    (void)unused;
    int count = load->spawners_per_p * sl_procs();
    sl_wait_group_add(&all, count);
    for (int i = 0; i < count; i++)
        sl_spawn(spawn_batches, &spawners[i].children);
    sl_wait_group_wait(&all);
}

/* Both, since either alone comes in waves. */
static uint64_t spawns_and_starts(void)
{
    return sl_stats_total(sl_stats(), SL_SPAWNS) + sl_stats_total(sl_stats(), SL_FROM_LOCAL);
}

/* The threads must have started, and the spawners have spread, within the first 0.6 ms. */
static double rate_on(int procs)
{
    struct sl_config config = {.policy = "adaptive", .procs = procs};
    struct sl_error error;
    stop = false;
    ck_assert_msg(sl_start(&config, start_spawners, NULL, &error), "%s", error.text);
    sl_os_sleep(600 * SL_US);
    int64_t start = sl_now();
    uint64_t before = spawns_and_starts();
    sl_os_sleep(150 * SL_US);
    int64_t took = sl_now() - start;
    double rate = (double)(spawns_and_starts() - before) / (double)took;
    stop = true;
    sl_wait();
    return rate;
}

static void compare_with_one_core(void)
{
    double alone = rate_on(1);
    ck_assert_double_ge(rate_on(CORES) / alone, LEAST_GAIN);
}

START_TEST(spawning_grows_with_the_cores)
{
    struct sl_error error;
    ck_assert(machine_profile_read("simulator/machines/epyc-7r13.txt", &profile, &error));
    load = &loads[_i];
    simulate(CORES + 2, compare_with_one_core); /* the monitor and this thread get a core each */
}
END_TEST

SUITE(scaling)
{
    tcase_add_loop_test(tests, spawning_grows_with_the_cores, 0, sizeof loads / sizeof *loads);
}
