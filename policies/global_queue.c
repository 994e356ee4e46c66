/* Moves between the global queue and a P's ring. Batches are linked before the lock is taken. */
#include "global_queue.h"

void sl_global_put(struct sl_global_queue *queue, struct sl_g *g)
{
    sl_scheduler_lock();
    sl_global_put_locked(queue, g);
    sl_scheduler_unlock();
}

struct sl_g *sl_global_get(struct sl_global_queue *queue)
{
    if (sl_global_length(queue) == 0)
        return NULL;
    sl_scheduler_lock();
    struct sl_g *g = sl_global_get_locked(queue);
    sl_scheduler_unlock();
    return g;
}

/* Go's globrunqget. */
struct sl_g *sl_global_get_share(struct sl_global_queue *queue, struct sl_ring *ring)
{
    if (sl_global_length(queue) == 0)
        return NULL;
    size_t room = ring->capacity - sl_ring_length(ring);
    sl_scheduler_lock();
    size_t share = sl_global_length(queue) / (size_t)sl_procs() + 1;
    if (share > ring->capacity / 2)
        share = ring->capacity / 2;
    struct sl_g *first = sl_global_get_locked(queue);
    for (size_t moved = 0; moved + 1 < share && moved < room && queue->list.head; moved++)
        sl_ring_put(ring, sl_global_get_locked(queue));
    sl_scheduler_unlock();
    return first;
}

static struct sl_g_list joined(struct sl_g_list front, struct sl_g_list back)
{
    if (!front.head || !back.head)
        return front.head ? front : back;
    sl_g_head(front.tail)->next = back.head;
    return (struct sl_g_list){front.head, back.tail};
}

static void add_batch(struct sl_global_queue *queue, struct sl_g_list batch, size_t count,
                      bool at_front)
{
    sl_scheduler_lock();
    queue->list = at_front ? joined(batch, queue->list) : joined(queue->list, batch);
    atomic_store_explicit(&queue->length, sl_global_length(queue) + count, memory_order_relaxed);
    sl_scheduler_unlock();
}

/* Go's runqputslow. */
void sl_global_overflow(struct sl_global_queue *queue, struct sl_ring *ring, struct sl_g *g)
{
    struct sl_g_list batch = {0};
    uint32_t count;
    while ((count = sl_ring_take_half(ring, &batch)) == 0)
        if (sl_ring_put(ring, g))
            return;
    sl_g_list_push(&batch, g);
    add_batch(queue, batch, count + 1, false);
    sl_count(SL_OVERFLOWS);
}

void sl_global_take_over(struct sl_global_queue *queue, struct sl_g *first, struct sl_ring *ring)
{
    struct sl_g_list batch = {0};
    size_t count = 0;
    for (struct sl_g *g = first ? first : sl_ring_get(ring); g; g = sl_ring_get(ring), count++)
        sl_g_list_push(&batch, g);
    if (count > 0)
        add_batch(queue, batch, count, true);
}
