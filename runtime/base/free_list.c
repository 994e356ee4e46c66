/* Batches between a P's free list and the global one. */
#include "base/free_list.h"

static void move_batch(struct shared_free_list *shared, struct free_list *from,
                       struct free_list *to, unsigned count)
{
    lock_acquire(&shared->lock, RANK_MEMORY);
    for (; count > 0 && from->first; count--)
        free_list_push(to, free_list_pop(from));
    lock_release(&shared->lock, RANK_MEMORY);
}

void free_list_refill(struct free_list *local, struct shared_free_list *shared, unsigned count)
{
    move_batch(shared, &shared->list, local, count);
}

void free_list_spill(struct free_list *local, struct shared_free_list *shared, unsigned count)
{
    if (local->first)
        move_batch(shared, local, &shared->list, count);
}
