/* How many loans there should be, judged by what the kernel says of their threads.
 *
 * Too few: a G can block without saying so, in a page fault or a bare system call. Its P cannot be
 * taken, since the thread may wake at any instruction. So when the monitor finds such a thread
 * asleep while work waits, it lends Ps to stand-ins: threads that run waiting Gs. For as long as it
 * keeps finding one, any loan may go on from G to G, and more are added until the CPUs are full.
 *
 * Too many: once the CPUs are full, more threads only move the wait from the policy's queues, which
 * keep order, to the kernel's, which do not. When a few loans in a row are all found awake, some
 * loans end in place of taking up another G.
 *
 * A program that asked for more Ps than CPUs gets up to that many stand-ins, full CPUs or not, as
 * it would get Ps in Go. A disk serves a deeper queue in larger batches, at less CPU for each read.
 *
 * Rejected designs:
 *
 *   - Judge by a thread's CPU time alone. One that waits for a CPU, or is throttled, uses none
 *     either, and more threads would make that worse.
 *   - Ask about every thread in each round. An answer takes microseconds. */
#include "io/timer.h"
#include "sched/scheduler.h"

#include <limits.h>

#define LOOK_PERIOD_NS SL_MS
#define LEASE_NS (10 * SL_MS) /* stand-ins outlast the last sight of a blocked thread by this */
#define ENDING_GAP_NS (200 * SL_US) /* for each P: hand-offs of 10 us then cost it 5% */
#define CPU_WINDOW_NS (8 * SL_MS)   /* the process's CPU time lags by up to a tick of the kernel */
#define FULL_SHARE 0.95             /* of the Ps' CPUs */
#define BUSY_SHARE 0.8 /* of one CPU: a thread that has used this much is not asked about */
enum { PS_PER_LOOK = 8, LOANS_PER_LOOK = 4, CROWDED_LOOKS = 8 };

/* Steps of one look, as shares of the loans: new stand-ins, and the changes of `most_loans`. */
enum { STEP_ONE_IN = 8, FALL_ONE_IN = 4, RISE_ONE_IN = 16 };

static struct {
    _Alignas(2 * SL_CACHE_LINE) _Atomic bool standing_in;
    _Atomic bool went_on;   /* a loan has taken up another G since the last look */
    _Atomic bool crowded;   /* at the last look */
    _Atomic int most_loans; /* beyond this, a loan ends with its G's turn */
    _Alignas(2 * SL_CACHE_LINE) _Atomic int64_t next_ending;
} shared;

/* The monitor's. */
static struct watch {
    int64_t next_look, lease_ends, window_began, cpu_before;
    unsigned next_p, next_loan;
    int blocked_before, awake_looks;
    bool cpus_are_full, work_waits;
} watch;

void stand_ins_reset(void)
{
    watch = (struct watch){0};
    atomic_store(&shared.standing_in, false);
    atomic_store(&shared.crowded, false);
    atomic_store(&shared.most_loans, INT_MAX);
    atomic_store(&shared.next_ending, 0);
}

bool sl_loans_stand_in(void)
{
    return load_relaxed(&shared.standing_in);
}

bool stand_ins_saw_a_crowd(void)
{
    return load_relaxed(&shared.crowded);
}

bool stand_ins_too_many_loans(void)
{
    int most = load_relaxed(&shared.most_loans);
    return most < INT_MAX && protocol_extra_ps() > most;
}

/* The Ps go on lending, so each loan that is ended costs a hand-off later. With short calls that
 * could be one for every call, and the threads that it wakes would keep the CPUs looking crowded.
 * So endings are paced. Two threads may race to the same one, which is harmless. */
static bool may_end_a_loan(void)
{
    int64_t now = sl_now(), due = load_relaxed(&shared.next_ending);
    if (now < due)
        return false;
    if (due < now - LOOK_PERIOD_NS)
        due = now - LOOK_PERIOD_NS;
    store_relaxed(&shared.next_ending, due + ENDING_GAP_NS / procs_now());
    return true;
}

bool stand_ins_loan_is_surplus(void)
{
    if (!load_relaxed(&shared.went_on))
        store_relaxed(&shared.went_on, true);
    return stand_ins_too_many_loans() && may_end_a_loan();
}

/* How long a loan may run one G that makes no call. */
int64_t stand_ins_slice(int64_t usual_ns)
{
    if (!sl_loans_stand_in() || stand_ins_too_many_loans())
        return usual_ns;
    return watch.work_waits ? run.slice_ns : FOREVER;
}

/* NULL until its thread has started. */
static struct m *holder_of(struct p *p)
{
    struct m *m = load_acquire(&p->holder);
    return m && load_acquire(&m->task) ? m : NULL;
}

/* A thread that waits for the scheduler lock is asleep too, but another would only join it. On
 * full CPUs it can sleep on for milliseconds after the lock is free, as can one that has been given
 * a P and not yet been woken. */
static bool is_blocked_silently(struct p *p, const struct m *m)
{
    return load_relaxed(&p->state) == P_RUNNING && holder_of(p) == m &&
           !load_relaxed(&m->waits_in_runtime) && load_relaxed(&sched.lock.state) == 0;
}

static bool has_been_busy(struct m *m, int64_t now)
{
    int64_t used = os_thread_cpu_ns(m->thread);
    bool busy = (double)(used - m->seen_cpu_ns) >= BUSY_SHARE * (double)(now - m->seen_at);
    m->seen_cpu_ns = used;
    m->seen_at = now;
    return busy;
}

/* Among the next few regular Ps. */
static int count_blocked_ps(int64_t now)
{
    int blocked = 0;
    for (int i = 0, procs = procs_now(); i < procs && i < PS_PER_LOOK; i++) {
        struct p *p = &run.ps[watch.next_p++ % (unsigned)procs];
        struct m *m = load_relaxed(&p->state) == P_RUNNING ? holder_of(p) : NULL;
        blocked += m && !has_been_busy(m, now) && os_task_is_asleep(load_relaxed(&m->task)) &&
                   is_blocked_silently(p, m);
    }
    return blocked;
}

enum loan_sample { NO_LOAN_SEEN, ALL_AWAKE, ONE_ASLEEP, ONE_BLOCKED_SILENTLY };

static enum loan_sample sample_loans(void)
{
    int awake = 0;
    for (int i = 0, made = lending_loans_made(); i < made && awake < LOANS_PER_LOOK; i++) {
        struct p *p = &run.ps[SL_MAX_PROCS + watch.next_loan++ % (unsigned)made];
        struct m *m = load_relaxed(&p->state) >= P_RUNNING ? holder_of(p) : NULL;
        if (m && os_task_is_asleep(load_relaxed(&m->task)))
            return is_blocked_silently(p, m) ? ONE_BLOCKED_SILENTLY : ONE_ASLEEP;
        awake += m != NULL;
    }
    return awake ? ALL_AWAKE : NO_LOAN_SEEN;
}

static void watch_cpu_use(int64_t now)
{
    int64_t window = now - watch.window_began;
    if (window < CPU_WINDOW_NS)
        return;
    int64_t used = os_process_cpu_ns();
    watch.cpus_are_full =
        (double)(used - watch.cpu_before) >= FULL_SHARE * procs_now() * (double)window;
    watch.cpu_before = used;
    watch.window_began = now;
}

/* With a P idle, the usual wake-ups see to them. */
static int count_waiting_gs(void)
{
    if (idle_p_count() > 0)
        return 0;
    size_t waiting = run.policy.queued(SL_NO_P);
    for (int p = 0, procs = procs_now(); p < procs && waiting < SL_MAX_LOANS; p++)
        waiting += run.policy.queued(p);
    return waiting < SL_MAX_LOANS ? (int)waiting : SL_MAX_LOANS;
}

static bool timers_are_stuck(int64_t now)
{
    return idle_p_count() == 0 && timers_earliest() <= now;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

static bool has_fewer_ps_than_asked(void)
{
    return procs_now() + protocol_extra_ps() < load_relaxed(&run.procs_asked);
}

static void add_stand_ins(int64_t now, int blocked, enum loan_sample sample)
{
    if (blocked > 0 && timers_are_stuck(now)) {
        struct sl_g_list due = {0};
        timers_take_all_due(&due);
        gs_inject(NULL, &due);
    }
    watch_cpu_use(now);
    int loans = protocol_extra_ps(), wanted = blocked - loans;
    bool more_may_help = has_fewer_ps_than_asked() || (!watch.cpus_are_full && sample != ALL_AWAKE);
    if (more_may_help && (blocked || sample == ONE_BLOCKED_SILENTLY))
        wanted = blocked + 1 + loans / STEP_ONE_IN;
    wanted = least(wanted, count_waiting_gs());
    if (wanted > 0 && load_relaxed(&shared.most_loans) < loans + wanted)
        store_relaxed(&shared.most_loans, loans + wanted);
    while (wanted > 0 && lending_start_stand_in())
        wanted--;
}

/* The limit falls faster than it rises, since a crowded machine also delays the monitor. */
static void limit_loans(bool crowded, int beyond_need)
{
    int before = load_relaxed(&shared.most_loans), loans = protocol_extra_ps(), most = before;
    if (crowded)
        most = least(most, loans - 1 - beyond_need / FALL_ONE_IN);
    else if (most < INT_MAX)
        most = most > 4 * (loans + procs_now()) ? INT_MAX : most + 1 + most / RISE_ONE_IN;
    if (stand_ins_saw_a_crowd() != crowded)
        store_relaxed(&shared.crowded, crowded);
    if (most != before)
        store_relaxed(&shared.most_loans, most);
}

/* A disk ends many reads at once, so one look says little about stand-ins. */
static bool loans_are_crowded(enum loan_sample sample, bool standing_in)
{
    watch.awake_looks = sample == ALL_AWAKE ? watch.awake_looks + 1 : 0;
    if (!standing_in)
        return watch.awake_looks > 0;
    return watch.awake_looks >= CROWDED_LOOKS && watch.cpus_are_full &&
           procs_now() + protocol_extra_ps() > load_relaxed(&run.procs_asked);
}

void stand_ins_watch(int64_t now)
{
    if (now < watch.next_look || !run.policy.take_on_loan)
        return;
    /* The stand-ins themselves keep the monitor from its CPU, and a look missed proves nothing. */
    if (sl_loans_stand_in() && protocol_extra_ps() > 0)
        watch.lease_ends += now - watch.next_look;
    watch.next_look = now + LOOK_PERIOD_NS;
    watch.work_waits = count_waiting_gs() > 0 || timers_are_stuck(now);
    bool standing_in = sl_loans_stand_in() && (watch.work_waits || protocol_extra_ps() > 0);
    /* A policy that dies at the thread limit must not be taken there by a guess. */
    bool may_add = run.traits.wait_for_threads && (watch.work_waits || standing_in);
    int blocked = may_add ? count_blocked_ps(now) : 0;
    int beyond_need = protocol_extra_ps() - (standing_in ? blocked : 2 * procs_now());
    bool went_on = load_relaxed(&shared.went_on) && atomic_exchange(&shared.went_on, false);
    bool may_be_too_many =
        beyond_need > 0 && (went_on || watch.work_waits || callers_are_waiting());
    enum loan_sample sample = standing_in || may_be_too_many ? sample_loans() : NO_LOAN_SEEN;

    /* It takes two sights in a row to begin, since any lock can put a thread to sleep briefly. */
    if (standing_in ? blocked || sample == ONE_BLOCKED_SILENTLY : blocked && watch.blocked_before)
        watch.lease_ends = now + LEASE_NS;
    watch.blocked_before = blocked;
    limit_loans(loans_are_crowded(sample, standing_in) && beyond_need > 0, beyond_need);
    if (sl_loans_stand_in() != (now < watch.lease_ends))
        store_relaxed(&shared.standing_in, now < watch.lease_ends);
    if (now < watch.lease_ends)
        add_stand_ins(now, blocked, sample);
}
