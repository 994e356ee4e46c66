/* `schedlab advise`: measures a model of the user's service against GOMAXPROCS. */
#include "studies/advice.h"

#include "cli/command.h"
#include "host/procs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "workload.h"

#include <stdlib.h>

enum {
    CURVE_SECONDS = 35,      /* leaves time, within a minute, for real Go and the charts */
    REQUESTS_PER_WINDOW = 4, /* of each G at least, or the window's edges decide the count */
};

/* The kernel's default period of a CPU quota. A window that cuts one is throttled by chance. */
#define QUOTA_PERIOD_NS (100 * SL_MS)

enum part { CPU, BLOCK, NET, READS, TASKS, PART_COUNT };
enum { KEY_PART = 0x400, KEY_JSON = KEY_PART + PART_COUNT };

/* The settings of the `service` workload, as options. */
static const struct sl_setting parts[PART_COUNT] = {
    [CPU] = {"--cpu", SL_DURATION, .max = SL_SECOND},
    [BLOCK] = {"--block", SL_DURATION, .max = SL_MAX_WAIT},
    [NET] = {"--net", SL_DURATION, .max = SL_MAX_WAIT},
    [READS] = {"--reads", SL_COUNT, .min = 1, .max = 1000},
    [TASKS] = {"--tasks", SL_COUNT, .min = 1, .max = SL_MAX_TASKS},
};

struct advise_call {
    struct sweep sweep;
    int64_t of[PART_COUNT];
    bool json;
};

static bool is_described(const struct advise_call *call)
{
    return call->of[CPU] || call->of[BLOCK] || call->of[NET] || call->of[READS];
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct advise_call *call = state->input;
    if (key >= KEY_PART && key < KEY_PART + PART_COUNT) {
        call->of[key - KEY_PART] = option_value(state, &parts[key - KEY_PART], text);
        return 0;
    }
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &call->sweep;
        return 0;
    case KEY_JSON:
        call->json = true;
        return 0;
    case ARGP_KEY_END:
        if (call->sweep.options.file && call->of[READS] == 0)
            call->of[READS] = 1;
        if (!is_described(call) && !call->sweep.resume)
            argp_error(state, "say what a request does, with --cpu, --block, --net or --file");
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"cpu", KEY_PART + CPU, "DURATION", 0, "CPU time of a request", 0},
    {"block", KEY_PART + BLOCK, "DURATION", 0, "Its time in calls that block the thread: disk, cgo",
     0},
    {"net", KEY_PART + NET, "DURATION", 0, "Its time waiting on the network, with no thread", 0},
    {"reads", KEY_PART + READS, "N", 0, "Its real 4 KiB disk reads (default: 1 with --file)", 0},
    {"tasks", KEY_PART + TASKS, "N", 0, "Requests in flight (default: 500)", 0},
    {"json", KEY_JSON, NULL, 0, "Print the advice as one JSON object", 0},
    {0},
};

static const struct argp_child children[] = {{.argp = &sweep_argp}, {0}};

static const struct argp advise_argp = {
    .options = options,
    .parser = parse_option,
    .doc = "Recommend a GOMAXPROCS for your service, by measuring a model of it.\v"
           "Example: schedlab advise --cpu 20us --block 200us --tasks 500",
    .children = children,
};

static char *service_spec(const int64_t of[PART_COUNT])
{
    char text[PART_COUNT][SL_MAX_VALUE];
    for (size_t part = 0; part < PART_COUNT; part++)
        sl_value_format(&parts[part], of[part], text[part]);
    return xasprintf("service:cpu=%s:block=%s:net=%s:reads=%s:tasks=%s", text[CPU], text[BLOCK],
                     text[NET], text[READS], text[TASKS]);
}

static int64_t window_for(const int64_t of[PART_COUNT])
{
    int64_t needed = REQUESTS_PER_WINDOW * (of[CPU] + of[BLOCK] + of[NET]);
    if (needed <= SWEEP_DEFAULT_WINDOW_NS)
        return SWEEP_DEFAULT_WINDOW_NS;
    return (needed + QUOTA_PERIOD_NS - 1) / QUOTA_PERIOD_NS * QUOTA_PERIOD_NS;
}

/* Both of Go's defaults, and the powers of `step`, up to one P for each request. */
static bool add_curve(struct advise_call *call, int step, struct sl_error *error)
{
    const struct sample_options *given = &call->sweep.options;
    int cpus = given->cpus ? given->cpus : host_cpus();
    int last = call->of[TASKS] < SL_MAX_PROCS ? (int)call->of[TASKS] : SL_MAX_PROCS;
    struct procs_list list = {0};
    procs_list_add(&list, advice_default_procs(cpus, 0));
    procs_list_add(&list, advice_default_procs(cpus, host_quota(given->cpu_quota)));
    for (int procs = 1; procs < last; procs *= step)
        procs_list_add(&list, procs);
    procs_list_add(&list, last);
    if (list.count == 1)
        procs_list_add(&list, 2); /* one request on one CPU: something to compare with */

    AUTO_FREE char *workload = service_spec(call->of);
    for (size_t i = 0; i < list.count; i++)
        if (!sweep_add(&call->sweep, workload, MODEL_OF_GO, list.procs[i], error))
            return false;
    return true;
}

/* Slow requests need long windows, which are paid for with repetitions, then with P counts. */
static bool choose_cases(struct advise_call *call, struct sl_error *error)
{
    static const struct {
        int reps, step;
    } plans[] = {
        {10, 2}, {SWEEP_DEFAULT_REPS, 2}, {SWEEP_DEFAULT_REPS, 4}, {SWEEP_DEFAULT_REPS, 8}};
    struct sweep *sweep = &call->sweep;
    if (!is_described(call))
        return true; /* --resume finds the cases in the folder */
    bool user_chose_the_time = sweep->options.window_ns || sweep->reps;
    if (sweep->options.window_ns == 0)
        sweep->options.window_ns = window_for(call->of);
    if (user_chose_the_time)
        return add_curve(call, plans[0].step, error);
    for (size_t i = 0; i < COUNT_OF(plans); i++) {
        sweep_free(sweep);
        sweep->reps = plans[i].reps;
        if (!add_curve(call, plans[i].step, error))
            return false;
        if (sweep_expected_seconds(sweep) <= CURVE_SECONDS)
            break;
    }
    return true;
}

/* Measures on real Go the two P counts that the advice turns on. */
static enum exit_status check_on_go(const struct sweep *model, const struct results *results)
{
    struct advice advice = advice_from(results);
    if (!advice.rival || !study_can_run(advice.rival->workload, REAL_GO))
        return EXIT_OK;
    AUTO_FREE char *out = path_join(results->folder, GO_CHECK_FOLDER);
    struct sweep go = {.reps = model->reps,
                       .options = model->options,
                       .out = out,
                       .resume = model->resume && path_exists(out)};
    const char *workload = advice.rival->workload;
    struct sl_error error;
    AUTO_FREE char *folder = NULL;
    fprintf(stderr, "Checking GOMAXPROCS=%d against %d on real Go.\n", advice.rival->procs,
            advice.default_procs);
    bool ok = sweep_add(&go, workload, REAL_GO, advice.default_procs, &error) &&
              sweep_add(&go, workload, REAL_GO, advice.rival->procs, &error);
    enum exit_status status = ok ? sweep_run(&go, &folder) : refuse("%s", error.text);
    sweep_free(&go);
    return status;
}

static void print_json(const struct results *results)
{
    struct advice advice = advice_from(results);
    json_t *object = advice_json(&advice);
    json_dumpf(object, stdout, JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(object);
}

static enum exit_status conclude(const struct advise_call *call, const char *folder)
{
    struct sl_error error;
    struct results *results = results_load(folder, &error);
    if (!results)
        return refuse("%s", error.text);
    enum exit_status status = check_on_go(&call->sweep, results);
    if (!sweep_stopped_early()) {
        if (!report_folder(folder, call->json ? REPORT_SILENT : REPORT_SUMMARY, &error)) {
            complain("%s", error.text);
            status = status_worst(status, EXIT_FAILED_SAMPLE);
        }
        if (call->json)
            print_json(results);
    }
    results_free(results);
    return status;
}

static enum exit_status advise_main(int argc, char **argv)
{
    struct advise_call call = {.sweep.study = "advise", .of[TASKS] = 500};
    command_parse(&advise_argp, argc, argv, &call);
    struct sl_error error;
    AUTO_FREE char *folder = NULL;
    enum exit_status status =
        choose_cases(&call, &error) ? sweep_run(&call.sweep, &folder) : refuse("%s", error.text);
    if (folder && !sweep_stopped_early())
        status = status_worst(status, conclude(&call, folder));
    sweep_free(&call.sweep);
    return status;
}

COMMAND(advise, advise_main, "which GOMAXPROCS suits your service");
