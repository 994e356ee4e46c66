/* A bounded pool of worker Gs. Workers are started as tasks need them, up to the capacity, and then
 * reused, the most recently idle first. A task is passed to its worker directly: there is no
 * backlog but the submitters that wait. */
#include "sched/scheduler.h"

struct job {
    sl_task *task; /* NULL tells a worker to leave */
    void *argument;
};

/* On the stack of a parked worker or submitter. */
struct waiter {
    struct waiter *next;
    struct sl_g *g;
    struct job job;
};

struct sl_pool {
    struct sl_wait_group alive;
    size_t capacity;
    struct sl_lock lock;
    /* Under `lock`. At most one of the two lists has entries. */
    size_t workers;
    bool finished;
    struct waiter *idle_workers;
    struct waiter *first_submitter, *last_submitter;
};

struct first_job {
    struct sl_pool *pool;
    struct job job;
};

struct sl_pool *sl_pool_new(size_t capacity)
{
    if (capacity == 0)
        runtime_fatal("pool capacity out of range", "a pool needs a capacity of at least 1");
    struct sl_pool *pool = sl_alloc(sizeof *pool);
    *pool = (struct sl_pool){.capacity = capacity};
    return pool;
}

static struct job next_job(struct sl_pool *pool)
{
    struct m *m = runtime_enter();
    struct waiter self = {.g = m->g};
    lock_acquire(&pool->lock, RANK_WAIT_QUEUE);
    struct waiter *submitter = pool->first_submitter;
    if (submitter) {
        pool->first_submitter = submitter->next;
        self.job = submitter->job;
        lock_release(&pool->lock, RANK_WAIT_QUEUE);
        g_ready(m, submitter->g);
    } else if (pool->finished) {
        pool->workers--;
        lock_release(&pool->lock, RANK_WAIT_QUEUE);
    } else {
        self.next = pool->idle_workers;
        pool->idle_workers = &self;
        g_park(m, &pool->lock);
    }
    return self.job; /* NOLINT(clang-analyzer-core.StackAddressEscape): the waker unlinked it */
}

static void work(void *argument)
{
    struct first_job first = *(struct first_job *)argument;
    sl_free(argument);
    for (struct job job = first.job; job.task; job = next_job(first.pool))
        job.task(job.argument);
    sl_wait_group_done(&first.pool->alive);
}

static void start_worker(struct sl_pool *pool, struct job job)
{
    struct first_job *first = sl_alloc(sizeof *first);
    *first = (struct first_job){pool, job};
    sl_wait_group_add(&pool->alive, 1);
    sl_spawn(work, first);
}

static void wait_for_worker(struct m *m, struct sl_pool *pool, struct job job)
{
    struct waiter self = {.g = m->g, .job = job};
    if (pool->first_submitter)
        pool->last_submitter->next = &self;
    else
        pool->first_submitter = &self;
    pool->last_submitter = &self;
    g_park(m, &pool->lock);
}

static bool submit(struct sl_pool *pool, struct job job, bool may_wait)
{
    struct m *m = runtime_enter();
    lock_acquire(&pool->lock, RANK_WAIT_QUEUE);
    struct waiter *worker = pool->idle_workers;
    if (worker) {
        pool->idle_workers = worker->next;
        worker->job = job;
        lock_release(&pool->lock, RANK_WAIT_QUEUE);
        g_ready(m, worker->g);
    } else if (pool->workers < pool->capacity) {
        pool->workers++;
        lock_release(&pool->lock, RANK_WAIT_QUEUE);
        start_worker(pool, job);
    } else if (may_wait) {
        wait_for_worker(m, pool, job);
    } else {
        lock_release(&pool->lock, RANK_WAIT_QUEUE);
        return false;
    }
    return true;
}

void sl_pool_submit(struct sl_pool *pool, sl_task *task, void *argument)
{
    submit(pool, (struct job){task, argument}, true);
}

bool sl_pool_try_submit(struct sl_pool *pool, sl_task *task, void *argument)
{
    return submit(pool, (struct job){task, argument}, false);
}

size_t sl_pool_workers(struct sl_pool *pool)
{
    lock_acquire(&pool->lock, RANK_WAIT_QUEUE);
    size_t workers = pool->workers;
    lock_release(&pool->lock, RANK_WAIT_QUEUE);
    return workers;
}

void sl_pool_finish(struct sl_pool *pool)
{
    struct m *m = runtime_enter();
    lock_acquire(&pool->lock, RANK_WAIT_QUEUE);
    pool->finished = true;
    struct waiter *worker = pool->idle_workers;
    pool->idle_workers = NULL;
    for (struct waiter *leaving = worker; leaving; leaving = leaving->next)
        pool->workers--; /* a running task may yet submit another, and need its place */
    lock_release(&pool->lock, RANK_WAIT_QUEUE);
    for (struct waiter *next; worker; worker = next) {
        next = worker->next;
        g_ready(m, worker->g);
    }
    sl_wait_group_wait(&pool->alive);
    sl_free(pool);
}
