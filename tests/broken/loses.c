/* Drops a G when a P's list is full, as a ring without an overflow path would. */
#include "sound.h"

static void put(int p, struct sl_g *g, enum sl_put_reason why)
{
    if (sound_queued(p) < 256)
        sound_put(p, g, why);
}

POLICY_WITH("loses", policy.put = put);
