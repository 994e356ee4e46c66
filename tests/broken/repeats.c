/* Gives out its hundredth G a second time. */
#include "sound.h"

static struct sl_pick take(int p, uint32_t tick)
{
    static struct sl_pick latest[SL_MAX_PS];
    if (tick != 100)
        latest[p] = sound_take(p, tick);
    return latest[p];
}

POLICY_WITH("repeats", policy.take = take);
