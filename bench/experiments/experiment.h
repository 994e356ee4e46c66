/* An experiment: one question, with the cases that answer it, an optional second stage, a judge and
 * charts. The plans of `sweep`, the studies, the claims and `advise` are all of this type. Each
 * registers itself from its own file:
 *
 *     static const struct experiment mine = {
 *         .kind = EXPERIMENT_PLAN, .name = "mine",
 *         .series = {{"gm", "spawn", "gm", {1, CORES}}, {"gmp", "spawn", "gmp", {1, CORES}}},
 *         .statement = "gmp spawns faster than gm.", .judge = judge_mine,
 *         .panels = {{"", FIELD_THROUGHPUT, "Gs per second"}}};
 *     EXPERIMENT(mine);
 *
 * Only the cases depend on this machine and on the user's request. All the rest sees the results
 * folder alone, so `schedlab report` can redo it anywhere. */
#ifndef BENCH_EXPERIMENTS_EXPERIMENT_H
#define BENCH_EXPERIMENTS_EXPERIMENT_H

#include "analysis/pairs.h"
#include "report/report.h"
#include "sweep/sweep.h"
#include "util/lists.h"

#define TODAYS_GO "gmp-runnext" /* the policy that models it */
#define REAL_GO "go"
#define ADAPTIVE "adaptive"
#define REFERENCE_POLICIES "gm,gmp," TODAYS_GO

/* Calls that return at once, slow ones, and ones that alternate with about 20 us of computing. */
#define SLOW_AND_QUICK_CALLS                                                                       \
    "blocking:wait=0,blocking:wait=1ms,blocking:wait=10ms,blocking:rounds=10000"

enum {
    MAX_SERIES = 12,
    MAX_SERIES_PROCS = 12,
    MAX_PANELS = 4,

    /* Among P counts, the default one: the cores that the samples can use. `5 * CORES` works. */
    CORES = -1,
    DGRAPH_PROCS = 128,
};

/* Every combination of some workloads, policies and P counts. With one workload and one policy, it
 * is a line on a chart, or a bar if it has one P count too. */
struct series {
    const char *label;
    const char *workloads, *policies; /* lists; NULL is every workload, or every policy */
    int procs[MAX_SERIES_PROCS];      /* ends at the first 0 */
    const char *expected_failure;     /* a sample that fails with this in its message is evidence */
    bool optional;                    /* the experiment can be judged where this cannot run */
};

#define SERIES(index) (1U << (index))

struct panel {
    const char *title, *field, *label;
    enum axis_flags flags;
    unsigned series; /* SERIES(a) | SERIES(b); 0 is all */
    double level;    /* a line across the panel, if it has a label */
    const char *level_label;
    const char *plus; /* bars only: a second field, added to the first in each sample */
};

/* What the user asked for. Whatever is zero or empty is left to the experiment. */
struct request {
    struct sweep sweep; /* all but the cases */
    const char *out;    /* NULL makes a new folder under results/ and points `latest` at it */
    struct word_list workloads, policies;
    struct procs_list procs; /* may hold ONE_P_PER_CPU */
    struct procs_list cpus;  /* two or more CPU counts, or none; see request_set_cpus */
    const char *from;        /* an earlier results folder */

    /* For a command whose own options make up its workload: those given, and the others' values,
     * as objects from a name to canonical text. A resume compares these, and not the workload. */
    json_t *own_options, *own_defaults;
};

/* One sweep of an experiment. */
struct stage {
    /* Adds the cases, and may change how they are measured; with none, the stage is left out.
     * `first` is what the first stage measured, or NULL. */
    bool (*add_cases)(const struct request *request, const struct results *first,
                      struct sweep *sweep, struct sl_error *error);
    const char *folder;  /* inside the results folder; NULL is that folder itself */
    const char *purpose; /* a sentence for the user, as it begins; or NULL */
    bool may_fail;       /* a failed sample is a finding, and no reason for exit status 1 */
};

/* What to simulate once the samples are measured; see simulation_beside.h. */
struct simulation_beside {
    const char *cpus;                 /* as for --cpus; NULL is no simulation */
    const char *study;                /* NULL is the same experiment again */
    const char *workloads, *policies; /* NULL is that experiment's own */
};

enum experiment_kind {
    EXPERIMENT_PLAN,  /* run by `sweep --plan NAME` */
    EXPERIMENT_STUDY, /* run by a command of its own */
    EXPERIMENT_CLAIM, /* run by `claims NAME`, which gathers the verdicts of many */
};

struct judgement;

struct experiment {
    enum experiment_kind kind;
    const char *name;
    const char *resumed_by; /* a study's command with --resume, if that is not its name */
    int place;              /* in the list of its kind, where each builds on those before it */

    /* ---- The cases ---- */
    struct series series[MAX_SERIES]; /* ends at the first without P counts */
    struct series for_others;         /* for a workload that the user names and no series has */
    struct stage first, second;       /* without `first.add_cases`, the cases are the series */
    int reps;                         /* 0 is a sweep's default */
    int64_t window_ns;                /* likewise */
    int max_reps;     /* for open questions, unless the user chose the cases or the repetitions */
    double seconds;   /* the time within which those further rounds must then end; 0 is no limit */
    int max_cpus;     /* samples are confined to so many; 0 is no limit */
    double cpu_quota; /* run under this quota; CORES then counts the CPUs instead */
    /* Which cases get such a round, if not those of the statement or of a sweep's comparisons. */
    void (*find_open)(const struct results *results, struct rounds *rounds);
    bool needs_two_cores;
    bool no_control; /* it compares no speeds, and so needs no noise floor */
    struct simulation_beside beside;

    /* ---- A verdict on one statement, with its chart ---- */
    const char *statement;
    const char *criterion; /* what `judge` computes, in words */
    void (*judge)(struct judgement *judgement);
    struct panel panels[MAX_PANELS];                             /* ends at one without a field */
    void (*draw)(const struct judgement *, struct chart *chart); /* or else its own line chart */

    /* ---- Longer answers ---- */
    const char *title; /* of its page; NULL is a sweep's */
    const char *about; /* a sentence on what the page compares; NULL lists the cases */
    struct report_parts report;
    json_t *(*json)(const struct results *results); /* for its command's --json */
    /* What its summary compares, if that is not what a sweep's does. The caller frees the list. */
    struct case_pair *(*comparisons)(const struct results *results, size_t *count);
};

#define EXPERIMENT(experiment)                                                                     \
    __attribute__((constructor)) static void register_##experiment(void)                           \
    {                                                                                              \
        experiment_register(&(experiment));                                                        \
    }                                                                                              \
    extern int experiment_needs_a_semicolon

void experiment_register(const struct experiment *experiment);
const struct experiment *experiment_at(enum experiment_kind kind, size_t index); /* or NULL */

/* Ignores letter case. NULL, with the choices, if there is none of that kind and name. */
const struct experiment *experiment_named(enum experiment_kind kind, const char *name,
                                          struct sl_error *error);

/* Writes all reports into a folder, with the part of whichever experiment it holds. */
bool report_folder(const char *folder, enum report_output output, struct sl_error *error);
bool report_results(const struct results *results, enum report_output output,
                    struct sl_error *error);

/* The comparisons of the folder's summary. The caller frees the list. */
struct case_pair *experiment_comparisons(const struct results *results, size_t *count);

/* ---- series.c ---- */

size_t series_count(const struct experiment *experiment);

/* A P count of a series as a plain number. */
int procs_on(int procs, int cores);

/* What CORES stands for, with these options on this machine. */
int experiment_cores(const struct experiment *experiment, const struct sample_options *options);

/* Adds the cases of the experiment's series. Each list of the request that is not empty replaces
 * theirs, and with CPU counts the P count is by default one for each. Peers that the user did not
 * name are left out where they cannot run. */
bool series_add_cases(const struct experiment *experiment, const struct request *request,
                      struct sweep *sweep, struct sl_error *error);

/* Appends the workloads of a list; for NULL, all but the probes. */
void workloads_add(struct word_list *list, const char *names);

/* ---- open_questions.c ---- */

/* A sweep's `find_open`. A statement that is unclear needs all its cases again; an experiment with
 * no statement needs those of each comparison that is not yet decided. */
void experiment_find_open(const void *question, const struct results *results,
                          struct rounds *rounds);

/* ---- measure.c ---- */

/* Takes the text of --cpus. Its largest count becomes that of the sweep's options. */
bool request_set_cpus(struct request *request, const char *text, struct sl_error *error);

/* The folder that --resume goes on with: that of --out, or else the latest. */
const char *request_resumed_folder(const struct request *request);

/* Whether the request replaces or narrows the cases of an experiment. */
bool request_chooses_cases(const struct request *request);

/* Fits the first stage to this machine. The caller frees `sweep` in any case. */
bool experiment_plan(const struct experiment *experiment, const struct request *request,
                     struct sweep *sweep, struct sl_error *error);

/* Whether what `request` would resume in its folder can go on. It changes nothing. */
bool experiment_can_resume(const struct experiment *experiment, const struct request *request,
                           struct sl_error *error);

/* Takes the samples, or with `resume` those that are missing, and prints its own errors. Unless it
 * was refused or only listed its cases, `*folder` is where they are. The caller frees that. */
enum sweep_end experiment_measure(const struct experiment *experiment,
                                  const struct request *request, char **folder);

/* Measures, and then writes the report, or with `json` prints that as well. */
enum exit_status experiment_run(const struct experiment *experiment, const struct request *request,
                                bool json);

#endif
