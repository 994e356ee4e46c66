/* Further repetitions go where a comparison is open, and the rule keeps its error rate. */
#include "analysis/json_file.h"
#include "analysis/verdict.h"
#include "experiments/experiment.h"
#include "harness/sweep/small_sweep.h"
#include "sweep/rounds.h"
#include "util/alloc.h"
#include "workload.h"

#include <math.h>

/* docs/method.md quotes this simulation, at 20,000 trials. */
enum { FIRST_REPS = 6, MOST_REPS = 48, LOOKS = 4, TRIALS = 1500 };

static uint64_t state;

static double uniform(void)
{
    state = sl_round(state);
    return ((double)(state >> 11) + 0.5) / (double)(UINT64_C(1) << 53);
}

/* Log-normal, and one time in ten much slower, as when a hypervisor takes the CPU away. */
static double simulated_sample(double rate, double spread)
{
    double normal = sqrt(-2 * log(uniform())) * cos(2 * M_PI * uniform());
    return rate * exp(spread * normal) * (uniform() < 0.1 ? 0.3 + 0.5 * uniform() : 1);
}

/* The ratio at the look where a sweep would stop. */
static struct ratio simulated_sweep(double true_ratio, double spread, int looks)
{
    double top[MOST_REPS];
    double bottom[MOST_REPS];
    double ratios[MOST_REPS];
    struct ratio ratio = {RATIO_MISSING, NAN, NAN, NAN, ""};
    for (size_t have = 0, reps = FIRST_REPS; reps <= MOST_REPS && !ratio_is_decided(ratio);
         reps *= 2) {
        for (; have < reps; have++) {
            top[have] = simulated_sample(true_ratio, spread);
            bottom[have] = simulated_sample(1, spread);
            ratios[have] = top[have] / bottom[have];
        }
        struct values a = {top, reps, looks};
        struct values b = {bottom, reps, looks};
        values_sort(a);
        values_sort(b);
        struct values pairs = {ratios, reps, looks};
        values_sort(pairs);
        ratio = reps > FIRST_REPS ? stats_paired_ratio(pairs, NAN) : stats_ratio(a, b, NAN);
    }
    return ratio;
}

static double share_of_misses(double true_ratio, double spread, int looks)
{
    state = 1;
    int misses = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct ratio ratio = simulated_sweep(true_ratio, spread, looks);
        misses += ratio.low > true_ratio || ratio.high < true_ratio;
    }
    return (double)misses / TRIALS;
}

START_TEST(the_last_interval_misses_the_truth_under_one_time_in_twenty)
{
    static const double examples[][2] = {{1, 0.3}, {1, 0.05}, {1.11, 0.1}};
    ck_assert_double_le(share_of_misses(examples[_i][0], examples[_i][1], LOOKS), SIGNIFICANCE);
}

START_TEST(plain_intervals_would_not_keep_that_rate)
{
    ck_assert_double_gt(share_of_misses(1, 0.3, 1), 2 * SIGNIFICANCE);
}

/* The ends are the 14th smallest and largest of the 78 averages, as tables of the test have it. */
START_TEST(pairs_get_the_interval_of_the_signed_rank_test)
{
    double ratios[12];
    for (size_t i = 0; i < COUNT_OF(ratios); i++)
        ratios[i] = exp(exp2((double)i) / 1000);
    struct ratio ratio = stats_paired_ratio((struct values){ratios, COUNT_OF(ratios), 1}, NAN);
    ck_assert_double_eq_tol(1000 * log(ratio.low), (16 + 8) / 2.0, 1e-6);
    ck_assert_double_eq_tol(1000 * log(ratio.high), (1024 + 512) / 2.0, 1e-6);
}

START_TEST(each_doubling_is_a_look)
{
    ck_assert_int_eq(rounds_at_most(&(struct sweep){.reps = FIRST_REPS, .max_reps = MOST_REPS}),
                     LOOKS);
    ck_assert_int_eq(rounds_at_most(&(struct sweep){.reps = 6, .max_reps = 13}), 3);
    ck_assert_int_eq(rounds_at_most(&(struct sweep){.reps = 6}), 1);
}

/* Replaces the samples of the first round: gm is far behind, and the other two overlap. */
static void invent_first_round(void)
{
    static const char *const policies[] = {"gm", "gmp", "gmp-runnext", "control-gmp-runnext"};
    FILE *log = fopen(scratch_path("out/samples.jsonl"), "w");
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        for (int rep = 0; rep < FIRST_REPS; rep++)
            fprintf(log,
                    "{\"workload\": \"%s\", \"policy\": \"%s\", \"procs\": 1, \"rep\": %d, "
                    "\"status\": \"ok\", \"ops_per_second\": %d}\n",
                    SMALL_JOB, policies[i], rep, (i == 0 ? 10 : 1000) * (rep + 1));
    fclose(log);
    json_t *manifest = parsed_json(file_text(scratch_path("out/run.json")));
    json_object_del(manifest, "rounds");
    ck_assert_int_eq(json_dump_file(manifest, scratch_path("out/run.json"), 0), 0);
}

START_TEST(only_open_comparisons_get_more_and_a_cut_round_is_finished)
{
    ck_assert_int_eq(SWEEP("--policies=gm,gmp-runnext", "--max-reps=8", "--out=out").status, 0);
    invent_first_round();
    ck_assert_int_eq(RESUME("--out=out").status, 0);
    AUTO_FREE char *log = xstrdup(file_text(scratch_path("out/samples.jsonl")));
    ck_assert_uint_eq(occurrences(log, "\n"), 6 + 3 * 8);

    *strrchr(log, '\n') = '\0';
    strrchr(log, '\n')[1] = '\0';
    scratch_write("out/samples.jsonl", log);
    assert_contains(RUN_PROGRAM(WITHOUT_CHARTS, "report", "out").out, "29 of 30 samples");
    ck_assert_int_eq(RESUME("--out=out").status, 0);

    struct sl_error error;
    struct results *results = results_load(scratch_path("out"), &error);
    const struct case_result *gm = results_case(results, SMALL_JOB, "gm", 1);
    const struct case_result *gmp = results_case(results, SMALL_JOB, "gmp", 1);
    ck_assert_uint_eq(results->sample_count, 30);
    ck_assert_uint_eq(gm->count, 6);
    ck_assert_uint_eq(gmp->count, 8);
    ck_assert_int_eq(results->looks, 2);
    ck_assert_double_eq_tol(case_advantage(gmp, gm).value, 100, 0.01); /* of the shared round */
    results_free(results);
}

static json_t *measure_with_own_limit(enum experiment_kind kind, bool resume, int reps)
{
    const struct experiment experiment = {
        .kind = kind,
        .name = "own-limit",
        .series = {{NULL, "skynet:leaves=10", "gmp,gmp-runnext", .procs = {1}}},
        .reps = 1,
        .max_reps = 3,
        .seconds = 3600,
    };
    struct request request = {.sweep = {.words = (const char *const[]){"sweep", NULL},
                                        .reps = reps,
                                        .resume = resume,
                                        .quiet = true},
                              .out = scratch_path("out")};
    AUTO_FREE char *folder = NULL;
    ck_assert_int_eq(experiment_measure(&experiment, &request, &folder), SWEEP_COMPLETE);
    assert_complete("out", 3, 3); /* so few repetitions decide nothing */
    return parsed_json(file_text(scratch_path("out/run.json")));
}

START_TEST(a_resumed_plan_or_claim_goes_on_to_its_own_limit)
{
    enum experiment_kind kind = _i ? EXPERIMENT_CLAIM : EXPERIMENT_PLAN;
    json_t *manifest = measure_with_own_limit(kind, false, 0);
    json_object_del(manifest, "rounds");
    ck_assert_int_eq(json_dump_file(manifest, scratch_path("out/run.json"), 0), 0);
    RUN_PROGRAM("sed", "-i", "2,$d", "out/samples.jsonl");

    manifest = measure_with_own_limit(kind, true, 0);
    ck_assert_uint_eq(json_array_size(json_object_get(manifest, "rounds")), 2);
    manifest = measure_with_own_limit(kind, true, 2);
    ck_assert_str_eq(json_text(manifest, "command", ""), "schedlab sweep --reps 2 --max-reps 3");
}

SUITE(rounds)
{
    tcase_add_loop_test(tests, the_last_interval_misses_the_truth_under_one_time_in_twenty, 0, 3);
    tcase_add_test(tests, plain_intervals_would_not_keep_that_rate);
    tcase_add_test(tests, pairs_get_the_interval_of_the_signed_rank_test);
    tcase_add_test(tests, each_doubling_is_a_look);
    tcase_add_test(tests, only_open_comparisons_get_more_and_a_cut_round_is_finished);
    tcase_add_loop_test(tests, a_resumed_plan_or_claim_goes_on_to_its_own_limit, 0, 2);
}
