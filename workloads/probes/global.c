/* Does a G in the global queue get its turn on a P that always has work of its own? Chains of Gs,
 * each spawning the next, keep the local queue from emptying. One more G yields, which sends it to
 * the global queue, and counts the links that run before it does. It is meant for one P. */
#include "workload.h"

static const struct sl_setting settings[] = {
    {"chains", SL_COUNT, 8, 1, SL_MAX_TASKS, "chains of Gs that keep the local queue busy", NULL},
    {0},
};

static _Atomic uint64_t links_waited; /* since the yielding G last ran */
static _Atomic uint64_t longest_wait, turns;

/* The links keep the record, so a wait that never ends counts too. */
static void chain_link(void *unused)
{
    uint64_t waited = ++links_waited;
    if (waited > longest_wait && sl_measuring())
        longest_wait = waited;
    sl_ops(1);
    if (sl_running())
        sl_spawn(chain_link, unused);
}

static void run(const struct sl_sample *sample)
{
    sl_spawn_many(sl_setting(sample->settings, "chains"), chain_link);
    while (sl_running()) {
        links_waited = 0;
        sl_yield();
        if (sl_measuring())
            turns++;
    }
}

static void finish(const struct sl_sample *sample)
{
    (void)sample;
    sl_metric("longest_wait_gs", (double)longest_wait);
    sl_metric("turns", (double)turns);
}

static const struct sl_workload global = {
    .name = "probe-global",
    .summary = "counts the local Gs that run while one waits in the global queue",
    .op = "local G",
    .settings = settings,
    .flags = SL_PROBE,
    .run = run,
    .finish = finish,
};
SL_WORKLOAD(global);
