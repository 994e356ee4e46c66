/* Looks at the global list only when the P has no work of its own. */
#include "sound.h"

static struct sl_pick take(int p, uint32_t tick)
{
    (void)tick;
    return sound_take(p, 1);
}

POLICY_WITH("starves", policy.take = take);
