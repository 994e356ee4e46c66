/* Queues work from outside on the last P, which is idle: no thread looks there. */
#include "sound.h"

static void put(int p, struct sl_g *g, enum sl_put_reason why)
{
    sound_put(p == SL_NO_P ? sl_procs() - 1 : p, g, why);
}

POLICY_WITH("oversleeps", policy.put = put);
