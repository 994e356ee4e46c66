/* Declares a limit of P running Gs, then borrows a P for every blocking call. */
#include "sound.h"

static bool init(const struct sl_settings *settings, struct sl_traits *traits)
{
    traits->handoff = SL_HANDOFF_LEND;
    return sound_init(settings, traits);
}

static enum sl_forecast forecast_call(struct sl_g *g)
{
    (void)g;
    return SL_CALL_SLOW;
}

static void call_took(struct sl_g *g, int64_t ns)
{
    (void)g;
    (void)ns;
}

POLICY_WITH("overlends", (policy.init = init, policy.forecast_call = forecast_call,
                          policy.call_took = call_took));
