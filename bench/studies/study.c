/* What the studies share: their common options and their run. */
#include "studies/study.h"

#include "util/alloc.h"

enum { KEY_WORKLOADS = 0x300 };

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct study_call *call = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &call->sweep;
        return 0;
    case KEY_WORKLOADS:
        word_list_add(&call->workloads, text);
        if (call->workloads.count == 0)
            argp_error(state, "--workloads: no workload in '%s'", text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"workloads", KEY_WORKLOADS, "A,B", 0, "Measure these workloads instead of the usual ones", 0},
    {0},
};

static const struct argp_child children[] = {{.argp = &sweep_argp}, {0}};

const struct argp study_argp = {.options = options, .parser = parse_option, .children = children};

bool study_can_run(const char *workload, const char *policy)
{
    struct bench_case made;
    struct sl_error why_not;
    return case_make(workload, policy, 1, &made, &why_not) && case_can_run(&made, &why_not);
}

enum exit_status study_run(struct sweep *sweep)
{
    AUTO_FREE char *folder = NULL;
    enum exit_status status = sweep_run(sweep, &folder);
    sweep_free(sweep);
    struct sl_error error;
    if (folder && !sweep_stopped_early() && !report_folder(folder, REPORT_SUMMARY, &error)) {
        complain("%s", error.text);
        return status_worst(status, EXIT_FAILED_SAMPLE);
    }
    return status;
}

enum exit_status status_worst(enum exit_status a, enum exit_status b)
{
    return a > b ? a : b;
}
