/* What a reader who has never seen a scheduler's source needs to know: the policies, their
 * switches, and the terms that this page uses. */
#include "report/sections/sections.h"

#include "analysis/json_file.h"
#include "policy.h"
#include "runners/runner.h"
#include "util/alloc.h"

#include <ctype.h>
#include <string.h>

static const struct term {
    const char *name;
    const char *sign; /* it is listed if the page has this text; NULL is always, as charts use it */
    const char *meaning;
} terms[] = {
    {"G", NULL, "A goroutine."},
    {"M", NULL, "An operating-system thread, which runs Gs."},
    {"P", NULL, "A permit to run Gs. An M needs one, and GOMAXPROCS is how many there are."},
    {"goroutine", "goroutine", "A task of a Go program. Many of them share a few threads."},
    {"runnable", "runnable", "Of a G: ready to run, and waiting only for a P."},
    {"execution trace", "execution trace",
     "Go's own record of what each G, M and P did, and when."},
    {"garbage collector", "collect",
     "It frees unused memory. It takes Ps, and briefly stops all Gs."},
    {"geometric mean", "geometric", "An average of ratios, in which 2x and 0.5x cancel."},
    {"GM, GMP", "GM", "Go 1.0's scheduler, which had only Gs and Ms, and its successor with Ps."},
    {"dgraph's 128", NULL, "The GOMAXPROCS that the database dgraph chose, to read disks faster."},
    {"workload", NULL, "A small program to measure. Settings follow its name, after colons."},
    {"op", NULL, "A workload's unit of work. Throughput is ops per second."},
    {"case", NULL, "One workload under one policy at one P count."},
    {"sample", NULL, "One timed run of a case, after a warm-up. A repetition takes one of each."},
    {"variant", "variant", "A policy with a switch changed, written as policy:switch=value."},
    {"baseline", "baseline", "The policy that the others are set against."},
    {"peer", "peer", "Another runtime that does the same work, such as real Go."},
    {"local queue, ring", "queue", "The Gs that wait for one P. It has a fixed size."},
    {"global queue", "queue", "The waiting Gs that belong to no P. It has one lock."},
    {"runnext", "runnext",
     "A slot in each P for the G that was just started or woken. That G "
     "runs before the queue does."},
    {"steal", NULL, "An idle P takes waiting Gs from a busy one."},
    {"spinner", "spinn", "An M that is awake and looking for work."},
    {"wake-up rule", "wake",
     "When a sleeping M is woken: for each G that becomes runnable, or "
     "only if there is no spinner."},
    {"park", "park", "A G or an M goes to sleep until another wakes it."},
    {"yielding", " yield", "A G gives up its turn, and queues again."},
    {"hog", "hog", "A G that computes and never yields."},
    {"time slice, tick", "slice", "The time that a G may run for. A P counts them in ticks."},
    {"preemption", "preempt", "A G that has used up its time slice is made to give way."},
    {"blocking call", "block", "A system call in which the whole thread waits, as for a disk."},
    {"monitor", NULL, "A background thread that looks for Ps in long calls or long time slices."},
    {"retake", NULL, "The monitor takes a P from an M in a system call, for another M to use."},
    {"hand-off", "hand",
     "A P passes to another M during a blocking call. An eager hand-off does "
     "so as the call begins, and a late hand-off waits for a retake."},
    {"lent P", NULL, "An extra P, beyond GOMAXPROCS, that a policy may add while calls block."},
    {"network poller", "poller", "It lets Gs wait for sockets without holding a thread."},
    {"direct, buffered", "direct",
     "A direct read goes to the device. A buffered one may be served "
     "from the kernel's cache in memory."},
    {"io_uring", "uring", "A Linux interface with which one thread has many reads in flight."},
    {"CPU quota", "quota",
     "A container's limit on CPU time. Beyond it, the process is throttled: "
     "stopped until the next period."},
    {"OS context switch", NULL, "The kernel stops one thread on a core, to run another or none."},
    {"contended lock", NULL, "A thread found one of the runtime's locks held, and had to wait."},
    {"cache line transfer", "simulated", "64 bytes of memory move from one core to another."},
    {"steady", "steady", "A simulated sample whose rate has stopped changing."},
    {"resident", NULL, "Of memory: really in RAM, and not merely reserved."},
    {"p99, tail latency", NULL, "The latency that 99 of 100 requests stay under."},
    {"tuned", "tun", "At the P count that gave the best result, in place of the default."},
    {"shape", "shape", "How a curve rises and falls with the P count, whatever its height."},
    {"starved", NULL,
     "The side that is named finished no work at all in the time that was measured."},
    {"median", NULL,
     "The middle one of a case's samples. In a chart it is a marker, and markers "
     "that would hide each other stand side by side."},
    {"3x (2.8 to 3.1)", NULL, "A ratio and its 95% interval, the range that the samples allow."},
    {"noise floor", NULL, "The gap between two runs of one case, which is called the control."},
    {"same within 10%", NULL, "The whole interval is between 0.9x and 1.1x."},
    {"no clear difference", NULL, "The interval holds 1x, or the gap is inside the noise floor."},
};

/* The run's own record comes first: it also has what was loaded, and is true to that version. */
static char *sentence_about(const struct results *results, const char *kind, const char *spec,
                            const char *known)
{
    AUTO_FREE char *name = spec_name(spec);
    const json_t *recorded = json_object_get(json_object_get(results->run, "summaries"), kind);
    const char *summary = json_text(recorded, name, known);
    if (!summary || !*summary)
        return NULL;
    char *sentence = xasprintf("%s%s", summary, strchr(summary, '\0')[-1] == '.' ? "" : ".");
    sentence[0] = (char)toupper((unsigned char)sentence[0]);
    return sentence;
}

char *workload_sentence(const struct results *results, const char *spec)
{
    const struct sl_workload *known = results_workload(results, spec);
    return sentence_about(results, "workloads", spec, known ? known->summary : NULL);
}

bool spec_sets(const char *spec, const char *setting)
{
    AUTO_FREE char *pattern = xasprintf(":%s=", setting);
    return strstr(spec, pattern) != NULL;
}

static void add_once(struct table *table, json_t *listed, const char *name, const char *meaning)
{
    if (!meaning || json_object_get(listed, name))
        return;
    json_object_set_new(listed, name, json_true());
    table_texts(table, name, meaning, NULL);
}

static void add_policy(struct table *table, json_t *listed, const struct results *results,
                       const char *spec)
{
    AUTO_FREE char *name = spec_name(spec);
    AUTO_FREE char *sentence =
        sentence_about(results, "policies", name, results_policy_summary(results, name));
    add_once(table, listed, name, sentence);
}

static void add_switches(struct table *table, json_t *listed, const char *spec)
{
    struct sl_policy_choice choice;
    struct sl_error unknown;
    if (!strchr(spec, ':') || !sl_policy_choose(spec, &choice, &unknown))
        return;
    for (size_t i = 0; i < choice.settings.count; i++) {
        struct sl_setting about = choice.settings.items[i].about;
        if (!about.help || !spec_sets(spec, about.name))
            continue;
        AUTO_FREE char *name = xasprintf("%s=", about.name);
        AUTO_FREE char *meaning = xasprintf("A switch: %s.", about.help);
        add_once(table, listed, name, meaning);
    }
}

static bool page_has(const struct report *report, const char *text)
{
    for (const struct block *block = report->blocks; block < report->blocks + report->count;
         block++)
        if (strcasestr(block->text, text) || (block->table && table_has(block->table, text)) ||
            (block->kind == BLOCK_ANSWER && strcasestr(block->label, text)))
            return true;
    if (report->page)
        return strcasestr(report->page->preface, text);
    return report->about && strcasestr(report->about, text);
}

void add_primer(struct report *report)
{
    const struct results *results = report->results;
    json_auto_t *listed = must_have(json_object());
    struct table *table = table_new();
    table_texts(table, "name", "meaning", NULL);
    for (size_t i = 0; i < results->policies.count; i++)
        add_policy(table, listed, results, results->policies.at[i]);
    for (size_t i = 0; sl_policy_at(i); i++) /* a claim may speak of any */
        if (page_has(report, sl_policy_at(i)->name))
            add_policy(table, listed, results, sl_policy_at(i)->name);
    for (size_t i = 0; i < results->policies.count; i++)
        if (results_policy_summary(results, results->policies.at[i]))
            add_switches(table, listed, results->policies.at[i]);
    for (const struct term *term = terms; term < terms + COUNT_OF(terms); term++)
        if (!term->sign || page_has(report, term->sign) || table_has(table, term->sign))
            table_texts(table, term->name, term->meaning, NULL);
    report_explained_table(report, IN_PAGE, "Terms explained", table,
                           "A scheduler decides which goroutine runs on which thread. schedlab "
                           "runs the same work on one runtime, written in C, and changes only "
                           "the scheduler's rules (the policy) and GOMAXPROCS (the P count).");
}

/* Whether the page has the term's first name as a word, or its plural. */
static bool page_names(const struct report *report, const struct term *term)
{
    static const char *const endings[] = {" ", "s ", ".", "s.", ",", "s,"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        AUTO_FREE char *word =
            xasprintf(" %.*s%s", (int)strcspn(term->name, ","), term->name, endings[i]);
        if (page_has(report, word))
            return true;
    }
    return false;
}

void add_terms(struct report *report)
{
    struct table *table = table_new();
    table_texts(table, "name", "meaning", NULL);
    for (const struct term *term = terms; term < terms + COUNT_OF(terms); term++) {
        bool is_basic = strlen(term->name) == 1; /* G, M and P, which the other meanings use */
        if (is_basic || (term->sign ? page_has(report, term->sign) : page_names(report, term)))
            table_texts(table, term->name, term->meaning, NULL);
    }
    report_explained_table(report, IN_PAGE, "Terms explained", table,
                           "A scheduler decides which goroutine runs on which thread.");
}
