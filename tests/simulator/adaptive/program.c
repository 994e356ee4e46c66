#include "program.h"

#include <sys/param.h>

struct sl_wait_group others, gate;
bool stop;
int64_t longest_wait, queued_at, monitor_delay_ns;

static void (*first_g)(void);
static struct sl_config chosen;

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
    ck_assert_msg(sl_run(&chosen, run_first_g, NULL, &error), "%s", error.text);
}

void run_program(struct sl_config config, int cpus, void (*body)(void))
{
    chosen = config;
    first_g = body;
    simulate(cpus, run_runtime);
}

void run_adaptive(int procs, void (*body)(void))
{
    run_program((struct sl_config){.policy = "adaptive", .procs = procs}, procs, body);
}

static struct sl_policy delayed;
static bool (*usual_tick)(int64_t now_ns);

static bool delayed_tick(int64_t now_ns)
{
    if (monitor_delay_ns > 0)
        sl_os_sleep(monitor_delay_ns);
    return usual_tick(now_ns);
}

void run_with_late_monitor(void (*body)(void))
{
    struct sl_policy_choice usual;
    struct sl_error error;
    ck_assert(sl_policy_choose("adaptive", &usual, &error));
    delayed = *usual.policy;
    delayed.name = "delayed";
    usual_tick = delayed.tick;
    delayed.tick = delayed_tick;
    SL_REGISTER_POLICY(delayed);
    run_program((struct sl_config){.policy = "delayed", .procs = 1}, 2, body);
}

void spawn(int count, sl_task *task)
{
    sl_wait_group_add(&others, count);
    for (intptr_t i = 0; i < count; i++)
        sl_spawn(task, (void *)i); /* NOLINT(performance-no-int-to-ptr) */
}

void leave(void)
{
    sl_wait_group_done(&others);
}

void keep_yielding(void *unused)
{
    (void)unused;
    for (; !stop; sl_yield())
        compute_for(SL_US);
    leave();
}

void start_late(void *unused)
{
    (void)unused;
    sl_wait_group_wait(&gate);
    note_wait_since(queued_at);
    leave();
}

void note_wait_since(int64_t due)
{
    int64_t wait = sl_now() - due;
    longest_wait = MAX(longest_wait, wait);
}

void compute_preemptibly(int64_t ns)
{
    for (; ns > 0; ns -= 20 * SL_US) {
        compute_for(20 * SL_US);
        sl_preempt_check();
    }
}

void call_for(int64_t ns)
{
    sl_block_begin();
    sl_os_sleep(ns);
    sl_block_end();
}

uint64_t counted(enum sl_counter counter)
{
    return sl_stats_total(sl_stats(), counter);
}
