/* Declares a limit of P running Gs, then borrows a P for every blocking call. */
#include "sound.h"

static bool init(const struct sl_settings *settings, struct sl_traits *traits)
{
    traits->handoff = SL_HANDOFF_LEND;
    return sound_init(settings, traits);
}

static bool call_begins(struct sl_g *g)
{
    (void)g;
    return true;
}

POLICY_WITH("overlends", (policy.init = init, policy.call_begins = call_begins));
