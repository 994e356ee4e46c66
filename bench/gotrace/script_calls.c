/* What a recording's system calls really did: how much of each was computing, and which ran under a
 * lock. The trace gives only their lengths. */
#include "gotrace/script_maker.h"

#include "util/alloc.h"

#define SHORTEST_WAIT_NS 8e3 /* a call that sleeps takes about this much CPU to do so */
#define ENOUGH_SAMPLES 10    /* that a site's time could have had, to judge it by them */
#define ALL_CPU 0.8          /* a share of a site's time that differs from 1 only by chance */

/* ---- Computing or waiting ---- */

/* A call computes for up to its site's cap, and waits for the rest: so of a site's reads, the quick
 * ones are those from the page cache. This is the cap that makes `cpu_ns` over the chosen sites. */
static double cap_that_gives(const struct maker *m, const bool *chosen, double cpu_ns)
{
    enum { HALVINGS = 12 };
    double low = 1e2;
    double high = 1e10;
    for (int i = 0; i < HALVINGS; i++) {
        double cap = sqrt(low * high);
        double sum = 0;
        FOR_EACH_STEP(at, &m->in)
            if (at->step.action == STEP_CALL && chosen[at->step.target] && is_replayed(m, at))
                sum += fmin(at->step.ns, cap);
        *(sum < cpu_ns ? &low : &high) = cap;
    }
    return high;
}

/* False if the chosen sites took too little time for the samples to say. */
static bool cap_by_samples(const struct maker *m, const bool *chosen, double *cap)
{
    double ns = 0;
    double cpu_ns = 0;
    for (uint32_t site = 0; site < m->in.site_count; site++) {
        ns += chosen[site] ? m->calls[site].ns : 0;
        cpu_ns += chosen[site] ? m->in.sites[site].samples * SAMPLE_NS : 0;
    }
    if (m->in.samples == 0 || ns < ENOUGH_SAMPLES * SAMPLE_NS)
        return false;
    *cap = cpu_ns >= ALL_CPU * ns ? INFINITY : cap_that_gives(m, chosen, cpu_ns);
    return true;
}

/* NaN if the name of the call does not say. */
static double cap_by_name(enum site_kind kind)
{
    if (kind == SITE_SOCKET || kind == SITE_SOCKET_WRITE)
        return INFINITY;
    return kind == SITE_SLEEP ? SHORTEST_WAIT_NS : NAN;
}

/* With every CPU busy, a call that mostly computes spends the rest of its time waiting for one. */
static bool only_lacked_a_cpu(const struct maker *m, uint32_t site)
{
    return m->in.samples * SAMPLE_NS >= ALL_CPU * m->in.procs * m->ns &&
           m->in.sites[site].samples * SAMPLE_NS >= 0.4 * m->calls[site].ns;
}

/* Sites that nothing else decides share a cap. Without samples, they may at the most have used all
 * the CPU that goroutines did not. */
void script_split_calls(struct maker *m)
{
    enum { LEAST_SHARE_DIVISOR = 64 }; /* each site that stands alone costs passes over the steps */
    AUTO_FREE double *caps = xcalloc(m->in.site_count, sizeof *caps);
    AUTO_FREE bool *chosen = xcalloc(m->in.site_count, sizeof *chosen);
    for (uint32_t site = 0; site < m->in.site_count; site++) {
        caps[site] = cap_by_name(m->in.sites[site].kind);
        chosen[site] = true;
        if (!isinf(caps[site]) && m->calls[site].ns >= m->weight / LEAST_SHARE_DIVISOR &&
            m->calls[site].ns >= ENOUGH_SAMPLES * SAMPLE_NS)
            cap_by_samples(m, chosen, &caps[site]);
        chosen[site] = false;
    }
    for (uint32_t site = 0; site < m->in.site_count; site++)
        chosen[site] = isnan(caps[site]);
    double shared[SCRIPT_READINGS] = {[HOPEFUL] = SHORTEST_WAIT_NS};
    if (cap_by_samples(m, chosen, &shared[CAUTIOUS]))
        shared[HOPEFUL] = shared[CAUTIOUS];
    else
        shared[CAUTIOUS] =
            fmax(SHORTEST_WAIT_NS, cap_that_gives(m, chosen, m->in.procs * m->ns - m->running_ns));
    FOR_EACH_STEP(at, &m->in) {
        struct script_step *step = &at->step;
        if (!is_call(m, at))
            continue;
        for (size_t i = 0; i < SCRIPT_READINGS; i++)
            step->wait_ns[i] =
                (float)fmax(0, step->ns - (chosen[step->target] ? shared[i] : caps[step->target]));
        if (only_lacked_a_cpu(m, step->target)) {
            step->ns -= step->wait_ns[CAUTIOUS];
            step->wait_ns[CAUTIOUS] = step->wait_ns[HOPEFUL] = 0;
        }
        enum site_kind kind = m->in.sites[step->target].kind;
        if (kind == SITE_FILE || kind == SITE_FILE_READ || kind == SITE_FILE_SYNC)
            m->facts.file_waits += step->wait_ns[CAUTIOUS] / m->ns;
        m->facts.doubtful_calls += (step->wait_ns[HOPEFUL] - step->wait_ns[CAUTIOUS]) / m->ns;
    }
}

/* ---- Locks ---- */

static bool lock_would_hold(const struct maker *m, uint32_t lock)
{
    int64_t free_since = 0;
    FOR_EACH_STEP(at, &m->in) {
        if (!is_call(m, at) || m->calls[at->step.target].lock != lock)
            continue;
        if (at->time - (int64_t)at->step.ns < free_since)
            return false;
        free_since = at->time;
    }
    return true;
}

/* A trace shows a mutex only when somebody waits for it. A site is taken to be under one if that
 * happened during its calls, and no two of them ever overlapped. */
void script_find_locks(struct maker *m)
{
    enum { LEAST_CALLS = 20, LEAST_CONTENDED = 3, LEAST_SHARE_DIVISOR = 100 };
    for (uint32_t site = 1; site < m->in.site_count; site++) {
        struct call_site *call = &m->calls[site];
        if (call->calls < LEAST_CALLS || m->in.sites[site].contended < LEAST_CONTENDED ||
            call->ns < m->ns / LEAST_SHARE_DIVISOR)
            continue;
        for (call->lock = 1; call->lock < SCRIPT_LOCKS && !lock_would_hold(m, call->lock);)
            call->lock++;
        call->lock %= SCRIPT_LOCKS;
    }
}
