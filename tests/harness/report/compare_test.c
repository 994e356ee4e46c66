/* schedlab compare, as a user runs it. */
#include "harness/report/made_up.h"

static json_t *changes(void)
{
    struct program_result result = SCHEDLAB("compare", "a", "b", "--json");
    assert_status(result, 0);
    return parsed_json(result.out);
}

static const json_t *key_of(const json_t *list, size_t index, const char *key)
{
    return json_object_get(json_array_get(list, index), key);
}

START_TEST(only_a_change_above_the_noise_floor_is_significant)
{
    const double after[] = {200, 105, 100, 0};
    for (int i = 0; i < 4; i++) {
        MAKE_UP("a", "cpu", "gm", i + 1, .throughput = 100);
        MAKE_UP("b", "cpu", "gm", i + 1, .throughput = after[i]);
    }
    MAKE_UP("a", "cpu", "control-gm", 1, .throughput = 110);
    const json_t *list = changes();
    ck_assert_uint_eq(json_array_size(list), 4);
    ck_assert_double_eq_tol(json_number_value(key_of(list, 0, "ratio")), 2, 1e-6);
    ck_assert_double_eq_tol(json_number_value(key_of(list, 0, "p_value")), 2.0 / 924, 1e-9);
    ck_assert_str_eq(json_string_value(key_of(list, 0, "verdict")), "better");
    ck_assert_str_eq(json_string_value(key_of(list, 3, "verdict")), "worse");
    for (size_t i = 0; i < 4; i++)
        ck_assert(json_is_true(key_of(list, i, "significant")) == (i == 0 || i == 3));
    assert_contains(SCHEDLAB("compare", "a", "b").out,
                    "2 of 4 cases changed. The noise floor is 10%.");
}
END_TEST

START_TEST(one_change_among_many_needs_the_repetitions_that_the_warning_gives)
{
    int reps = _i;
    for (int procs = 1; procs <= 30; procs++) {
        MAKE_UP("a", "cpu", "gm", procs, 100, .reps = reps);
        MAKE_UP("b", "cpu", "gm", procs, procs == 1 ? 200 : 100, .reps = reps);
    }
    ck_assert(json_is_true(key_of(changes(), 0, "significant")) == (reps == 7));
    bool warned = strstr(SCHEDLAB("compare", "a", "b").err, "needs at least 7");
    ck_assert(warned == (reps < 7));
}
END_TEST

START_TEST(cases_without_a_verdict_do_not_pass_for_unchanged)
{
    MAKE_UP("a", "cpu", "gm", 1, 100, .reps = 3);
    MAKE_UP("b", "cpu", "gm", 1, 0, .reps = 3);
    MAKE_UP("a", "cpu", "gm", 2, .throughput = 100);
    MAKE_UP("b", "cpu", "gm", 2, .more = "{\"status\": \"failed\"}");
    make_up_run("b", ", \"busy\": 0.6");
    ck_assert_str_eq(json_string_value(key_of(changes(), 0, "verdict")), "no verdict");
    struct program_result result = SCHEDLAB("compare", "a", "b");
    assert_contains(result.out, "0 of 2 cases changed. 2 had too few good samples for a verdict.");
    assert_contains(result.err, "'b': The machine was busy: other work used 60%");
}
END_TEST

START_TEST(a_starved_side_without_a_cpu_count_is_named_by_its_folder)
{
    MAKE_UP("a", "cpu", "gm", 2, 0, .more = "{\"cpus\": 2}");
    MAKE_UP("b", "cpu", "gm", 2, 100, .more = "{\"cpus\": 2}");
    MAKE_UP("b", "cpu", "gm", 4, 100, .more = "{\"cpus\": 4}");
    assert_contains(SCHEDLAB("compare", "a", "b").out, " a starved");
    assert_contains(SCHEDLAB("compare", "b", "a").out, " a starved");
}
END_TEST

START_TEST(a_higher_p99_is_worse)
{
    MAKE_UP("a", "server", "gm", 1, 100, .more = "{\"latency_ns\": {\"p99\": 1000}}");
    MAKE_UP("b", "server", "gm", 1, 100, .more = "{\"latency_ns\": {\"p99\": 3000}}");
    assert_contains(unwrapped(SCHEDLAB("compare", "a", "b").out), "p99 1.00 us p99 3.00 us 3.00x");
    ck_assert_str_eq(json_string_value(key_of(changes(), 0, "verdict")), "worse");
}
END_TEST

START_TEST(differing_machines_settings_and_cases_are_warned_of)
{
    make_up_run("a", ", \"kernel\": \"6.1\", \"busy\": 0.01");
    make_up_run("b", ", \"kernel\": \"6.12\", \"busy\": 0.02");
    MAKE_UP("a", "cpu", "gm", 1, 100, .more = "{\"settings\": {\"tasks\": 1}}");
    MAKE_UP("b", "cpu", "gm", 1, 100, .more = "{\"settings\": {\"tasks\": 2}}");
    MAKE_UP("b", "cpu", "gm", 2, .throughput = 100);
    const char *warnings = SCHEDLAB("compare", "a", "b").err;
    assert_contains(warnings, "the machines differ: kernel is \"6.1\"");
    assert_contains(warnings, "the settings differ: settings.tasks");
    assert_contains(warnings, "1 of the 2 cases of 'b' are not in the other folder");
    size_t lines = 0;
    for (const char *at = warnings; *at; at++)
        lines += *at == '\n';
    ck_assert_uint_eq(lines, 4); /* those, and the missing control: readings may differ */
}
END_TEST

START_TEST(an_option_that_only_one_folder_records_counts_if_it_is_on)
{
    const char *const folders[] = {"old", "off", "on"};
    for (int i = 0; i < 3; i++) {
        MAKE_UP(folders[i], "cpu", "gm", 1, .throughput = 100);
        MAKE_UP(folders[i], "cpu", "control-gm", 1, .throughput = 100);
    }
    scratch_write("old/run.json", "{\"options\": {\"reps\": 6}}");
    scratch_write("off/run.json", "{\"options\": {\"max_reps\": 6, \"idle_spinners\": false}}");
    scratch_write("on/run.json", "{\"options\": {\"idle_spinners\": true}}");
    ck_assert_str_eq(SCHEDLAB("compare", "off", "old").err, "");
    assert_contains(SCHEDLAB("compare", "old", "on").err, "idle_spinners");
}
END_TEST

START_TEST(folders_with_nothing_in_common_are_refused)
{
    MAKE_UP("a", "cpu", "gm", 1, .throughput = 100);
    MAKE_UP("b", "cpu", "gmp", 1, .throughput = 100);
    struct program_result result = SCHEDLAB("compare", "a", "b");
    assert_status(result, 2);
    assert_contains(result.err, "share no case");
    result = SCHEDLAB("compare", "a");
    assert_status(result, 2);
}
END_TEST

SUITE(compare)
{
    tcase_add_test(tests, only_a_change_above_the_noise_floor_is_significant);
    tcase_add_loop_test(tests, one_change_among_many_needs_the_repetitions_that_the_warning_gives,
                        6, 8);
    tcase_add_test(tests, cases_without_a_verdict_do_not_pass_for_unchanged);
    tcase_add_test(tests, a_starved_side_without_a_cpu_count_is_named_by_its_folder);
    tcase_add_test(tests, a_higher_p99_is_worse);
    tcase_add_test(tests, differing_machines_settings_and_cases_are_warned_of);
    tcase_add_test(tests, an_option_that_only_one_folder_records_counts_if_it_is_on);
    tcase_add_test(tests, folders_with_nothing_in_common_are_refused);
}
