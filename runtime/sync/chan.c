/* Channels of 64-bit values, as in Go: a lock, an optional buffer, and the Gs that wait to send or
 * to receive, oldest first. A G that finds a partner waiting completes the exchange for both,
 * readies the partner and keeps running.
 *
 * This file is the plain case, in which each G waits on one channel and is itself the entry in its
 * queue. While a select waits on a channel, select.c does its sends and receives too. */
#include "sync/chan.h"

struct sl_chan *sl_chan_new(size_t capacity)
{
    if (capacity > (SIZE_MAX - sizeof(struct sl_chan)) / sizeof(uint64_t))
        runtime_fatal("makechan: size out of range", "a channel cannot hold %zu values", capacity);
    struct sl_chan *chan = sl_alloc(sizeof *chan + capacity * sizeof chan->buffer[0]);
    *chan = (struct sl_chan){.capacity = capacity};
    return chan;
}

void sl_chan_free(struct sl_chan *chan)
{
    sl_free(chan);
}

/* Parks at the end of the queue that begins at `first`. Returns false if a close ended the wait. */
ALWAYS_INLINE bool wait_for_partner(struct m *m, struct sl_chan *chan, struct sl_g **first)
{
    struct sl_g *self = m->g;
    self->delivered = false;
    self->head.next = NULL;
    if (unlikely(*first))
        chan->last_parked->head.next = self;
    else
        *first = self;
    chan->last_parked = self;
    g_park(m, &chan->lock);
    return self->delivered;
}

static bool wait_to_send(void *m, void *chan, uint64_t value)
{
    ((struct m *)m)->g->value = value;
    if (unlikely(!wait_for_partner(m, chan, &((struct sl_chan *)chan)->senders)))
        runtime_fatal("send on closed channel", NULL);
    return true;
}

static bool wait_to_receive(void *m, void *chan, uint64_t value_address)
{
    struct sl_g *self = ((struct m *)m)->g;
    self->value = 0;
    bool ok = wait_for_partner(m, chan, &((struct sl_chan *)chan)->receivers);
    if (value_address)
        *(uint64_t *)value_address = self->value;
    return ok;
}

ALWAYS_INLINE void unlock_and_ready(struct m *m, struct sl_chan *chan, struct sl_g *partner)
{
    lock_release(&chan->lock, RANK_WAIT_QUEUE);
    if (partner) {
        partner->delivered = true;
        g_ready(m, partner);
    }
}

void sl_chan_send(struct sl_chan *chan, uint64_t value)
{
    struct m *m = runtime_enter();
    lock_acquire(&chan->lock, RANK_WAIT_QUEUE);
    if (unlikely(chan->needs_select)) {
        select_send_and_unlock(m, chan, value);
        return;
    }
    struct sl_g *receiver = take_parked(&chan->receivers);
    if (receiver) {
        receiver->value = value;
    } else if (chan->length < chan->capacity) {
        buffer_push(chan, value);
    } else {
        call_that_switches(m, chan, value, wait_to_send);
        return;
    }
    unlock_and_ready(m, chan, receiver);
}

bool sl_chan_receive(struct sl_chan *chan, uint64_t *value)
{
    struct m *m = runtime_enter();
    uint64_t received = 0;
    bool ok = true;
    lock_acquire(&chan->lock, RANK_WAIT_QUEUE);
    if (unlikely(chan->needs_select)) {
        if (!chan->closed)
            return select_receive_and_unlock(m, chan, value);
        ok = chan->length > 0;
        if (ok)
            received = buffer_pop(chan);
        lock_release(&chan->lock, RANK_WAIT_QUEUE);
    } else if (chan->length > 0) {
        received = buffer_pop(chan);
        struct sl_g *sender = take_parked(&chan->senders);
        if (sender)
            buffer_push(chan, sender->value);
        unlock_and_ready(m, chan, sender);
    } else if (chan->senders) {
        received = chan->senders->value;
        unlock_and_ready(m, chan, take_parked(&chan->senders));
    } else {
        return call_that_switches(m, chan, (uintptr_t)value, wait_to_receive);
    }
    if (value)
        *value = received;
    return ok;
}

void sl_chan_close(struct sl_chan *chan)
{
    struct m *m = runtime_enter_from_anywhere();
    lock_acquire(&chan->lock, RANK_WAIT_QUEUE);
    struct sl_g_list woken = {chan->receivers ? chan->receivers : chan->senders, chan->last_parked};
    chan->receivers = chan->senders = NULL;
    if (unlikely(chan->needs_select)) {
        woken = select_close_and_unlock(chan, woken);
    } else {
        chan->closed = chan->needs_select = true;
        lock_release(&chan->lock, RANK_WAIT_QUEUE);
    }
    if (woken.head)
        gs_ready(m, gs_in_waking_order(woken));
}
