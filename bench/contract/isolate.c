/* The child process behind each trial: its deadline, its standard error and its end. */
#include "isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void prepare_child(int errors, unsigned deadline_seconds)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* a crash is an expected outcome */
    dup2(errors, STDERR_FILENO);
    signal(SIGALRM, SIG_DFL);
    alarm(deadline_seconds);
}

static void collect(pid_t child, int errors, struct isolated *outcome)
{
    int status = 0;
    while (waitpid(child, &status, 0) < 0) {
        if (errno != EINTR)
            return;
    }
    if (WIFEXITED(status))
        outcome->status = WEXITSTATUS(status);
    else
        outcome->signal = WTERMSIG(status);
    ssize_t length = pread(errors, outcome->errors, sizeof outcome->errors - 1, 0);
    while (length > 0 && outcome->errors[length - 1] == '\n')
        outcome->errors[--length] = '\0';
}

void isolate(void (*body)(void *argument), void *argument, unsigned deadline_seconds,
             struct isolated *outcome)
{
    *outcome = (struct isolated){.status = -1};
    fflush(NULL); /* or a child that calls exit would print the buffered text again */
    int errors = memfd_create("errors", MFD_CLOEXEC);
    pid_t child = errors < 0 ? -1 : fork();
    if (child == 0) {
        prepare_child(errors, deadline_seconds);
        body(argument);
        _exit(0);
    }
    if (child > 0)
        collect(child, errors, outcome);
    else
        snprintf(outcome->errors, sizeof outcome->errors, "cannot start a process: %s",
                 strerror(errno));
    if (errors >= 0)
        close(errors);
}
