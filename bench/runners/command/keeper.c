#include "runners/command/keeper.h"

#include "host/descendants.h"
#include "host/procs.h"
#include "schedlab.h"
#include "util/alloc.h"
#include "util/interrupt.h"
#include "util/process.h"
#include "util/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Threads are counted often at first, for a short program's sake, and never at much cost. In a
 * very short run, a count may find the program half loaded, and miss all that follows. */
#define FIRST_COUNT_NS (2 * SL_MS)
#define SHORTEST_COUNTED_NS (50 * SL_MS)
#define LONGEST_PAUSE_NS (100 * SL_MS)
enum { PAUSE_PER_COST = 30 };

enum { READ_BYTES = 64 * 1024, MAX_PIPE_BYTES = 1024 * 1024 };
enum { FORK_SLACK_KIB = 1024 }; /* more than a process touches between fork and exec */

struct keeper {
    const struct kept_program *program;
    struct output *output;
    int output_fd, signal_fd;
    pid_t pid;
    int64_t start_ns, end_ns, next_count_ns;
    int64_t counted_ns; /* the latest count */
    struct census most; /* that any count found */
};

/* What the program's process tells the keeper before its exec, and again if that fails. */
struct launch {
    int64_t ns;
    int failure;
};

static _Noreturn void become_program(const struct kept_program *program, int output_fd, int tell_fd)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0); /* or a script's `kill 0` would reach the keeper */
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    environ = program->environment;
    struct launch launch = {.failure = program->quota ? quota_join(program->quota) : 0};
    if (!launch.failure && program->cpus > 0)
        launch.failure = host_confine(program->cpus);
    if (!launch.failure) {
        launch.ns = sl_now(); /* joining a cgroup can take milliseconds */
        if (dup2(output_fd, STDOUT_FILENO) >= 0 && dup2(output_fd, STDERR_FILENO) >= 0 &&
            freopen("/dev/null", "r", stdin) && putenv(program->variable) == 0 &&
            (!program->folder || chdir(program->folder) == 0) &&
            write(tell_fd, &launch, sizeof launch) > 0)
            execvp(program->argv[0], program->argv);
        launch.failure = errno;
    }
    TEMP_FAILURE_RETRY(write(tell_fd, &launch, sizeof launch));
    _exit(EXIT_FAILURE);
}

static bool start(struct keeper *keeper, struct sl_error *error)
{
    int output[2];
    int told[2];
    if (keeper->signal_fd < 0 || pipe2(output, O_CLOEXEC) != 0 || pipe2(told, O_CLOEXEC) != 0 ||
        (keeper->pid = fork()) < 0)
        return sl_fail(error, "could not start: %m");
    if (keeper->pid == 0)
        become_program(keeper->program, output[1], told[1]);
    close(output[1]);
    close(told[1]);
    keeper->output_fd = output[0];
    fcntl(keeper->output_fd, F_SETFL, O_NONBLOCK);
    struct launch launch = {0};
    while (read(told[0], &launch, sizeof launch) > 0)
        continue;
    keeper->start_ns = launch.ns;
    keeper->next_count_ns = launch.ns + FIRST_COUNT_NS;
    return !launch.failure || sl_fail(error, "could not start: %s", strerror(launch.failure));
}

static size_t read_output(struct keeper *keeper)
{
    static char bytes[READ_BYTES];
    ssize_t got = read(keeper->output_fd, bytes, sizeof bytes);
    if (got == 0)
        keeper->output_fd = -1;
    if (got <= 0)
        return 0;
    output_add(keeper->output, bytes, (size_t)got);
    return (size_t)got;
}

static int64_t own_cpu_ns(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * SL_SECOND + used.tv_nsec;
}

static void count_threads(struct keeper *keeper)
{
    int64_t cpu_before = own_cpu_ns();
    struct census now = descendants_count();
    int64_t cost = own_cpu_ns() - cpu_before;
    keeper->most.threads = MAX(keeper->most.threads, now.threads);
    keeper->most.peak_bytes = MAX(keeper->most.peak_bytes, now.peak_bytes);
    keeper->counted_ns = sl_now();
    int64_t pause = MIN((keeper->counted_ns - keeper->start_ns) / 8, LONGEST_PAUSE_NS);
    keeper->next_count_ns = keeper->counted_ns + MAX(pause, PAUSE_PER_COST * cost);
}

static bool exited_well(int status, struct sl_error *error)
{
    if (WIFSIGNALED(status))
        return sl_fail(error, "ended by signal %d (%s)", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || sl_fail(error, "exited with status %d", WEXITSTATUS(status));
}

/* The run ends when the program exits, whatever it left behind that still holds the pipe. */
static bool follow(struct keeper *keeper, struct sl_error *error)
{
    int64_t deadline = keeper->start_ns + keeper->program->timeout_ns;
    for (int64_t now = sl_now(); now < deadline; now = sl_now()) {
        int64_t left = MAX(0, MIN(deadline, keeper->next_count_ns) - now);
        struct pollfd fds[] = {{keeper->signal_fd, POLLIN, 0}, {keeper->output_fd, POLLIN, 0}};
        ppoll(fds, COUNT_OF(fds), &(struct timespec){left / SL_SECOND, left % SL_SECOND}, NULL);
        keeper->end_ns = sl_now();
        struct signalfd_siginfo signal;
        if (fds[0].revents && read(keeper->signal_fd, &signal, sizeof signal) > 0 &&
            signal.ssi_signo != SIGCHLD)
            return sl_fail(error, "was stopped by signal %u", signal.ssi_signo);
        int status = 0;
        for (pid_t pid; fds[0].revents && (pid = waitpid(-1, &status, WNOHANG)) > 0;)
            if (pid == keeper->pid)
                return exited_well(status, error);
        if (fds[1].revents)
            read_output(keeper);
        if (keeper->end_ns >= keeper->next_count_ns)
            count_threads(keeper);
    }
    char limit[SL_MAX_VALUE];
    sl_value_format(&(struct sl_setting){.kind = SL_DURATION}, keeper->program->timeout_ns, limit);
    return sl_fail(error, "timed out after %s (--timeout)", limit);
}

static json_t *unless_zero(int64_t count)
{
    return count > 0 ? json_integer(count) : NULL;
}

/* The kernel's peak memory is exact, but starts from our own size at the fork. Below that only the
 * counts can tell, and they say little if none fell in the second half of the run. */
static json_t *usage_json(const struct keeper *keeper)
{
    struct rusage own;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &usage);
    struct timeval cpu;
    timeradd(&usage.ru_utime, &usage.ru_stime, &cpu);
    int64_t ns = keeper->end_ns - keeper->start_ns;
    bool counts_tell = keeper->counted_ns - keeper->start_ns >= MAX(ns / 2, SHORTEST_COUNTED_NS);
    struct census seen = counts_tell ? keeper->most : (struct census){0};
    if (usage.ru_maxrss > own.ru_maxrss + FORK_SLACK_KIB)
        seen.peak_bytes = usage.ru_maxrss * SL_KIB;
    return json_pack("{sf sf so* so*}", "seconds", (double)ns / SL_SECOND, "cpu_seconds",
                     (double)cpu.tv_sec + (double)cpu.tv_usec / 1e6, "max_rss_bytes",
                     unless_zero(seen.peak_bytes), "threads", unless_zero(seen.threads));
}

static json_t *failure_json(const char *text)
{
    return json_pack("{so}", "failure", json_from_text(text));
}

static _Noreturn void become_keeper(const struct kept_program *program, sigset_t signals)
{
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_NAME, "schedlab-keeper");
    struct keeper keeper = {program, output_open(program->wishes), .output_fd = -1,
                            .signal_fd = signalfd(-1, &signals, SFD_CLOEXEC)};
    struct sl_error error;
    bool ran = start(&keeper, &error) && follow(&keeper, &error);
    descendants_end();
    for (size_t all = 0, got = 1; got > 0 && all <= MAX_PIPE_BYTES; all += got)
        got = read_output(&keeper);
    json_t *result = usage_json(&keeper);
    if (!ran || !output_figures(keeper.output, result, &error)) {
        const char *end = output_end(keeper.output);
        result = failure_json(xasprintf("%s; %s%s", error.text,
                                        *end ? "its output ended: " : "it printed nothing", end));
    }
    _exit(json_dumpfd(result, STDOUT_FILENO, 0) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

json_t *keeper_run(const struct kept_program *program)
{
    sigset_t stops = stop_signal_set();
    sigset_t usual;
    pthread_sigmask(SIG_BLOCK, &stops, &usual); /* none may come between the test and the wait */
    int alive[2] = {-1, -1};                    /* the keeper's exit closes it */
    struct process keeper;
    bool started = pipe2(alive, O_CLOEXEC) == 0 && process_fork(&keeper, true);
    AUTO_FREE char *cause = xasprintf("could not start: %m");
    if (started && keeper.pid == 0)
        become_keeper(program, stops);
    close(alive[1]);
    while (started && !interrupted() &&
           ppoll(&(struct pollfd){alive[0], POLLIN, 0}, 1, NULL, &usual) < 0)
        continue;
    close(alive[0]);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    if (!started)
        return failure_json(cause);
    if (interrupted())
        kill(keeper.pid, SIGTERM);
    struct program_result ended = program_wait(&keeper);
    json_t *result = interrupted() ? NULL : json_loads(ended.out, 0, NULL);
    program_result_free(&ended);
    return result || interrupted() ? result
                                   : failure_json("the process that watched it was killed");
}
