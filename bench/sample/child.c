/* Starts, watches and ends a sample's process.
 *
 * The process is this program executed anew, not a bare fork: its peak memory then owes nothing to
 * the parent, and each sample gets another layout of addresses. One socket is its standard input,
 * output and error. */
#include "sample/child.h"

#include "host/procs.h"
#include "os/kernel_file.h"
#include "sample/limits.h"
#include "sample/timeslice.h"
#include "util/alloc.h"
#include "util/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LAST_WORDS = 600 }; /* bytes; the rest of a message is room for the limits */

/* The signals are only polled for. Those that ask us to stop stay pending, and take their usual
 * course at child_close. */
static bool hold_signals(struct child *child)
{
    sigset_t held;
    sigemptyset(&held);
    sigaddset(&held, SIGCONT);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        struct sigaction action;
        sigaction(stop_signals[i], NULL, &action);
        if (action.sa_handler != SIG_IGN && !sigismember(&child->usual_mask, stop_signals[i]))
            sigaddset(&held, stop_signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, NULL);
    child->signal_fd = signalfd(-1, &held, SFD_CLOEXEC);
    return child->signal_fd >= 0;
}

static enum child_event pending_signal(const struct child *child)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        if (sigismember(&pending, stop_signals[i]) &&
            !sigismember(&child->usual_mask, stop_signals[i]))
            return CHILD_INTERRUPTED;
    if (interrupted()) /* caught just before the signals were held */
        return CHILD_INTERRUPTED;
    sigset_t continued;
    sigemptyset(&continued);
    sigaddset(&continued, SIGCONT);
    bool suspended = sigtimedwait(&continued, NULL, &(struct timespec){0}) == SIGCONT;
    return suspended ? CHILD_SUSPENDED : CHILD_FINE;
}

static bool make_shared_memory(struct child *child, struct sl_error *error)
{
    child->segment = shmget(IPC_PRIVATE, sizeof *child->shared, IPC_CREAT | 0600);
    if (child->segment < 0)
        return fail_with_limit(error, "making the meter", errno);
    void *memory = shmat(child->segment, NULL, 0);
    int failure = errno;
    /* Linux frees it when the last process detaches, and until then lets others attach. */
    shmctl(child->segment, IPC_RMID, NULL);
    if ((intptr_t)memory == -1)
        return fail_with_limit(error, "attaching the meter", failure);
    child->shared = memset(memory, 0, sizeof *child->shared); /* no reading will fault */
    child->shared->meter.layout = METER_LAYOUT;
    return true;
}

static _Noreturn void give_up_starting(struct meter *meter, const char *what, int error_number)
{
    struct sl_error error;
    fail_with_limit(&error, what, error_number);
    snprintf(meter->message, sizeof meter->message, "%s", error.text);
    atomic_store(&meter->state, METER_FAILED);
    _exit(EXIT_FAILURE);
}

static bool connect_to_parent(int socket, int segment)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (dup2(socket, fd) < 0 || fcntl(fd, F_SETFD, 0) < 0) /* the socket may be one of them */
            return false;
    closefrom(STDERR_FILENO + 1);
    char id[16];
    snprintf(id, sizeof id, "%d", segment);
    return setenv(METER_VARIABLE, id, true) == 0;
}

static _Noreturn void become_sample(const struct child *child, pid_t parent, int socket, int cpus)
{
    struct meter *meter = &child->shared->meter;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    int failure = quota_join(child->quota);
    if (failure)
        give_up_starting(meter, "joining the quota's cgroup", failure);
    failure = cpus > 0 ? host_confine(cpus) : 0;
    if (failure)
        give_up_starting(meter, "confining the sample to its CPUs", failure);
    if (!connect_to_parent(socket, child->segment))
        give_up_starting(meter, "passing on the meter", errno);
    sigprocmask(SIG_SETMASK, &child->usual_mask, NULL);
    execl("/proc/self/exe", SAMPLE_PROCESS_NAME, (char *)NULL);
    give_up_starting(meter, "starting the sample's process", errno);
}

bool child_start(struct child *child, const struct sample_request *request,
                 const struct quota *quota, int cpus, struct sl_error *error)
{
    *child = (struct child){.quota = quota, .socket = -1, .signal_fd = -1};
    pthread_sigmask(SIG_BLOCK, NULL, &child->usual_mask);
    if (!hold_signals(child))
        return fail_with_limit(error, "signalfd", errno);
    if (!make_shared_memory(child, error))
        return false;
    child->shared->request = *request;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_with_limit(error, "socketpair", errno);
    child->socket = ends[0];
    signal(SIGCHLD, SIG_DFL); /* if we inherited it ignored, no exit could be waited for */
    pid_t parent = getpid();
    pid_t pid = fork();
    if (pid == 0)
        become_sample(child, parent, ends[1], cpus);
    int failure = errno;
    close(ends[1]);
    if (pid < 0)
        return fail_with_limit(error, "starting the sample's process", failure);
    child->pid = pid;
    short_timeslice_set(true);
    return true;
}

/* A line of schedtrace is passed on at once. The first of the others are kept. */
static void end_line(struct child *child)
{
    static const char schedtrace[] = "SCHED ";
    size_t length = child->line_length;
    child->line_length = 0;
    bool continues_trace = child->in_trace_line;
    bool is_trace = continues_trace || (length >= strlen(schedtrace) &&
                                        memcmp(child->line, schedtrace, strlen(schedtrace)) == 0);
    child->in_trace_line = is_trace && child->line[length - 1] != '\n';
    if (is_trace) {
        fwrite(child->line, 1, length, stderr);
        return;
    }
    size_t room = sizeof child->output - 1 - child->output_length;
    length = length < room ? length : room;
    memcpy(child->output + child->output_length, child->line, length);
    child->output_length += length;
}

/* Reads what has been printed, without waiting. False if there was nothing. */
static bool read_output(struct child *child)
{
    if (child->socket < 0)
        return false;
    char bytes[4096];
    ssize_t got = recv(child->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    for (ssize_t i = 0; i < got; i++) {
        child->line[child->line_length++] = bytes[i];
        if (bytes[i] == '\n' || child->line_length == sizeof child->line)
            end_line(child);
    }
    if (got == 0 || (got < 0 && errno != EAGAIN)) {
        close(child->socket);
        child->socket = -1;
    }
    return got > 0;
}

static bool was_frozen(struct child *child)
{
    int64_t now = sl_now();
    return now - child->freeze.looked_ns >= FREEZE_LOOK_NS &&
           freeze_seen(&child->freeze, child->pid, now, child_cpu_ns(child),
                       child->shared->request.sample.capacity);
}

static enum child_event next_event(struct child *child)
{
    /* The exit is looked for first, but a signal counts first: Ctrl-C reaches both processes. */
    pid_t changed = waitpid(child->pid, &child->wait_status, WNOHANG | WUNTRACED | WCONTINUED);
    bool stopped =
        changed > 0 && (WIFSTOPPED(child->wait_status) || WIFCONTINUED(child->wait_status));
    child->reaped = changed != 0 && !stopped;
    enum child_event event = pending_signal(child);
    bool has_real_time = !child->shared->request.machine.name[0]; /* or a pause spoils nothing */
    if (event == CHILD_INTERRUPTED || (event == CHILD_SUSPENDED && has_real_time))
        return event;
    if (child->reaped)
        return CHILD_EXITED;
    return (stopped || was_frozen(child)) && has_real_time ? CHILD_SUSPENDED : CHILD_FINE;
}

bool child_wait(struct child *child, int64_t until_ns)
{
    while (child->event == CHILD_FINE) {
        child->event = next_event(child);
        int64_t now = sl_now();
        if (now >= until_ns || child->event != CHILD_FINE)
            break;
        int64_t left = MAX(0, MIN(until_ns, child->freeze.looked_ns + FREEZE_LOOK_NS) - now);
        /* The socket closes a moment before the exit can be waited for. */
        if (child->socket < 0 && left > SL_MS)
            left = SL_MS;
        struct pollfd fds[] = {{child->socket, POLLIN, 0}, {child->signal_fd, POLLIN, 0}};
        struct timespec timeout = {.tv_sec = left / SL_SECOND, .tv_nsec = left % SL_SECOND};
        if (ppoll(fds, COUNT_OF(fds), &timeout, NULL) > 0 && fds[0].revents)
            read_output(child);
    }
    return child->event == CHILD_FINE;
}

void child_nudge(const struct child *child)
{
    send(child->socket, "", 1, MSG_NOSIGNAL); /* a failure shows as an exit */
}

int child_stacks(const struct child *child)
{
    return (int)atomic_load(&child->shared->stats.stacks);
}

int child_threads(struct child *child)
{
    /* The folder has a link for each thread, and two more. Reading `status` would walk them all. */
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", child->pid);
    struct stat folder;
    int threads = stat(path, &folder) == 0 ? (int)folder.st_nlink - 2 : 0;
    child->most_threads = MAX(child->most_threads, threads);
    return threads;
}

int64_t child_cpu_ns(const struct child *child)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(child->pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return used.tv_sec * SL_SECOND + used.tv_nsec;
}

/* Not ru_maxrss, which starts from the parent's size at the fork. */
int64_t child_throttled_ns(const struct child *child)
{
    return quota_throttled_ns(child->quota);
}

int64_t child_peak_rss(const struct child *child)
{
    AUTO_FREE char *folder = xasprintf("/proc/%d", child->pid);
    char value[KERNEL_LINE_MAX];
    if (!kernel_file_line(folder, "status", "VmHWM:", value))
        return 0;
    return strtoll(value, NULL, 10) * SL_KIB;
}

void child_end(struct child *child)
{
    if (child->pid > 0 && !child->reaped) {
        kill(child->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(child->pid, &child->wait_status, 0));
        child->reaped = true;
    }
    while (child->output_length + 1 < sizeof child->output && read_output(child))
        continue;
    if (child->line_length > 0)
        end_line(child);
}

/* Its first paragraph, on one line: Go's stack traces follow a blank line. */
static void first_paragraph(const char *output, char *text)
{
    output += strspn(output, "\n");
    size_t length = 0;
    for (; *output && length < MAX_LAST_WORDS; output++) {
        if (*output != '\n')
            text[length++] = *output;
        else if (output[1] == '\n' || !output[1])
            break;
        else
            length = (size_t)(stpcpy(text + length, "; ") - text);
    }
    text[length] = '\0';
}

void child_last_words(const struct child *child, struct sl_error *words)
{
    char said[MAX_LAST_WORDS + sizeof "; "];
    first_paragraph(child->output, said);
    int status = child->wait_status;
    const char *separator = said[0] ? "; " : "";
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
        sl_fail(words, "%s%skilled by SIGKILL, as when the machine or a cgroup runs out of memory",
                said, separator);
    else if (WIFSIGNALED(status))
        sl_fail(words, "%s%scrashed with signal %d (%s)", said, separator, WTERMSIG(status),
                strsignal(WTERMSIG(status)));
    else if (said[0])
        sl_fail(words, "%s", said);
    else
        sl_fail(words, "exited with status %d before the sample was over", WEXITSTATUS(status));
    add_suspected_limits(words);
}

void child_echo(const struct child *child)
{
    fwrite(child->output, 1, child->output_length, stderr);
}

void child_close(struct child *child)
{
    child_end(child);
    short_timeslice_set(false);
    if (child->shared)
        shmdt(child->shared);
    close(child->socket); /* either may be -1 */
    close(child->signal_fd);
    pthread_sigmask(SIG_SETMASK, &child->usual_mask, NULL);
}
