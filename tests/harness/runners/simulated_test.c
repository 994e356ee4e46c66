/* Simulated machines and CPU counts, as a user meets them. Whole jobs keep most samples short. */
#include "analysis/json_file.h"
#include "harness/sweep/small_sweep.h"
#include "runners/per_cpu.h"
#include "util/alloc.h"

#include <signal.h>
#include <unistd.h>

#define JOB "parked:tasks=8percpu"
#define CASES "sweep", "--workloads", JOB, "--policies=gm,gmp", "--cpus=1,4,16"
#define SIMULATE(...) QUIETLY(CASES, "--machine=graviton3", __VA_ARGS__)
#define RUN_SIMULATED(...) SCHEDLAB("run", "--machine=graviton3", "--json", __VA_ARGS__)

static const char *text_of(const char *name)
{
    return file_text(scratch_path(name));
}

START_TEST(a_count_per_cpu_keeps_its_form_in_the_name)
{
    struct sl_workload_choice choice;
    struct sl_error error;
    ck_assert(workload_choose_on(" Spawn: Tasks = 1 PerCPU :batch=2k", 4, &choice, &error));
    ck_assert_str_eq(choice.canonical, "spawn:batch=2000:tasks=1percpu");
    ck_assert_int_eq(sl_setting(&choice.settings, "tasks"), 4); /* which is also the default */

    static const char *const refused[][2] = {
        {"spawn:tasks=0.5percpu", "as in tasks=4percpu"},
        {"spawn:tasks=9000percpu", "9000percpu on 1024 CPUs is outside 1..1000000"},
        {"spawn:tasks=100percpu", "on 1024 CPUs"},
        {"blocking:wait=1percpu", "wait is no count"},
        {"spawn:task=1percpu", "no setting 'task'"},
        {"spawn:tasks=1percpu:tasks=2", "set twice"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        ck_assert_msg(!workload_choose_on(refused[i][0], 1024, &choice, &error), "%zu", i);
        assert_contains(error.text, refused[i][1]);
    }
}
END_TEST

START_TEST(defaults_follow_the_simulated_machine)
{
    json_t *record = parsed_json(SCHEDLAB("run", JOB, "--machine", " XEON-E5620", "--json").out);
    ck_assert_str_eq(json_text(record, "machine", ""), "xeon-e5620");
    ck_assert_double_eq(json_figure(record, "procs"), 16);
    ck_assert_double_eq(json_figure(record, "ops"), 8 * 16);
    record = parsed_json(RUN_SIMULATED(JOB, "--cpu-quota=2.5").out);
    ck_assert_double_eq(json_figure(record, "procs"), 3);
    record = parsed_json(RUN_SIMULATED(JOB, "--cpu-quota=2.5", "--cpus=1024", "--procs=CPUs").out);
    ck_assert_double_eq(json_figure(record, "procs"), 1024);
    assert_refusal(SCHEDLAB("run", JOB, "--machine=vax"), "choose from epyc-7r13, graviton3");
    assert_contains(SCHEDLAB("list").out, "graviton3");
}
END_TEST

START_TEST(one_seed_gives_one_result_anywhere)
{
#define CONTENDED "run", "pingpong:pairs=2percpu", "--policy=gm", "--cpus=8", "--time=1ms", "--json"
    const char *first = SCHEDLAB(CONTENDED, "--machine=graviton3", "--seed=0").out;
    assert_contains(first, "\"status\": \"ok\"");
    AUTO_FREE char *padding = xasprintf("PADDING=%05000d", 0);
    const char *profile = scratch_write("a/b/graviton3.txt",
                                        file_text(source_path("simulator/machines/graviton3.txt")));
    ck_assert_str_eq(first, RUN_PROGRAM("env", "-C", "/", padding, schedlab_path(), CONTENDED,
                                        "--machine", profile, "--seed=0")
                                .out);
    json_t *other = parsed_json(SCHEDLAB(CONTENDED, "--machine=graviton3", "--seed=1").out);
    ck_assert(!json_equal(json_object_get(other, "counters"),
                          json_object_get(parsed_json(first), "counters")));
}
END_TEST

START_TEST(a_window_with_too_little_room_to_get_steady_says_so)
{
    json_t *record =
        parsed_json(RUN_SIMULATED("phases", "--policy=gmp", "--cpus=2", "--time=1ms").out);
    ck_assert(json_is_false(json_object_get(record, "settled")));
}
END_TEST

/* Four CPUs that only compute, at the profile's cost for a round, with a yield now and then. */
START_TEST(a_window_that_is_cut_short_has_the_true_rate)
{
    struct machine_profile machine;
    struct sl_error error;
    ck_assert(
        machine_profile_read(source_path("simulator/machines/graviton3.txt"), &machine, &error));
    json_t *record =
        parsed_json(RUN_SIMULATED("cpu:tasks=8:rounds=5000", "--cpus=4", "--time=100ms").out);
    ck_assert(json_is_true(json_object_get(record, "settled")));
    ck_assert_double_lt(json_figure(record, "seconds"), 0.1);
    double possible = 4 * 1e9 / (5000 * machine.round);
    ck_assert_double_eq_tol(json_figure(record, "ops_per_second") / possible, 0.95, 0.05);
}
END_TEST

/* The pair has an even rate until the first preemption, and then must share its P with a hog. */
START_TEST(a_window_with_hogs_spans_time_slices)
{
    json_t *record = parsed_json(RUN_SIMULATED("pingpong:hogs=4", "--cpus=4", "--time=30ms").out);
    ck_assert_double_ge(json_figure(record, "seconds"), 0.02);
}
END_TEST

START_TEST(the_window_opens_when_every_cpu_has_its_thread)
{
    json_t *record = parsed_json(
        RUN_SIMULATED("pingpong:pairs=4percpu", "--policy=gmp", "--cpus=128", "--time=1ms").out);
    ck_assert_double_ge(json_figure(record, "cpu_seconds") / json_figure(record, "seconds"), 127);
}
END_TEST

START_TEST(the_log_is_the_same_one_at_a_time_and_after_a_resume)
{
    assert_status(SIMULATE("--reps=2", "--out=together"), 0);
    const char *on_one_cpu =
        "exec taskset -c $(sed -n 's/^Cpus_allowed_list:\\t\\([0-9]*\\).*/\\1/p' "
        "/proc/self/status) \"$@\"";
    assert_status(RUN_PROGRAM("sh", "-c", on_one_cpu, "sh", WITHOUT_CHARTS, CASES,
                              "--machine=graviton3", "--reps=1", "--out=alone"),
                  0);
    assert_status(RESUME("--reps=2", "--out=alone"), 0);
    assert_complete("alone", 6, 2);
    ck_assert(strcmp(text_of("together/samples.jsonl"), text_of("alone/samples.jsonl")) == 0);
}
END_TEST

START_TEST(a_resume_keeps_the_machine_and_notices_another)
{
    RUN_PROGRAM("cp", source_path("simulator/machines/graviton3.txt"), "mine.txt");
    assert_status(QUIETLY(CASES, "--machine=mine.txt", "--seed=7", "--reps=1", "--out=out"), 0);
    RUN_PROGRAM("sed", "-i", "s/^atomic *=.*/atomic = 99 ns/", "mine.txt");
    assert_refusal(RESUME("--out=out", "--machine=mine.txt"), "the atomic of the machine mine was");
    assert_refusal(RESUME("--out=out", "--machine=graviton3"), "--machine mine, not graviton3");
    assert_refusal(RESUME("--out=out", "--seed=8"), "--seed 7, not 8");
    assert_refusal(RESUME("--out=out", "--cpus=1,16"), "--cpus 1,4,16, not 1,16");
    const char *log = text_of("out/samples.jsonl");
    RUN_PROGRAM("sed", "-i", "2,$d", "out/samples.jsonl");
    assert_status(RESUME("--out=out"), 0);
    ck_assert(strcmp(text_of("out/samples.jsonl"), log) == 0);
}
END_TEST

START_TEST(an_interrupt_ends_the_simulations_and_keeps_what_is_done)
{
    const char *const argv[] = {WITHOUT_CHARTS,
                                "sweep",
                                "--machine=graviton3",
                                "--workloads=parked:tasks=8,pingpong:pairs=4percpu",
                                "--policies=gmp",
                                "--procs=cpus",
                                ENDLESS_TIME,
                                "--out=out",
                                NULL};
    struct process process;
    struct sl_error error;
    ck_assert(program_start(&(struct program){argv, scratch_folder(), NULL}, &process, &error));
    const char *log = scratch_path("out/samples.jsonl");
    while (access(log, F_OK) != 0 || !strchr(file_text(log), '\n'))
        usleep(5000);
    kill(process.pid, SIGINT);
    struct program_result result = program_wait(&process);
    ck_assert_int_eq(result.signal, SIGINT);
    assert_contains(result.err, "--resume");
    program_result_free(&result);
    assert_lacks(file_text(log), "pingpong");
}
END_TEST

START_TEST(all_that_is_simulated_says_so)
{
    struct program_result result = SCHEDLAB(CASES, "--machine=graviton3", "--reps=1", "--out=out");
    assert_contains(result.out, "(simulated graviton3)");
    assert_lacks(result.out, "noise floor");
    assert_lacks(result.out, "busy");
    static const char *const files[] = {"out/report.html", "out/benchstat.txt",
                                        "out/benchmark.json", "out/charts/overview.svg"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        assert_contains(text_of(files[i]), "simulated graviton3");
    assert_contains(text_of("out/charts/overview.svg"), "against cores");
    ck_assert_uint_eq(occurrences(text_of("out/summary.csv"), "simulated graviton3"), 6);
    json_t *pair = json_array_get(parsed_json(SCHEDLAB("report", "out", "--json").out), 0);
    ck_assert(json_is_true(json_object_get(pair, "simulated")));
    ck_assert_double_eq(json_figure(pair, "cpus"), 16);
    ck_assert_double_eq(json_figure(pair, "baseline_cpus"), 1);

    RUN_PROGRAM("sed", "-i", "1s/^{/{\"settled\": false, /", "out/samples.jsonl");
    result = QUIETLY("report", "out");
    assert_contains(result.out, "1 of 1 not steady");
    assert_contains(result.out, "never got steady");
}
END_TEST

START_TEST(a_simulated_trace_says_so)
{
    assert_status(RUN_SIMULATED("pingpong", "--cpus=2", "--time=1ms", "--trace=trace.json"), 0);
    json_t *events = json_object_get(parsed_json(text_of("trace.json")), "traceEvents");
    ck_assert_uint_gt(json_array_size(events), 100);
    json_t *last = json_array_get(events, json_array_size(events) - 1);
    ck_assert_str_eq(json_string_value(json_object_get(last, "name")), "simulated graviton3");
}
END_TEST

START_TEST(experiments_run_on_a_simulated_machine)
{
#define BRIEFLY "--machine=graviton3", "--cpus=2", "--reps=1", "--time=1ms"
    const struct program_result results[] = {
        QUIETLY("ablation", "--workloads=pingpong", "--procs=2", BRIEFLY, "--out=ablation"),
        QUIETLY("advise", "--tasks=4", "--cpu=50us", "--block=100us", BRIEFLY, "--out=advice"),
    };
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        assert_status(results[i], 0);
        assert_contains(results[i].out, "(simulated graviton3)");
    }
}
END_TEST

START_TEST(measured_and_simulated_stand_side_by_side_but_never_mix)
{
    assert_status(SIMULATE("--procs=1", "--reps=1", "--out=model"), 0);
    assert_status(QUIETLY("sweep", "--workloads", JOB, "--policies=gmp", "--cpus=1", "--procs=cpus",
                          "--reps=1", "--out=real"),
                  0);
    assert_contains(SCHEDLAB("compare", "real", "model").out, "Simulated and measured are");
    json_t *rows = parsed_json(SCHEDLAB("compare", "model", "real", "--json").out);
    ck_assert_uint_eq(json_array_size(rows), 1);
    ck_assert_double_eq(json_figure(json_array_get(rows, 0), "cpus"), 1);
    assert_refusal(RESUME("--out=real", "--machine=graviton3"), "without --machine");
    RUN_PROGRAM("sh", "-c", "cat model/samples.jsonl >>real/samples.jsonl");
    assert_refusal(SCHEDLAB("report", "real"), "those before it are measured");
}
END_TEST

SUITE(simulated)
{
    tcase_add_test(tests, a_count_per_cpu_keeps_its_form_in_the_name);
    tcase_add_test(tests, defaults_follow_the_simulated_machine);
    tcase_add_test(tests, one_seed_gives_one_result_anywhere);
    tcase_add_test(tests, a_window_with_too_little_room_to_get_steady_says_so);
    tcase_add_test(tests, a_window_that_is_cut_short_has_the_true_rate);
    tcase_add_test(tests, a_window_with_hogs_spans_time_slices);
    tcase_add_test(tests, the_window_opens_when_every_cpu_has_its_thread);
    tcase_add_test(tests, the_log_is_the_same_one_at_a_time_and_after_a_resume);
    tcase_add_test(tests, a_resume_keeps_the_machine_and_notices_another);
    tcase_add_test(tests, an_interrupt_ends_the_simulations_and_keeps_what_is_done);
    tcase_add_test(tests, all_that_is_simulated_says_so);
    tcase_add_test(tests, a_simulated_trace_says_so);
    tcase_add_test(tests, experiments_run_on_a_simulated_machine);
    tcase_add_test(tests, measured_and_simulated_stand_side_by_side_but_never_mix);
}
