/* What the runtime's tests share. */
#include "support.h"

#include "os/os.h"

#include <inttypes.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { CHILD_DEADLINE_SECONDS = 50 };

const char *const policies[POLICY_COUNT] = {"gm", "gmp", "gmp-runnext", "adaptive"};

static struct sl_wait_group started;

bool is_emulated(void)
{
    return getenv("TESTS_EMULATED") != NULL;
}

bool runs_natively(void)
{
    return !SANITIZED && !is_emulated();
}

void fail_at(const char *file, int line, const char *text)
{
    ck_abort_msg("%s:%d: not true: %s", file, line, text);
    abort();
}

void require_between(int64_t value, int64_t low, int64_t high, const char *text, const char *file,
                     int line)
{
    if (value < low || value > high)
        ck_abort_msg("%s:%d: %s is %" PRId64 ", outside %" PRId64 "..%" PRId64, file, line, text,
                     value, low, high);
}

static atomic_bool hides_sleeping_threads;

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker's --wrap fixes these names. */
bool __real_os_task_is_asleep(os_task task);
bool __wrap_os_task_is_asleep(os_task task);

bool __wrap_os_task_is_asleep(os_task task)
{
    return !hides_sleeping_threads && __real_os_task_is_asleep(task);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */

void allow_stand_ins(void)
{
    hides_sleeping_threads = false;
}

struct program {
    struct sl_config config;
    void (*body)(void);
};

static void first_g(void *argument)
{
    struct program *program = argument;
    program->body();
    join();
}

static void run_program(void *argument)
{
    struct program *program = argument;
    if (program->config.cpus == 0)
        program->config.cpus = program->config.procs;
    hides_sleeping_threads = true;
    struct sl_error error;
    if (!sl_run(&program->config, first_g, program, &error))
        ck_abort_msg("%s", error.text);
}

void run_with(struct sl_config config, void (*body)(void))
{
    run_program(&(struct program){config, body});
}

void run_on(const char *policy, int procs, void (*body)(void))
{
    run_with((struct sl_config){.policy = policy, .procs = procs}, body);
}

void run_isolated(struct sl_config config, void (*body)(void), struct isolated *outcome)
{
    isolate(run_program, &(struct program){config, body}, CHILD_DEADLINE_SECONDS, outcome);
}

void run_to_death(struct sl_config config, void (*body)(void), const char *words)
{
    struct isolated child;
    run_isolated(config, body, &child);
    ck_assert_msg(child.status == 2 && strstr(child.errors, "fatal error: ") &&
                      strstr(child.errors, words),
                  "expected status 2 and '%s', got status %d, signal %d and '%.1500s'", words,
                  child.status, child.signal, child.errors);
}

const char *with_settings(const char *policy, const char *settings)
{
    static char spec[SL_MAX_SPEC];
    snprintf(spec, sizeof spec, "%s:%s", policy, settings);
    return spec;
}

struct call {
    void (*task)(intptr_t number);
    intptr_t number;
};

static void make_call(void *argument)
{
    struct call call = *(struct call *)argument;
    free(argument);
    call.task(call.number);
    sl_wait_group_done(&started);
}

void go(void (*task)(intptr_t number), intptr_t number)
{
    struct call *call = malloc(sizeof *call);
    REQUIRE(call != NULL);
    *call = (struct call){task, number};
    sl_wait_group_add(&started, 1);
    sl_spawn(make_call, call);
}

void go_many(int count, void (*task)(intptr_t number))
{
    for (int i = 0; i < count; i++)
        go(task, i);
}

void join(void)
{
    sl_wait_group_wait(&started);
}

void do_nothing(intptr_t unused)
{
    (void)unused;
}

void block_for(int64_t ns)
{
    sl_block_begin();
    if (ns > 0)
        nanosleep(&(struct timespec){ns / SL_SECOND, ns % SL_SECOND}, NULL);
    sl_block_end();
}

void set_procs(int procs)
{
    struct sl_error error;
    if (!sl_set_procs(procs, NULL, &error))
        ck_abort_msg("%s", error.text);
}

uint64_t counted(enum sl_counter counter)
{
    return sl_stats_total(sl_stats(), counter);
}

void spin_until(const atomic_int *value, int goal)
{
    while (*value < goal)
        sched_yield();
}

void spin_for(int64_t ns)
{
    for (int64_t until = sl_now() + ns; sl_now() < until;)
        continue;
}

void forbid_system_call(int number, int error)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &filter) == 0);
}
