/* schedlab sweep: many cases, several times each, then the report. */
#include "cli/options.h"

#include "sweep/folder.h"

static const struct command_option options[] = {
    {"plan", "PLAN", "bench (the default), quick, full or peers", parse_text,
     .target = &request.sweep.plan},
    {"workloads", "A,B", "These workloads instead of the plan's", parse_names,
     .target = &request.workloads},
    {"policies", "A,B", "These policies and peers instead of the plan's", parse_names,
     .target = &request.policies},
    {"procs", "1,2,4",
     "These P counts, 1 to 1024, instead of the plan's; cpus is one P for each CPU",
     parse_procs_or_cpus, .target = &request.procs},
    {"cpus", "1,2,4", "Confine samples to so many CPUs; a list charts against cores",
     parse_cpu_list, .target = &request},
    {"baseline", "POLICY", "Set every other policy against this one, in the report", parse_text,
     .target = &request.sweep.baseline},
    {0},
};

static enum exit_status run(char **arguments)
{
    (void)arguments;
    struct sl_error error;
    const char *name = request.sweep.plan;
    const struct experiment *plan =
        experiment_named(EXPERIMENT_PLAN, name ? name : "bench", &error);
    if (!plan)
        return refuse_usage("--plan: %s", error.text);
    const char *folder = request_resumed_folder(&request);
    if (request.sweep.resume && !request_chooses_cases(&request) && !name &&
        !folder_can_resume(folder))
        return refuse("there is no sweep to resume in '%s'", folder);
    return experiment_run(plan, &request, false);
}

static const struct command sweep = {
    .name = "sweep",
    .summary = "measure many cases, and chart throughput against GOMAXPROCS",
    .help = "Measures every case several times, in random order, and draws the charts.\v"
            "Example: schedlab sweep --workloads blocking:wait=1ms --procs 2,16,128",
    .options = {options, replay_options, folder_options, round_options, measuring_options,
                benchmark_options},
    .run = run,
};
COMMAND(sweep);
