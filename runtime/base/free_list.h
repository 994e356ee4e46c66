/* Last-in, first-out lists of reusable objects, which begin with a link. Each P keeps a short list
 * and trades batches with a global one, so most reuse takes no lock and finds a warm cache. */
#ifndef RUNTIME_FREE_LIST_H
#define RUNTIME_FREE_LIST_H

#include "base/lock.h"

#include <string.h>

struct free_list {
    void *first;
    unsigned length;
};

struct shared_free_list {
    _Alignas(SL_CACHE_LINE) struct sl_lock lock;
    struct free_list list;
};

static inline void free_list_push(struct free_list *list, void *object)
{
    memcpy(object, &list->first, sizeof list->first);
    list->first = object;
    list->length++;
}

static inline void *free_list_pop(struct free_list *list)
{
    void *object = list->first;
    if (object) {
        memcpy(&list->first, object, sizeof list->first);
        list->length--;
    }
    return object;
}

#pragma GCC visibility push(hidden)

/* Move up to `count` objects. */
void free_list_refill(struct free_list *local, struct shared_free_list *shared, unsigned count);
void free_list_spill(struct free_list *local, struct shared_free_list *shared, unsigned count);

#pragma GCC visibility pop

/* Keeps fewer than two batches locally. With a batch of 32 this is Go's gfput: at 64, 33 move. */
static inline void free_list_give(struct free_list *local, struct shared_free_list *shared,
                                  void *object, unsigned batch)
{
    free_list_push(local, object);
    if (unlikely(local->length >= 2 * batch))
        free_list_spill(local, shared, batch + 1);
}

/* NULL if both lists are empty. */
static inline void *free_list_take(struct free_list *local, struct shared_free_list *shared,
                                   unsigned batch)
{
    if (unlikely(!local->first))
        free_list_refill(local, shared, batch);
    return free_list_pop(local);
}

#endif
