/* What becomes of a sample, whatever its process does. */
#include "sampling.h"

#include "util/alloc.h"
#include "util/files.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void assert_no_child_is_left(void)
{
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
    ck_assert_int_eq(errno, ECHILD);
}

START_TEST(a_record_names_its_case_canonically)
{
    json_auto_t *record = sample_with(" Blocking:WAIT=0.05ms:tasks=4:rounds=0",
                                      " Control-GMP:handoff=eager", 3, (struct sample_options){0});
    ck_assert_str_eq(text_at(record, "workload"), "blocking:tasks=4:wait=50us");
    ck_assert_str_eq(text_at(record, "policy"), "control-gmp:handoff=eager");
    ck_assert_double_eq(number_at(record, "procs"), 3);
    ck_assert_str_eq(text_at(record, "runner"), "runtime");
    ck_assert_str_eq(text_at(record, "seed"), "1");
    ck_assert_str_eq(text_at(record, "settings.wait"), "50us");
    ck_assert_double_eq(number_at(record, "settings.tasks"), 4);
    ck_assert_str_eq(text_at(record, "policy_settings.handoff"), "eager");
    ck_assert_str_eq(text_at(record, "op"), "call");
    ck_assert_double_le(number_at(record, "peak_procs"), 3);
    ck_assert(!has_key(record, "latency_ns"));
    assert_no_child_is_left();
}
END_TEST

START_TEST(a_window_counts_nothing_from_before_it)
{
    const struct sample_options options = {.window_ns = 200 * SL_MS};
    json_auto_t *record = sample_with_ops("test-clock", "gmp", 1, options);
    assert_outcome(record, "ok");
    double seconds = number_at(record, "seconds");
    ck_assert_double_ge(seconds, 0.2);
    /* The count lags the clock while its thread is descheduled, hence the second of slack. With
     * the warm-up's ops it would be the machine's whole uptime. */
    ck_assert_double_le(number_at(record, "ops"), (seconds + 1) * 1e6);
    ck_assert_double_eq_tol(number_at(record, "ops_per_second"), number_at(record, "ops") / seconds,
                            1e-3);
    ck_assert_double_gt(number_at(record, "cpu_seconds"), 0);
    ck_assert_double_ge(number_at(record, "withheld_share"), 0);
    ck_assert_double_le(number_at(record, "withheld_share"), 1);
    ck_assert_double_eq(number_at(record, "counters.spawns"), 0);
}
END_TEST

START_TEST(a_job_counts_exactly_its_timed_part)
{
    json_auto_t *record = sample_of("test-job");
    assert_outcome(record, "ok");
    ck_assert_double_eq(number_at(record, "ops"), 42);
    ck_assert_double_eq(number_at(record, "counters.spawns"), 3);
    ck_assert_double_eq(number_at(record, "latency_ns.count"), 100);
    ck_assert_double_eq(number_at(record, "latency_ns.p50"), 50);
    ck_assert_double_eq(number_at(record, "latency_ns.p99"), 99);
    ck_assert_double_eq(number_at(record, "latency_ns.max"), 100);
    json_auto_t *first_bar = json_pack("[i, i]", 15, 15);
    ck_assert(
        json_equal(json_array_get(json_object_get(record, "latency_histogram"), 0), first_bar));
    ck_assert_double_eq(number_at(record, "metrics.answer"), 2.5);
    ck_assert_str_eq(text_at(record, "note"), "One. Two.");
    ck_assert(has_key(record, "counters.context_switches"));
    ck_assert(!has_key(record, "settled"));
}
END_TEST

START_TEST(a_starved_sample_is_a_result)
{
    json_auto_t *record = sample_with("pingpong:hogs=1", "gm", 1, (struct sample_options){0});
    assert_outcome(record, "starved");
    ck_assert_double_eq(number_at(record, "ops"), 0);
    ck_assert_double_gt(number_at(record, "seconds"), 0);
}
END_TEST

START_TEST(a_metric_survives_an_exit_in_the_middle_of_its_update)
{
    json_auto_t *record = sample_of("test-scripted:act=report");
    ck_assert_double_eq(number_at(record, "metrics.again_and_again"), 1);
}
END_TEST

START_TEST(unfinished_work_counts_with_its_age)
{
    json_auto_t *record = sample_of("test-scripted:act=unfinished");
    ck_assert_double_eq(number_at(record, "metrics.past_counts"), 1);
    ck_assert_double_eq(number_at(record, "metrics.future_counts"), 0);
    ck_assert_double_eq(number_at(record, "latency_ns.count"), 1);
    ck_assert_double_gt(number_at(record, "latency_ns.p50"), TEST_WINDOW_NS);
}
END_TEST

static const struct {
    const char *workload, *policy, *status, *message;
} endings[] = {
    {"test-scripted:act=wrong", "gmp", "failed", "wrong answer: 2 + 2 gave 5"},
    {"test-scripted:act=skip", "gmp", "skipped", "no such device here"},
    {"test-scripted:act=killed", "gmp", "failed", "SIGKILL"},
    {"test-scripted:act=exit", "gmp", "failed", "first ? line; second line"},
    {"test-scripted:act=stop", "gmp", "failed", "stopped or frozen in each of 5 attempts"},
    {"test-scripted:act=deadlock", "gmp", "failed", "deadlock"},
    {"blocking:wait=1s:tasks=32", "gm:max_threads=8", "failed", "exceeds 8-thread limit"},
    {"files:pool=0:tasks=64:limit=32:hold=10s", "gmp", "failed", "open files is 32 (ulimit -n)"},
    {"yield", "test-mute", "skipped", "has no twin of yield"},
};

START_TEST(a_sample_that_ends_early_says_why)
{
    const struct sample_options options = {.window_ns = ENDLESS_NS};
    json_auto_t *record = sample_with(endings[_i].workload, endings[_i].policy, 2, options);
    assert_outcome(record, endings[_i].status);
    assert_contains(text_at(record, "message"), endings[_i].message);
    assert_lacks(text_at(record, "message"), "stack trace");
    ck_assert(!has_key(record, "ops"));
    assert_no_child_is_left();
}
END_TEST

START_TEST(a_hang_misses_the_deadline)
{
    const struct sample_options options = {.deadline_ns = 100 * SL_MS};
    json_auto_t *window = sample_with("test-scripted:act=hang", "gmp", 1, options);
    assert_outcome(window, "failed");
    assert_contains(text_at(window, "message"), "did not start within 0.1 s");
    json_auto_t *job = sample_with("files:tasks=1:hold=10s", "gmp", 1, options);
    assert_contains(text_at(job, "message"), "did not finish within 0.1 s");
    assert_no_child_is_left();
}
END_TEST

START_TEST(a_peer_that_cannot_answer_is_still_measured)
{
    const struct sample_options options = {.window_ns = 200 * SL_MS};
    json_auto_t *record = sample_with_ops("test-clock", "test-mute", 1, options);
    assert_outcome(record, "ok");
    ck_assert_str_eq(text_at(record, "runner"), "peer");
    ck_assert_str_eq(text_at(record, "version"), "mute 1.0");
    assert_contains(text_at(record, "note"), "too busy");
    ck_assert(!has_key(record, "counters.context_switches"));
    ck_assert(!has_key(record, "counters.steals"));
}
END_TEST

static volatile sig_atomic_t interrupts;

static void count_interrupt(int number)
{
    interrupts += number == SIGINT;
}

START_TEST(an_interrupt_ends_the_sample_and_is_then_delivered)
{
    signal(SIGINT, count_interrupt);
    const struct sample_options options = {.window_ns = ENDLESS_NS};
    ck_assert_ptr_null(sample_with("test-scripted:act=interrupt", "gmp", 1, options));
    ck_assert_int_eq(interrupts, 1);
    assert_no_child_is_left();
}
END_TEST

START_TEST(a_suspended_sample_is_taken_again)
{
    AUTO_FREE char *text = xasprintf("%4096s", "");
    const struct sample_options options = {.file = scratch_write("sign", text)};
    const char *workload = _i ? "test-scripted:act=stop-once" : "test-scripted:act=suspend";
    json_auto_t *record = sample_with(workload, "gmp", 1, options);
    ck_assert_double_eq(number_at(record, "metrics.first_attempt"), 0);
    ck_assert_double_ge(number_at(record, "suspensions"), 1);
}
END_TEST

START_TEST(an_ignored_sigchld_hides_no_exit)
{
    signal(SIGCHLD, SIG_IGN);
    json_auto_t *record = sample_of("test-scripted:act=killed");
    assert_contains(text_at(record, "message"), "SIGKILL");
    signal(SIGCHLD, SIG_IGN);
    ck_assert_int_eq(RUN_PROGRAM("false").status, 1);
}
END_TEST

START_TEST(a_sample_dies_with_its_parent)
{
    scratch_folder();
    ck_assert_int_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0); /* so the orphan comes to us */
    if (fork() == 0) {
        sample_of("test-scripted:act=orphan");
        _exit(EXIT_SUCCESS);
    }
    for (int process = 0; process < 2; process++) {
        int status = 0;
        ck_assert_int_gt(wait(&status), 0);
        ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    }
}
END_TEST

START_TEST(cpus_confines_the_sample)
{
    json_auto_t *record =
        sample_with("test-scripted:act=cpus", "gmp", 4, (struct sample_options){.cpus = 1});
    ck_assert_double_eq(number_at(record, "cpus"), 1);
    ck_assert_double_eq(number_at(record, "metrics.affinity"), 1);
    ck_assert_double_le(number_at(record, "metrics.capacity"), 1);
}
END_TEST

START_TEST(peak_memory_owes_nothing_to_the_parent)
{
    json_auto_t *before = sample_of("test-job");
    size_t size = 64 * SL_MIB;
    volatile char *ballast = xcalloc(size, 1);
    for (size_t i = 0; i < size; i += 4096)
        ballast[i] = 1;
    json_auto_t *after = sample_of("test-job");
    free((void *)ballast);
    ck_assert_double_gt(number_at(before, "max_rss_bytes"), SL_MIB);
    ck_assert_double_lt(number_at(after, "max_rss_bytes"),
                        number_at(before, "max_rss_bytes") + (double)size / 2);
}
END_TEST

START_TEST(a_low_limit_on_descriptors_is_named)
{
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}), 0);
    json_auto_t *record = sample_of("net:connections=64");
    assert_outcome(record, "failed");
    assert_contains(text_at(record, "message"), "the limit on open files is 64 (ulimit -n)");
}
END_TEST

START_TEST(a_low_limit_on_file_size_fails_no_sample)
{
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 * SL_KIB, 64 * SL_KIB}), 0);
    json_auto_t *record = sample_of("test-job");
    assert_outcome(record, "ok");
}
END_TEST

START_TEST(a_trace_is_written_for_the_window)
{
    const struct sample_options options = {.trace = scratch_path("trace.json")};
    json_auto_t *record = sample_with_ops("blocking:tasks=2:wait=1ms", "gmp", 2, options);
    ck_assert(has_key(record, "ops"));
    ck_assert_uint_gt(
        json_array_size(json_object_get(parsed_json(file_text(options.trace)), "traceEvents")), 0);
}
END_TEST

START_TEST(bad_options_are_refused_and_harm_nothing)
{
    const struct sample_options none = {0};
    assert_contains(refusal_of("yield", "gmq", none), "test-mute");
    assert_contains(refusal_of("yield", "test-mute:speed=1", none), "speed");
    assert_contains(refusal_of("yield", "gmp", (struct sample_options){.cpus = 100000}), "100000");
    struct sample_options options = {.trace = scratch_path("absent/trace.json")};
    assert_contains(refusal_of("yield", "gmp", options), "cannot write the trace");
    options.trace = scratch_path("trace.json");
    assert_contains(refusal_of("yield", "test-mute", options), "is a peer");
    ck_assert(!path_exists(options.trace));

    AUTO_FREE char *text = xasprintf("%4096s", "precious");
    options.file = options.trace = scratch_write("mine", text);
    assert_contains(refusal_of("randread", "gmp", options), "would overwrite");
    ck_assert_str_eq(file_text(options.file), text);

    struct bench_case made;
    struct sl_error error;
    ck_assert(!case_make("yield", "gmp", 1025, &made, &error));
    assert_contains(error.text, "1025");
    ck_assert(!case_make("yield", "gmp", 0, &made, &error));
}
END_TEST

SUITE(sampler)
{
    tcase_add_test(tests, a_record_names_its_case_canonically);
    tcase_add_test(tests, a_window_counts_nothing_from_before_it);
    tcase_add_test(tests, a_job_counts_exactly_its_timed_part);
    tcase_add_test(tests, a_starved_sample_is_a_result);
    tcase_add_test(tests, unfinished_work_counts_with_its_age);
    tcase_add_loop_test(tests, a_metric_survives_an_exit_in_the_middle_of_its_update, 0, 12);
    tcase_add_loop_test(tests, a_sample_that_ends_early_says_why, 0, COUNT_OF(endings));
    tcase_add_test(tests, a_hang_misses_the_deadline);
    tcase_add_test(tests, a_peer_that_cannot_answer_is_still_measured);
    tcase_add_test(tests, an_interrupt_ends_the_sample_and_is_then_delivered);
    tcase_add_loop_test(tests, a_suspended_sample_is_taken_again, 0, 2);
    tcase_add_test(tests, an_ignored_sigchld_hides_no_exit);
    tcase_add_test(tests, a_sample_dies_with_its_parent);
    tcase_add_test(tests, cpus_confines_the_sample);
    tcase_add_test(tests, peak_memory_owes_nothing_to_the_parent);
    tcase_add_test(tests, a_low_limit_on_descriptors_is_named);
    tcase_add_test(tests, a_low_limit_on_file_size_fails_no_sample);
    tcase_add_test(tests, a_trace_is_written_for_the_window);
    tcase_add_test(tests, bad_options_are_refused_and_harm_nothing);
}
