/* Starting and stopping the runtime. */
#include "io/poller.h"
#include "observe/trace.h"
#include "sched/scheduler.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_FREE_G_BATCH = 32 /* as in Go */ };
#define PS_BYTES (SL_MAX_PS * sizeof(struct p))

struct run run;
struct sched sched;

static struct sl_stats default_stats;
static struct sl_own_stats default_own_stats, *next_own_stats;
static struct {
    sl_task *task;
    struct note returned;
} first_g;

static void put_with_lock(int p, struct sl_g *g, enum sl_put_reason why)
{
    sl_scheduler_lock();
    run.chosen->put(p, g, why);
    sl_scheduler_unlock();
}

static struct sl_pick take_with_lock(int p, uint32_t tick)
{
    sl_scheduler_lock();
    struct sl_pick pick = run.chosen->take(p, tick);
    sl_scheduler_unlock();
    return pick;
}

/* The quota is rounded up, since a P for its last fraction still does more work than none. */
static int usable_cpus(int allowed)
{
    double quota = os_cpu_quota();
    if (quota <= 0 || quota >= allowed)
        return allowed;
    return (int)quota + ((int)quota < quota);
}

static void configure(const struct sl_config *config, const struct sl_policy_choice *choice)
{
    int cpus = os_cpu_count();
    run = (struct run){
        .policy = sl_policy_in_full(choice->policy),
        .chosen = choice->policy,
        .traits = choice->traits,
        .stats = config->stats ? config->stats : memset(&default_stats, 0, sizeof default_stats),
        .own_stats = next_own_stats ? next_own_stats : &default_own_stats,
        .procs = config->procs, /* for the policy's init */
        .cpus = config->cpus > 0 ? config->cpus : usable_cpus(cpus),
        .multicore = cpus > 1,
        .uring = sl_setting(&choice->settings, "file_io") != 0,
        .polls_in_ms = choice_has_quirk(choice, QUIRK_POLL_WAIT),
        .skips_busy_wake = !choice_has_quirk(choice, QUIRK_BUSY_WAKE),
        .slice_ns = sl_setting(&choice->settings, "slice"),
        .schedtrace_ns = config->schedtrace_ns,
        .seed = config->seed,
    };
    sched = (struct sched){.max_threads = (int)sl_setting(&choice->settings, "max_threads")};
    run.usual_preempt = run.policy.should_yield ? PREEMPT_IF_POLICY_SAYS : PREEMPT_NO;
    while (run.policy.counters && run.policy.counters[run.own_counter_count])
        run.own_counter_count++;
    if (!next_own_stats && default_own_stats.blocks_used)
        memset(&default_own_stats, 0, sizeof default_own_stats);
    next_own_stats = NULL;
}

/* The policy's init has had its say. */
static void follow_traits(void)
{
    if (run.traits.one_lock) {
        run.policy.put = put_with_lock;
        run.policy.take = take_with_lock;
        run.policy.put_woken = NULL; /* the short cuts would go round the lock */
        run.policy.swap = NULL;
    }
    run.keeps_own_gs = run.traits.free_g_batch > DEFAULT_FREE_G_BATCH;
    if (!run.traits.free_g_batch)
        run.traits.free_g_batch = DEFAULT_FREE_G_BATCH;
    if (run.traits.no_stealing)
        run.policy.steal = NULL;
    protocol_choose();
}

static void run_first_g(void *argument)
{
    first_g.task(argument);
    sl_scheduler_lock();
    sched.main_returned = true;
    sl_scheduler_unlock();
    note_signal(&first_g.returned);
}

bool sl_start(const struct sl_config *config, sl_task *main_task, void *argument,
              struct sl_error *error)
{
    sl_refuse_in_hook("sl_start");
    if (run.ps)
        return sl_fail(error, "the runtime is already running");
    if (config->procs < 1 || config->procs > SL_MAX_PROCS)
        return sl_fail(error, "P count %d is outside 1..%d", config->procs, SL_MAX_PROCS);
    struct sl_policy_choice choice;
    if (!sl_policy_choose(config->policy, &choice, error))
        return false;
    configure(config, &choice);
    guard_hooks_if_wanted();
    if (!run.policy.init(&choice.settings, &run.traits))
        return sl_fail(error, "out of memory for the queues of %s: see ulimit -v",
                       choice.canonical);
    follow_traits();
    if (!trace_init(config->trace_events, error) || !poller_init(error)) {
        if (run.policy.fini)
            run.policy.fini();
        return false;
    }
    run.ps = alloc_zeroed_or_die(_Alignof(struct p), PS_BYTES);
    locks_init(run.multicore);
    stacks_init((size_t)sl_setting(&choice.settings, "stack"), config, run.stats, stack_entry);
    os_catch_faults(report_if_overflow);
    world_begin(config->procs);
    monitor_start();
    first_g.task = main_task;
    sl_spawn(run_first_g, argument);
    return true;
}

void sl_wait(void)
{
    sl_refuse_in_hook("sl_wait");
    if (!run.ps)
        return;
    note_wait(&first_g.returned);
    world_end();
    monitor_stop();
    poller_stop();
    protocol_stop();
    ms_join();

    uring_fini();
    poller_fini();
    os_stop_catching_faults();
    stacks_fini();
    gs_fini();
    for (struct p *p = run.ps; p < run.ps + SL_MAX_PS; p++) {
        alloc_cache_destroy(p->alloc_cache);
        free(p->timers);
    }
    protocol_fini();
    free(sched.global_queue.slots);
    free(run.ps);
    run.ps = NULL;
    if (run.policy.fini)
        run.policy.fini();
}

bool sl_run(const struct sl_config *config, sl_task *main_task, void *argument,
            struct sl_error *error)
{
    if (!sl_start(config, main_task, argument, error))
        return false;
    sl_wait();
    return true;
}

const struct sl_stats *sl_stats(void)
{
    return run.stats ? run.stats : &default_stats;
}

const struct sl_own_stats *sl_own_stats(void)
{
    return run.own_stats ? run.own_stats : &default_own_stats;
}

void sl_count_own_in(struct sl_own_stats *stats)
{
    next_own_stats = stats;
}
