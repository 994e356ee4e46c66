/* `schedlab advise`: which P count the rule picks, and what real Go says to it. */
#include "made_up.h"

#include "studies/advice.h"

enum { POINTS = 5 };
static const int procs[POINTS] = {1, 2, 8, 32, 128};

static const struct example {
    double rates[POINTS], spread;
    int reps;
    enum advice_kind kind;
    int procs;
} examples[] = {
    {{500, 1000, 3000, 3900, 4000}, .kind = ADVICE_CHANGE, 32},
    {{500, 1000, 3000, 3700, 4000}, .kind = ADVICE_CHANGE, 128},
    {{2000, 1000, 900, 800, 700}, .kind = ADVICE_CHANGE, 1},
    {{500, 0, 3000, 3000, 3000}, .kind = ADVICE_CHANGE, 8},
    {{1000, 1000, 1040, 1000, 900}, .kind = ADVICE_NEAR_BEST, 2},
    {{500, 1000, 1100, 1100, 1100}, .spread = 0.3, .kind = ADVICE_NOISE, 2},
    {{500, 1000, 3000, 3900, 4000}, .reps = 3, .kind = ADVICE_TOO_FEW, 2},
    {{500, 0, 3000, 3000, 3000}, .reps = 5, .kind = ADVICE_TOO_FEW, 2},
};
static const struct example *const change = &examples[0];
static const struct example *const keep = &examples[4];

static void make_up_curve(const struct example *example)
{
    made_up_folder("run", "advise", 2, 0);
    for (size_t i = 0; i < POINTS; i++)
        MADE_UP("service", MODEL_OF_GO, procs[i], .rate = example->rates[i],
                .spread = example->spread, .reps = example->reps);
}

START_TEST(each_advice_follows_from_its_curve)
{
    make_up_curve(&examples[_i]);
    struct advice advice = advice_from(made_up_results("run"));
    ck_assert_int_eq(advice.kind, examples[_i].kind);
    ck_assert_int_eq(advice.procs, examples[_i].procs);
}
END_TEST

START_TEST(gain_inside_the_noise_floor_keeps_the_default)
{
    make_up_curve(&(struct example){.rates = {500, 1000, 1200, 1200, 1200}});
    ck_assert_int_eq(advice_from(made_up_results("run")).procs, 8);
    MADE_UP("service", CONTROL_PREFIX MODEL_OF_GO, 2, .rate = 1300);
    ck_assert_int_eq(advice_from(made_up_results("run")).kind, ADVICE_NOISE);
}
END_TEST

START_TEST(p_count_that_crashed_is_not_recommended)
{
    make_up_curve(change);
    MADE_UP("service", MODEL_OF_GO, 1024, .rate = 9000, .reps = 10, .failed = 1);
    ck_assert_int_eq(advice_from(made_up_results("run")).procs, 32);
}
END_TEST

START_TEST(report_does_not_blame_a_missing_go_for_failed_samples)
{
    made_up_folder("run", "advise", 2, 0);
    MADE_UP("service", MODEL_OF_GO, 2, .rate = 1000);
    MADE_UP("service", MODEL_OF_GO, 8, .rate = 1000, .failed = 1);
    assert_contains(made_up_report("run"), "Not checked: no other value ran without a failure.");
}
END_TEST

START_TEST(default_is_that_of_go_1_25)
{
    ck_assert_int_eq(advice_default_procs(16, 0), 16);
    ck_assert_int_eq(advice_default_procs(16, 0.5), 2);
    ck_assert_int_eq(advice_default_procs(16, 8.5), 9);
    ck_assert_int_eq(advice_default_procs(1, 0.5), 1);
}
END_TEST

static enum go_check go_says(const struct example *model, int rival, double gain)
{
    make_up_curve(model);
    made_up_folder("run/" GO_CHECK_FOLDER, NULL, 2, 0);
    MADE_UP("service", REAL_GO, 2, .rate = 1000);
    MADE_UP("service", REAL_GO, rival, .rate = 1000 * gain);
    return advice_from(made_up_results("run")).go_check;
}

START_TEST(real_go_can_confirm_or_disagree)
{
    ck_assert_int_eq(go_says(change, 32, 3), GO_CONFIRMS);
    ck_assert_int_eq(go_says(change, 32, 1), GO_DISAGREES);
    ck_assert_int_eq(go_says(keep, 8, 1.04), GO_CONFIRMS);
    ck_assert_int_eq(go_says(keep, 8, 2), GO_DISAGREES);
    ck_assert_int_eq(go_says(keep, 64, 2), GO_NO_VERDICT);
}
END_TEST

START_TEST(report_gives_the_advice_its_cost_and_the_default_meant)
{
    make_up_curve(change);
    const char *report = made_up_report("run");
    assert_contains(report, "Set GOMAXPROCS=32");
    assert_contains(report, "Gain: 3.90x");
    assert_contains(report, "2 is what Go 1.25 and later choose");
    assert_contains(report, "threads 3");
    assert_contains(file_text(scratch_path("run/charts/advice.svg")), "p99 latency");
}
END_TEST

START_TEST(command_prints_one_json_object)
{
    struct program_result result = SCHEDLAB("advise", "--block=200us", "--tasks=2", "--cpus=1",
                                            "--reps=1", "--time=20ms", "--json");
    assert_status(result, 0);
    json_t *advice = parsed_json(result.out);
    ck_assert_int_eq(json_integer_value(json_object_get(advice, "procs")), 1);
    assert_contains(json_string_value(json_object_get(advice, "reason")), "want of evidence");
    ck_assert_uint_eq(json_array_size(json_object_get(advice, "curve")), 2);
}
END_TEST

START_TEST(wrong_calls_are_refused)
{
    struct program_result result = SCHEDLAB("advise", "--tasks=10");
    assert_status(result, 2);
    assert_contains(result.err, "say what a request does");
    result = SCHEDLAB("advise", "--cpu=20");
    assert_status(result, 2);
    assert_contains(result.err, "--cpu");
    result = SCHEDLAB("advise", "--file=absent");
    assert_status(result, 2);
    assert_contains(result.err, "absent");
}
END_TEST

SUITE(advise_study)
{
    tcase_add_loop_test(tests, each_advice_follows_from_its_curve, 0,
                        sizeof examples / sizeof *examples);
    tcase_add_test(tests, gain_inside_the_noise_floor_keeps_the_default);
    tcase_add_test(tests, p_count_that_crashed_is_not_recommended);
    tcase_add_test(tests, report_does_not_blame_a_missing_go_for_failed_samples);
    tcase_add_test(tests, default_is_that_of_go_1_25);
    tcase_add_test(tests, real_go_can_confirm_or_disagree);
    tcase_add_test(tests, report_gives_the_advice_its_cost_and_the_default_meant);
    tcase_add_test(tests, command_prints_one_json_object);
    tcase_add_test(tests, wrong_calls_are_refused);
}
