/* Batches between a P's free list and the global one. */
#include "base/free_list.h"

struct free_list free_batch_take(struct shared_free_list *shared)
{
    /* As in Go. Ps that are all growing would otherwise queue for the lock to find nothing. */
    if (load_relaxed(&shared->count) == 0)
        return (struct free_list){0};
    lock_acquire(&shared->lock, RANK_MEMORY);
    struct free_link *first = shared->batches;
    if (first) {
        shared->batches = first->next_batch;
        store_relaxed(&shared->count, load_relaxed(&shared->count) - 1);
    }
    lock_release(&shared->lock, RANK_MEMORY);
    return (struct free_list){first, first ? first->batch_length : 0};
}

void free_batch_give(struct shared_free_list *shared, struct free_list batch)
{
    if (!batch.first)
        return;
    batch.first->batch_length = batch.length;
    lock_acquire(&shared->lock, RANK_MEMORY);
    batch.first->next_batch = shared->batches;
    shared->batches = batch.first;
    store_relaxed(&shared->count, load_relaxed(&shared->count) + 1);
    lock_release(&shared->lock, RANK_MEMORY);
}

void free_list_give_up(struct local_free_list *local, struct shared_free_list *shared)
{
    free_batch_give(shared, local->full);
    free_batch_give(shared, local->current);
    *local = (struct local_free_list){0};
}
