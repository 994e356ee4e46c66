/* The counting and reporting that workload.h offers, on top of the meter. */
#include "sample/services.h"

#include "policy.h"
#include "sample/limits.h"
#include "sample/usage.h"
#include "schedlab_os.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

static_assert((size_t)SL_MAX_PS * SL_OP_COUNT_STRIDE * sizeof(uint64_t) <=
                  METER_LANES * sizeof(struct meter_lane),
              "every P needs a lane");

/* Until services_attach, and so under `schedlab check`, reports go here and nobody reads them. */
static struct shared unread;

/* Every op reads these two, so they must share a line with nothing that is written often. */
#define READ_MOSTLY __attribute__((section(".data.sample_read_mostly"), aligned(SL_CACHE_LINE)))
READ_MOSTLY _Atomic uint64_t *sl_op_counts = &unread.meter.lanes[0].ops;
READ_MOSTLY atomic_bool sl_sample_over;
READ_MOSTLY static struct shared *shared = &unread;

static pthread_mutex_t report_lock = PTHREAD_MUTEX_INITIALIZER; /* metrics and the note */
static struct sl_os_semaphore *job_ended;

struct shared *services_attach(void)
{
    const char *id = getenv(METER_VARIABLE);
    shared = shmat(id ? (int)strtol(id, NULL, 10) : -1, NULL, 0);
    if ((intptr_t)shared == -1) {
        perror("attaching the meter failed");
        _exit(EXIT_FAILURE);
    }
    sl_op_counts = &shared->meter.lanes[0].ops;
    job_ended = sl_os_semaphore_new();
    return shared;
}

void services_advance(enum meter_state state)
{
    if (state == METER_RUNNING)
        services_mark_start();
    uint32_t now = atomic_load(&shared->meter.state);
    while (now < state && !atomic_compare_exchange_weak(&shared->meter.state, &now, state))
        continue;
}

void services_mark_start(void)
{
    if (shared->meter.start.ns == 0)
        usage_mark(&shared->meter.start);
}

void services_mark(size_t end)
{
    usage_mark(&shared->meter.marks[end]);
}

void services_stop(void)
{
    sl_outside_begin(); /* the Gs now end or sleep for good, which is no deadlock */
    atomic_store(&sl_sample_over, true);
}

void services_wait_for_job(void)
{
    sl_os_semaphore_wait(job_ended);
}

uint64_t sl_ops_total(void)
{
    return meter_ops(&shared->meter);
}

bool sl_measuring(void)
{
    return atomic_load_explicit(&shared->meter.window, memory_order_relaxed) == METER_OPEN;
}

bool sl_latency(int64_t ns)
{
    uint32_t window = atomic_load_explicit(&shared->meter.window, memory_order_relaxed);
    if (window == METER_OPEN)
        meter_add_latency(&shared->meter, (size_t)sl_p_id(), ns);
    return window != METER_CLOSED;
}

bool sl_unfinished(int64_t due_ns)
{
    if (atomic_load(&shared->meter.window) != METER_CLOSED || due_ns > shared->meter.closed_ns)
        return false;
    meter_add_unfinished(&shared->meter, shared->meter.closed_ns - due_ns);
    return true;
}

void sl_job_begin(void)
{
    sl_refuse_in_hook("sl_job_begin");
    if (shared->request.trace[0])
        sl_trace_start();
    shared->job_counters[0] = counter_totals_of(shared);
    shared->meter.marks[0].ops = sl_ops_total();
    services_mark(0);
    atomic_store(&shared->meter.window, METER_OPEN);
}

void sl_job_end(void)
{
    sl_refuse_in_hook("sl_job_end");
    if (!sl_measuring() || shared == &unread)
        sl_wrong("sl_job_end came without sl_job_begin");
    shared->meter.closed_ns = sl_now();
    atomic_store(&shared->meter.window, METER_CLOSED);
    services_mark(1);
    shared->meter.marks[1].ops = sl_ops_total();
    shared->job_counters[1] = counter_totals_of(shared);
    services_stop();
    sl_os_semaphore_post(job_ended);
}

static struct meter_metric *metric_named(const char *name)
{
    for (size_t i = 0; i < METER_METRICS; i++) {
        struct meter_metric *metric = &shared->meter.metrics[i];
        if (!metric->name[0] || strcmp(metric->name, name) == 0)
            return metric;
    }
    sl_wrong("the metric '%s' is past the limit of %d metrics", name, METER_METRICS);
}

void sl_metric(const char *name, double value)
{
    size_t room = sizeof shared->meter.metrics[0].name;
    if (!name[0] || strlen(name) >= room)
        sl_wrong("the name of the metric '%s' is not 1 to %zu bytes", name, room - 1);
    pthread_mutex_lock(&report_lock);
    struct meter_metric *metric = metric_named(name);
    metric->value = value;
    /* The process may end at any point here, so a name is written once, and its first byte last. */
    if (!metric->name[0]) {
        memcpy(metric->name + 1, name + 1, strlen(name));
        __atomic_store_n(&metric->name[0], name[0], __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&report_lock);
}

void sl_note(const char *format, ...)
{
    char *note = shared->meter.note;
    pthread_mutex_lock(&report_lock);
    size_t used = strlen(note);
    if (used > 0 && used + 1 < sizeof shared->meter.note)
        note[used++] = ' ';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note + used, sizeof shared->meter.note - used, format, arguments);
    va_end(arguments);
    pthread_mutex_unlock(&report_lock);
}

/* The first thread to get here has the last word; the others wait for the exit. */
__attribute__((format(printf, 3, 0))) static _Noreturn void
give_up(enum meter_state state, const char *prefix, const char *format, va_list arguments)
{
    static atomic_flag taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&taken))
        pause();
    char *message = shared->meter.message;
    size_t used = (size_t)(stpcpy(message, prefix) - message);
    vsnprintf(message + used, sizeof shared->meter.message - used, format, arguments);
    if (shared == &unread) {
        fprintf(stderr, "%s%s\n", state == METER_SKIPPED ? "skipped: " : "", message);
        _exit(EXIT_FAILURE);
    }
    services_advance(state);
    _exit(state == METER_SKIPPED ? EXIT_SUCCESS : EXIT_FAILURE);
}

void sl_skip(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(METER_SKIPPED, "", format, arguments);
}

void sl_wrong(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(METER_FAILED, "wrong answer: ", format, arguments);
}

void services_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    give_up(METER_FAILED, "", format, arguments);
}

void sl_call_failed(const char *what, int error_number)
{
    struct sl_error error;
    fail_with_limit(&error, what, error_number);
    services_fail("%s", error.text);
}
