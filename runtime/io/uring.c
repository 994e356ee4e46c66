/* File reads. epoll cannot wait for a regular file, so in Go each read blocks a thread. Under
 * file_io=uring the kernel gets the request through a ring instead, and only the G waits.
 *
 * Ps share a few rings. A ring's lock covers both its ends, and a reader keeps it until it has
 * parked, so that its completion cannot be collected too early. */
#include "io/poller.h"
#include "sched/scheduler.h"

#include <errno.h>
#include <liburing.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* Each request is submitted at once. The kernel keeps completions that do not fit. */
enum { SUBMISSION_SLOTS = 8, COMPLETION_SLOTS = 1024 };

static struct ring {
    _Alignas(SL_CACHE_LINE) struct sl_lock lock;
    _Atomic int in_flight; /* written under `lock` */
    struct io_uring queues;
} rings[MAX_RINGS];
static int ring_count;

static bool open_queues(struct io_uring *queues, struct sl_error *error)
{
    struct io_uring_params parameters = {.flags = IORING_SETUP_CQSIZE,
                                         .cq_entries = COMPLETION_SLOTS};
    int result = io_uring_queue_init_params(SUBMISSION_SLOTS, queues, &parameters);
    return result == 0 ||
           sl_fail(error,
                   "file_io=uring cannot work here: io_uring_setup says \"%s\". The sysctl "
                   "kernel.io_uring_disabled or a container's seccomp profile may forbid it; "
                   "file_io=thread works everywhere",
                   strerror(-result));
}

bool sl_uring_available(struct sl_error *error)
{
    struct io_uring queues;
    if (!open_queues(&queues, error))
        return false;
    io_uring_queue_exit(&queues);
    return true;
}

int uring_init(int descriptors[MAX_RINGS], struct sl_error *error)
{
    for (ring_count = 0; ring_count < MAX_RINGS && ring_count < run.cpus; ring_count++) {
        if (!open_queues(&rings[ring_count].queues, error)) {
            uring_fini();
            return -1;
        }
        descriptors[ring_count] = rings[ring_count].queues.ring_fd;
    }
    return ring_count;
}

/* Reads in flight may be aimed at stacks, so they must end before those are unmapped. */
void uring_fini(void)
{
    for (; ring_count > 0; ring_count--) {
        struct ring *ring = &rings[ring_count - 1];
        for (struct io_uring_cqe *done; atomic_load(&ring->in_flight) > 0;) {
            if (io_uring_wait_cqe(&ring->queues, &done) == 0) {
                io_uring_cqe_seen(&ring->queues, done);
                atomic_fetch_sub(&ring->in_flight, 1);
            }
        }
        io_uring_queue_exit(&ring->queues);
    }
}

void uring_collect(struct sl_g_list *ready)
{
    for (struct ring *ring = rings; ring < rings + ring_count; ring++) {
        if (load_relaxed(&ring->in_flight) == 0 || !lock_try(&ring->lock, RANK_WAIT_QUEUE))
            continue; /* a busy ring stays readable, so the poller comes back to it */
        for (struct io_uring_cqe *done; io_uring_peek_cqe(&ring->queues, &done) == 0;) {
            struct sl_g *g = io_uring_cqe_get_data(done);
            g->value = (uint64_t)(int64_t)done->res;
            io_uring_cqe_seen(&ring->queues, done);
            add_as_owner(&ring->in_flight, -1);
            sl_g_list_push(ready, g);
        }
        lock_release(&ring->lock, RANK_WAIT_QUEUE);
    }
}

static ssize_t read_through_ring(int fd, void *buffer, size_t size, off_t offset)
{
    struct m *m = runtime_enter();
    struct sl_g *g = m->g;
    struct ring *ring = &rings[m->p->id % ring_count];
    lock_acquire(&ring->lock, RANK_WAIT_QUEUE);
    struct io_uring_sqe *request = io_uring_get_sqe(&ring->queues);
    io_uring_prep_read(request, fd, buffer, size < INT_MAX ? size : INT_MAX, (uint64_t)offset);
    io_uring_sqe_set_data(request, g);
    int submitted = io_uring_submit(&ring->queues);
    if (submitted != 1)
        runtime_fatal("io_uring refused a read", "io_uring_enter failed (errno=%d)", -submitted);
    add_as_owner(&ring->in_flight, 1);
    poller_park(m, &ring->lock);
    return (ssize_t)g->value;
}

ssize_t sl_pread(int fd, void *buffer, size_t size, off_t offset)
{
    if (run.uring)
        return offset < 0 ? -EINVAL : read_through_ring(fd, buffer, size, offset);
    sl_block_begin();
    ssize_t result = pread(fd, buffer, size, offset);
    if (result < 0)
        result = -errno;
    sl_block_end();
    return result;
}
