/* Each G keeps a moving average of its calls. A G that has made none is judged by the first call
 * of the last G that was new. A wrong "quick" costs what Go always pays, a wait for the monitor; a
 * wrong "slow" costs one needless hand-off. */
#include "forecast.h"

enum { AVERAGE_NS, UNTIMED_CALLS }; /* the G's notes; an average of 0 means no call yet */

enum {
    SLOW_NS = 5000,      /* about what waking a thread costs: below it a hand-off cannot pay */
    LONGEST_NS = 100000, /* so that one descheduled call is forgotten within a few more */
    WEIGHT = 8,          /* the newest call counts for 1 / WEIGHT */
    TIME_ONE_IN = 31, /* reading the clock costs as much as a quick call; prime, against cycles */
};

static _Alignas(2 * SL_CACHE_LINE) _Atomic bool first_calls_are_slow;

void sl_forecast_reset(void)
{
    atomic_store(&first_calls_are_slow, true);
}

enum sl_forecast sl_forecast_call(struct sl_g *g)
{
    uint32_t *notes = sl_g_head(g)->notes;
    if (notes[AVERAGE_NS] == 0)
        return atomic_load_explicit(&first_calls_are_slow, memory_order_relaxed)
                   ? SL_CALL_SLOW
                   : SL_CALL_QUICK_BUT_TIME_IT;
    if (notes[AVERAGE_NS] >= SLOW_NS)
        return SL_CALL_SLOW;
    if (++notes[UNTIMED_CALLS] < TIME_ONE_IN)
        return SL_CALL_QUICK;
    notes[UNTIMED_CALLS] = 0;
    return SL_CALL_QUICK_BUT_TIME_IT;
}

void sl_forecast_learn(struct sl_g *g, int64_t ns)
{
    uint32_t *average = &sl_g_head(g)->notes[AVERAGE_NS];
    uint32_t took = (ns < LONGEST_NS ? (uint32_t)ns : LONGEST_NS) + 1;
    if (*average != 0) {
        *average = (*average * (WEIGHT - 1) + took) / WEIGHT;
        return;
    }
    *average = took;
    /* Written only on a change, so that the line stays shared. */
    if (atomic_load_explicit(&first_calls_are_slow, memory_order_relaxed) != (took >= SLOW_NS))
        atomic_store_explicit(&first_calls_are_slow, took >= SLOW_NS, memory_order_relaxed);
}
