/* Aborts when a G yields. */
#include "sound.h"

#include <stdlib.h>

static void put(int p, struct sl_g *g, enum sl_put_reason why)
{
    if (why == SL_PUT_YIELDED)
        abort();
    sound_put(p, g, why);
}

POLICY_WITH("crashes", policy.put = put);
