/* The interface between the runtime and a scheduling policy.
 *
 * A policy decides where a runnable G waits and which one runs next. The runtime owns the rest:
 * switching, parking, the monitor, the walk over steal victims, and each mechanism that a trait
 * selects. A runnable G is always in exactly one of the policy's queues or in the hands of one M.
 *
 * Ps are numbered from 0 to sl_procs() - 1, which can change, up to SL_MAX_PROCS.
 *
 * Hooks may run on a G's stack, in the middle of a switch. They may call the services below, those
 * of schedlab_os.h, and whatever only reads, counts, reports or allocates, such as sl_now,
 * sl_metric and sl_alloc. They must not park, start or wake a G, so they use no channel, timer,
 * socket or lock of schedlab.h. `tick` alone may do all that is open to "any thread". */
#ifndef SCHEDLAB_POLICY_H
#define SCHEDLAB_POLICY_H

#include "schedlab.h"

enum { SL_NO_P = -1 };

enum sl_put_reason {
    SL_PUT_SPAWNED,
    SL_PUT_WOKEN, /* by a channel, mutex, wait group or timer */
    SL_PUT_YIELDED,
    SL_PUT_PREEMPTED,
    SL_PUT_CALL_RETURNED, /* from a blocking call, and found no P */
    SL_PUT_BEHIND,        /* belongs behind the P's own work: from the poller or a mutex hand-off */
};

/* A G to run and where it came from. One from SL_FROM_SLOT inherits the current time slice.
 *
 * {NULL, SL_FROM_POLLER} has the runtime poll the sockets, queue the Gs that it finds and call
 * `take` again, which must then answer in earnest. Not for a policy with `one_lock`. */
struct sl_pick {
    struct sl_g *g; /* NULL if there is none */
    enum sl_counter source;
};

/* The answer of `swap`. */
struct sl_swap {
    struct sl_g *next;      /* NULL: it did nothing */
    _Atomic uint32_t *tail; /* the runtime adds one, with release, once the G has left its stack */
};

enum sl_forecast { SL_CALL_QUICK, SL_CALL_QUICK_BUT_TIME_IT, SL_CALL_SLOW };

/* The mechanisms that a policy runs on. Settings override the first five. Zero is today's Go.
 * Compiled policies embed this structure, so it cannot grow. */
struct sl_traits {
    enum sl_handoff {
        SL_HANDOFF_MONITOR,
        SL_HANDOFF_EAGER,
        SL_HANDOFF_LEND,
        SL_HANDOFF_NONE, /* a blocking call keeps its P to the end */
    } handoff;
    enum sl_wake { SL_WAKE_SPINNER, SL_WAKE_EACH } wake;
    enum sl_free_g { SL_FREE_G_PER_P, SL_FREE_G_GLOBAL } free_g;
    enum sl_cache { SL_CACHE_PER_P, SL_CACHE_PER_M } cache;
    enum sl_preempt { SL_PREEMPT_ON, SL_PREEMPT_OFF } preempt;

    bool one_lock;         /* one global queue: put and take run under the scheduler lock */
    bool no_stealing;      /* never call steal, though the policy has it */
    bool procs_up_to_cpus; /* keep no more Ps looking for work than there are CPUs */
    bool wait_for_threads; /* at the thread limit Gs wait, where Go dies */
    /* Dead Gs move between a P and the global list this many at a time. With more than Go's 32, a P
     * also keeps up to 64 batches of those that it both spawned and ran. */
    unsigned free_g_batch;
    int64_t search_ns;   /* a spinner searches at least this long before it parks */
    int64_t max_tick_ns; /* the monitor backs off no further than this */
};

/* Promises that a policy may break on purpose. Those of safety cannot be waived. */
enum sl_waiver {
    SL_WAIVES_FAIRNESS = 1,          /* a G may wait for as long as others keep its P busy */
    SL_WAIVES_WORK_CONSERVATION = 2, /* a G may wait while a P is idle or in a blocking call */
};

struct sl_policy {
    const char *name, *summary;
    struct sl_traits traits;
    const struct sl_setting *settings; /* its own, beside the runtime's; may be NULL */

    /* Makes empty queues for a run, and may adjust the run's traits. sl_procs() is the P count
     * that was asked for. False means no memory. */
    bool (*init)(const struct sl_settings *settings, struct sl_traits *traits);

    /* Queues g. The caller holds P `p`, or passes SL_NO_P. */
    void (*put)(int p, struct sl_g *g, enum sl_put_reason why);

    /* The next G for the caller's P, which has started `tick` time slices. Never waits. */
    struct sl_pick (*take)(int p, uint32_t tick);

    /* Any thread. How many Gs wait on `p`, or in the global queue for SL_NO_P. It may be stale,
     * but is never 0 if a G stayed queued throughout the call: Ms rely on it before they park.
     * It may run under the scheduler lock. */
    size_t (*queued)(int p);

    /* ---- The rest is optional ---- */

    void (*fini)(void);

    /* Takes work from `victim` for `thief`, whose queue is empty. */
    struct sl_g *(*steal)(int thief, int victim, bool last_pass);

    /* Moves p's Gs to the global queue. Needed by any policy that keeps Gs on a P. The caller
     * holds `p`, but thieves may still be at work. */
    void (*release)(int p);

    /* Called by the monitor in each round. Returns true to have a thief woken. */
    bool (*tick)(int64_t now_ns);

    /* Any thread. Whether an idle thread should be woken to steal from `p`. Without this hook, any
     * queued G is reason enough, as in Go. Having it selects the hinted protocol: a put on a P's
     * own queue wakes a thread only if this says so. That can miss a wake-up, so `tick` is then
     * needed, and must return true while a G is left waiting. */
    bool (*worth_stealing)(int p);

    /* Both needed by SL_HANDOFF_LEND. A G that enters a call forecast as slow leaves its P to other
     * work, and carries on with an extra P on loan. */
    enum sl_forecast (*forecast_call)(struct sl_g *g);
    void (*call_took)(struct sl_g *g, int64_t ns); /* after any forecast but SL_CALL_QUICK */

    /* For an M whose G on loan has just stopped after a slow call, or yields between such calls:
     * any G that has waited, to run on the same loan. That saves putting this thread to sleep and
     * waking another. */
    struct sl_pick (*take_on_loan)(void);

    /* Any thread. The length that schedtrace prints for `p`; without it, `queued`. */
    size_t (*traced_length)(int p);

    /* Its place in a report's tables and legends, from 1, which also picks its style in charts.
     * With 0 it follows the policies that state one. */
    int rank;

    unsigned waives; /* any of enum sl_waiver, joined with | */

    /* Names for sl_count_own, and in the record: at most SL_MAX_OWN_COUNTERS, then NULL. */
    const char *const *counters;

    /* There are now `procs` Ps. Called after `init`, and after the `release` calls of each resize,
     * while no G runs. */
    void (*resized)(int procs);

    /* Any thread. Whether a thief could take a G from `p`, for a policy that keeps some Gs from
     * thieves. Like `queued`, it may be stale but must not miss such a G. Wake-ups stay Go's. */
    bool (*stealable)(int p);

    /* Whether one more thread may search for work, when `searching` do already, which is at least
     * one. Without it, up to half of the busy Ps search. */
    bool (*may_search)(int searching);

    /* The P that `thief` tries at this step of a search, from 0, or SL_NO_P to give up. A search
     * must name every other P before that. `random` is drawn once for each search, from the run's
     * seed. It replaces Go's four passes, and `steal` is always told that the pass is the last. */
    int (*victim)(int thief, unsigned step, uint32_t random);

    /* Of the idle Ps, `waker` wakes the one that costs least, on the thread that last ran it if
     * that is free. A cost of 0 ends the look. It runs under a lock, and must take none. */
    unsigned (*wake_cost)(int waker, int idle);

    /* Whether to preempt `g`, which runs on `p`. Asked whenever it calls sl_preempt_check, or is
     * about to use a channel, lock, timer or socket in a way that could make it wait. */
    bool (*should_yield)(int p, struct sl_g *g);

    /* Two short cuts beside `worth_stealing`, which change nothing but speed. */

    /* `put` of a woken G on the caller's P. It may return false only if worth_stealing(p) would. */
    bool (*put_woken)(int p, struct sl_g *g);

    /* `take` and `put` in one, for a `g` that yields to a G of the P's own: see sl_ring_swap. */
    struct sl_swap (*swap)(int p, uint32_t tick, struct sl_g *g);
};

/* ---- Services for policies ---- */

/* A whole switch is some 200 instructions, so the order of a hook's branches shows. */
#define SL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The start of every G. A policy owns `next` while it holds the G, and `notes` always. */
struct sl_g_head {
    struct sl_g *next;
    uint32_t notes[2]; /* zero at spawn */
};

static inline struct sl_g_head *sl_g_head(struct sl_g *g)
{
    return (struct sl_g_head *)g;
}

static inline void sl_g_list_push(struct sl_g_list *list, struct sl_g *g)
{
    sl_g_head(g)->next = NULL;
    if (list->head)
        sl_g_head(list->tail)->next = g;
    else
        list->head = g;
    list->tail = g;
}

static inline struct sl_g *sl_g_list_pop(struct sl_g_list *list)
{
    struct sl_g *g = list->head;
    if (g)
        list->head = sl_g_head(g)->next;
    return g;
}

/* The scheduler lock, which also guards the idle Ms. Not for a policy with `one_lock`. */
void sl_scheduler_lock(void);
void sl_scheduler_unlock(void);

/* An array that grows, where Go has a linked list: taking a batch then chases no pointers through
 * other cores' caches while the lock is held. policies/global_queue.h has its operations. */
struct sl_global_queue {
    struct sl_g **slots;
    size_t room, head;     /* `room` is 0 or a power of two */
    _Atomic size_t length; /* written under the scheduler lock, and read without it */
};

/* A queue for the policy to use, empty at the start of each run. It shares a cache line with the
 * scheduler lock, as Go's does, so that a contended put moves one line between cores and not two.
 */
struct sl_global_queue *sl_global_queue(void);
void sl_global_queue_grow(struct sl_global_queue *queue); /* under the scheduler lock */

/* Under the scheduler lock. Starts fetching the first `count` Gs, which the caller will take. */
void sl_global_queue_prefetch(const struct sl_global_queue *queue, size_t count);

/* Starts fetching the stack of a G that the caller holds and will soon run. */
void sl_g_prefetch(struct sl_g *g);

unsigned sl_g_class(const struct sl_g *g); /* as given to sl_spawn_in_class; otherwise 0 */

/* In `take`: the G that is yielding or being preempted and is in no queue yet, or NULL. `take` may
 * return it, and it then carries on with no `put`. */
struct sl_g *sl_yielding(void);

/* For `take_on_loan`: whether loans now stand in for threads that blocked with no sl_block_begin.
 * The Ps may then be stuck, so no G should be kept for them. */
bool sl_loans_stand_in(void);

/* For a policy with `worth_stealing`: whether the P's thread is waiting for the lock of a channel,
 * or a similar lock inside the runtime. The scheduler lock does not count. */
bool sl_p_waits_for_lock(int p);

void sl_count(enum sl_counter counter); /* adds one, on the caller's P */
void sl_count_own(unsigned index);      /* the same, for one of the policy's `counters` */
bool sl_p_is_running(int p);            /* as opposed to idle or in a blocking call */

const struct sl_traits *sl_traits_in_force(void); /* of this run, as `init` left them */

/* For later runs: a call that a hook must not make ends the process with the hook's name, and
 * sl_alloc is safe in hooks. It slows each hook a little. The schedlab command turns it on for
 * `check`, and for a loaded file that uses such a function. */
void sl_guard_hooks(bool on);
void sl_refuse_in_hook(const char *what); /* ends the process, if a guarded hook is the caller */

/* Marks a window in which a race would show. Checked builds call the hook there, so that a stress
 * test can inject delays. */
extern void (*sl_race_hook)(void);
#ifdef SL_CHECKED
#define SL_RACE_POINT() (sl_race_hook ? sl_race_hook() : (void)0)
#else
#define SL_RACE_POINT() ((void)0)
#endif

/* ---- The registry ---- */

/* Makes a policy known, from its own file: SL_POLICY(my_policy); */
#define SL_POLICY(policy)                                                                          \
    __attribute__((constructor)) static void register_##policy(void)                               \
    {                                                                                              \
        SL_REGISTER_POLICY(policy);                                                                \
    }                                                                                              \
    extern int sl_policy_needs_a_semicolon

#ifdef SL_BUILT_IN
#define SL_REGISTER_POLICY(policy) sl_policy_register_built_in(&(policy))
#else
#define SL_REGISTER_POLICY(policy)                                                                 \
    sl_policy_register_sized(SL_ABI_VERSION, &(policy), sizeof(policy))
#endif

/* A built-in policy gives way to any other of its name, so that adding one breaks no plug-in. */
void sl_policy_register_built_in(const struct sl_policy *policy);
bool sl_policy_replaces_built_in(const struct sl_policy *policy);

/* struct sl_policy grows only at its end, so `size` tells which members a policy has. */
void sl_policy_register_sized(int abi_version, const struct sl_policy *policy, size_t size);

/* Takes the members up to `traced_length`, which are all that the first release had. */
void sl_policy_register(int abi_version, const struct sl_policy *policy);

/* A copy of a registered policy, with zero in the members that its own headers lacked. Read what
 * follows `traced_length` only from this. */
struct sl_policy sl_policy_in_full(const struct sl_policy *policy);

/* False, with the reason, if a registration since the last call was refused: another ABI version,
 * a bad or duplicate name, or a missing hook. */
bool sl_policy_registrations_ok(struct sl_error *error);

const struct sl_policy *sl_policy_at(size_t index); /* by name; NULL past the end */

struct sl_policy_choice {
    const struct sl_policy *policy;
    struct sl_settings settings;
    struct sl_traits traits; /* after the settings */
    char canonical[SL_MAX_SPEC];
};

bool sl_policy_choose(const char *spec, struct sl_policy_choice *choice, struct sl_error *error);

/* The most Gs that may run at once under this choice with `procs` Ps. */
int sl_policy_running_limit(const struct sl_policy_choice *choice, int procs);

#endif
