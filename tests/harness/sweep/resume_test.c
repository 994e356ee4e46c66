/* Every command can be stopped and resumed. A resume that would mix unlike samples is refused, and
 * so is an output that would land on somebody's file; neither changes anything. */
#include "analysis/json_file.h"
#include "harness/sweep/small_sweep.h"
#include "report/commands.h"
#include "runners/runner.h"
#include "sweep/inputs.h"
#include "util/alloc.h"
#include "util/files.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { MAX_WORDS = 16, POLL_US = 500 };

#define ONE_LEVEL "--workloads=skynet:leaves=10"
#define ADVISE "advise", "--block=100us", "--tasks=2", "--cpus=1", "--time=10ms"
#define READS                                                                                      \
    "sweep", "--workloads=randread:size=1MiB:tasks=1", "--policies=gmp", "--procs=1", "--time=5ms"

static void shell(const char *script)
{
    struct program_result result = RUN_PROGRAM("sh", "-ec", script);
    assert_status(result, 0);
}

static const char *snapshot(void)
{
    return RUN_PROGRAM("sh", "-c",
                       "find . -printf '%p %l\\n' | sort; find . -type f -exec cksum {} + | sort")
        .out;
}

#define assert_refused(call, message)                                                              \
    do {                                                                                           \
        const char *before = snapshot();                                                           \
        struct program_result refusal = call;                                                      \
        assert_refusal(refusal, message);                                                          \
        ck_assert_msg(strcmp(snapshot(), before) == 0, "something changed: %s", refusal.err);      \
    } while (0)

/* ---- Stopping and resuming ---- */

static const struct stop {
    const char *words[MAX_WORDS];
    const char *stage;      /* the folder in which it is stopped */
    const char *last_stage; /* one that must be there in the end, with so many cases */
    size_t cases;
} stops[] = {
    {{SMALL_SWEEP}, "out", "out", 2},
    {{"ablation", ONE_LEVEL, "--procs=3"}, "out", "out", 10},
    {{"dgraph", "--file=data", "--time=1ms"}, "out", NULL, 0},
    {{"tuned", ONE_LEVEL}, "out/scouting", "out", 4},
    {{"tuned", ONE_LEVEL}, "out", "out", 4},
    {{ADVISE}, "out", "out", 3},
    {{ADVISE}, "out/go", "out/go", 3},
    {{"claims", "runnext,global-fairness", "--time=5ms"}, "out/claims/runnext", NULL, 0},
};

static const char *const *command_of(const char *const *words, const char *more)
{
    static const char *argv[2 * MAX_WORDS];
    const char *const start[] = {WITHOUT_CHARTS};
    size_t count = COUNT_OF(start);
    memcpy(argv, start, sizeof start);
    while (*words)
        argv[count++] = *words++;
    const char *const end[] = {"--reps=1", "--out=out", more, NULL};
    memcpy(argv + count, end, sizeof end);
    return argv;
}

static void stop_in(const struct stop *stop)
{
    struct program program = {.argv = command_of(stop->words, NULL), .folder = scratch_folder()};
    struct process process;
    struct sl_error error;
    AUTO_FREE char *manifest = path_join(scratch_path(stop->stage), "run.json");
    ck_assert_msg(program_start(&program, &process, &error), "%s", error.text);
    siginfo_t ended = {0};
    while (!path_exists(manifest) && ended.si_pid == 0) {
        usleep(POLL_US);
        waitid(P_PID, (id_t)process.pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
    kill(process.pid, SIGINT);
    struct program_result result = program_wait(&process);
    ck_assert_msg(path_exists(manifest), "%s", result.err);
    program_result_free(&result);
}

static bool go_is_built(void)
{
    struct bench_case on_go = {"service", "go", .procs = 1};
    struct sl_error why_not;
    return case_can_run(&on_go, &why_not);
}

static size_t planned_cases(const char *folder)
{
    AUTO_FREE char *path = path_join(scratch_path(folder), "run.json");
    return json_array_size(json_object_get(parsed_json(file_text(path)), "cases"));
}

START_TEST(every_command_resumes)
{
    const struct stop *stop = &stops[_i];
    if (strcmp(stop->stage, "out/go") == 0 && !go_is_built())
        stop--;
    shell("truncate --size=64K data"); /* a hole, which dgraph reads without the disk */
    stop_in(stop);
    const char *other = strcmp(stop->words[0], "tuned") == 0 ? "advise" : "tuned";
    assert_refused(QUIETLY(other, "--resume", "--out=out"), "out");
    assert_refused(QUIETLY(stop->words[0], "--resume", "--out=out", "--time=7ms"), "--time");

    struct program_result result = QUIETLY(stop->words[0], "--resume", "--out=out");
    assert_status(result, 0);
    assert_complete(stop->stage, planned_cases(stop->stage), strstr(stop->stage, "scout") ? 2 : 1);
    if (stop->last_stage)
        assert_complete(stop->last_stage, stop->cases, 1);
    if (strcmp(stop->words[0], "claims") == 0)
        ck_assert_str_eq(RUN_PROGRAM("ls", "out/claims").out, "global-fairness\nrunnext\n");
    else
        ck_assert_int_eq(RESUME("--out=out").status, 0);

    const char *logs = "find out -name samples.jsonl | sort | xargs cksum";
    const char *before = RUN_PROGRAM("sh", "-c", logs).out;
    result = run_in_scratch(command_of(stop->words, "--resume"));
    assert_status(result, 0);
    ck_assert_str_eq(RUN_PROGRAM("sh", "-c", logs).out, before);
}
END_TEST

START_TEST(claims_that_had_not_begun_keep_their_options)
{
    stop_in(&stops[COUNT_OF(stops) - 1]);
    ck_assert_int_eq(QUIETLY("claims", "--resume", "--out=out").status, 0);
    assert_contains(file_text(scratch_path("out/claims/global-fairness/run.json")),
                    "\"window_ns\": 5000000");
}
END_TEST

/* The command that the report of out/ prints. */
static char *printed_command(void)
{
    struct sl_error error;
    json_auto_t *claims = json_file_load(scratch_path("out/claims.json"), &error);
    struct results *results = results_load(scratch_path("out"), &error);
    ck_assert_msg(results, "%s", error.text);
    char *command = report_commands(results, claims);
    results_free(results);
    return command;
}

static char *what_was_planned(const char *folder)
{
    AUTO_FREE char *path = path_join(scratch_path(folder), "run.json");
    json_t *run = parsed_json(file_text(path));
    return xasprintf("%s, from %s, in windows of %g ns", json_text(run, "study", ""),
                     json_text(json_array_get(json_object_get(run, "cases"), 0), "workload", ""),
                     json_figure(json_object_get(run, "options"), "window_ns"));
}

/* Each is stopped before `last_stage` begins, and the resume raises its repetitions. */
START_TEST(the_printed_command_repeats_a_resumed_run)
{
    static const struct stop early[] = {
        {{"tuned", ONE_LEVEL, "--time=3ms"}, "out/scouting", ".", 4},
        {{"claims", "runnext,global-fairness", "--time=5ms"},
         "out/claims/runnext",
         .last_stage = "claims/global-fairness"},
    };
    const struct stop *stop = &early[_i];
    stop_in(stop);
    ck_assert_int_eq(QUIETLY(stop->words[0], "--resume", "--out=out", "--reps=2").status, 0);
    AUTO_FREE char *command = printed_command();
    ck_assert_uint_eq(occurrences(command, "\n"), 1);
    AUTO_FREE char *script =
        xasprintf("schedlab() { PATH=/nonexistent \"$0\" \"$@\"; }; %s", command);
    struct program_result result = RUN_PROGRAM("sh", "-ec", script, schedlab_path());
    assert_status(result, 0);
    AUTO_FREE char *first = path_join("out", stop->last_stage);
    AUTO_FREE char *again = path_join("results/latest", stop->last_stage);
    AUTO_FREE char *planned = what_was_planned(first);
    AUTO_FREE char *repeated = what_was_planned(again);
    ck_assert_str_eq(repeated, planned);
    assert_complete(again, planned_cases(first), 2);
}
END_TEST

/* In the second turn the sweep died after it had kept its request, and before run.json. */
START_TEST(a_baseline_and_max_reps_survive)
{
    stop_in(&(struct stop){
        {SMALL_SWEEP, "--policies=gmp-runnext", "--baseline=GMP", "--max-reps=2"}, .stage = "out"});
    if (_i == 1)
        shell("find out -mindepth 1 ! -name request.json -delete");
    assert_refused(RESUME("--out=out", "--baseline=gmp-runnext"), "--baseline");
    assert_refused(RESUME("--out=out", "--max-reps=3"), "--max-reps 2, not 3");
    assert_refused(RESUME("--out=out", "--reps=3"), "--max-reps 2 is below --reps 3");
    ck_assert_int_eq(RESUME("--out=out").status, 0);
    assert_complete("out", 3, 2);
    json_t *run = parsed_json(file_text(scratch_path("out/run.json")));
    ck_assert_str_eq(json_text(run, "baseline", ""), "gmp");
    assert_contains(json_text(run, "command", ""), "--baseline=GMP --max-reps=2");
    ck_assert_int_eq(RESUME("--out=out", "--baseline=gmp", "--max-reps=2").status, 0);
}
END_TEST

START_TEST(max_reps_below_the_first_round_is_refused)
{
    assert_refused(SWEEP("--reps=7", "--max-reps=6"), "--max-reps 6 is below --reps 7");
    assert_refused(SWEEP("--max-reps=5"), "--max-reps 5 is below the 6 repetitions");
    assert_refused(QUIETLY("sweep", "--plan=full", "--max-reps=9"), "that the plan full starts");
    assert_refused(QUIETLY("claims", "runnext", "--max-reps=2", "--out=out"), "the claim runnext");
}
END_TEST

START_TEST(an_option_of_advise_must_agree)
{
    stop_in(&(struct stop){{ADVISE}, .stage = "out"});
    assert_refused(QUIETLY("advise", "--resume", "--out=out", "--tasks=3"), "--tasks 2, not 3");
    assert_refused(QUIETLY("advise", "--resume", "--out=out", "--net=1ms"), "--net 0");
    ck_assert_int_eq(QUIETLY("advise", "--resume", "--out=out", "--block=0.1ms").status, 0);
}
END_TEST

START_TEST(an_unrelated_latest_folder_is_left_alone)
{
    ck_assert_int_eq(SWEEP("--reps=1").status, 0);
    assert_refused(QUIETLY("tuned", "--resume", "--reps=2"), "holds the plan bench, not tuned");
    assert_refused(SWEEP("--cpus=1024"), "--cpus");
    assert_refused(SWEEP("--cpus=1024", "--out=a/b/c"), "--cpus");
}
END_TEST

START_TEST(a_resume_with_nothing_to_finish_starts_the_run)
{
    ck_assert_int_eq(SWEEP("--reps=1").status, 0);
    shell("cp -P results/latest results/sweep");
    ck_assert_int_eq(QUIETLY("claims", "runnext", "--resume", "--reps=1", "--time=5ms").status, 0);
    ck_assert_int_eq(QUIETLY("claims", "gm-cache", "--resume", "--reps=1", "--time=5ms").status, 0);
    ck_assert_str_eq(RUN_PROGRAM("ls", "results/latest/claims").out, "gm-cache\nrunnext\n");
    ck_assert(!path_exists(scratch_path("results/sweep/claims")));

    ck_assert_int_eq(QUIETLY("tuned", ONE_LEVEL, "--resume", "--reps=1", "--time=3ms").status, 0);
    assert_complete("results/latest", 4, 1);
    ck_assert(!path_exists(scratch_path("results/latest/claims")));
}
END_TEST

/* ---- What must not be mixed ---- */

START_TEST(the_data_folder_is_remembered)
{
    ck_assert_int_eq(QUIETLY(READS, "--reps=1", "--data-dir=disk", "--out=out").status, 0);
    assert_refused(RESUME("--out=out", "--reps=2", "--data-dir=other"), "--data-dir");
    if (setxattr(scratch_folder(), "user.test", "", 0, 0) == 0) {
        shell("rm disk/*");
        ck_assert_int_eq(RESUME("--out=out", "--reps=2").status, 0);
        ck_assert(path_exists(scratch_path("disk/randread-1MiB.dat")));
    }
    shell("cp -r out copy");
    assert_refused(RESUME("--out=copy", "--reps=3"), "give that again");
    assert_refused(RESUME("--out=copy", "--reps=3", "--data-dir=/proc/absent"),
                   "disk of --data-dir");
    ck_assert_int_eq(RESUME("--out=copy", "--reps=3", "--data-dir=disk").status, 0);
    assert_complete("copy", 2, 3);
}
END_TEST

START_TEST(another_file_of_the_same_name_is_refused)
{
    shell("mkdir a b; seq 10000 >a/db; seq 10000 | tr 5 6 >b/db");
    ck_assert_int_eq(QUIETLY(READS, "--reps=1", "--file=a/db", "--out=out").status, 0);
    assert_refused(RESUME("--out=out", "--reps=2", "--file=b/db"), "hash of --file");
}
END_TEST

START_TEST(a_huge_file_is_hashed_in_pieces)
{
    shell("truncate --size=1T huge");
    json_auto_t *before = input_hash(scratch_path("huge"));
    shell("echo x | dd of=huge conv=notrunc");
    json_auto_t *after = input_hash(scratch_path("huge"));
    ck_assert(json_is_string(before) && !json_equal(before, after));
}
END_TEST

START_TEST(other_code_or_another_timer_slack_is_refused)
{
    AUTO_FREE char *plugin = shipped_path("broken/control.so");
    RUN_PROGRAM("cp", plugin, schedlab_path(), ".");
    ck_assert_int_eq(SWEEP("--reps=1", "--load=control.so", "--out=out").status, 0);
    shell("printf '{\"work' >>out/samples.jsonl; echo >>schedlab");
    assert_refused(RESUME("--out=out", "--reps=2"), "with --load control.so");
    assert_refused(RUN_PROGRAM("./schedlab", "sweep", "--resume", "--out=out"), "hash of schedlab");
    prctl(PR_SET_TIMERSLACK, 1234);
    assert_refused(RESUME("--out=out", "--reps=2", "--load=control.so"), "timer_slack_ns");
    shell("echo >>control.so");
    assert_refused(RESUME("--out=out", "--load=control.so"), "hash of --load control.so");
}
END_TEST

START_TEST(a_rebuilt_peer_is_refused)
{
    shell("mkdir bin; echo 'exit 1' >bin/fio; chmod +x bin/fio");
    RUN_PROGRAM("env", "PATH=bin", schedlab_path(), READS, "--policies=fio", "--data-dir=disk",
                "--reps=1", "--out=out");
    shell("echo >>bin/fio");
    assert_refused(RUN_PROGRAM("env", "PATH=bin", schedlab_path(), "sweep", "--resume",
                               "--data-dir=disk", "--out=out"),
                   "hash of fio");
}
END_TEST

/* ---- What must not be lost ---- */

START_TEST(samples_that_are_packed_or_gone_keep_their_folder)
{
    ck_assert_int_eq(SWEEP("--reps=1", "--out=out").status, 0);
    shell("gzip out/samples.jsonl; mkdir only; mv out/samples.jsonl.gz only");
    assert_refused(SWEEP("--out=only"), "samples.jsonl.gz");
    assert_refused(QUIETLY("report", "out"), "samples.jsonl is missing");
    assert_refused(RESUME("--out=out"), "samples.jsonl is missing");
    shell("mv only/* out");
    assert_refused(RESUME("--out=out", "--reps=2"), "gunzip");
}
END_TEST

START_TEST(no_output_lands_on_an_input)
{
    shell("seq 10000 >db; ln db hard; ln -s db soft; ln -s out/samples.jsonl log; mkdir in; "
          "cp db in/benchmark.json");
    static const char *const outputs[][2] = {
        {"--benchmark_out=hard", "overwrite the --file"},
        {"--benchmark_out=soft", "overwrite the --file"},
        {"--benchmark_out=log", "own samples.jsonl"},
        {"--benchmark_out=out/./report.html", "own report.html"},
        {"--benchmark_out=in/benchmark.json", "not schedlab's"},
    };
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_refused(SWEEP("--out=out", "--file=db", outputs[i][0]), outputs[i][1]);
    assert_refused(SWEEP("--out=in", "--file=in/benchmark.json"), "benchmark.json");
    assert_refused(QUIETLY(READS, "--data-dir=.", "--benchmark_out=randread-1MiB.dat"),
                   "data file");
    assert_refused(QUIETLY("run", "yield", "--trace=soft"), "not schedlab's");
    for (int again = 0; again < 2; again++)
        ck_assert_int_eq(
            SWEEP("--reps=1", "--benchmark_out=more", "--benchmark_out_format=csv").status, 0);
    const char *own = "--benchmark_out=own/benchmark.json";
    assert_refused(SWEEP("--out=own", own, "--benchmark_out_format=csv"), "own benchmark.json");
    ck_assert_int_eq(SWEEP("--reps=1", "--out=own", own).status, 0);
    assert_contains(file_text(scratch_path("own/benchmark.json")), "real_time");
}
END_TEST

START_TEST(files_of_somebody_else_stay)
{
    static const char *const names[] = {"report.html", "summary.csv", "benchstat.txt",
                                        "charts/overview.png"};
    AUTO_FREE char *path = path_join("out", names[_i]);
    scratch_write(path, "mine\n");
    assert_refused(SWEEP("--out=out"), "out");
    assert_refused(QUIETLY("claims", "runnext", "--out=out"), "not schedlab's");
    scratch_write("out/samples.jsonl",
                  file_text(source_path("tests/harness/analysis/format-1/samples.jsonl")));
    assert_refused(QUIETLY("report", "out"), "not schedlab's");
}
END_TEST

SUITE(resume)
{
    tcase_set_tags(tests, "slow");
    tcase_add_loop_test(tests, every_command_resumes, 0, COUNT_OF(stops));
    tcase_add_test(tests, claims_that_had_not_begun_keep_their_options);
    tcase_add_loop_test(tests, the_printed_command_repeats_a_resumed_run, 0, 2);
    tcase_add_loop_test(tests, a_baseline_and_max_reps_survive, 0, 2);
    tcase_add_test(tests, max_reps_below_the_first_round_is_refused);
    tcase_add_test(tests, an_option_of_advise_must_agree);
    tcase_add_test(tests, an_unrelated_latest_folder_is_left_alone);
    tcase_add_test(tests, a_resume_with_nothing_to_finish_starts_the_run);
    tcase_add_test(tests, the_data_folder_is_remembered);
    tcase_add_test(tests, another_file_of_the_same_name_is_refused);
    tcase_add_test(tests, a_huge_file_is_hashed_in_pieces);
    tcase_add_test(tests, other_code_or_another_timer_slack_is_refused);
    tcase_add_test(tests, a_rebuilt_peer_is_refused);
    tcase_add_test(tests, samples_that_are_packed_or_gone_keep_their_folder);
    tcase_add_test(tests, no_output_lands_on_an_input);
    tcase_add_loop_test(tests, files_of_somebody_else_stay, 0, 4);
}
