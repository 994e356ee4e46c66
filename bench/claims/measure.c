/* Fits a claim's experiment to this machine, and runs it. */
#include "claims/measure.h"

#include "claims/folder.h"
#include "host/procs.h"
#include "sweep/folder.h"
#include "util/alloc.h"

#include <stdlib.h>

static struct sample_options options_for(const struct claim *claim, struct sample_options options)
{
    int max_cpus = claim->max_cpus ? claim->max_cpus : CLAIM_MAX_CPUS;
    if ((options.cpus ? options.cpus : host_cpus()) > max_cpus)
        options.cpus = max_cpus;
    if (!options.window_ns)
        options.window_ns = claim->window_ns;

    /* A container's own quota will do if it is tight enough, and needs no permission. */
    double quota = host_quota(options.cpu_quota);
    if (claim->cpu_quota > 0 && (quota == 0 || quota > claim->cpu_quota))
        options.cpu_quota = claim->cpu_quota;
    return options;
}

static int cores_for(const struct claim *claim, const struct sample_options *options)
{
    if (claim->cpu_quota > 0)
        return options->cpus ? options->cpus : host_cpus();
    return host_default_procs(options->cpus, options->cpu_quota);
}

bool claim_plan(const struct claim *claim, const struct sweep *wishes, struct sweep *sweep,
                struct sl_error *why_not)
{
    *sweep = (struct sweep){
        .study = "claims",
        .reps = wishes->reps ? wishes->reps : claim->reps,
        .options = options_for(claim, wishes->options),
        .no_control = !claim->compares_speeds,
        .quiet = true,
    };
    int cores = cores_for(claim, &sweep->options);
    if (claim->needs_two_cores && cores < 2)
        return sl_fail(why_not, "It needs at least 2 cores, and the samples can use only 1.");

    for (size_t i = 0; i < claim_arm_count(claim); i++) {
        const struct arm *arm = &claim->arms[i];
        for (size_t point = 0; point < arm_point_count(arm); point++)
            if (!sweep_add(sweep, arm->workload, arm->policy, procs_on(arm->procs[point], cores),
                           why_not))
                return false;
    }
    return true;
}

/* Makes the data file and the cgroup once, since only this tells why either cannot be had. */
static bool can_prepare(const struct sweep *sweep, struct sl_error *why_not)
{
    struct sample_options options = sweep->options;
    if (!options.window_ns)
        options.window_ns = SWEEP_DEFAULT_WINDOW_NS;
    options.rounds_per_ns = 1; /* no sample runs, so skip the calibration */
    struct sampler *sampler = sampler_open(&options, sweep->cases, sweep->case_count, why_not);
    if (sampler)
        sampler_close(sampler);
    return sampler != NULL;
}

bool claims_check_options(const struct sweep *wishes, struct sl_error *error)
{
    struct sweep sweep = {.options = wishes->options};
    bool names_a_file = wishes->options.file || wishes->options.data_dir;
    bool ok = sweep_add(&sweep, names_a_file ? "randread" : "yield", TODAYS_GO, 1, error) &&
              can_prepare(&sweep, error);
    sweep_free(&sweep);
    return ok;
}

static enum exit_status run_sweep(struct sweep *sweep)
{
    AUTO_FREE char *used = NULL;
    enum exit_status status = sweep_run(sweep, &used);
    return status == EXIT_FAILED_SAMPLE && !sweep_stopped_early() ? EXIT_OK : status;
}

enum exit_status claim_measure(const struct claim *claim, const struct sweep *wishes,
                               const char *folder)
{
    AUTO_FREE char *out = claim_folder(folder, claim);
    if (wishes->resume && folder_can_resume(out)) {
        /* Its run.json has the cases and the options. */
        struct sweep begun = {.reps = wishes->reps, .out = out, .resume = true, .quiet = true};
        enum exit_status status = run_sweep(&begun);
        sweep_free(&begun);
        return status;
    }

    struct sweep sweep;
    struct sl_error why_not;
    struct sl_error error;
    bool testable = claim_plan(claim, wishes, &sweep, &why_not) && can_prepare(&sweep, &why_not);
    sweep.out = out;
    enum exit_status status = EXIT_OK;
    if (!claim_set_obstacle(folder, claim, testable ? NULL : why_not.text, &error))
        status = refuse("%s", error.text);
    else if (testable)
        status = run_sweep(&sweep);
    sweep_free(&sweep);
    return status;
}
