/* The monitor: Go's sysmon. One thread without a P, which wakes in rounds to take Ps back from
 * blocking calls, to end time slices, and to poll when nobody else does.
 *
 * Its rounds bound how soon a blocked P is put back to work, and so how many short blocking calls
 * a P can start in a second. That is why more Ps than cores can feed a disk better. */
#include "io/poller.h"
#include "io/timer.h"
#include "observe/schedtrace.h"
#include "observe/trace.h"
#include "sched/scheduler.h"

#include <string.h>

/* All as in Go. The kernel's timer slack, 50 us by default, comes on top of each sleep. */
#define MIN_SLEEP_NS (20 * SL_US)
#define MAX_SLEEP_NS (10 * SL_MS)
#define GO_SLICE_NS (10 * SL_MS)
#define IDLE_CALL_GRACE_NS (10 * SL_MS)
enum { ROUNDS_BEFORE_BACKOFF = 50 };

static struct {
    os_thread thread;
    bool started;
    _Atomic bool must_exit;
    int64_t first_slice_end; /* of those that the last round saw */
    struct note wake;
    _Alignas(SL_CACHE_LINE) struct {
        struct sighting slice, call;
    } seen[SL_MAX_PROCS];
} monitor;

/* How long `value` has been seen unchanged, or -1 if it is new. */
int64_t unchanged_for(struct sighting *sighting, uint32_t value, int64_t now)
{
    if (sighting->value == value && sighting->since)
        return now - sighting->since;
    *sighting = (struct sighting){value, now};
    return -1;
}

/* Go sends a signal, and the G that it stops wakes a spinner. Here the G may never stop, so the
 * monitor wakes one for the timers that the poller's last M has left behind. */
static void end_slice(struct p *p)
{
    if (run.traits.preempt == SL_PREEMPT_ON)
        store_relaxed(&p->preempt, PREEMPT_NOW);
    if (poller_lacks_an_m())
        protocol.wake_if_a_p_is_idle(NULL);
}

/* Go's retake, for one P. A call must be seen in two rounds, unless its time slice is over. */
static bool retake(struct p *p, uint32_t state, int64_t now)
{
    struct sighting *slice = &monitor.seen[p->id].slice, *call = &monitor.seen[p->id].call;
    bool overdue = unchanged_for(slice, load_relaxed(&p->tick), now) >= run.slice_ns;
    bool keeps_p = state == P_RUNNING || run.traits.handoff == SL_HANDOFF_NONE;
    bool by_preemption = keeps_p || protocol_preempts_calls();
    if (overdue && by_preemption)
        end_slice(p);
    if (!overdue && slice->since + run.slice_ns < monitor.first_slice_end)
        monitor.first_slice_end = slice->since + run.slice_ns;
    if (keeps_p)
        return false;
    if ((!overdue || by_preemption) && unchanged_for(call, load_relaxed(&p->call_tick), now) < 0)
        return false;
    bool others_can_search = atomic_load(&sched.spinning) + idle_p_count() > 0;
    if (run.policy.queued(p->id) == 0 && others_can_search &&
        now - call->since < IDLE_CALL_GRACE_NS)
        return false;
    SL_RACE_POINT();
    if (!p_transition(p, P_IN_CALL, P_IDLE))
        return false; /* the call returned first */
    add_as_owner(&p->call_tick, 1);
    count_on(p, SL_RETAKES, 1);
    trace_moment(TRACE_RETAKE, NULL, p, 0);
    STEP(STEP_P_RETAKEN, p);
    protocol.hand_off(NULL, p);
    return true;
}

/* One pass over all Ps in each round. Returns whether any was retaken. */
static bool watch_ps(int64_t now)
{
    bool retook = false;
    monitor.first_slice_end = now + run.slice_ns;
    int running = -atomic_load(&sched.spinning);
    for (int id = 0, procs = procs_now(); id < procs; id++) {
        uint32_t state = load_relaxed(&run.ps[id].state);
        running += state == P_RUNNING;
        if (state == P_RUNNING || state == P_IN_CALL)
            retook |= retake(&run.ps[id], state, now);
    }
    running = (running > 0 ? running : 0) + protocol_watch_extra_ps(now);
    count(NULL, SL_MONITOR_TICKS);
    atomic_fetch_add(&run.stats->without_p.of[SL_RUNNING_AT_TICKS], (uint64_t)running);
    raise_peak(&run.stats->peak_running, (uint32_t)running);
    return retook;
}

static bool nothing_to_watch(void)
{
    return idle_p_count() == procs_now() && protocol_extra_ps() == 0;
}

/* The deep sleep, while every P is idle. Returns whether another thread ended it, as opposed to the
 * earliest timer. A monitor with the trait `max_tick_ns` has no use for the difference.
 *
 *     monitor                         idle_p_pop
 *     set monitor_sleeps_until        change the idle list
 *     read the idle list              read monitor_sleeps_until */
static bool sleep_while_idle(void)
{
    if (run.schedtrace_ns || !nothing_to_watch())
        return false;
    int64_t until = run.traits.max_tick_ns ? FOREVER : timers_earliest();
    int64_t left = until == FOREVER ? FOREVER : until - sl_now();
    if (left <= 0)
        return false;
    atomic_store(&sched.monitor_sleeps_until, until);
    SL_RACE_POINT();
    if (nothing_to_watch() && !atomic_load(&monitor.must_exit))
        note_wait_at_most(&monitor.wake, left);
    return atomic_exchange(&sched.monitor_sleeps_until, 0) == 0;
}

void monitor_end_deep_sleep(void)
{
    if (atomic_exchange(&sched.monitor_sleeps_until, 0))
        note_signal(&monitor.wake);
}

/* Go ends the deep sleep only for a system call, which all work but a timer's begins with. Work
 * from another thread or from io_uring does not, so here any busy P ends it, unless it is about to
 * end for a timer. The poller takes a P up to a millisecond before that. */
void monitor_note_busy_p(void)
{
    int64_t until = atomic_load(&sched.monitor_sleeps_until);
    if (until && (until == FOREVER || until - sl_now() > SL_MS))
        monitor_end_deep_sleep();
}

/* Go's rounds suit Go's slice. One of another length would be rounded up to them, so the monitor
 * also wakes when it ends. `now` is the time of the last round. */
static int64_t cut_to_slice(int64_t sleep_ns, int64_t now)
{
    int64_t left = monitor.first_slice_end - now;
    return run.slice_ns != GO_SLICE_NS && left < sleep_ns ? left : sleep_ns;
}

static void *monitor_main(void *unused)
{
    int64_t longest = run.traits.max_tick_ns ? run.traits.max_tick_ns : MAX_SLEEP_NS;
    int64_t sleep_ns = MIN_SLEEP_NS, now = sl_now();
    monitor.first_slice_end = now + run.slice_ns;
    for (int64_t idle_rounds = 0; !atomic_load(&monitor.must_exit); idle_rounds++) {
        if (idle_rounds <= ROUNDS_BEFORE_BACKOFF)
            sleep_ns = MIN_SLEEP_NS;
        else
            sleep_ns = 2 * sleep_ns < longest ? 2 * sleep_ns : longest;
        note_wait_at_most(&monitor.wake, cut_to_slice(sleep_ns, now));
        if (sleep_while_idle() && !run.traits.max_tick_ns)
            idle_rounds = -1;

        now = sl_now();
        struct sl_g_list ready = protocol.poll_for_monitor(now);
        gs_inject(NULL, &ready);
        if (watch_ps(now))
            idle_rounds = -1;
        if (run.policy.tick && run.policy.tick(now))
            protocol.wake_if_a_p_is_idle(NULL);
        schedtrace_if_due(now);
    }
    return unused;
}

void monitor_start(void)
{
    monitor.started = protocol_needs_monitor();
    if (!monitor.started)
        return;
    memset(monitor.seen, 0, sizeof monitor.seen);
    atomic_store(&monitor.must_exit, false);
    schedtrace_reset();
    helper_thread_start(&monitor.thread, monitor_main);
}

void monitor_stop(void)
{
    if (!monitor.started)
        return;
    atomic_store(&monitor.must_exit, true);
    note_signal(&monitor.wake);
    os_thread_join(monitor.thread);
}
