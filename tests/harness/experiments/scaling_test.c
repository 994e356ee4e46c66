/* The experiments on many cores: the scaling study, and what is simulated beside measurements. */
#include "made_up.h"

#include "analysis/json_file.h"
#include "experiments/scaling.h"
#include "harness/sweep/small_sweep.h"
#include "host/procs.h"
#include "util/files.h"

#define BRIEFLY "--reps=1", "--time=5ms"

static void simulate(const char *workload, const char *policies, const char *out)
{
    assert_status(QUIETLY("scaling", "--workloads", workload, "--policies", policies, "--cpus=1,16",
                          BRIEFLY, "--out", out),
                  0);
}

static double on_cores(const struct results *results, const char *policy, int cpus,
                       const char *field)
{
    return case_estimate(results_case_on(results, SCALING_PAIRS, policy, cpus, cpus), field).median;
}

START_TEST(pairs_scale_under_gmp_and_not_under_one_lock)
{
    simulate(SCALING_PAIRS, "gm,gm:wake=spinner,gmp", "run");
    const struct results *results = made_up_results("run");
    ck_assert_double_gt(on_cores(results, "gmp", 16, FIELD_THROUGHPUT),
                        12 * on_cores(results, "gmp", 1, FIELD_THROUGHPUT));
    ck_assert_double_lt(on_cores(results, "gm", 16, FIELD_THROUGHPUT),
                        on_cores(results, "gm", 1, FIELD_THROUGHPUT));

    const char *report = made_up_report("run");
    assert_contains(report,
                    "(simulated graviton3): On " SCALING_PAIRS " it seems to stop at 1 core,");
    assert_contains(report, "On " SCALING_PAIRS " it is not, and 16 cores give");
    assert_contains(report, "how far a curve falls is no prediction");
    const char *causes = file_text(scratch_path("run/charts/scaling-pingpong-pairs-4percpu.svg"));
    assert_contains(causes, "Waiting for the scheduler lock");
    assert_contains(causes, "simulated graviton3");
    /* On one core, no cache line moves. */
    assert_contains(file_text(scratch_path("run/charts/data/scaling-pingpong-pairs-4percpu.dat")),
                    "cannot show zero, so such points are left out for gm, ");
    assert_lacks(file_text(scratch_path("run/charts/data/overview.dat")), "cannot show zero");
}

START_TEST(rings_that_overflow_make_the_global_queue_the_limit)
{
    simulate(SCALING_SPAWNERS, "gmp", "run");
    assert_contains(made_up_report("run"), "it is from 16 cores on: full rings overflow into it");
}

static void make_up_curve(const char *policy, double on_1, double on_4, double on_16)
{
    MADE_UP("yield", policy, 1, .cpus = 1, .rate = on_1);
    MADE_UP("yield", policy, 4, .cpus = 4, .rate = on_4);
    MADE_UP("yield", policy, 16, .cpus = 16, .rate = on_16);
}

START_TEST(a_measured_sweep_gets_the_sentences_that_its_samples_support)
{
    made_up_folder("run", NULL, 16, 0);
    make_up_curve("gm", 1000, 2000, 500);
    make_up_curve("gm:wake=spinner", 1000, 2500, 1500);
    make_up_curve("gmp", 1000, 4000, 12000);
    make_up_curve("theirs", 1000, 900, 800);
    const char *report = made_up_report("run");
    assert_contains(report, "Where theirs stops gaining: On yield it stops at 1 core,");
    assert_contains(report, "On yield it stops at 4 cores, and 16 give 0.25x as much.");
    assert_contains(report, "gmp is 24.0x of gm: 3.00x from the wake-ups, 8.00x from the lock");
    assert_lacks(report, "global queue"); /* only a simulation times the waits for a lock */
    assert_lacks(report, "imulated");

    MADE_UP("yield", "gm", 1, .cpus = 16, .rate = 9000);
    assert_lacks(made_up_report("run"), "stops gaining");
}

START_TEST(what_real_go_measured_is_not_called_simulated)
{
    assert_status(QUIETLY("sweep", "--machine=graviton3", "--cpus=2", "--procs=2",
                          "--workloads=spawn", "--policies=gm,gmp", BRIEFLY, "--out=run"),
                  0);
    assert_contains(made_up_report("run"), "Go 1.1 / Go 1.0, on another machine: spawn");
}

START_TEST(a_claim_says_that_it_is_simulated_and_that_its_samples_never_got_steady)
{
    assert_status(QUIETLY("claims", "runnext", "--machine=graviton3", "--cpus=2", "--reps=1",
                          "--time=1ms", "--out=run"),
                  0);
    assert_lacks(file_text(scratch_path("run/claims.json")), "never got steady");
    RUN_PROGRAM("sed", "-i", "1s/\"settled\": true/\"settled\": false/",
                "run/claims/runnext/samples.jsonl");
    assert_status(QUIETLY("claims", "--from=run"), 0);
    assert_contains(file_text(scratch_path("run/claims.json")), "samples never got steady.");
    assert_contains(file_text(scratch_path("run/report.html")), "scheduler, simulated</h1>");

    assert_status(QUIETLY("claims", "global-fairness", BRIEFLY, "--out=run"), 0);
    assert_contains(file_text(scratch_path("run/report.html")), ", measured and simulated</h1>");
}

START_TEST(bench_shows_what_was_simulated_beside_it)
{
    made_up_folder("run", NULL, 2, 0);
    scratch_write("run/run.json", "{\"format\": 1, \"plan\": \"bench\"}");
    MADE_UP("cpu", "gmp", 2, .rate = 1000);
    MADE_UP("cpu", "gmp-runnext", 2, .rate = 1000);
    MADE_UP("cpu", "adaptive", 2, .rate = 1000);
    assert_lacks(made_up_report("run"), "imulated");

    simulate(SCALING_CHUNKS, "gm", "run/simulated");
    const char *report = made_up_report("run");
    assert_contains(report, "policy 1 core 16 cores " SCALING_CHUNKS " gm");
    assert_contains(report, "adaptive");
    assert_lacks(strstr(report, "policy 1 core"), "adaptive"); /* what was measured comes first */
    assert_contains(file_text(scratch_path("run/charts/scaling.svg")), "simulated graviton3");
    assert_lacks(file_text(scratch_path("run/charts/overview.svg")), "imulated");
}

START_TEST(a_claim_gets_a_simulated_verdict_where_cores_are_few)
{
    struct program_result result = QUIETLY("claims", "stealing", BRIEFLY, "--json", "--out=run");
    assert_status(result, 0);
    const json_t *list = parsed_json(result.out), *entry = json_array_get(list, 0);
    const json_t *simulation = json_object_get(entry, "simulation");
    ck_assert_ptr_null(json_object_get(entry, "machine"));
    if (host_cpus() >= 16) {
        ck_assert_ptr_null(simulation);
        return;
    }
    ck_assert_str_eq(json_text(simulation, "machine", ""), "graviton3");
    assert_contains(json_text(simulation, "evidence", ""), "At P=16");
    ck_assert(json_equal(parsed_json(QUIETLY("claims", "--from=run", "--json").out), list));
    assert_contains(file_text(scratch_path("run/report.html")),
                    "unclear; unclear on a simulated graviton3 with 16 CPUs");

    assert_status(QUIETLY("claims", "stealing", BRIEFLY, "--cpus=1", "--out=chosen"), 0);
    ck_assert(!path_exists(scratch_path("chosen/claims/stealing/simulated")));
}

START_TEST(ubers_figures_stand_beside_ours)
{
    made_up_folder("run", "uber", 24, 2);
    MADE_UP("service:block=0:cpu=45us:tasks=64", TODAYS_GO, 2, .rate = 40000);
    MADE_UP("service:block=0:cpu=45us:tasks=64", TODAYS_GO, 24, .rate = 30000);
    const char *report = made_up_report("run");
    assert_contains(report, "At P=24, it is 0.75x");
    assert_contains(report, "24 30.0k 22.2k");

    struct program_result result = SCHEDLAB("uber", "--cpu-quota=4");
    assert_status(result, 2);
    assert_contains(result.err, "Uber had --cpus 24 and --cpu-quota 2");
}

SUITE(scaling)
{
    tcase_add_test(tests, pairs_scale_under_gmp_and_not_under_one_lock);
    tcase_add_test(tests, rings_that_overflow_make_the_global_queue_the_limit);
    tcase_add_test(tests, a_measured_sweep_gets_the_sentences_that_its_samples_support);
    tcase_add_test(tests, what_real_go_measured_is_not_called_simulated);
    tcase_add_test(tests, a_claim_says_that_it_is_simulated_and_that_its_samples_never_got_steady);
    tcase_add_test(tests, bench_shows_what_was_simulated_beside_it);
    tcase_add_test(tests, a_claim_gets_a_simulated_verdict_where_cores_are_few);
    tcase_add_test(tests, ubers_figures_stand_beside_ours);
}
