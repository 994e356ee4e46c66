/* Last-in, first-out lists of reusable objects. Each P keeps up to two batches, and trades whole
 * batches with a global list. So most reuse takes no lock and finds a warm cache, and the rest
 * holds the lock for a few instructions. With batches of 32 these are the bounds of Go's gFree. */
#ifndef RUNTIME_FREE_LIST_H
#define RUNTIME_FREE_LIST_H

#include "base/lock.h"

/* Overlays the start of an object while it is free. */
struct __attribute__((may_alias)) free_link {
    struct free_link *next;
    struct free_link *next_batch; /* this and `batch_length` only in the head of a global batch */
    unsigned batch_length;
};

struct free_list {
    struct free_link *first;
    unsigned length;
};

struct local_free_list {
    struct free_list current, full;
};

struct shared_free_list {
    _Alignas(SL_CACHE_LINE) struct sl_lock lock;
    struct free_link *batches;
    _Atomic unsigned count; /* of batches; written under the lock */
};

static inline void free_list_push(struct free_list *list, void *object)
{
    struct free_link *link = object;
    link->next = list->first;
    list->first = link;
    list->length++;
}

static inline void *free_list_pop(struct free_list *list)
{
    struct free_link *link = list->first;
    if (link) {
        list->first = link->next;
        list->length--;
        os_prefetch_to_write(list->first);
    }
    return link;
}

#pragma GCC visibility push(hidden)

struct free_list free_batch_take(struct shared_free_list *shared); /* may be empty */
void free_batch_give(struct shared_free_list *shared, struct free_list batch);
void free_list_give_up(struct local_free_list *local, struct shared_free_list *shared);

#pragma GCC visibility pop

static inline void free_list_make_room(struct local_free_list *local,
                                       struct shared_free_list *shared)
{
    free_batch_give(shared, local->full);
    *local = (struct local_free_list){.full = local->current};
}

static inline void free_list_give(struct local_free_list *local, struct shared_free_list *shared,
                                  void *object, unsigned batch_length)
{
    if (unlikely(local->current.length >= batch_length))
        free_list_make_room(local, shared);
    free_list_push(&local->current, object);
}

/* NULL if there is none here or in the global list. */
static inline void *free_list_take(struct local_free_list *local, struct shared_free_list *shared)
{
    if (unlikely(!local->current.first)) {
        local->current = local->full.first ? local->full : free_batch_take(shared);
        local->full = (struct free_list){0};
    }
    return free_list_pop(&local->current);
}

#endif
