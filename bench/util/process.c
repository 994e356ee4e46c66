/* Runs other programs, and finds the files that ship with schedlab. */
#include "util/process.h"

#include "util/alloc.h"
#include "util/files.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128 }; /* as shells report a signal */

static int memory_file(const char *text)
{
    int fd = memfd_create("schedlab", MFD_CLOEXEC);
    size_t length = strlen(text);
    if (fd >= 0 && length > 0 && pwrite(fd, text, length, 0) != (ssize_t)length) {
        close(fd);
        return -1;
    }
    return fd;
}

static char *take_contents(int fd, size_t *size)
{
    off_t end = lseek(fd, 0, SEEK_END);
    size_t room = end > 0 ? (size_t)end : 0;
    char *text = xcalloc(room + 1, 1);
    ssize_t got = pread(fd, text, room, 0);
    if (size)
        *size = got > 0 ? (size_t)got : 0;
    close(fd);
    return text;
}

static size_t count_entries(const char *const *list)
{
    size_t count = 0;
    while (list && list[count])
        count++;
    return count;
}

static const char **merged_environment(const char *const *overrides)
{
    size_t override_count = count_entries(overrides);
    const char **merged =
        xcalloc(override_count + count_entries((const char *const *)environ) + 1, sizeof *merged);
    size_t count = 0;
    for (; count < override_count; count++)
        merged[count] = overrides[count];
    for (char **entry = environ; *entry; entry++) {
        bool overridden = false;
        for (size_t i = 0; i < override_count; i++)
            overridden |= strncmp(*entry, overrides[i], strcspn(*entry, "=") + 1) == 0;
        if (!overridden)
            merged[count++] = *entry;
    }
    return merged;
}

/* Returns 0 or an errno value. The program starts with default signal handling. */
static int spawn(const struct program *program, int in_fd, struct process *process)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in_fd, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->out_fd, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->err_fd, STDERR_FILENO);
    if (program->folder)
        posix_spawn_file_actions_addchdir_np(&actions, program->folder);

    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    AUTO_FREE const char **environment = merged_environment(program->env);
    int failure = posix_spawnp(&process->pid, program->argv[0], &actions, &attributes,
                               (char *const *)program->argv, (char *const *)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

bool program_start(const struct program *program, struct process *process, struct sl_error *error)
{
    int in_fd = memory_file(program->input ? program->input : "");
    *process = (struct process){.out_fd = memory_file(""), .err_fd = memory_file("")};
    bool have_files = in_fd >= 0 && process->out_fd >= 0 && process->err_fd >= 0;
    int failure = have_files ? spawn(program, in_fd, process) : errno;
    close(in_fd);
    if (have_files && failure == 0)
        return true;
    close(process->out_fd);
    close(process->err_fd);
    return sl_fail(error, "cannot run %s: %s", program->argv[0], strerror(failure));
}

struct program_result program_wait(struct process *process)
{
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    struct program_result result = {
        .status = WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status) : WEXITSTATUS(status),
        .err = take_contents(process->err_fd, NULL),
    };
    result.out = take_contents(process->out_fd, &result.out_size);
    return result;
}

bool program_run(const struct program *program, struct program_result *result,
                 struct sl_error *error)
{
    *result = (struct program_result){0};
    struct process process;
    if (!program_start(program, &process, error))
        return false;
    *result = program_wait(&process);
    return true;
}

void program_result_free(struct program_result *result)
{
    free(result->out);
    free(result->err);
    *result = (struct program_result){0};
}

char *shipped_path(const char *name)
{
    /* A parent folder counts only if it is our source tree, since what we find there is run. */
    static const struct {
        const char *folder, *must_hold;
    } places[] = {
        {"../share/schedlab", "."},   {"../libexec/schedlab", "."},    {".", "."},
        {"..", "runtime/schedlab.h"}, {"../..", "runtime/schedlab.h"},
    };
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    const char *home = dirname(program);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *proof = xasprintf("%s/%s/%s", home, places[i].folder, places[i].must_hold);
        AUTO_FREE char *path = xasprintf("%s/%s/%s", home, places[i].folder, name);
        if (path_exists(proof) && path_exists(path))
            return realpath(path, NULL);
    }
    return NULL;
}
