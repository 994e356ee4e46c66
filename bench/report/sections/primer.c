/* What a reader who has never seen a scheduler's source needs to know. It is kept here, and not
 * asked of the registries, since a report must not depend on what this binary can run. */
#include "report/sections/sections.h"

#include "util/alloc.h"

struct meaning {
    const char *name, *text;
};

static const struct meaning workloads[] = {
    {"alloc", "Goroutines allocate and free small objects, and block."},
    {"blocking", "Goroutines wait in system calls, as on a disk with no limit to its parallelism."},
    {"cpu", "Goroutines compute, yield and repeat."},
    {"fanout", "One goroutine starts many short tasks, waits for them and repeats."},
    {"files", "Tasks each hold a file open for a while."},
    {"locality", "A parent fills a buffer and its child reads it."},
    {"net", "Goroutines echo messages over loopback TCP, through the network poller."},
    {"parked", "Many goroutines wait on one channel at once, then finish."},
    {"phases", "Goroutines change back and forth between computing and blocking."},
    {"pingpong", "Pairs of goroutines bounce a value over channels; any hogs only compute."},
    {"randread", "Goroutines read blocks at random offsets of a real file."},
    {"server", "Requests arrive on a fixed schedule, compute and block."},
    {"service", "A fixed number of requests in flight wait, compute and block."},
    {"skynet", "A tree of goroutines, ten children each, sums its leaves over channels."},
    {"spawn", "Goroutines start batches of empty goroutines and wait for them."},
    {"yield", "Goroutines do nothing but yield."},
};

static const struct meaning policies[] = {
    {"gm", "Go 1.0's scheduler: all threads share one queue of goroutines, under one lock."},
    {"gmp", "Its successor: each P has its own queue, and an idle P steals from the others."},
    {"gmp-runnext",
     "Today's Go: as gmp, but a goroutine that was just started or woken runs next."},
    {"adaptive",
     "schedlab's own design, which lends extra Ps while goroutines sit in system calls."},
    {"go", "Real Go, doing the same work."},
    {"boost-fiber", "Boost.Fiber, a C++ library of lightweight threads, doing the same work."},
    {"threads", "One operating-system thread for each task."},
    {"fio", "A disk benchmark, which shows what the device can do."},
};

static const struct meaning terms[] = {
    {"G", "A goroutine."},
    {"M", "An operating-system thread, which runs Gs."},
    {"P", "A permit to run Gs. An M needs one, and GOMAXPROCS is how many there are."},
    {"steal", "An idle P takes waiting Gs from a busy one."},
    {"retake", "A P is taken from an M that sits in a system call, so that another M can use it."},
    {"contended lock", "A thread found the scheduler's lock held, and had to wait."},
    {"p99", "The latency that 99 of 100 requests stay under."},
    {"starved", "No work at all was finished in the time that was measured."},
    {"3x (2.8 to 3.1)", "A ratio and its 95% interval."},
    {"no clear difference", "The interval holds 1x, or the gap is inside the noise floor."},
};

const char *workload_explanation(const char *workload)
{
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (spec_is(workload, workloads[i].name))
            return workloads[i].text;
    return NULL;
}

static bool has_policy(const struct results *results, const char *name)
{
    for (size_t i = 0; i < results->policies.count; i++)
        if (spec_is(results->policies.at[i], name))
            return true;
    return results->policies.count == 0; /* claims alone: they may speak of any */
}

void add_primer(struct report *report)
{
    report_section(report, "How to read this");
    report_paragraph(report, "A scheduler decides which goroutine runs on which thread. schedlab "
                             "runs the same work on one runtime, written in C, and changes only "
                             "the scheduler's rules (the policy) and GOMAXPROCS (the P count).");
    struct table *table = table_new();
    table_texts(table, "name", "meaning", NULL);
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        if (has_policy(report->results, policies[i].name))
            table_texts(table, policies[i].name, policies[i].text, NULL);
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        table_texts(table, terms[i].name, terms[i].text, NULL);
    report_table(report, table);
}
