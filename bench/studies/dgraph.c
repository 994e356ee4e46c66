/* `schedlab dgraph`: chooses and measures the cases of dgraph's experiment. */
#include "studies/dgraph.h"

#include "cli/command.h"
#include "host/procs.h"

/* The names are canonical, because the report looks them up in the log. */
const struct dgraph_shape dgraph_shapes[DGRAPH_SHAPE_COUNT] = {
    [DGRAPH_THEIR_SHAPE] = {"8 buffered readers", DGRAPH_THEIR_WORKLOAD,
                            "randread:aligned=off:block=1KiB:direct=off:tasks=32", DGRAPH_PROCS},
    [DGRAPH_DIRECT_SHAPE] = {"256 direct readers", "randread", "randread:tasks=1024", SL_MAX_PROCS},
};

/* The model at every power of two; real Go only where dgraph published a figure. */
static bool add_shape(struct sweep *sweep, const struct dgraph_shape *shape, int default_procs,
                      struct sl_error *error)
{
    bool ok = sweep_add(sweep, shape->workload, MODEL_OF_GO, default_procs, error);
    for (int procs = 2; ok && procs <= DGRAPH_PROCS; procs *= 2)
        if (procs > default_procs)
            ok = sweep_add(sweep, shape->workload, MODEL_OF_GO, procs, error);
    if (ok && study_can_run(shape->workload, REAL_GO))
        ok = sweep_add(sweep, shape->workload, REAL_GO, default_procs, error) &&
             sweep_add(sweep, shape->workload, REAL_GO, DGRAPH_PROCS / 2, error) &&
             sweep_add(sweep, shape->workload, REAL_GO, DGRAPH_PROCS, error);
    return ok && sweep_add(sweep, shape->more_readers, MODEL_OF_GO, shape->more_procs, error);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
    (void)text;
    if (key != ARGP_KEY_INIT)
        return ARGP_ERR_UNKNOWN;
    state->child_inputs[0] = state->input;
    return 0;
}

static const struct argp_child children[] = {{.argp = &sweep_argp}, {0}};

static const struct argp dgraph_argp = {
    .parser = parse_option,
    .doc = "Repeat dgraph's experiment: random disk reads from the default P count up to 128, in "
           "their shape (8 readers, buffered 1 KiB reads) and with 256 direct readers.\v"
           "It uses at most 4 CPUs, as they did. --data-dir chooses the disk.",
    .children = children,
};

static enum exit_status dgraph_main(int argc, char **argv)
{
    struct sweep sweep = {.study = "dgraph"};
    command_parse(&dgraph_argp, argc, argv, &sweep);
    if (sweep.options.cpus > DGRAPH_CPUS)
        return refuse(
            "--cpus: %d is outside 1..%d; more CPUs than dgraph had would hide the effect",
            sweep.options.cpus, DGRAPH_CPUS);
    if (sweep.options.cpus == 0 && host_cpus() > DGRAPH_CPUS)
        sweep.options.cpus = DGRAPH_CPUS;

    int default_procs = host_default_procs(sweep.options.cpus, sweep.options.cpu_quota);
    struct sl_error error;
    for (size_t i = 0; i < DGRAPH_SHAPE_COUNT; i++) {
        if (!add_shape(&sweep, &dgraph_shapes[i], default_procs, &error)) {
            sweep_free(&sweep);
            return refuse("%s", error.text);
        }
    }
    return study_run(&sweep);
}

COMMAND(dgraph, dgraph_main, "repeat dgraph's 128-P experiment on your disk");
