/* Workloads and a peer that do one known thing each, for the sampler's tests to observe. */
#include "runners/runner.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum act {
    WRONG,
    SKIP,
    KILLED,
    EXIT,
    DEADLOCK,
    HANG,
    UNFINISHED,
    CPUS,
    INTERRUPT,
    ORPHAN,
    SUSPEND,
    STOP_ONCE,
    STOP,
    REPORT
};

static const struct sl_setting settings[] = {
    {"act", SL_CHOICE, WRONG, 0, 0, "what it does",
     "wrong|skip|killed|exit|deadlock|hang|unfinished|cpus|interrupt|"
     "orphan|suspend|stop-once|stop|report"},
    {0},
};

static int64_t prepared_ns;

static _Noreturn void block_for_good(void)
{
    for (;;)
        sl_block_for(SL_SECOND);
}

static void prepare(const struct sl_sample *sample)
{
    prepared_ns = sl_now();
    switch (sl_setting(sample->settings, "act")) {
    case SKIP:
        sl_skip("no such device here");
    case KILLED:
        raise(SIGKILL);
        break;
    case EXIT:
        fputs("first \xff line\nsecond line\n\nstack trace\n", stderr);
        _exit(3);
    case HANG:
        pause();
        break;
    case INTERRUPT:
        kill(getppid(), SIGINT);
        break;
    case STOP:
        raise(SIGSTOP);
        break;
    case ORPHAN:
        kill(getppid(), SIGKILL);
        pause();
        break;
    default:
        break;
    }
}

/* The first process sends the signal, and leaves the file empty as a sign. */
static void signal_once(const char *path, pid_t target, int number)
{
    FILE *file = fopen(path, "r");
    bool first = file && fgetc(file) != EOF;
    if (file)
        fclose(file);
    sl_metric("first_attempt", first);
    if (first && truncate(path, 0) == 0)
        kill(target, number);
}

static void run(const struct sl_sample *sample)
{
    cpu_set_t cpus;
    switch (sl_setting(sample->settings, "act")) {
    case WRONG:
        sl_wrong("2 + 2 gave %d", 5);
    case DEADLOCK:
        return;
    case CPUS:
        sched_getaffinity(0, sizeof cpus, &cpus);
        sl_metric("affinity", CPU_COUNT(&cpus));
        sl_metric("capacity", sample->capacity);
        break;
    case REPORT:
        for (;; sl_preempt_check())
            sl_metric("again_and_again", 1);
    case SUSPEND:
        signal_once(sample->file, getppid(), SIGCONT); /* as `fg` would */
        break;
    case STOP_ONCE:
        signal_once(sample->file, getpid(), SIGSTOP);
        break;
    default:
        break;
    }
    block_for_good();
}

static void finish(const struct sl_sample *sample)
{
    if (sl_setting(sample->settings, "act") == REPORT)
        sl_metric("again_and_again", 1); /* in case the G has had no CPU yet */
    if (sl_setting(sample->settings, "act") != UNFINISHED)
        return;
    sl_metric("past_counts", sl_unfinished(prepared_ns));
    sl_metric("future_counts", sl_unfinished(sl_now()));
}

static const struct sl_workload scripted = {
    .name = "test-scripted",
    .summary = "does as it is told, and no op",
    .op = "nothing",
    .settings = settings,
    .flags = SL_PROBE,
    .prepare = prepare,
    .run = run,
    .finish = finish,
};
SL_WORKLOAD(scripted);

static void nothing(void *argument)
{
    (void)argument;
}

/* Does some of everything before, in and after its timed part. */
static void run_job(const struct sl_sample *sample)
{
    (void)sample;
    sl_ops(1000);
    sl_latency(SL_SECOND);
    sl_spawn_many(5, nothing);
    sl_job_begin();
    sl_ops(42);
    for (int64_t ns = 1; ns <= 100; ns++)
        sl_latency(ns);
    sl_spawn_many(3, nothing);
    sl_metric("answer", 1);
    sl_metric("answer", 2.5);
    sl_note("One.");
    sl_note("Two.");
    sl_job_end();
    sl_ops(1000);
    sl_latency(SL_SECOND);
}

static const struct sl_workload job = {
    .name = "test-job",
    .summary = "a whole job with known counts",
    .op = "thing",
    .flags = SL_PROBE | SL_WHOLE_JOB,
    .run = run_job,
};
SL_WORKLOAD(job);

/* Does one op for each microsecond that passes, from a count that starts high. */
static void run_clock(const struct sl_sample *sample)
{
    (void)sample;
    int64_t counted = 0;
    while (sl_running()) {
        int64_t now = sl_now() / SL_US;
        sl_ops((uint64_t)(now - counted));
        counted = now;
    }
}

static const struct sl_workload clock_workload = {
    .name = "test-clock",
    .summary = "counts microseconds",
    .op = "microsecond",
    .flags = SL_PROBE,
    .run = run_clock,
};
SL_WORKLOAD(clock_workload);

static int64_t undeclared_wait_ns;

static void keep_sleeping(void *argument)
{
    (void)argument;
    while (sl_running()) {
        sl_sleep(undeclared_wait_ns);
        sl_ops(1);
    }
}

static void run_undeclared(const struct sl_sample *sample)
{
    undeclared_wait_ns = sl_setting(sample->settings, "wait");
    sl_spawn_many(4, keep_sleeping);
}

static const struct sl_workload undeclared = {
    .name = "test-undeclared",
    .summary = "four Gs sleep, and do not say for how long",
    .op = "sleep",
    .settings =
        (const struct sl_setting[]){
            {"wait", SL_DURATION, 200 * SL_MS, 0, SL_MAX_WAIT, "of an op", NULL}, {0}},
    .run = run_undeclared,
};
SL_WORKLOAD(undeclared);

/* Counts, and never answers the parent. */
static void run_mute_peer(const struct runner_job *mute_job)
{
    snprintf(mute_job->meter->version, sizeof mute_job->meter->version, "mute 1.0");
    atomic_store(&mute_job->meter->state, METER_RUNNING);
    for (;;)
        atomic_fetch_add(&mute_job->meter->lanes[METER_LANES - 1].ops, 1);
}

static const struct runner mute = {
    .kind = RUNNER_PEER,
    .name = "test-mute",
    .summary = "too busy to answer",
    .workloads = (const char *const[]){"test-clock", NULL},
    .run = run_mute_peer,
};
RUNNER(mute);
