/* Two sound policies that have every hook between them, each of which first calls `visit`. */
#ifndef TESTS_BROKEN_EVERY_HOOK_H
#define TESTS_BROKEN_EVERY_HOOK_H

#include "sound.h"
#include "workload.h"

static void visit(const char *hook);

static struct sl_settings chosen;

#define HOOK(result, name, parameters, answer)                                                     \
    static result name parameters                                                                  \
    {                                                                                              \
        visit(#name);                                                                              \
        return answer;                                                                             \
    }

static bool any_queued(void)
{
    for (int p = SL_NO_P; p < sl_procs(); p++)
        if (sound_queued(p) > 0)
            return true;
    return false;
}

static bool init(const struct sl_settings *settings, struct sl_traits *traits)
{
    chosen = *settings;
    visit("init");
    return sl_procs() > 0 && sound_init(settings, traits);
}

/* NOLINTBEGIN(readability-avoid-return-with-void-value) */
HOOK(void, put, (int p, struct sl_g *g, enum sl_put_reason why), sound_put(p, g, why))
HOOK(struct sl_pick, take, (int p, uint32_t tick), sound_take(p, tick))
HOOK(size_t, queued, (int p), sound_queued(p))
HOOK(void, fini, (void), (void)0)
HOOK(struct sl_g *, steal, (int thief, int from, bool last), sound_steal(thief, from, last))
HOOK(void, release, (int p), sound_release(p))
HOOK(bool, tick, (int64_t now), now &&any_queued())
HOOK(bool, worth_stealing, (int p), sound_queued(p) > 0)
HOOK(enum sl_forecast, forecast_call, (struct sl_g * g), g ? SL_CALL_SLOW : SL_CALL_QUICK)
HOOK(void, call_took, (struct sl_g * g, int64_t ns), (void)(g &&ns))
HOOK(struct sl_pick, take_on_loan, (void), (struct sl_pick){0})
HOOK(size_t, traced_length, (int p), sound_queued(p))
HOOK(void, resized, (int procs), (void)procs)
HOOK(bool, stealable, (int p), sound_queued(p) > 0)
HOOK(bool, may_search, (int searching), searching < 2)
HOOK(int, victim, (int thief, unsigned step, uint32_t random),
     ((void)random, (int)step + 1 < sl_procs() ? (thief + 1 + (int)step) % sl_procs() : SL_NO_P))
HOOK(unsigned, wake_cost, (int waker, int idle), waker > idle)
HOOK(bool, should_yield, (int p, struct sl_g *g), p < 0 && g)
HOOK(bool, put_woken, (int p, struct sl_g *g), (sound_put(p, g, SL_PUT_WOKEN), true))
HOOK(struct sl_swap, swap, (int p, uint32_t tick, struct sl_g *g),
     ((void)(p && tick && g), (struct sl_swap){0}))
/* NOLINTEND(readability-avoid-return-with-void-value) */

static const char *const counters[] = {"visits", NULL};

#define COMMON_HOOKS(own_settings)                                                                 \
    .summary = "a test of the services", .settings = (own_settings), .counters = counters,         \
    .init = init, .put = put, .take = take, .queued = queued, .fini = fini, .steal = steal,        \
    .release = release, .tick = tick, .traced_length = traced_length, .resized = resized

#define POLICIES_WITH_EVERY_HOOK(policy_name, own_settings)                                        \
    static const struct sl_policy plain = {.name = (policy_name),                                  \
                                           COMMON_HOOKS(own_settings),                             \
                                           .stealable = stealable,                                 \
                                           .may_search = may_search,                               \
                                           .victim = victim,                                       \
                                           .wake_cost = wake_cost,                                 \
                                           .should_yield = should_yield};                          \
    static const struct sl_policy lending = {.name = policy_name "-lending",                       \
                                             COMMON_HOOKS(own_settings),                           \
                                             .traits.handoff = SL_HANDOFF_LEND,                    \
                                             .worth_stealing = worth_stealing,                     \
                                             .forecast_call = forecast_call,                       \
                                             .call_took = call_took,                               \
                                             .take_on_loan = take_on_loan,                         \
                                             .put_woken = put_woken,                               \
                                             .swap = swap};                                        \
    SL_POLICY(plain);                                                                              \
    SL_POLICY(lending)

#endif
