/* The prompt rules: sockets and timers are served sooner than in Go. They come with the hinted
 * protocol and with lending, since a policy that has either is no model of Go.
 *
 *                                        Go                          prompt
 *     an M leaves the poller with a G    wakes nobody                wakes a successor
 *     an M is back from a call, no P     parks                       waits in the poller
 *     a call's P goes idle               the last one wakes a poller each one does
 *     Gs of one poll or closed channel   newest first                oldest first
 *     a call on a socket                 is a blocking call          keeps its P
 *     a read after a short TCP read      is tried, and says EAGAIN   waits for epoll
 *     the poller's wait (`poll_wait`)    whole milliseconds          nanoseconds
 *     Gs that inherit an expired slice   each runs for a round       only the first does
 *
 * All but the last are a test of `protocol.prompt` at the place that they change.
 *
 * Rejected designs:
 *
 *   - A trait for each rule. struct sl_traits cannot grow, since compiled policies embed it.
 *   - Forecast socket calls like any other. A write over loopback is slow enough to get a loan, but
 *     it computes and does not wait, so the extra thread gains nothing. */
#include "sched/scheduler.h"

bool prompt_suits(const struct sl_policy *policy, const struct sl_traits *traits)
{
    return policy->worth_stealing || traits->handoff == SL_HANDOFF_LEND;
}

/* The first is spared, or a G that its timer woke as the slice ended would go to the back without
 * having run. If all were, Gs that wake each other could stretch a slice without bound. */
bool prompt_keeps_request(struct p *p)
{
    uint32_t tick = load_relaxed(&p->tick);
    bool spared_one = p->spared_tick == tick;
    p->spared_tick = tick;
    return spared_one;
}
