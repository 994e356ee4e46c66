#include "growing_ring.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 256 };

struct array {
    struct array *older;
    _Alignas(2 * SL_CACHE_LINE) sl_g_slot slots[];
};

static struct array *array_of(const struct sl_ring *ring)
{
    return ring->slots ? (struct array *)((char *)ring->slots - sizeof(struct array)) : NULL;
}

static void move_into(struct sl_ring *ring, struct array *array, uint32_t capacity)
{
    uint32_t tail = atomic_load_explicit(&ring->tail, memory_order_relaxed);
    uint32_t head = atomic_exchange(&ring->head, tail);
    for (uint32_t i = 0; i < tail - head; i++)
        atomic_init(&array->slots[(tail + i) & (capacity - 1)], sl_ring_read(ring, head + i));
    SL_RACE_POINT();
    /* Release, in this order: pairs with sl_ring_view. */
    __atomic_store_n(&ring->slots, &array->slots[0], __ATOMIC_RELEASE);
    __atomic_store_n(&ring->mask, capacity - 1, __ATOMIC_RELEASE);
    ring->capacity = capacity;
    atomic_store_explicit(&ring->tail, tail + (tail - head), memory_order_release);
}

bool sl_ring_reserve(struct sl_ring *ring, uint32_t room)
{
    uint32_t needed = sl_ring_length(ring) + room;
    if (needed <= ring->capacity)
        return true;
    if (needed > INT32_MAX / 2) /* differences of indices are read as signed */
        return false;
    uint32_t capacity = sl_ring_slots(needed > FIRST_CAPACITY ? needed : FIRST_CAPACITY);
    size_t bytes = sizeof(struct array) + capacity * sizeof(sl_g_slot);
    struct array *array = aligned_alloc(_Alignof(struct array), bytes);
    if (!array)
        return false;
    memset(array, 0, bytes);
    array->older = array_of(ring);
    move_into(ring, array, capacity);
    return true;
}

/* Claims those of the `count` Gs before `end` that are still there, and returns how many. Their
 * slots cannot have been reused, so a copy made earlier is good. A signed difference would not do:
 * a busy ring passes 2^31 Gs within a minute, and a thief can be stopped for that long. */
static uint32_t claim_up_to(struct sl_ring *ring, uint32_t end, uint32_t count)
{
    SL_RACE_POINT();
    uint32_t head = atomic_load(&ring->head);
    while (head != end && end - head <= count)
        if (atomic_compare_exchange_weak(&ring->head, &head, end))
            return end - head;
    return 0;
}

struct sl_g *sl_ring_steal_many(struct sl_ring *into, struct sl_ring *from, uint32_t most)
{
    for (;;) {
        uint32_t head = atomic_load_explicit(&from->head, memory_order_acquire);
        uint32_t length = atomic_load_explicit(&from->tail, memory_order_acquire) - head;
        if (length == 0)
            return NULL;
        struct sl_ring_view view = sl_ring_view(from);
        if (length > view.mask + 1)
            continue; /* the ring moved on between the two loads */
        uint32_t count = length - length / 2 < most ? length - length / 2 : most;
        if (!sl_ring_reserve(into, count))
            return sl_ring_take_oldest(from);

        /* Copied beyond our own tail, where they stay invisible until they are claimed. */
        uint32_t tail = atomic_load_explicit(&into->tail, memory_order_relaxed);
        for (uint32_t i = 0; i < count; i++)
            sl_ring_write(into, tail + i, sl_ring_view_read(view, head + i));
        uint32_t claimed = claim_up_to(from, head + count, count);
        if (claimed == 0)
            continue;
        for (uint32_t i = 0; claimed < count && i < claimed; i++)
            sl_ring_write(into, tail + i, sl_ring_read(into, tail + count - claimed + i));
        atomic_store_explicit(&into->tail, tail + claimed - 1, memory_order_release);
        return sl_ring_read(into, tail + claimed - 1);
    }
}

void sl_ring_free(struct sl_ring *ring)
{
    for (struct array *array = array_of(ring), *older; array; array = older) {
        older = array->older;
        free(array);
    }
    *ring = (struct sl_ring){0};
}
