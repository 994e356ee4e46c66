#include "runners/sample_options.h"

#include "host/machine.h"
#include "host/procs.h"
#include "runners/simulator.h"
#include "sample/data_file.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int sample_cpus(const struct sample_options *options)
{
    if (options->cpus > 0)
        return options->cpus;
    return is_simulated(options) ? (int)options->machine.cpus : host_cpus();
}

double sample_quota(const struct sample_options *options)
{
    return is_simulated(options) ? options->cpu_quota : host_quota(options->cpu_quota);
}

int sample_default_procs(const struct sample_options *options)
{
    return is_simulated(options) ? procs_for(sample_cpus(options), options->cpu_quota)
                                 : host_default_procs(options->cpus, options->cpu_quota);
}

json_t *sample_machine_facts(const struct sample_options *options)
{
    return is_simulated(options) ? simulator_facts(options)
                                 : machine_facts(options->cpus, options->cpu_quota);
}

struct sample_options case_options(const struct bench_case *bench_case,
                                   const struct sample_options *options)
{
    struct sample_options own = *options;
    own.cpus = bench_case->cpus ? bench_case->cpus : own.cpus;
    return own;
}

bool sample_check_trace(const struct sample_options *options, struct sl_error *error)
{
    if (options->file && paths_are_one_file(options->file, options->trace))
        return sl_fail(error, "--trace would overwrite the --file '%s'", options->file);
    if (!file_is_ours(options->trace, "\"traceEvents\"", error))
        return sl_fail(error, "cannot write the trace: %s", error->text);
    int fd = open(options->trace, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0)
        unlink(options->trace);
    else if (errno == EEXIST)
        fd = open(options->trace, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return sl_fail(error, "cannot write the trace '%s': %m", options->trace);
    close(fd);
    return true;
}

bool sample_check_cpus(const struct sample_options *options, struct sl_error *error)
{
    if (is_simulated(options))
        return (options->cpus >= 0 && options->cpus <= MACHINE_MAX_CPUS) ||
               sl_fail(error, "--cpus %d is outside 1 to %d, the CPUs that can be simulated",
                       options->cpus, MACHINE_MAX_CPUS);
    return (options->cpus >= 0 && options->cpus <= host_cpus()) ||
           sl_fail(error, "--cpus %d is outside 1 to %d, the CPUs that this process may use%s",
                   options->cpus, host_cpus(),
                   options->program ? "" : "; --machine simulates more");
}

bool sample_check_options(const struct sample_options *options, struct sl_error *error)
{
    if (options->window_ns <= 0)
        return sl_fail(error, "--time must be more than 0");
    return sample_check_cpus(options, error) &&
           (!is_simulated(options) || simulator_check_options(options, error)) &&
           (!options->file || user_file_check(options->file, error)) &&
           (!options->trace || sample_check_trace(options, error));
}
