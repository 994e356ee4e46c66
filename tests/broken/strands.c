/* Keeps Gs on a P that a resize removes. */
#include "sound.h"

static void release(int p)
{
    (void)p;
}

POLICY_WITH("strands", policy.release = release);
