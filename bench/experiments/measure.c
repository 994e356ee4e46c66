/* Runs an experiment: one sweep for each stage, and then the report. On --resume, a stage that has
 * begun carries on from its own run.json, and any other is planned from the folder's request. */
#include "experiments/experiment.h"

#include "experiments/request.h"
#include "experiments/simulation_beside.h"
#include "sweep/cases.h"
#include "sweep/folder.h"
#include "sweep/outputs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

#include <sys/param.h>

bool request_set_cpus(struct request *request, const char *text, struct sl_error *error)
{
    struct procs_list cpus = {0};
    if (!cpus_list_parse(&cpus, text, error))
        return false;
    request->sweep.options.cpus = cpus.procs[cpus.count - 1];
    request->cpus = cpus.count > 1 ? cpus : (struct procs_list){0};
    return true;
}

const char *request_resumed_folder(const struct request *request)
{
    return request->out ? request->out : LATEST;
}

bool request_chooses_cases(const struct request *request)
{
    return request->workloads.count > 0 || request->policies.count > 0 ||
           request->procs.count > 0 || request->cpus.count > 0 || request->sweep.benchmark.filter;
}

/* The user's options, with the experiment's own where there are none. */
static struct sweep sweep_for(const struct experiment *experiment, const struct request *request)
{
    struct sweep sweep = request->sweep;
    struct sample_options *options = &sweep.options;
    if (experiment->kind == EXPERIMENT_PLAN)
        sweep.plan = request_chooses_cases(request) ? NULL : experiment->name;
    else
        sweep.study = experiment->kind == EXPERIMENT_CLAIM ? "claims" : experiment->name;
    sweep.from = request->from;
    sweep.no_control = experiment->no_control;
    if (!sweep.reps && !sweep.max_reps && !request_chooses_cases(request)) {
        sweep.max_reps = experiment->max_reps;
        sweep.seconds = experiment->seconds;
    }
    sweep.reps = sweep.reps ? sweep.reps : experiment->reps;
    options->window_ns = options->window_ns ? options->window_ns : experiment->window_ns;
    if (experiment->max_cpus && sample_cpus(options) > experiment->max_cpus)
        options->cpus = experiment->max_cpus;

    /* A container's own quota will do if it is tight enough, and needs no permission. */
    double quota = sample_quota(options);
    if (experiment->cpu_quota > 0 && (quota == 0 || quota > experiment->cpu_quota))
        options->cpu_quota = experiment->cpu_quota;
    return sweep;
}

bool experiment_plan(const struct experiment *experiment, const struct request *request,
                     struct sweep *sweep, struct sl_error *error)
{
    *sweep = sweep_for(experiment, request);
    if (experiment->needs_two_cores && experiment_cores(experiment, &sweep->options) < 2)
        return sl_fail(error, "It needs at least 2 cores, and the samples can use only 1.");
    if (experiment->first.add_cases)
        return experiment->first.add_cases(request, NULL, sweep, error);
    return series_add_cases(experiment, request, sweep, error) && cases_filter(sweep, error) &&
           (!sweep->baseline || cases_baseline(sweep, error));
}

static char *stage_folder(const struct stage *stage, const char *folder)
{
    return stage->folder ? path_join(folder, stage->folder) : xstrdup(folder);
}

struct job {
    struct settled_request settled;
    const char *folder;
};

static bool has_begun(const struct job *job, const struct stage *stage)
{
    AUTO_FREE char *path = stage_folder(stage, job->folder);
    return job->settled.request.sweep.resume && folder_has_sweep(path);
}

static bool has_second(const struct job *job)
{
    return job->settled.experiment->second.add_cases != NULL;
}

/* What a stage that has begun is still told. One that only prepares for the folder's own sweep
 * keeps its repetitions. */
static struct sweep resumed_sweep(const struct job *job, const struct stage *stage)
{
    struct sweep sweep = job->settled.unsettled;
    if (stage->folder) {
        sweep.options = (struct sample_options){.file = sweep.options.file,
                                                .go_trace = sweep.options.go_trace,
                                                .data_dir = sweep.options.data_dir};
        sweep.reps = stage == &job->settled.experiment->first ? 0 : sweep.reps;
    }
    return sweep;
}

static bool stage_can_run(const struct job *job, const struct stage *stage, struct sl_error *error)
{
    AUTO_FREE char *path = stage_folder(stage, job->folder);
    struct sweep sweep = resumed_sweep(job, stage);
    return has_begun(job, stage) ? sweep_can_resume(&sweep, path, error)
                                 : outputs_allow_sweep(path, false, error) &&
                                       outputs_spare_named_files(path, &sweep, error);
}

bool experiment_can_resume(const struct experiment *experiment, const struct request *request,
                           struct sl_error *error)
{
    struct job job = {.folder = request->out};
    bool can = request_settle(&job.settled, experiment, request, job.folder, error) &&
               stage_can_run(&job, &experiment->first, error);
    settled_request_free(&job.settled);
    return can;
}

static bool plan_first(const struct job *job, struct sweep *sweep, struct sl_error *error)
{
    const struct experiment *experiment = job->settled.experiment;
    *sweep = resumed_sweep(job, &experiment->first);
    return has_begun(job, &experiment->first) ||
           (has_second(job) && has_begun(job, &experiment->second)) ||
           experiment_plan(experiment, &job->settled.request, sweep, error);
}

static bool plan_second(const struct job *job, struct sweep *sweep, struct sl_error *error)
{
    const struct experiment *experiment = job->settled.experiment;
    const struct request *request = &job->settled.request;
    *sweep = resumed_sweep(job, &experiment->second);
    if (has_begun(job, &experiment->second))
        return true;
    AUTO_FREE char *path = stage_folder(&experiment->first, job->folder);
    bool ran = folder_has_sweep(path);
    struct results *first = ran ? results_load(path, error) : NULL;
    *sweep = sweep_for(experiment, request);
    bool planned = (first || !ran) && experiment->second.add_cases(request, first, sweep, error);
    results_free(first);
    return planned;
}

static bool begin_stage(void *context, struct sl_error *error)
{
    const struct job *job = context;
    bool is_new = !folder_can_resume(job->folder);
    if (!request_keep(&job->settled, job->folder, error))
        return false;
    if (is_new && !job->settled.request.out)
        folder_mark_latest(job->folder);
    return true;
}

static enum sweep_end run_stage(struct job *job, const struct stage *stage, struct sweep *sweep)
{
    if (sweep->case_count == 0 && !has_begun(job, stage))
        return SWEEP_COMPLETE;
    if (stage->purpose)
        fprintf(stderr, "%s\n", stage->purpose);
    AUTO_FREE char *path = stage_folder(stage, job->folder);
    sweep->begin = begin_stage;
    sweep->context = job;
    enum sweep_end end = sweep_run(sweep, path);
    return end == SWEEP_HAD_FAILURES && stage->may_fail ? SWEEP_COMPLETE : end;
}

static enum sweep_end refuse_sweep(const struct sl_error *error)
{
    complain("%s", error->text);
    return SWEEP_REFUSED;
}

/* What would refuse the second stage or the report does so before the first stage writes. */
static enum sweep_end run_stages(struct job *job, struct sweep *first)
{
    const struct experiment *experiment = job->settled.experiment;
    struct sl_error error;
    if (!outputs_allow_report(job->folder, &error) ||
        (has_second(job) && !stage_can_run(job, &experiment->second, &error)))
        return refuse_sweep(&error);
    first->find_open = experiment_find_open;
    first->question = experiment;
    enum sweep_end end = run_stage(job, &experiment->first, first);
    if (end < SWEEP_STOPPED && has_second(job)) {
        struct sweep second;
        enum sweep_end last = plan_second(job, &second, &error)
                                  ? run_stage(job, &experiment->second, &second)
                                  : refuse_sweep(&error);
        end = last > end ? last : end;
        sweep_free(&second);
    }
    if (end >= SWEEP_STOPPED)
        return end;
    request_hide_paths(&job->settled, job->folder);
    /* A folder with no request is an older schedlab's, and may hold any cases. */
    enum sweep_end simulated =
        job->settled.record ? simulate_beside(experiment, &job->settled.request, job->folder) : end;
    /* What was measured is reported even if the simulation could not start. */
    return MAX(end, simulated == SWEEP_REFUSED ? SWEEP_HAD_FAILURES : simulated);
}

enum sweep_end experiment_measure(const struct experiment *experiment,
                                  const struct request *request, char **folder)
{
    *folder = NULL;
    struct job job = {.folder = request_resumed_folder(request)};
    struct sweep first = {0};
    struct results_folder claimed;
    struct sl_error error;
    enum sweep_end end = SWEEP_REFUSED;
    if (request->sweep.benchmark.list_tests) {
        end = experiment_plan(experiment, request, &first, &error) ? SWEEP_COMPLETE
                                                                   : refuse_sweep(&error);
    } else if (request_settle(&job.settled, experiment, request, job.folder, &error) &&
               plan_first(&job, &first, &error) &&
               folder_claim(&claimed, request->out, request->sweep.resume, &error)) {
        job.folder = claimed.path;
        end = run_stages(&job, &first);
        *folder = end == SWEEP_REFUSED ? NULL : xstrdup(claimed.path);
        folder_release(&claimed);
    } else {
        refuse_sweep(&error);
    }
    sweep_free(&first);
    settled_request_free(&job.settled);
    return end;
}

static bool print_json(const struct experiment *experiment, const char *folder,
                       struct sl_error *error)
{
    struct results *results = results_load(folder, error);
    if (!results)
        return false;
    json_auto_t *answer = experiment->json(results);
    results_label_json(results, answer);
    json_dumpf(answer, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    results_free(results);
    return true;
}

enum exit_status experiment_run(const struct experiment *experiment, const struct request *request,
                                bool json)
{
    AUTO_FREE char *folder = NULL;
    enum sweep_end end = experiment_measure(experiment, request, &folder);
    if (!folder)
        return end == SWEEP_REFUSED ? EXIT_WRONG_CALL : EXIT_OK;
    AUTO_FREE char *word = shell_word(folder);
    if (end == SWEEP_STOPPED) {
        fprintf(stderr,
                "  To finish:     schedlab %s --resume --out %s\n"
                "  To see those:  schedlab report %s\n",
                experiment->resumed_by                ? experiment->resumed_by
                : experiment->kind == EXPERIMENT_PLAN ? "sweep"
                                                      : experiment->name,
                word, word);
        return EXIT_FAILED_SAMPLE;
    }
    struct sl_error error;
    bool output_taken = json || request->sweep.benchmark.format != GBENCH_NO_FORMAT;
    bool reported = report_folder(folder, output_taken ? REPORT_SILENT : REPORT_SUMMARY, &error);
    if ((!json || print_json(experiment, folder, &error)) && reported)
        return end == SWEEP_COMPLETE ? EXIT_OK : EXIT_FAILED_SAMPLE;
    complain("%s\n  The samples are kept. To try again: schedlab report %s", error.text, word);
    return EXIT_FAILED_SAMPLE;
}
