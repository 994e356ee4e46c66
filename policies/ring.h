/* A P's local run queue: Go's lock-free ring, first in, first out.
 *
 * `head` and `tail` run freely and wrap; the length is their difference. Only the owner writes the
 * slots and `tail`. The owner and thieves all take from the head, and claim what they have read by
 * advancing `head` with a CAS. A thief may read a slot that the owner is overwriting, but then its
 * CAS fails; that is why the slots are atomic. */
#ifndef SCHEDLAB_RING_H
#define SCHEDLAB_RING_H

#include "policy.h"

typedef _Atomic(struct sl_g *) sl_g_slot;

struct sl_ring {
    _Atomic uint32_t head, tail;
    uint32_t capacity, mask;
    sl_g_slot *slots;
};

/* The slots that a ring of this capacity needs: the next power of two. */
static inline uint32_t sl_ring_slots(uint32_t capacity)
{
    uint32_t slots = 1;
    while (slots < capacity)
        slots *= 2;
    return slots;
}

static inline void sl_ring_init(struct sl_ring *ring, sl_g_slot *slots, uint32_t capacity)
{
    *ring =
        (struct sl_ring){.capacity = capacity, .mask = sl_ring_slots(capacity) - 1, .slots = slots};
}

static inline struct sl_g *sl_ring_read(struct sl_ring *ring, uint32_t index)
{
    return atomic_load_explicit(&ring->slots[index & ring->mask], memory_order_relaxed);
}

/* A thief's look at the slots, which the owner may replace (growing_ring.h). The mask is read
 * first, so it is never too large for them. The fields are plain for the owner's sake. */
struct sl_ring_view {
    uint32_t mask;
    sl_g_slot *slots;
};

static inline struct sl_ring_view sl_ring_view(struct sl_ring *ring)
{
    uint32_t mask = __atomic_load_n(&ring->mask, __ATOMIC_ACQUIRE);
    return (struct sl_ring_view){mask, __atomic_load_n(&ring->slots, __ATOMIC_ACQUIRE)};
}

static inline struct sl_g *sl_ring_view_read(struct sl_ring_view view, uint32_t index)
{
    return atomic_load_explicit(&view.slots[index & view.mask], memory_order_relaxed);
}

static inline void sl_ring_write(struct sl_ring *ring, uint32_t index, struct sl_g *g)
{
    atomic_store_explicit(&ring->slots[index & ring->mask], g, memory_order_relaxed);
}

/* Release: our reads of the slots come before the owner reuses them; pairs with sl_ring_put. */
static inline bool sl_ring_claim(struct sl_ring *ring, uint32_t head, uint32_t count)
{
    SL_RACE_POINT();
    return atomic_compare_exchange_strong_explicit(&ring->head, &head, head + count,
                                                   memory_order_acq_rel, memory_order_relaxed);
}

/* Any thread. `head` is read first, so the length can be too large but never too small. */
static inline uint32_t sl_ring_length(struct sl_ring *ring)
{
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_acquire);
    return atomic_load_explicit(&ring->tail, memory_order_acquire) - head;
}

/* Owner only. A thief may empty it at any time, but nobody else can fill it. */
static inline bool sl_ring_is_empty(struct sl_ring *ring)
{
    return atomic_load_explicit(&ring->head, memory_order_relaxed) ==
           atomic_load_explicit(&ring->tail, memory_order_relaxed);
}

/* Owner only. False if the ring is full. */
static inline bool sl_ring_put(struct sl_ring *ring, struct sl_g *g)
{
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_acquire);
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    if (SL_UNLIKELY(tail - head >= ring->capacity))
        return false;
    sl_ring_write(ring, tail, g);
    /* Release: publishes the slot and the G; pairs with the acquire of `tail` in sl_ring_steal. */
    atomic_store_explicit(&ring->tail, tail + 1, memory_order_release);
    return true;
}

/* Owner only. NULL if the ring is empty. */
static inline struct sl_g *sl_ring_get(struct sl_ring *ring)
{
    for (;;) {
        uint32_t head = atomic_load_explicit(&ring->head, memory_order_acquire);
        if (head == atomic_load_explicit(&ring->tail, memory_order_relaxed))
            return NULL;
        struct sl_g *g = sl_ring_read(ring, head);
        if (SL_LIKELY(sl_ring_claim(ring, head, 1)))
            return g;
    }
}

/* Owner only. Takes the oldest G, and writes `g` behind the others, where nobody sees it until the
 * tail moves. Does nothing if the ring is empty or a thief is first. */
static inline struct sl_swap sl_ring_swap(struct sl_ring *ring, struct sl_g *g)
{
    uint32_t head = atomic_load_explicit(&ring->head, memory_order_acquire);
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    if (SL_UNLIKELY(head == tail))
        return (struct sl_swap){0};
    struct sl_g *next = sl_ring_read(ring, head);
    if (SL_UNLIKELY(!sl_ring_claim(ring, head, 1)))
        return (struct sl_swap){0};
    sl_ring_write(ring, tail, g);
    return (struct sl_swap){next, &ring->tail};
}

/* Any thread. NULL if the ring is empty. Sequentially consistent, for the sake of deque.h. */
struct sl_g *sl_ring_take_oldest(struct sl_ring *ring);

/* Owner only. Moves the older half of a full ring to `batch` and returns how many that was, or 0
 * if a thief has made room meanwhile. */
uint32_t sl_ring_take_half(struct sl_ring *ring, struct sl_g_list *batch);

/* By the owner of `into`. Takes half of `from`, rounded up, but no more than `most` or than fits.
 * Returns the last G of the batch, and appends the others to `into`. */
struct sl_g *sl_ring_steal(struct sl_ring *into, struct sl_ring *from, uint32_t most);

#endif
