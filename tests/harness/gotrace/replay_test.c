/* `replay` and `advise --go-trace`. Replays run on a simulated machine, where they repeat exactly.
 */
#include "analysis/json_file.h"
#include "analysis/words.h"
#include "experiments/experiment.h"
#include "gotrace/replay_script.h"
#include "harness/experiments/made_up.h"
#include "harness/gotrace/made_up.h"
#include "util/alloc.h"

#include <math.h>

enum { CALL_US = 1000, SAMPLE_US = 10000 };

/* On one P, a goroutine computes and then spends CALL_US in `function`, again and again. */
struct loop {
    const char *function;
    int compute_us, length_ms;
    bool samples_computing, samples_calls; /* where the profiler finds it on a CPU */
};

static const char *trace_of(struct loop loop)
{
    trace_begin(1);
    uint64_t stack = trace_stack(loop.function, "main.work");
    int64_t turn_us = loop.compute_us + CALL_US;
    int64_t length_us = INT64_C(1000) * loop.length_ms;
    for (int64_t turn = 0; (turn + 1) * turn_us <= length_us; turn++) {
        int64_t call_us = turn * turn_us + loop.compute_us;
        if (loop.samples_computing && turn % (SAMPLE_US / loop.compute_us) == 0)
            trace_sample(call_us - 1, 1);
        TRACE_EVENT(call_us, 1, GOTRACE_SYSCALL_BEGIN, turn + 1, stack);
        if (loop.samples_calls && turn % (SAMPLE_US / CALL_US) == 0)
            trace_sample(call_us + 1, 1);
        TRACE_EVENT(call_us + CALL_US, 1, GOTRACE_SYSCALL_END);
    }
    return trace_end(length_us);
}

static const struct script *script_of(const char *path)
{
    struct sl_error error;
    const struct script *script = replay_script_of(path, &error);
    ck_assert_msg(script, "%s", error.text);
    return script;
}

static double waiting_share(const struct script *script, enum script_reading reading)
{
    double waiting = 0;
    double all = 0;
    for (size_t i = 0; i < script->steps; i++) {
        const struct script_step *step = &script_steps(script)[i];
        if (step->action == STEP_CALL || step->action == STEP_READ) {
            waiting += step->wait_ns[reading];
            all += step->ns;
        }
    }
    return waiting / all;
}

static const struct {
    struct loop loop;
    double waiting_share;
} calls[] = {
    {{"syscall.Pread", 1000, 1000, true, false}, 1}, /* from a disk */
    {{"syscall.Pread", 1000, 1000, true, true}, 0},  /* from the cache */
    {{"syscall.Nanosleep", 1000, 1000, false, false}, 1},
    {{"net.(*netFD).Read", 1000, 1000, false, false}, 0},
};

START_TEST(samples_or_the_name_say_whether_a_call_waits)
{
    const struct script *script = script_of(trace_of(calls[_i].loop));
    ck_assert_double_eq_tol(waiting_share(script, CAUTIOUS), calls[_i].waiting_share, 0.02);
    ck_assert_double_eq_tol(waiting_share(script, HOPEFUL), calls[_i].waiting_share, 0.02);
}
END_TEST

START_TEST(calls_without_samples_have_two_readings)
{
    const struct script *script =
        script_of(trace_of((struct loop){"syscall.Pread", 1000, 1000, false, false}));
    ck_assert_double_lt(waiting_share(script, CAUTIOUS), 0.02);
    ck_assert_double_gt(waiting_share(script, HOPEFUL), 0.98);
    ck_assert_double_eq_tol(script->facts.doubtful_calls, 0.5, 0.02);
}
END_TEST

static const char *const recorded[] = {"backoff", "blocking", "copying", "garbage",  "go1.22",
                                       "go1.26",  "idle",     "mutex",   "overload", "parallel",
                                       "server",  "threads",  "writer"};

/* Otherwise a replay would run down, or count the same work differently on each round. */
START_TEST(a_script_can_go_round_for_ever)
{
    const struct script *script = script_of(recorded_path(recorded[_i]));
    AUTO_FREE int *unwoken = xcalloc(script->queues, sizeof *unwoken);
    double ops = 0;
    for (size_t i = 1; i < script->steps; i++) {
        const struct script_step *step = &script_steps(script)[i];
        ops += step->ops;
        if (step->action == STEP_WAIT || step->action == STEP_MUTEX)
            unwoken[step->target]++;
        if (step->action == STEP_WAKE)
            unwoken[step->target]--;
        if (step->action == STEP_WAIT || step->action == STEP_MUTEX || step->action == STEP_SPAWN)
            ck_assert_uint_gt(script_queues(script)[step->target].pieces, 0);
    }
    for (size_t queue = 0; queue < script->queues; queue++)
        ck_assert_int_le(unwoken[queue], 0);
    ck_assert_double_eq_tol(ops, script->facts.seconds * 1e6, 2);
}
END_TEST

#ifndef SL_CHECKED /* the simulator is not built with a sanitizer */
static double replayed_speed(const char *trace, const char *policy, int cpus, int procs)
{
    struct program_result result =
        SCHEDLAB("run", "replay", "--go-trace", recorded_path(trace), "--policy", policy,
                 "--machine=graviton3", "--time=50ms", "--json", words_of("--cpus=%d", cpus).text,
                 words_of("--procs=%d", procs).text);
    assert_status(result, 0);
    assert_contains(result.out, "a replay of a Go trace");
    return json_figure(parsed_json(result.out), "ops_per_second") / 1e6;
}

START_TEST(more_ps_help_calls_that_wait_and_not_calls_that_compute)
{
    double blocking = replayed_speed("blocking", TODAYS_GO, 2, 2);
    ck_assert_double_gt(replayed_speed("blocking", TODAYS_GO, 2, 16), 1.5 * blocking);
    ck_assert_double_gt(replayed_speed("blocking", "adaptive", 2, 2), 1.5 * blocking);
    ck_assert_double_eq_tol(replayed_speed("copying", TODAYS_GO, 2, 2), 1, 0.1);
    ck_assert_double_eq_tol(replayed_speed("copying", TODAYS_GO, 2, 16), 1, 0.1);
}
END_TEST

START_TEST(computing_follows_the_cpus_and_a_timer_does_not)
{
    ck_assert_double_eq_tol(replayed_speed("parallel", TODAYS_GO, 2, 2), 1, 0.05);
    ck_assert_double_eq_tol(replayed_speed("parallel", TODAYS_GO, 1, 2), 0.5, 0.05);
    ck_assert_double_eq_tol(replayed_speed("idle", TODAYS_GO, 8, 8), 1, 0.15);
}
END_TEST
#endif

static void assert_no_prediction(const json_t *answer, const char *why)
{
    ck_assert(json_is_null(json_object_get(answer, "procs")));
    ck_assert(json_is_array(json_object_get(answer, "curve")));
    ck_assert_uint_eq(json_array_size(json_object_get(answer, "curve")), 0);
    assert_contains(json_string_value(json_object_get(answer, "reason")), why);
}

static void assert_unfit(const char *path, const char *why)
{
    struct program_result result = SCHEDLAB("advise", "--go-trace", path, "--json");
    assert_status(result, 0);
    assert_no_prediction(parsed_json(result.out), why);
}

START_TEST(an_unfit_trace_gets_no_prediction)
{
    assert_unfit(trace_of((struct loop){"syscall.Pread", 1000, 50, true, false}), "too short");
    assert_unfit(trace_of((struct loop){"syscall.Pread", 2000, 1000, false, true}),
                 "had a CPU for only");
    trace_begin(1);
    TRACE_EVENT(500000, 1, GOTRACE_PROCS_CHANGE, 2, 0);
    assert_unfit(trace_end(1000000), "GOMAXPROCS changed");
    trace_begin(1);
    TRACE_EVENT(10, 1, GOTRACE_GO_BLOCK, 0, 0);
    assert_unfit(trace_end(1000000), "next to nothing");
    trace_begin(1000);
    assert_unfit(trace_end(1000000), "--machine NAME --cpus 1000");
}
END_TEST

/* The answer to made-up replays: their speed at the traced P count, and each reading's gain. */
static json_t *answer_to(double check, double cautious, double hopeful)
{
    static json_t *latest;
    made_up_folder("run", "advise-trace", 2, 0);
    MADE_UP("replay", TODAYS_GO, 2, .rate = 1e6);
    MADE_UP("replay", TODAYS_GO, 16, .rate = 1e6 * cautious);
    MADE_UP("replay:reading=hopeful", TODAYS_GO, 2, .rate = 1e6);
    MADE_UP("replay:reading=hopeful", TODAYS_GO, 16, .rate = 1e6 * hopeful);
    made_up_folder("run/check", NULL, 2, 0);
    MADE_UP("replay", TODAYS_GO, 2, .rate = 1e6 * check);
    struct sl_error error;
    json_decref(latest);
    return latest = experiment_named(EXPERIMENT_STUDY, "advise-trace", &error)
                        ->json(made_up_results("run"));
}

START_TEST(only_a_faithful_replay_with_one_answer_predicts)
{
    ck_assert_double_eq(json_figure(answer_to(0.85, 3, 3.3), "procs"), 16);
    assert_contains(made_up_report("run"), "not from the program");
    ck_assert_double_eq(json_figure(answer_to(1.15, 1.1, 1.1), "procs"), 2);
    assert_no_prediction(answer_to(0.75, 3, 3), "ran at 75%");
    assert_no_prediction(answer_to(1.25, 3, 3), "ran at 125%");
    assert_lacks(made_up_report("run"), "Gain");
    const json_t *answer = answer_to(1, 1, 3);
    assert_no_prediction(answer, "only bounds");
    const json_t *bounds = json_array_get(json_object_get(answer, "bounds"), 1);
    ck_assert_double_eq_tol(json_figure(bounds, "low"), 1, 0.01);
    ck_assert_double_eq_tol(json_figure(bounds, "high"), 3, 0.01);
}
END_TEST

/* Whether it predicts depends on how busy this machine is. */
START_TEST(the_command_checks_its_replay_first)
{
    const char *path = trace_of((struct loop){"syscall.Nanosleep", 1000, 500, true, false});
    struct program_result result = SCHEDLAB("advise", "--go-trace", path, "--procs=2", "--reps=1",
                                            "--time=100ms", "--out=run", "--json");
    assert_status(result, 0);
    ck_assert(json_is_true(json_object_get(parsed_json(result.out), "replayed")));
    assert_contains(file_text(scratch_path("run/check/samples.jsonl")), "traced_procs");
}
END_TEST

START_TEST(wrong_calls_are_refused)
{
    assert_refusal(SCHEDLAB("run", "replay"), "--go-trace");
    assert_refusal(SCHEDLAB("advise", "--go-trace=absent"), "absent");
    assert_refusal(SCHEDLAB("advise", "--go-trace", scratch_write("empty", "")), "empty");
    assert_refusal(SCHEDLAB("advise", "--go-trace=-"), "not a plain file");
    assert_refusal(SCHEDLAB("advise", "--go-trace", recorded_path("idle"), "--rate=5"), "--rate");
}
END_TEST

SUITE(replay)
{
    tcase_add_loop_test(tests, samples_or_the_name_say_whether_a_call_waits, 0, COUNT_OF(calls));
    tcase_add_test(tests, calls_without_samples_have_two_readings);
    tcase_add_loop_test(tests, a_script_can_go_round_for_ever, 0, COUNT_OF(recorded));
#ifndef SL_CHECKED
    tcase_add_test(tests, more_ps_help_calls_that_wait_and_not_calls_that_compute);
    tcase_add_test(tests, computing_follows_the_cpus_and_a_timer_does_not);
#endif
    tcase_add_test(tests, an_unfit_trace_gets_no_prediction);
    tcase_add_test(tests, only_a_faithful_replay_with_one_answer_predicts);
    tcase_add_test(tests, the_command_checks_its_replay_first);
    tcase_add_test(tests, wrong_calls_are_refused);
}
