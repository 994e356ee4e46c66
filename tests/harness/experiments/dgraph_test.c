/* dgraph's experiment: each limit, from samples made to deserve it. */
#include "made_up.h"

#include "experiments/dgraph.h"

#include <stdlib.h>

static const struct dgraph_shape *const shape = &dgraph_shapes[0];

/* 50,000 reads a second at the default P count, and the given ones at 128 and with more readers. */
static enum dgraph_limit find(double quota, struct made_up_case at_128, double more_rate)
{
    made_up_folder("run", "dgraph", 4, quota);
    MADE_UP(shape->workload, TODAYS_GO, quota > 0 ? (int)quota : 4, .rate = 50000);
    at_128.workload = shape->workload;
    at_128.policy = TODAYS_GO;
    at_128.procs = DGRAPH_PROCS;
    made_up_add(at_128);
    if (more_rate > 0)
        MADE_UP(shape->more_readers, TODAYS_GO, shape->more_procs, .rate = more_rate);
    struct dgraph_finding finding = dgraph_find(made_up_results("run"), shape);
    free(finding.explanation);
    return finding.limit;
}

static const struct {
    double quota;
    struct made_up_case at_128;
    double more_rate;
    enum dgraph_limit limit;
} examples[] = {
    {0, {.rate = 90000}, 90000, LIMIT_PROCS},
    {0, {.rate = 50000}, 80000, LIMIT_READERS},
    {0, {.rate = 53000}, 80000, LIMIT_READERS},
    {0, {.rate = 47000}, 50000, LIMIT_DEVICE},
    {0, {.rate = 50000, .cpus_used = 3.9}, 50000, LIMIT_CPUS},
    {2, {.rate = 50000, .cpus_used = 1.9}, 50000, LIMIT_CPUS},
    {0, {.rate = 50000, .cpus_used = 1.9}, 50000, LIMIT_DEVICE},
    {0, {.rate = 30000}, 30000, LIMIT_UNKNOWN},
    {0, {.rate = 0, .reps = 5}, 30000, LIMIT_UNKNOWN},
    {0, {.rate = 70000, .spread = 0.6}, 70000, LIMIT_UNKNOWN},
    {0, {.rate = 52000, .spread = 0.3}, 50000, LIMIT_DEVICE},
    {0, {.rate = 90000, .memory_share = 0.95}, 90000, LIMIT_MEMORY},
    {0, {.rate = 90000, .reps = 3}, 90000, LIMIT_UNKNOWN},
    {0, {.rate = 50000}, 0, LIMIT_UNKNOWN},
};

START_TEST(each_limit_follows_from_its_samples)
{
    ck_assert_int_eq(find(examples[_i].quota, examples[_i].at_128, examples[_i].more_rate),
                     examples[_i].limit);
}
END_TEST

START_TEST(report_sets_our_gain_beside_the_published_one)
{
    find(0, (struct made_up_case){.rate = 100000}, 100000);
    const char *report = made_up_report("run");
    assert_contains(report, "128 Ps against 4: 2.00x");
    assert_contains(report, "dgraph, published 57.5k 106k 1.84x");
    assert_contains(file_text(scratch_path("run/charts/dgraph.svg")), "dgraph, published");
}
END_TEST

START_TEST(shapes_are_named_as_the_log_names_them)
{
    const char *names[] = {dgraph_shapes[_i].workload, dgraph_shapes[_i].more_readers};
    for (size_t i = 0; i < 2; i++) {
        struct bench_case made;
        struct sl_error error;
        ck_assert_msg(case_make(names[i], TODAYS_GO, 1, &made, &error), "%s", error.text);
        ck_assert_str_eq(made.workload, names[i]);
    }
}
END_TEST

START_TEST(command_measures_both_shapes)
{
    /* One hole, so that a thousand direct readers do not have to wait for the disk. */
    assert_status(RUN_PROGRAM("truncate", "--size=64K", "data"), 0);
    struct program_result result =
        SCHEDLAB("dgraph", "--file=data", "--reps=1", "--time=5ms", "--out=run");
    assert_status(result, 0);
    assert_contains(result.out, "dgraph, published");
    const struct results *results = made_up_results("run");
    for (size_t i = 0; i < DGRAPH_SHAPE_COUNT; i++) {
        const struct dgraph_shape *one = &dgraph_shapes[i];
        ck_assert(results_case(results, one->workload, TODAYS_GO, DGRAPH_PROCS));
        ck_assert(results_case(results, one->more_readers, TODAYS_GO, one->more_procs));
    }
}
END_TEST

START_TEST(more_cpus_than_dgraph_had_are_refused)
{
    struct program_result result = SCHEDLAB("dgraph", "--cpus", "16");
    assert_status(result, 2);
    assert_contains(result.err, "16 is outside 1..4");
}
END_TEST

SUITE(dgraph_study)
{
    tcase_set_tags(tests, "slow");
    tcase_add_loop_test(tests, each_limit_follows_from_its_samples, 0,
                        sizeof examples / sizeof *examples);
    tcase_add_test(tests, report_sets_our_gain_beside_the_published_one);
    tcase_add_loop_test(tests, shapes_are_named_as_the_log_names_them, 0, DGRAPH_SHAPE_COUNT);
    tcase_add_test(tests, command_measures_both_shapes);
    tcase_add_test(tests, more_cpus_than_dgraph_had_are_refused);
}
