/* `schedlab ablation`: measures each step from gm to gmp-runnext. */
#include "studies/ablation.h"

#include "cli/command.h"
#include "host/procs.h"
#include "util/alloc.h"

const struct ablation_step ablation_steps[ABLATION_STEP_COUNT] = {
    {"gm", "gm"},
    {"local queues", "gmp:cache=m:free_g=global:handoff=eager:preempt=off:steal=none:wake=each"},
    {"stealing", "gmp:cache=m:free_g=global:handoff=eager:preempt=off:wake=each"},
    {"one spinner wakes", "gmp:cache=m:free_g=global:handoff=eager:preempt=off"},
    {"free lists per P", "gmp:cache=m:handoff=eager:preempt=off"},
    {"caches per P", "gmp:handoff=eager:preempt=off"},
    {"preemption", "gmp:handoff=eager"},
    {"late hand-off", "gmp"},
    {"the runnext slot", "gmp-runnext"},
};

enum { KEY_PROCS = 0x400 };

struct ablation_call {
    struct study_call study;
    struct procs_list procs;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    struct ablation_call *call = state->input;
    struct sl_error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &call->study;
        return 0;
    case KEY_PROCS:
        if (!procs_list_parse(&call->procs, text, &error))
            argp_error(state, "%s", error.text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option options[] = {
    {"procs", KEY_PROCS, "1,2,4", 0, "Walk at each of these P counts, not at the default one", 0},
    {0},
};

static const struct argp_child children[] = {{.argp = &study_argp}, {0}};

static const struct argp ablation_argp = {
    .options = options,
    .parser = parse_option,
    .doc = "Walk from gm to gmp-runnext one switch at a time, and show what each step gains or "
           "costs on each workload.",
    .children = children,
};

static void choose_defaults(struct ablation_call *call)
{
    const struct sample_options *given = &call->study.sweep.options;
    if (call->procs.count == 0)
        procs_list_add(&call->procs, host_default_procs(given->cpus, given->cpu_quota));
    if (call->study.workloads.count == 0) {
        /* Preemption and the slot matter only once every P has a hog. */
        AUTO_FREE char *usual = xasprintf(
            "spawn,yield,pingpong,pingpong:hogs=%d,fanout,alloc,blocking", call->procs.procs[0]);
        word_list_add(&call->study.workloads, usual);
    }
}

static bool add_cases(struct ablation_call *call, struct sl_error *error)
{
    for (size_t w = 0; w < call->study.workloads.count; w++)
        for (size_t p = 0; p < call->procs.count; p++)
            for (size_t step = 0; step < ABLATION_STEP_COUNT; step++)
                if (!sweep_add(&call->study.sweep, call->study.workloads.words[w],
                               ablation_steps[step].policy, call->procs.procs[p], error))
                    return false;
    return true;
}

static enum exit_status ablation_main(int argc, char **argv)
{
    struct ablation_call call = {.study.sweep.study = "ablation"};
    command_parse(&ablation_argp, argc, argv, &call);
    choose_defaults(&call);
    struct sl_error error;
    bool ok = add_cases(&call, &error);
    word_list_free(&call.study.workloads);
    if (!ok) {
        sweep_free(&call.study.sweep);
        return refuse("%s", error.text);
    }
    return study_run(&call.study.sweep);
}

COMMAND(ablation, ablation_main, "walk from gm to gmp-runnext, one switch at a time");
