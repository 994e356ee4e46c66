/* A sweep that takes a moment, and ways to look at what it left. */
#ifndef TESTS_HARNESS_SMALL_SWEEP_H
#define TESTS_HARNESS_SMALL_SWEEP_H

#include "analysis/results.h"
#include "harness/support/cli.h"

/* One case and its control. A whole job, unlike a short window, cannot starve on a busy machine. */
#define SMALL_JOB "skynet:leaves=10000"
#define SMALL_SWEEP "sweep", "--workloads", SMALL_JOB, "--policies=gmp", "--procs=1", "--time=20ms"

/* Without a PATH there is no gnuplot, whose charts would take most of these tests' time. */
#define WITHOUT_CHARTS "env", "PATH=/nonexistent", schedlab_path()
#define QUIETLY(...) RUN_PROGRAM(WITHOUT_CHARTS, __VA_ARGS__)
#define SWEEP(...) QUIETLY(SMALL_SWEEP, __VA_ARGS__)
#define RESUME(...) QUIETLY("sweep", "--resume", __VA_ARGS__)

static inline size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (text = strstr(text, part); text; text = strstr(text + 1, part))
        count++;
    return count;
}

/* Each case has each repetition exactly once. */
static inline void assert_complete(const char *folder, size_t case_count, int reps)
{
    struct sl_error error;
    struct results *results = results_load(scratch_path(folder), &error);
    ck_assert_msg(results, "%s", error.text);
    ck_assert_uint_eq(results->torn_line, 0);
    ck_assert_uint_eq(results->case_count, case_count);
    for (size_t i = 0; i < case_count; i++) {
        ck_assert_uint_eq(results->cases[i].count, reps);
        for (int rep = 0; rep < reps; rep++)
            ck_assert_int_eq(case_sample_rep(&results->cases[i], (size_t)rep), rep);
    }
    results_free(results);
}

static inline json_t *benchmark_rows(const char *file)
{
    return json_object_get(parsed_json(file_text(scratch_path(file))), "benchmarks");
}

#endif
