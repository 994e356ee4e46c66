/* The control: with no hook replaced, the policy must pass. */
#include "sound.h"

POLICY_WITH("control", (void)0);
