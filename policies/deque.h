/* A bounded work-stealing deque, after Chase and Lev: its owner takes the newest G, and thieves
 * take the oldest. In a tree of spawns that is depth first for the owner, which keeps few Gs alive,
 * while a thief gets the largest piece of work there is.
 *
 * It is a ring whose owner also takes from the tail. Owner and thief can want the same G only when
 * it is the last, and then both go through the CAS on `head`. */
#ifndef SCHEDLAB_DEQUE_H
#define SCHEDLAB_DEQUE_H

#include "ring.h"

struct sl_deque {
    struct sl_ring ring;
};

/* Any thread. While the owner takes the last G, the tail is briefly behind the head. */
static inline uint32_t sl_deque_length(struct sl_deque *deque)
{
    int32_t length = (int32_t)sl_ring_length(&deque->ring);
    return length > 0 ? (uint32_t)length : 0;
}

/* Owner only. False if the deque is full. */
static inline bool sl_deque_put(struct sl_deque *deque, struct sl_g *g)
{
    return sl_ring_put(&deque->ring, g);
}

/* Owner only, who has just read `tail` and seen a G there. It writes `tail` and then reads `head`,
 * and a thief reads them the other way round, all sequentially consistent: so they cannot both
 * think that the G is theirs alone. */
static inline struct sl_g *sl_deque_take_before(struct sl_deque *deque, uint32_t tail)
{
    struct sl_ring *ring = &deque->ring;
    struct sl_g *g = sl_ring_read(ring, tail - 1);
    atomic_store(&ring->tail, tail - 1);
    SL_RACE_POINT();
    uint32_t head = atomic_load(&ring->head);
    if (SL_LIKELY((int32_t)(tail - head) > 1))
        return g;
    bool won = tail != head && atomic_compare_exchange_strong(&ring->head, &head, head + 1);
    atomic_store_explicit(&ring->tail, tail, memory_order_release);
    return won ? g : NULL;
}

/* Owner only. */
static inline struct sl_g *sl_deque_take_newest(struct sl_deque *deque)
{
    uint32_t tail = atomic_load_explicit(&deque->ring.tail, memory_order_relaxed);
    return sl_ring_is_empty(&deque->ring) ? NULL : sl_deque_take_before(deque, tail);
}

/* Any thread. */
static inline struct sl_g *sl_deque_take_oldest(struct sl_deque *deque)
{
    return sl_ring_take_oldest(&deque->ring);
}

#endif
