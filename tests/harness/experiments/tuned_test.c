/* `schedlab tuned`: which case is the best, and when adaptive meets its targets. */
#include "made_up.h"

#include "experiments/shapes.h"
#include "experiments/tuned.h"
#include "host/procs.h"
#include "util/files.h"

#include <sys/param.h>
#include <sys/resource.h>

START_TEST(best_case_is_the_fastest_sound_one_of_a_reference_policy)
{
    made_up_folder("run", NULL, 2, 0);
    MADE_UP("blocking", "gm", 2, .rate = 100);
    MADE_UP("blocking", "gmp", 128, .rate = 400);
    MADE_UP("blocking", "gmp-runnext", 1024, .rate = 900, .failed = 4);
    MADE_UP("blocking", "gmp:handoff=eager", 128, .rate = 900);
    MADE_UP("blocking", ADAPTIVE, 2, .rate = 900);
    MADE_UP("server", "gm", 2, .rate = 100, .p99_ns = 1e6);
    MADE_UP("server", "gmp", 128, .rate = 101, .p99_ns = 5e6);
    const struct results *results = made_up_results("run");
    ck_assert_str_eq(tuned_best_case(results, "blocking")->policy, "gmp");
    ck_assert_str_eq(tuned_best_case(results, "server")->policy, "gm");
    ck_assert_ptr_null(tuned_best_case(results, "cpu"));
}
END_TEST

/* adaptive's samples, against 1000 ops a second and a p99 of 1 ms. */
static const struct {
    struct made_up_case adaptive;
    enum verdict verdict;
    bool looks_short;
} examples[] = {
    {{.rate = 950}, HOLDS, false},
    {{.rate = 930, .spread = 0.2}, UNCLEAR, false},
    {{.rate = 870, .spread = 0.2}, UNCLEAR, true},
    {{.rate = 850}, FAILS, true},
    {{.rate = 0}, FAILS, true},
    {{.rate = 0, .reps = 5}, UNTESTABLE, false},
    {{.rate = 2000, .reps = 10, .failed = 1}, FAILS, true},
    {{.rate = 2000, .reps = 3}, UNTESTABLE, false},
    {{.rate = 1000, .p99_ns = 1.15e6}, HOLDS, false},
    {{.rate = 1000, .p99_ns = 1.3e6}, FAILS, true},
};

START_TEST(each_verdict_follows_from_its_samples)
{
    struct made_up_case adaptive = examples[_i].adaptive;
    adaptive.workload = "work";
    adaptive.policy = ADAPTIVE;
    adaptive.procs = 2;
    made_up_folder("run", "tuned", 2, 0);
    made_up_add(adaptive);
    MADE_UP("work", "gmp", 128, .rate = 1000, .p99_ns = adaptive.p99_ns > 0 ? 1e6 : 0);
    const struct results *results = made_up_results("run");
    struct tuned_share share = tuned_share_of(results_case(results, "work", ADAPTIVE, 2),
                                              tuned_best_case(results, "work"));
    ck_assert_int_eq(share.verdict, examples[_i].verdict);
    ck_assert_int_eq(share.looks_short, examples[_i].looks_short);
}
END_TEST

START_TEST(report_judges_both_targets)
{
    made_up_folder("run", "tuned", 2, 0);
    MADE_UP("cpu", "gmp", 128, .rate = 1000);
    MADE_UP("cpu", ADAPTIVE, 2, .rate = 1200);
    MADE_UP("cpu", ADAPTIVE, 1024, .rate = 600);
    const char *report = made_up_report("run");
    assert_contains(report, "met on 1 of 1 workloads.");
    assert_contains(report, "met on 0 of 1 workloads; missed on cpu.");
    assert_contains(report, "cpu gmp/128 120%");
    ck_assert(path_exists(scratch_path("run/charts/tuned.svg")));
}
END_TEST

#define JOB "skynet:leaves=100" /* unlike a short window, a whole job cannot starve */

START_TEST(best_case_of_an_earlier_sweep_is_measured_again)
{
    made_up_folder("earlier", NULL, host_cpus(), host_quota(0));
    static const char *const reference_policies[] = {"gm", "gmp", TODAYS_GO};
    for (size_t i = 0; i < 3; i++) {
        MADE_UP(JOB, reference_policies[i], 1, .rate = 100);
        MADE_UP(JOB, reference_policies[i], 3, .rate = i == 1 ? 200 : 100);
    }
    struct program_result result = SCHEDLAB(
        "tuned", "--from=earlier", "--workloads= Skynet:leaves=100", "--reps=1", "--out=run");
    assert_status(result, 0);
    ck_assert(!path_exists(scratch_path("run/scouting")));
    assert_contains(result.out, "gmp/3");
    ck_assert(case_measured(results_case(made_up_results("run"), JOB, ADAPTIVE, 1024)));
}
END_TEST

START_TEST(workload_that_was_not_searched_is_scouted)
{
    made_up_folder("earlier", NULL, host_cpus(), host_quota(0));
    MADE_UP(JOB, "gm", 3, .rate = 100);
    struct program_result result =
        SCHEDLAB("tuned", "--from=earlier", "--workloads", JOB, "--reps=1", "--out=run");
    assert_status(result, 0);
    ck_assert(path_exists(scratch_path("run/scouting")));
    ck_assert(case_measured(tuned_best_case(made_up_results("run"), JOB)));
}
END_TEST

START_TEST(sweep_from_another_machine_is_refused)
{
    made_up_folder("earlier", NULL, host_cpus() + 1, 0);
    MADE_UP("yield", "gm", 1, .rate = 100);
    struct program_result result = SCHEDLAB("tuned", "--from=earlier", "--workloads=yield");
    assert_status(result, 2);
    assert_contains(result.err, "may not be the best here");
}
END_TEST

/* ---- Shapes ---- */

static struct word_list drawn(const char *kinds, int count, uint64_t seed)
{
    AUTO_WORDS struct word_list list = {0};
    word_list_add(&list, kinds);
    struct word_list shapes = {0};
    struct sl_error error;
    ck_assert_msg(shapes_draw(&shapes, &list, count, seed, &error), "%s", error.text);
    ck_assert_uint_eq(shapes.count, count);
    return shapes;
}

START_TEST(a_seed_decides_the_shapes_and_every_workload_has_one)
{
    AUTO_WORDS struct word_list shapes = drawn("", 60, 5), again = drawn("", 60, 5);
    AUTO_WORDS struct word_list others = drawn("", 60, 6), all = {0};
    size_t same = 0;
    for (size_t i = 0; i < shapes.count; i++) {
        ck_assert_str_eq(shapes.words[i], again.words[i]);
        same += strcmp(shapes.words[i], others.words[i]) == 0;
    }
    ck_assert_uint_lt(same, 6);
    workloads_add(&all, NULL);
    workloads_add(&all, "mix");
    for (size_t i = 0; i < all.count; i++)
        ck_assert_ptr_eq(workload_of_spec(shapes.words[i]), workload_of_spec(all.words[i]));
}
END_TEST

START_TEST(settings_fill_four_decades_evenly_and_a_named_one_stays)
{
    AUTO_WORDS struct word_list shapes = drawn("spawn:tasks=4", 120, 1);
    int in_decade[4] = {0};
    for (size_t i = 0; i < shapes.count; i++) {
        struct sl_workload_choice shape;
        struct sl_error error;
        ck_assert(sl_workload_choose(shapes.words[i], &shape, &error));
        ck_assert_int_eq(sl_setting(&shape.settings, "tasks"), 4);
        int64_t batch = sl_setting(&shape.settings, "batch");
        ck_assert(batch >= 10 && batch <= 100000);
        in_decade[(batch >= 100) + (batch >= 1000) + (batch >= 10000)]++;
    }
    for (size_t i = 0; i < 4; i++)
        ck_assert_int_ge(in_decade[i], 18);
}
END_TEST

START_TEST(drawn_shapes_fill_the_limit_on_open_files_but_stay_within_it)
{
    bool is_net = _i;
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){100, 1024}), 0);
    AUTO_WORDS struct word_list shapes = drawn(is_net ? "net" : "files", 40, 1);
    int64_t most = 0;
    for (size_t i = 0; i < shapes.count; i++) {
        struct sl_workload_choice shape;
        struct sl_error error;
        ck_assert(sl_workload_choose(shapes.words[i], &shape, &error));
        most = MAX(most, is_net ? 2 * sl_setting(&shape.settings, "connections")
                                : sl_setting(&shape.settings, "limit"));
    }
    ck_assert_int_gt(most, 512);
    ck_assert_int_le(most, 1024);
}
END_TEST

START_TEST(report_of_shapes_counts_a_failure_as_nothing)
{
    made_up_folder("run", SHAPES_STUDY, 2, 0);
    static const char *const shapes[] = {"yield:tasks=1", "yield:tasks=2", "yield:tasks=3"};
    for (size_t i = 0; i < 3; i++) {
        MADE_UP(shapes[i], "gm", 1, .rate = 500);
        MADE_UP(shapes[i], "gmp", 16, .rate = 1000);
        MADE_UP(shapes[i], ADAPTIVE, 2, .rate = i == 0 ? 1100 : 3000, .failed = i == 1);
    }
    const char *report = made_up_report("run");
    assert_contains(report, "reaches 110.0% of the best tuned case. The target of 100% is met.");
    assert_contains(report, "2 of 3 shapes. The target of nine in ten is missed.");
    assert_contains(report, "The worst is yield:tasks=2, at 0%.");
}
END_TEST

START_TEST(shapes_are_scouted_measured_and_resumed)
{
    assert_status(SCHEDLAB("tuned", "--shapes=1", "--workloads=mix:tasks=2:calls=1", "--time=5ms",
                           "--reps=1", "--out=run"),
                  0);
    assert_status(SCHEDLAB("tuned", "--resume", "--reps=2", "--out=run"), 0);
    const struct results *results = made_up_results("run");
    ck_assert_uint_eq(results->workloads.count, 1);
    ck_assert_uint_eq(
        results_case(results, results->workloads.at[0], ADAPTIVE, results->default_procs)->count,
        2);
    struct program_result result = SCHEDLAB("tuned", "--shapes=1", "--workloads=phases:period=9s");
    assert_status(result, 2);
    assert_contains(result.err, "no shape of phases:period=9s");
}
END_TEST

SUITE(tuned_study)
{
    tcase_set_tags(tests, "slow");
    tcase_add_test(tests, best_case_is_the_fastest_sound_one_of_a_reference_policy);
    tcase_add_loop_test(tests, each_verdict_follows_from_its_samples, 0,
                        sizeof examples / sizeof *examples);
    tcase_add_test(tests, report_judges_both_targets);
    tcase_add_test(tests, best_case_of_an_earlier_sweep_is_measured_again);
    tcase_add_test(tests, workload_that_was_not_searched_is_scouted);
    tcase_add_test(tests, sweep_from_another_machine_is_refused);
    tcase_add_test(tests, a_seed_decides_the_shapes_and_every_workload_has_one);
    tcase_add_test(tests, settings_fill_four_decades_evenly_and_a_named_one_stays);
    tcase_add_loop_test(tests, drawn_shapes_fill_the_limit_on_open_files_but_stay_within_it, 0, 2);
    tcase_add_test(tests, report_of_shapes_counts_a_failure_as_nothing);
    tcase_add_test(tests, shapes_are_scouted_measured_and_resumed);
}
