/* Guarded hooks. A hook runs in the middle of a switch and often under a lock, so a call that
 * preempts, parks or wakes a G would wreck the scheduler in some later, unrelated place.
 *
 * A guard hides the M's P for the length of the hook. Each such call already tests for a P, and
 * finds out on that slow path that it is in a hook: sl_alloc then skips its preemption point, and
 * the others end the run with the hook's name. So a policy that is not guarded pays nothing.
 *
 * `tick` has no guard. The monitor calls it with no lock, like any thread outside the runtime. */
#include "sched/scheduler.h"

static bool wanted;
static struct sl_policy bare, guarded;

void sl_guard_hooks(bool on)
{
    wanted = on;
}

void sl_refuse_in_hook(const char *what)
{
    const struct m *m = current_m();
    if (m && m->hook.name)
        runtime_fatal("a hook made a call that policy.h rules out", "the `%s` hook of %s called %s",
                      m->hook.name, bare.name, what);
}

/* A thread that is no M gets `stand_in`, to carry the mark. */
static struct m *enter(const char *name, bool under_lock, struct m *stand_in)
{
    struct m *m = current_m();
    if (!m) {
        m = stand_in;
        *m = (struct m){.id = NO_M};
        os_set_thread_pointer(m);
    }
    if (m->hook.name)
        sl_refuse_in_hook(A_WAKING_CALL);
    m->hook = (struct guarded_hook){.name = name, .p = m->p, .under_lock = under_lock};
    if (m->hook.p)
        m->p = NULL;
    return m;
}

static void leave(struct m **entered)
{
    struct m *m = *entered;
    if (m->hook.p)
        m->p = m->hook.p;
    m->hook = (struct guarded_hook){0};
    if (m->id == NO_M)
        os_set_thread_pointer(NULL);
}

/* X(result, hook, parameters, arguments, whether the scheduler lock may be held) */
#define HOOKS(X)                                                                                   \
    X(bool, init, (const struct sl_settings *s, struct sl_traits *t), (s, t), false)               \
    X(void, put, (int p, struct sl_g *g, enum sl_put_reason why), (p, g, why), false)              \
    X(struct sl_pick, take, (int p, uint32_t tick), (p, tick), false)                              \
    X(size_t, queued, (int p), (p), true)                                                          \
    X(void, fini, (void), (), false)                                                               \
    X(struct sl_g *, steal, (int thief, int from, bool last), (thief, from, last), false)          \
    X(void, release, (int p), (p), false)                                                          \
    X(bool, worth_stealing, (int p), (p), false)                                                   \
    X(enum sl_forecast, forecast_call, (struct sl_g * g), (g), false)                              \
    X(void, call_took, (struct sl_g * g, int64_t ns), (g, ns), false)                              \
    X(struct sl_pick, take_on_loan, (void), (), false)                                             \
    X(size_t, traced_length, (int p), (p), false)                                                  \
    X(void, resized, (int procs), (procs), false)                                                  \
    X(bool, stealable, (int p), (p), false)                                                        \
    X(bool, may_search, (int searching), (searching), false)                                       \
    X(int, victim, (int thief, unsigned step, uint32_t random), (thief, step, random), false)      \
    X(unsigned, wake_cost, (int waker, int idle), (waker, idle), true)                             \
    X(bool, should_yield, (int p, struct sl_g *g), (p, g), false)                                  \
    X(bool, put_woken, (int p, struct sl_g *g), (p, g), false)                                     \
    X(struct sl_swap, swap, (int p, uint32_t tick, struct sl_g *g), (p, tick, g), false)

#define DEFINE_GUARD(result, hook, parameters, arguments, under_lock)                              \
    static result guarded_##hook parameters                                                        \
    {                                                                                              \
        struct m stand_in;                                                                         \
        __attribute__((cleanup(leave), unused)) struct m *m = enter(#hook, under_lock, &stand_in); \
        return bare.hook arguments;                                                                \
    }
HOOKS(DEFINE_GUARD) /* NOLINT(readability-avoid-return-with-void-value) */

void guard_hooks_if_wanted(void)
{
    if (!wanted)
        return;
    bare = guarded = run.policy;
#define INSTALL_GUARD(result, hook, ...) guarded.hook = bare.hook ? guarded_##hook : NULL;
    HOOKS(INSTALL_GUARD)
    run.policy = guarded;
    run.chosen = &guarded;
}
