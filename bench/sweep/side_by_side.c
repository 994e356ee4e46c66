#include "sweep/side_by_side.h"

#include "runners/simulator.h"
#include "sweep/record.h"
#include "util/alloc.h"
#include "util/interrupt.h"
#include "util/process.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

struct worker {
    struct process process;
    struct queued_sample *sample; /* NULL while it is idle */
    int64_t began_ns;
};

struct pool {
    const struct sweep *sweep;
    struct sampler *sampler;
    struct worker *workers;
    struct pollfd *exits; /* of each worker, a pipe that closes as it exits; or -1 */
    size_t size, busy;
};

static _Noreturn void work(const struct pool *pool, const struct queued_sample *sample)
{
    json_t *record = sampler_run(pool->sampler, &pool->sweep->cases[sample->index], sample->rep);
    _exit(record && json_dumpfd(record, STDOUT_FILENO, RECORD_JSON_FLAGS) == 0 ? EXIT_SUCCESS
                                                                               : EXIT_FAILURE);
}

static bool start_worker(struct pool *pool, struct queued_sample *sample)
{
    size_t at = 0;
    while (pool->workers[at].sample)
        at++;
    struct worker *worker = &pool->workers[at];
    int ends[2] = {-1, -1};
    if (pipe2(ends, O_CLOEXEC) != 0 || !process_fork(&worker->process, true)) {
        complain("cannot start a process for a simulation: %m");
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    if (worker->process.pid == 0)
        work(pool, sample);
    close(ends[1]);
    pool->exits[at].fd = ends[0];
    worker->sample = sample;
    worker->began_ns = sl_now();
    pool->busy++;
    return true;
}

/* False if it ended without a record. */
static bool finish_worker(struct pool *pool, size_t at)
{
    struct worker *worker = &pool->workers[at];
    struct queued_sample *sample = worker->sample;
    struct program_result result = program_wait(&worker->process);
    fputs(result.err, stderr);
    sample->record = json_loadb(result.out, result.out_size, 0, NULL);
    sample->seconds = (double)(sl_now() - worker->began_ns) / SL_SECOND / (double)pool->size;
    program_result_free(&result);
    close(pool->exits[at].fd);
    pool->exits[at].fd = -1;
    worker->sample = NULL;
    pool->busy--;
    return sample->record != NULL;
}

/* The stop signals are let in only during the wait, so that none slips in just before it. */
static bool await_workers(struct pool *pool)
{
    sigset_t stops = stop_signal_set(), usual;
    pthread_sigmask(SIG_BLOCK, &stops, &usual);
    int ready = interrupted() ? 0 : ppoll(pool->exits, pool->size, NULL, &usual);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    bool fine = true;
    for (size_t i = 0; ready > 0 && i < pool->size; i++)
        if (pool->exits[i].revents)
            fine &= finish_worker(pool, i);
    if (!fine && !interrupted())
        complain("the process that watched a simulation ended without its record");
    return fine && !interrupted();
}

static void end_workers(struct pool *pool)
{
    for (size_t i = 0; i < pool->size; i++) {
        if (!pool->workers[i].sample)
            continue;
        kill(pool->workers[i].process.pid, SIGTERM);
        finish_worker(pool, i);
    }
}

bool take_side_by_side(const struct sweep *sweep, struct sampler *sampler,
                       const struct sample_queue *queue)
{
    size_t size = (size_t)simulator_jobs(&sweep->options);
    AUTO_FREE struct worker *workers = xcalloc(size, sizeof *workers);
    AUTO_FREE struct pollfd *exits = xcalloc(size, sizeof *exits);
    for (size_t i = 0; i < size; i++)
        exits[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    struct pool pool = {sweep, sampler, workers, exits, size, .busy = 0};

    struct queued_sample *next = queue->samples, *oldest = next, *end = next + queue->count;
    bool going = !interrupted(), can_keep = true;
    while (going && can_keep && oldest < end) {
        if (oldest->record)
            can_keep = queue->keep(queue->context, oldest++);
        else if (next < end && pool.busy < size)
            going = queue->begin(queue->context, next) && start_worker(&pool, next++);
        else
            going = await_workers(&pool);
    }
    end_workers(&pool);
    for (; can_keep && oldest < end; oldest++)
        can_keep = !oldest->record || queue->keep(queue->context, oldest);
    for (size_t i = 0; i < queue->count; i++)
        json_decref(queue->samples[i].record);
    return going && can_keep;
}
