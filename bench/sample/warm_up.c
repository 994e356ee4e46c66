/* Waits until a sample is fit to be timed, and finds out whether an undeclared op is long. */
#include "sample/warm_up.h"

#include <sys/param.h>

#define POLL_NS (2 * SL_MS)

/* The least warm-up lets Go's monitor back off from 20 us to 10 ms, which takes about 25 ms. */
#define MIN_WARM_UP_NS (40 * SL_MS)
#define QUIET_NS (20 * SL_MS)            /* two of the monitor's slowest rounds */
#define MIN_WARM_UP_CAP_NS (150 * SL_MS) /* the cap is half the window, within these two */
#define MAX_WARM_UP_CAP_NS (2 * SL_SECOND)
enum { QUIET_GROWTH_DIVISOR = 32 }; /* a thread count that grows by less than 3% is quiet */

/* A G's first run makes its stack, and policies differ in how soon they start the last G. So many
 * new stacks within QUIET_NS take several percent of a CPU. */
enum { MANY_STACKS = 256 };

/* An undeclared op is long if the first took this long, and a pause in the ops followed it. */
#define MIN_LONG_OP_NS (4 * SL_MS)
enum { PAUSE_DIVISOR = 4 };

/* When the warm-up saw ops end. */
struct op_times {
    uint64_t ops;
    int64_t first_ns, latest_ns, longest_pause_ns;
};

static void note_ops(struct op_times *times, uint64_t ops, int64_t now)
{
    if (ops > times->ops) {
        times->first_ns = times->ops > 0 ? times->first_ns : now;
        times->latest_ns = now;
        times->ops = ops;
    } else if (ops > 0) {
        times->longest_pause_ns = MAX(times->longest_pause_ns, now - times->latest_ns);
    }
}

/* A late first op may be a long op or a long set-up. Only a long op is followed by a pause. Returns
 * false while it is too soon to tell. */
static bool judge_undeclared_op(const struct op_times *times, int64_t start,
                                struct measurement *measurement)
{
    int64_t op_ns = times->first_ns - start;
    if (op_ns >= MIN_LONG_OP_NS && times->longest_pause_ns >= op_ns / PAUSE_DIVISOR)
        measurement->long_op_ns = op_ns;
    return measurement->long_op_ns > 0 || measurement->warm_up_ns >= 2 * op_ns;
}

/* Ops that begin on a schedule end in waves. Both edges of the window go just before a wave. */
static bool wait_for_lull(struct child *child, const struct op_times *times)
{
    int64_t interval_ns = child->shared->request.timing.op.interval_ns;
    if (times->ops == 0 || interval_ns < 4 * POLL_NS)
        return true;
    int64_t lull_ns = times->first_ns + interval_ns * 3 / 4;
    while (lull_ns < sl_now())
        lull_ns += interval_ns;
    return child_wait(child, lull_ns);
}

struct growth {
    int count;
    int64_t quiet_since;
};

static bool is_quiet(struct growth *growth, int count, int allowed, int64_t now)
{
    if (count > growth->count + allowed)
        *growth = (struct growth){count, now};
    return now - growth->quiet_since >= QUIET_NS;
}

bool warm_up(struct child *child, struct op_watch *watch, struct measurement *measurement)
{
    int64_t half_ns = child->shared->request.timing.window_ns / 2;
    int64_t cap_ns = MIN(MAX(half_ns, MIN_WARM_UP_CAP_NS), MAX_WARM_UP_CAP_NS);
    int64_t start = sl_now();
    struct growth threads = {0, start}, stacks = {0, start};
    bool has_fixed_tasks = child->shared->request.timing.op.tasks > 0;
    struct op_times times = {0};
    for (bool warm = false; !warm;) {
        if (!child_wait(child, sl_now() + POLL_NS))
            return false;
        int thread_count = child_threads(child);
        int64_t now = sl_now();
        bool gs_are_starting = has_fixed_tasks &&
                               !is_quiet(&stacks, child_stacks(child), MANY_STACKS, now) &&
                               stacks.count > 0;
        measurement->settled =
            is_quiet(&threads, thread_count, threads.count / QUIET_GROWTH_DIVISOR, now) &&
            !gs_are_starting;
        measurement->warm_up_ns = now - start;
        note_ops(&times, meter_ops(&child->shared->meter), now);
        warm = now - start >= (gs_are_starting ? MAX_WARM_UP_CAP_NS : cap_ns) ||
               child->early_end != GO_ON;
        if (times.ops == 0) {
            warm &= op_watch_look(watch, child) != OP_MAY_COME;
            continue;
        }
        if (child->early_end != GO_ON) {
            measurement->settled = child->early_end == STEADY;
            return true;
        }
        warm |= measurement->settled && now - start >= MIN_WARM_UP_NS;
        if (child->shared->request.timing.knowledge == OP_UNDECLARED)
            warm &= judge_undeclared_op(&times, start, measurement);
    }
    if (measurement->long_op_ns > 0 || !wait_for_lull(child, &times))
        return false;
    measurement->warm_up_ns = sl_now() - start;
    return true;
}
