/* How many Gs run at once? Each counts itself in, computes without a preemption point, counts
 * itself out, and then blocks its thread. So there are far more threads than Ps, and the count
 * includes a G whose thread the OS has set aside: it can exceed the number of cores. */
#include "workload.h"

static const struct sl_setting settings[] = {
    {"tasks", SL_COUNT, 256, 1, SL_MAX_TASKS, "Gs", NULL},
    {"rounds", SL_COUNT, 20000, 1, SL_MAX_ROUNDS, "computing between calls", NULL},
    {"wait", SL_DURATION, 10 * SL_MS, 0, SL_MAX_WAIT, "length of each blocking call", NULL},
    {0},
};

static struct sl_work work;
static int64_t wait_ns;
static _Atomic int running, peak_running;

static void compute_counted(void)
{
    int now_running = ++running;
    int peak = peak_running;
    while (now_running > peak && !atomic_compare_exchange_weak(&peak_running, &peak, now_running))
        continue;
    uint64_t answer = sl_work_of_rounds(work.rounds).answer; /* sl_work_do could be preempted */
    running--;
    if (answer != work.answer)
        sl_wrong("the same rounds gave two answers");
}

static void compute_and_block(void *unused)
{
    (void)unused;
    while (sl_running()) {
        compute_counted();
        sl_block_for(wait_ns);
        sl_ops(1);
    }
}

static void run(const struct sl_sample *sample)
{
    work = sl_work_of_rounds(sl_setting(sample->settings, "rounds"));
    wait_ns = sl_setting(sample->settings, "wait");
    sl_spawn_many(sl_setting(sample->settings, "tasks"), compute_and_block);
}

static void finish(const struct sl_sample *sample)
{
    (void)sample;
    sl_metric("peak_running", peak_running);
}

static const struct sl_workload parallel = {
    .name = "probe-parallel",
    .summary = "counts the Gs that run at once, while many others block",
    .op = "call",
    .settings = settings,
    .flags = SL_PROBE,
    .run = run,
    .finish = finish,
};
SL_WORKLOAD(parallel);
