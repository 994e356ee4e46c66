/* schedlab-sim: one sample on a simulated machine. The sample's main thread is a simulated thread,
 * and the simulation's observer plays the parent, so the code that times a real sample times this
 * one too, in virtual time. This file stands in for child.c and usage.c. */
#include "runners/job.h"
#include "runners/scenes/recording.h"
#include "runners/simulated/pacer.h"
#include "runners/simulated_trial.h"
#include "sample/services.h"
#include "sample/usage.h"
#include "sample/window.h"
#include "schedlab_os.h"
#include "simulation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static struct shared *shared;
static struct sl_os_semaphore *nudges;

bool child_wait(struct child *child, int64_t until_ns)
{
    uint32_t state = shared->meter.state;
    child->early_end = GO_ON;
    while (sl_now() < until_ns && child->early_end == GO_ON && shared->meter.state == state) {
        int64_t look_ns = pacer_next_look(shared);
        simulation_sleep_until(MIN(until_ns, look_ns));
        child->early_end = pacer_look(shared);
    }
    return true;
}

void child_nudge(const struct child *child)
{
    (void)child;
    sl_os_semaphore_post(nudges);
}

/* The pacer judges by the rate whether Gs are still starting. */
int child_stacks(const struct child *child)
{
    (void)child;
    return 0;
}

int child_threads(struct child *child)
{
    int threads = simulation_totals().threads;
    child->most_threads = MAX(child->most_threads, threads);
    return threads;
}

int64_t child_cpu_ns(const struct child *child)
{
    (void)child;
    return simulation_totals().cpu_ns;
}

int64_t child_throttled_ns(const struct child *child)
{
    return child->shared->request.cpu_quota > 0 ? simulation_totals().throttled_ns : -1;
}

int64_t child_peak_rss(const struct child *child)
{
    (void)child;
    return simulation_totals().resident_bytes;
}

void usage_mark(struct meter_mark *mark)
{
    struct simulation_totals totals = simulation_totals();
    mark->cpu_ns = totals.cpu_ns;
    mark->switches = (int64_t)(totals.voluntary_switches + totals.involuntary_switches);
    mark->ns = sl_now();
}

void usage_count_machine(uint64_t counts[MACHINE_COUNTERS])
{
    struct simulation_totals totals = simulation_totals();
    counts[LINE_TRANSFERS] = totals.line_transfers;
    counts[KERNEL_WAKEUPS] = totals.wakeups;
    counts[SCHEDULER_LOCK_WAIT_NS] = (uint64_t)totals.scheduler_lock_ns;
    counts[OTHER_LOCK_WAIT_NS] = (uint64_t)totals.other_locks_ns;
}

static void wait_for_parent(void)
{
    sl_os_semaphore_wait(nudges);
}

static void run_sample(void *job)
{
    job_run(job, wait_for_parent);
}

static void observe(void *job)
{
    (void)job;
    struct child child = {.shared = shared};
    struct simulated_outcome *outcome = &shared->simulated;
    outcome->is_measured = window_measure(&child, &outcome->measurement, &outcome->missed);
    outcome->is_written = true;
}

static void skip(const char *what)
{
    sl_skip("the simulator has no model of %s", what);
}

int main(int argc, char **argv)
{
    if (argc == 1 && strcmp(argv[0], TRIAL_PROCESS_NAME) == 0)
        simulated_trial_main();
    if (argc == 1 && strcmp(argv[0], SCENE_PROCESS_NAME) == 0)
        scene_main();
    if (argc != 1 || strcmp(argv[0], SAMPLE_PROCESS_NAME) != 0) {
        fputs("schedlab starts this program itself; try `schedlab run --machine graviton3`\n",
              stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    static struct runner_job job;
    shared = services_attach();
    nudges = sl_os_semaphore_new();
    job_make(shared, &job);
    const struct sample_request *request = &shared->request;
    const struct simulation chosen = {.machine = &request->machine,
                                      .cpus = request->cpus,
                                      .cpu_quota = request->cpu_quota,
                                      .seed = request->sample.seed,
                                      .file_bytes = request->file_size,
                                      .cannot_model = skip};
    simulation_run(&chosen, run_sample, observe, &job);
    _exit(EXIT_SUCCESS);
}
