/* Moves between the global queue and a P's ring. */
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
    size_t rest = share - 1 < room ? share - 1 : room;
    if (rest > sl_global_length(queue))
        rest = sl_global_length(queue);
    for (size_t i = 0; i < rest; i++)
        __builtin_prefetch(queue->slots[(queue->head + i) & (queue->room - 1)]);
    for (size_t i = 0; i < rest; i++) {
        struct sl_g *g = sl_global_get_locked(queue);
        sl_g_prefetch(g);
        sl_ring_put(ring, g);
    }
    sl_scheduler_unlock();
    return first;
}

/* Go's runqputslow. */
void sl_global_overflow(struct sl_global_queue *queue, struct sl_ring *ring, struct sl_g *g)
{
    struct sl_g_list batch = {0};
    while (sl_ring_take_half(ring, &batch) == 0)
        if (sl_ring_put(ring, g))
            return;
    sl_g_list_push(&batch, g);
    sl_scheduler_lock();
    while ((g = sl_g_list_pop(&batch)))
        sl_global_put_locked(queue, g);
    sl_scheduler_unlock();
    sl_count(SL_OVERFLOWS);
}

static void put_in_front_locked(struct sl_global_queue *queue, struct sl_g *g)
{
    size_t length = sl_global_length(queue);
    if (length == queue->room)
        sl_global_queue_grow(queue);
    queue->slots[--queue->head & (queue->room - 1)] = g;
    atomic_store_explicit(&queue->length, length + 1, memory_order_relaxed);
}

void sl_global_take_over(struct sl_global_queue *queue, struct sl_g *first, struct sl_ring *ring)
{
    struct sl_g *newest = NULL;
    for (struct sl_g *g = first ? first : sl_ring_get(ring); g; g = sl_ring_get(ring)) {
        sl_g_head(g)->next = newest;
        newest = g;
    }
    sl_scheduler_lock();
    for (struct sl_g *g = newest; g; g = sl_g_head(g)->next)
        put_in_front_locked(queue, g);
    sl_scheduler_unlock();
}
