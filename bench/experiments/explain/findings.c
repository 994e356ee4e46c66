#include "experiments/explain/findings.h"

#include "report/escape.h"
#include "util/alloc.h"
#include "util/text_buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where a figure becomes a trouble. These are judgements, and docs/gomaxprocs.md lists them. */
#define SLOW_WAIT_NS 1e6      /* at the 99th percentile... */
#define LONG_QUEUE 0.25       /* ...with this many goroutines waiting for each P, on average */
#define VERY_SLOW_WAIT_NS 1e8 /* there, with any queue */
#define STARVED_WAIT_NS 1e9   /* any one wait */
#define MUCH_HELD 0.10        /* of the Ps' time */
#define MUCH_MISSED 0.10      /* likewise */
#define MUCH_IN_SLICES 0.25   /* likewise */
#define MUCH_COLLECTING 0.15  /* likewise */
#define MUCH_LOCKED_OUT 0.20  /* likewise */
#define MUCH_STOPPED 0.05     /* of the time */
#define LONG_PAUSE_NS 1e7     /* or any one pause */
#define MANY_MORE_THREADS 100 /* than Ps */
#define LITTLE_CPU 0.70       /* of the time that goroutines seemed to run */
#define FULL 0.80             /* of the Ps, or of the CPUs */

/* Fewer CPU samples than this could be chance: those seen, and those due to running goroutines. */
enum { MIN_SAMPLES = 10, MIN_SAMPLES_DUE = 50 };

#define TRY_TUNE "schedlab tune -- PROGRAM"

struct subject {
    const struct tally *tally;
    int cpus;
};

enum call_kind { CALLS_UNKNOWN, CALLS_COMPUTE, CORES_FULL, CALLS_WAIT };
enum verdict { NOTHING_TO_SAY, FINE, TROUBLE };

const char *use_words(enum level use)
{
    static const char *const words[P_USES] = {
        [P_IDLE] = "idle",
        [P_PROGRAM] = "running goroutines",
        [P_CALL] = "in system calls",
        [P_COLLECTOR] = "collecting garbage",
        [P_IDLE_COLLECTOR] = "collecting in spare time",
        [P_SCHEDULER] = "switching or seeking work",
        [P_STOPPED] = "stopped with the world",
    };
    return words[use];
}

bool is_profiled(const struct tally *tally)
{
    return tally->samples >= MIN_SAMPLES && tally->sampled_ns >= 0.7 * tally->ns;
}

static double share_of(const struct tally *tally, enum level level)
{
    return tally->total[level] / tally->total[PROCS];
}

static struct words counted(uint64_t count, const char *noun)
{
    return words_of("%s %s%s", count_words((double)count).text, noun, plural((double)count));
}

static struct words times_words(uint64_t count)
{
    return count == 1 ? words_of("once") : counted(count, "time");
}

static struct words mean_words(const struct tally *tally, double ns)
{
    return words_of("%.*f", ns < 10 * tally->ns ? 2 : 0, ns / tally->ns);
}

/* Writes a sentence that names the site with the most of a figure, if any has it. */
static void name_top_site(const struct tally *tally, enum site_figure figure, const char *of_what,
                          FILE *out)
{
    const struct site *top = NULL;
    if (sites_top(&tally->sites, figure, &top, 1) == 0)
        return;
    double sum = 0;
    for (size_t i = 0; i < tally->sites.index_of_hash.count; i++)
        sum += tally->sites.all[i]->figures[figure];
    fprintf(out, " Of %s, %s came from %s.", of_what, share_words(top->figures[figure] / sum).text,
            top->name);
}

static double running_ns(const struct tally *tally)
{
    return tally->total[P_PROGRAM] + tally->total[P_COLLECTOR] + tally->total[P_IDLE_COLLECTOR];
}

/* At most, since it counts every sample. Those in calls cannot be left out: where calls last about
 * a microsecond, they get most of the samples of the code between them. */
static double cpu_while_running(const struct tally *tally)
{
    return (double)tally->samples * CPU_SAMPLE_NS / running_ns(tally);
}

static bool lacks_cores(const struct tally *tally)
{
    return is_profiled(tally) && running_ns(tally) >= MIN_SAMPLES_DUE * CPU_SAMPLE_NS &&
           cpu_while_running(tally) < LITTLE_CPU;
}

static bool waits_are_long(const struct tally *tally)
{
    double p99 = (double)latency_at(&tally->waits, 990);
    return (p99 >= SLOW_WAIT_NS && share_of(tally, GS_RUNNABLE) >= LONG_QUEUE) ||
           p99 >= VERY_SLOW_WAIT_NS || (double)tally->waits.max_ns >= STARVED_WAIT_NS;
}

/* At the site that held Ps longest. Over all calls, one that blocks for ever would outweigh it. */
static double cpu_in_calls(const struct tally *tally)
{
    const struct site *top = NULL;
    if (sites_top(&tally->sites, SITE_HELD_NS, &top, 1) == 0)
        return NAN;
    return fmin(1, top->figures[SITE_SAMPLES] * CPU_SAMPLE_NS / top->figures[SITE_CALL_NS]);
}

/* A P in a call is a loss only if the call waits, and a core is free for other work. */
static enum call_kind kind_of_calls(struct subject subject)
{
    const struct tally *tally = subject.tally;
    if (!is_profiled(tally))
        return CALLS_UNKNOWN;
    double cpus = subject.cpus ? subject.cpus : tally->procs;
    if (cpu_in_calls(tally) >= 0.5)
        return CALLS_COMPUTE;
    bool full = (double)tally->samples * CPU_SAMPLE_NS >= FULL * cpus * tally->ns;
    return full || lacks_cores(tally) ? CORES_FULL : CALLS_WAIT;
}

static enum verdict judge_busy(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    struct words procs = tally->fewest_procs == tally->most_procs
                             ? words_of("%d", tally->procs)
                             : mean_words(tally, tally->total[PROCS]);
    fprintf(out, "On average %s of %s were in use. They spent %s of their time %s",
            mean_words(tally, tally->total[PROCS] - tally->total[P_IDLE]).text, procs.text,
            share_words(share_of(tally, P_PROGRAM)).text, use_words(P_PROGRAM));
    for (enum level use = P_PROGRAM + 1; use < P_USES; use++)
        if (share_of(tally, use) >= 0.01)
            fprintf(out, ", %s %s", share_words(share_of(tally, use)).text, use_words(use));
    fprintf(out, " and %s idle.", share_words(share_of(tally, P_IDLE)).text);
    if (share_of(tally, P_PROGRAM) >= FULL && !lacks_cores(tally))
        fputs(" To go faster it needs less work, which a CPU profile can find, or more cores.",
              out);
    else if (share_of(tally, P_IDLE) >= 1 - FULL && share_of(tally, GS_RUNNABLE) < LONG_QUEUE)
        fputs(" With Ps to spare and little waiting, more Ps are unlikely to help.", out);
    return FINE;
}

static enum verdict judge_waits(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    const struct latencies *waits = &tally->waits;
    if (waits->count == 0) {
        fputs("No goroutine waited to run.", out);
        return FINE;
    }
    fprintf(out,
            "A goroutine that was ready to run waited %s at the median, %s at the 99th percentile "
            "and %s at most, over %s. On average %s were waiting.",
            duration_words((double)latency_at(waits, 500)).text,
            duration_words((double)latency_at(waits, 990)).text,
            duration_words((double)waits->max_ns).text, counted(waits->count, "wait").text,
            mean_words(tally, tally->total[GS_RUNNABLE]).text);
    if (!waits_are_long(tally))
        return FINE;
    if (share_of(tally, PROCS_HELD) >= MUCH_HELD)
        fputs(" Start with the system calls, which held Ps meanwhile.", out);
    else if (share_of(tally, P_IDLE) < 1 - FULL)
        fputs(
            " There was more work than Ps. Try running fewer goroutines at once, with a pool or a "
            "semaphore, or give the program more cores.",
            out);
    else
        fputs(
            " Yet Ps were idle at times, so either the work came in bursts or the kernel was slow "
            "to run the threads. Try spreading the bursts, and look for a CPU quota.",
            out);
    return TROUBLE;
}

static void advise_on_calls(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    enum call_kind kind = kind_of_calls(subject);
    if (kind == CALLS_UNKNOWN) {
        fputs(" More Ps help if those calls wait, as for a disk, and not if they compute, as for a "
              "cached file. To tell, record with the CPU profiler on, or measure: " TRY_TUNE,
              out);
        return;
    }
    fprintf(
        out,
        " By %s, the calls there were on a CPU for %s of their time, and the program used %s CPUs",
        counted(tally->samples, "CPU sample").text, share_words(cpu_in_calls(tally)).text,
        mean_words(tally, (double)tally->samples * CPU_SAMPLE_NS).text);
    if (subject.cpus)
        fprintf(out, " of its %d.", subject.cpus);
    else
        fprintf(out, " of the %d that GOMAXPROCS suggests (--cpus corrects that).", tally->procs);
    if (kind == CALLS_WAIT)
        fputs(" So the calls wait and leave cores unused, unless other programs had them. Try a "
              "higher GOMAXPROCS: " TRY_TUNE,
              out);
    else if (kind == CORES_FULL && lacks_cores(tally))
        fputs(" The calls wait, but running goroutines were already short of cores, so more Ps may "
              "not help. Give it more CPU first.",
              out);
    else
        fprintf(out,
                " So %s, and more Ps on the same cores will not help. Try fewer calls, with "
                "buffers or batches.",
                kind == CALLS_COMPUTE ? "the calls mostly compute" : "it had little CPU to spare");
}

static enum verdict judge_calls(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    fprintf(out,
            "There %s %s. For %s of their time, Ps sat in a system call or in C code while "
            "goroutines waited to run.",
            tally->calls == 1 ? "was" : "were", counted(tally->calls, "call").text,
            share_words(share_of(tally, PROCS_HELD)).text);
    if (share_of(tally, PROCS_HELD) < MUCH_HELD)
        return FINE;
    name_top_site(tally, SITE_HELD_NS, "that time", out);
    advise_on_calls(subject, out);
    return TROUBLE;
}

static enum verdict judge_retakes(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    if (tally->retakes == 0)
        fputs("The monitor (sysmon) took no P back from a call.", out);
    else
        fprintf(out, "The monitor (sysmon) took a P back from a call %s, on average %s into it.",
                times_words(tally->retakes).text,
                duration_words(tally->call_ns_before_retakes / (double)tally->retakes).text);
    if (tally->other_steals > 0)
        fprintf(out, " Other threads did so %s, as when they came back from a call of their own.",
                times_words(tally->other_steals).text);
    return FINE;
}

static enum verdict judge_backoff(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    double share = tally->missed_ns / tally->total[PROCS];
    if (share < MUCH_MISSED)
        return NOTHING_TO_SAY;
    fprintf(out,
            "The monitor retook no P for up to %s, although %s kept a wanted P for over 150 us "
            "each: %s of the Ps' time. It had probably backed off to a look every 10 ms, and then "
            "it never sees a shorter call twice.",
            duration_words(tally->longest_without_retake_ns).text,
            counted(tally->missed_calls, "call").text, share_words(share).text);
    enum call_kind kind = kind_of_calls(subject);
    if (kind == CALLS_COMPUTE || kind == CORES_FULL) {
        fputs(" That cost little here, since the cores had work.", out);
        return FINE;
    }
    fputs(" Go has no setting for this. If the calls wait, try a higher GOMAXPROCS, so that fewer "
          "Ps need to be retaken.",
          out);
    return TROUBLE;
}

static enum verdict judge_preemptions(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    if (tally->preemptions == 0) {
        fputs("No goroutine was preempted.", out);
        return FINE;
    }
    fprintf(
        out,
        "Goroutines were preempted %s, %s of them after running 10 ms or more with others waiting.",
        times_words(tally->preemptions).text,
        tally->full_slices ? count_words((double)tally->full_slices).text : "none");
    if (tally->full_slice_ns < MUCH_IN_SLICES * tally->total[PROCS] || !waits_are_long(tally))
        return FINE;
    name_top_site(tally, SITE_PREEMPTIONS, "those", out);
    fputs(" Short work queues behind such runs. If latency matters, try running fewer of them at "
          "once than there are Ps.",
          out);
    return TROUBLE;
}

static enum verdict judge_collector(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    if (tally->collections == 0 && share_of(tally, P_COLLECTOR) < 0.001) {
        fputs("It did not run.", out);
        return FINE;
    }
    fprintf(out,
            "It took %s of the Ps' time, in %s. That includes %s for assists, in which a goroutine "
            "that allocates must help it.",
            share_words(share_of(tally, P_COLLECTOR)).text,
            counted(tally->collections, "collection").text,
            share_words(tally->assist_ns / tally->total[PROCS]).text);
    if (share_of(tally, P_COLLECTOR) < MUCH_COLLECTING)
        return FINE;
    fputs(
        " Try a higher GOGC, with GOMEMLIMIT to bound the memory, or allocate less: go tool pprof "
        "-alloc_space shows where.",
        out);
    return TROUBLE;
}

static enum verdict judge_pauses(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    if (tally->pauses == 0)
        return NOTHING_TO_SAY;
    fprintf(out,
            "The world was stopped %s, for %s of the time. The longest pause took %s, for \"%s\".",
            times_words(tally->pauses).text, share_words(share_of(tally, P_STOPPED)).text,
            duration_words(tally->longest_pause_ns).text, tally->longest_pause_cause);
    if (share_of(tally, P_STOPPED) < MUCH_STOPPED && tally->longest_pause_ns < LONG_PAUSE_NS)
        return FINE;
    fprintf(out,
            " Try %s. A pause also lasts until every thread with a P has had a "
            "core, so look for a CPU quota, or more Ps than cores.",
            strncmp(tally->longest_pause_cause, "GC ", 3) == 0
                ? "a higher GOGC, for fewer collections"
                : "doing that less often");
    return TROUBLE;
}

static enum verdict judge_threads(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    fprintf(out, "Up to %s appeared within about a second, with up to %s in calls at once.",
            counted(tally->threads, "thread").text, count_words((double)tally->most_in_calls).text);
    if (tally->threads < (uint64_t)tally->most_procs + MANY_MORE_THREADS)
        return FINE;
    if (2 * tally->most_in_calls < tally->threads - tally->most_procs) {
        fputs(" Calls explain few of them now. Go keeps the threads of an earlier burst, and "
              "runtime.LockOSThread takes one for each goroutine: look for either.",
              out);
        return TROUBLE;
    }
    name_top_site(tally, SITE_CALL_NS, "the time in calls", out);
    fputs(
        " Each blocked call takes a thread, Go keeps them, and at 10,000 it ends the program. Try "
        "a semaphore around the call.",
        out);
    return TROUBLE;
}

static enum verdict judge_locks(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    if (share_of(tally, PROCS_LOCKED_OUT) < MUCH_LOCKED_OUT)
        return NOTHING_TO_SAY;
    fprintf(out, "For %s of their time, Ps were idle while goroutines waited for a mutex.",
            share_words(share_of(tally, PROCS_LOCKED_OUT)).text);
    name_top_site(tally, SITE_LOCK_NS, "the waiting", out);
    fputs(" More Ps will not help. Try holding the lock for less time, or splitting it.", out);
    return TROUBLE;
}

static enum verdict judge_cores(struct subject subject, FILE *out)
{
    const struct tally *tally = subject.tally;
    if (lacks_cores(tally))
        fprintf(out, "By %s, goroutines that seem to run had a CPU for at most %s of that time.",
                counted(tally->samples, "CPU sample").text,
                share_words(cpu_while_running(tally)).text);
    else if (subject.cpus && running_ns(tally) * LITTLE_CPU > subject.cpus * tally->ns)
        fprintf(out, "On average %s goroutines seem to run at once, on %s.",
                mean_words(tally, running_ns(tally)).text, counted(subject.cpus, "CPU").text);
    else
        return NOTHING_TO_SAY;
    fputs(
        " A trace does not show a thread that waits for a core or a page, so the other figures "
        "count that as running. Look for a CPU quota, other busy programs or page faults, and try "
        "a GOMAXPROCS no higher than the cores that the program really gets.",
        out);
    return TROUBLE;
}

static const struct {
    const char *id, *topic;
    enum verdict (*judge)(struct subject subject, FILE *out);
} topics[] = {
    {"busy", "Ps", judge_busy},
    {"cores", "Cores", judge_cores},
    {"waits", "Waiting to run", judge_waits},
    {"syscalls", "System calls", judge_calls},
    {"retakes", "Retakes", judge_retakes},
    {"monitor-backoff", "Monitor", judge_backoff},
    {"preemptions", "Preemptions", judge_preemptions},
    {"gc", "Collector", judge_collector},
    {"pauses", "Pauses", judge_pauses},
    {"locks", "Locks", judge_locks},
    {"threads", "Threads", judge_threads},
};
_Static_assert(COUNT_OF(topics) == MAX_FINDINGS, "each topic may give a finding");

struct findings findings_of(const struct tally *tally, int cpus)
{
    struct findings findings = {0};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        struct text_buffer buffer;
        text_buffer_open(&buffer);
        enum verdict verdict = topics[i].judge((struct subject){tally, cpus}, buffer.out);
        AUTO_FREE char *text = text_buffer_close(&buffer);
        if (verdict == NOTHING_TO_SAY)
            continue;
        size_t at = findings.count++;
        for (; verdict == TROUBLE && at > findings.troubles; at--)
            findings.all[at] = findings.all[at - 1];
        findings.troubles += verdict == TROUBLE;
        findings.all[at] = (struct finding){topics[i].id, topics[i].topic, verdict == TROUBLE,
                                            plain_format("%s", text)};
    }
    return findings;
}

void findings_free(struct findings *findings)
{
    for (size_t i = 0; i < findings->count; i++)
        free(findings->all[i].text);
}
