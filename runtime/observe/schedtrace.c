/* Go 1.26's SCHED line, field for field. */
#include "observe/schedtrace.h"

#include "sched/scheduler.h"

#include <inttypes.h>
#include <stdlib.h>

static int64_t first_line, last_line;

void schedtrace_reset(void)
{
    first_line = last_line = 0;
}

static void write_line(FILE *out, int64_t now)
{
    sched_lock(NULL);
    int idle_ms = sched.idle_m_count;
    sched_unlock();
    int procs = procs_now();
    fprintf(out,
            "SCHED %" PRId64 "ms: gomaxprocs=%d idleprocs=%d threads=%u spinningthreads=%d "
            "needspinning=%d idlethreads=%d runqueue=%zu [",
            (now - first_line) / SL_MS, procs, idle_p_count(), atomic_load(&run.stats->threads),
            atomic_load(&sched.spinning), atomic_load(&sched.need_spinning), idle_ms,
            run.policy.queued(SL_NO_P));
    for (int p = 0; p < procs; p++)
        fprintf(out, " %zu",
                (run.policy.traced_length ? run.policy.traced_length : run.policy.queued)(p));
    fputs(" ] schedticks=[", out);
    for (int p = 0; p < procs; p++)
        fprintf(out, " %u", load_relaxed(&run.ps[p].tick));
    fputs(" ]\n", out);
}

void schedtrace_if_due(int64_t now)
{
    if (!run.schedtrace_ns || (last_line && now - last_line < run.schedtrace_ns))
        return;
    if (!first_line)
        first_line = now;
    last_line = now;
    /* Composed first, so that it reaches standard error in one piece. */
    char *line = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&line, &length);
    if (!out)
        return;
    write_line(out, now);
    if (fclose(out) == 0)
        fputs(line, stderr);
    free(line);
}
