/* A ring or a deque that grows, so that no burst spills into the global queue and its lock. It
 * starts as a zeroed struct sl_ring, and never shrinks.
 *
 * To grow, the owner claims every G as a thief would, and puts them all into a larger array. Any
 * thief that read the old array then fails its own claim. It may still be reading, so old arrays
 * are kept to the end; together they are smaller than the newest.
 *
 * Meanwhile the ring looks empty to others, as does a thief's batch on its way, and an M may park
 * beside it. A policy must therefore look again later, as `adaptive` does in its `tick`.
 *
 * Thieves must use sl_ring_take_oldest or sl_ring_steal_many, and not Go's sl_ring_steal. */
#ifndef SCHEDLAB_GROWING_RING_H
#define SCHEDLAB_GROWING_RING_H

#include "ring.h"

/* Owner only. Makes room for so many more Gs. False if there is no memory. */
bool sl_ring_reserve(struct sl_ring *ring, uint32_t room);

/* As sl_ring_steal, but `into` grows, and the thief keeps what the owner has left of the batch.
 * Go's thief starts again if the owner took any, which a busy one does during every long copy. */
struct sl_g *sl_ring_steal_many(struct sl_ring *into, struct sl_ring *from, uint32_t most);

/* Once no thread uses the ring. */
void sl_ring_free(struct sl_ring *ring);

#endif
