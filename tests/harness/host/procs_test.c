/* schedlab procs, and the facts about this machine. */
#include "fake_host.h"
#include "host/machine.h"
#include "host/procs.h"
#include "util/alloc.h"

#include <stdlib.h>

static json_t *procs_json(const char *cpus)
{
    struct program_result result = SCHEDLAB("procs", "--root", "./", "--cpus", cpus, "--json");
    assert_status(result, 0);
    return parsed_json(result.out);
}

static json_int_t integer_at(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_integer(json_object_get(object, key)), "%s is not an integer", key);
    return json_integer_value(json_object_get(object, key));
}

static const struct rule {
    const char *limit, *cpus, *source;
    int ours, go_1_24, go_1_25, automaxprocs;
} rules[] = {
    {"150000 100000", "16", "cgroup v2", 2, 16, 2, 1},
    {"850000 100000", "16", "cgroup v2", 9, 16, 9, 8},
    {"max 100000", "16", "affinity", 16, 16, 16, 16},
    {"50000 100000", "8", "cgroup v2", 1, 8, 2, 1},
    {"50000 100000", "1", "cgroup v2", 1, 1, 1, 1},
    {"300000 100000", "8", "cgroup v2", 3, 8, 3, 3},
    {"300001 100000", "8", "cgroup v2", 4, 8, 4, 3},
    {"1600000 100000", "8", "affinity", 8, 8, 8, 16},
    {"9223372036854775807 1", "8", "affinity", 8, 8, 8, INT_MAX},
    {"max 100000", "2048", "affinity", 1024, 2048, 2048, 2048},
};

START_TEST(each_rule_rounds_in_its_own_way)
{
    const struct rule *rule = &rules[_i];
    fake_v2_host("/");
    scratch_write("sys/fs/cgroup/cpu.max", rule->limit);
    json_t *answer = procs_json(rule->cpus);
    ck_assert_int_eq(integer_at(answer, "procs"), rule->ours);
    ck_assert_int_eq(integer_at(answer, "go_1_24"), rule->go_1_24);
    ck_assert_int_eq(integer_at(answer, "go_1_25"), rule->go_1_25);
    ck_assert_int_eq(integer_at(answer, "automaxprocs"), rule->automaxprocs);
    ck_assert_str_eq(json_string_value(json_object_get(answer, "source")), rule->source);
    ck_assert(json_is_null(json_object_get(answer, "quota")) == (rule->limit[0] == 'm'));
}

START_TEST(only_we_see_a_parents_quota)
{
    fake_v2_host("/pod/app");
    scratch_write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
    scratch_write("sys/fs/cgroup/pod/app/cpu.max", "max 100000\n");
    json_t *answer = procs_json("16");
    ck_assert_int_eq(integer_at(answer, "procs"), 3);
    ck_assert_int_eq(integer_at(answer, "go_1_25"), 16);
    ck_assert(json_real_value(json_object_get(answer, "quota")) == 2.5);
    struct program_result text = SCHEDLAB("procs", "--root", ".", "--cpus", "16");
    assert_contains(text.out, "2.5 CPUs, from /sys/fs/cgroup/pod/cpu.max");
    assert_contains(text.out, "parent cgroup");
}

START_TEST(an_unreadable_limit_is_a_note_even_if_it_is_not_utf8)
{
    fake_v2_host("/");
    scratch_write("sys/fs/cgroup/cpu.max", "x\xff\n");
    json_t *answer = procs_json("4");
    ck_assert_int_eq(integer_at(answer, "procs"), 4);
    assert_contains(json_string_value(json_object_get(answer, "note")), "holds 'x");
}

START_TEST(wrong_calls_are_refused)
{
    struct program_result result = SCHEDLAB("procs", "--root", "nowhere");
    assert_status(result, 2);
    assert_contains(result.err, "nowhere");
    result = SCHEDLAB("procs", "--cpus", "0");
    assert_status(result, 2);
}

START_TEST(the_default_follows_the_affinity)
{
    ck_assert_int_eq(host_confine(1), 0);
    ck_assert_int_eq(host_cpus(), 1);
    ck_assert_int_eq(integer_at(parsed_json(SCHEDLAB("procs", "--json").out), "procs"), 1);
}

START_TEST(machine_facts_follow_the_options_and_hold_no_path)
{
    json_t *facts = machine_facts(1, 0.01);
    ck_assert_int_eq(integer_at(facts, "cpus"), 1);
    ck_assert_int_eq(integer_at(facts, "default_procs"), 1);
    ck_assert(json_real_value(json_object_get(facts, "quota")) == 0.01);
    ck_assert_int_gt(integer_at(facts, "memory_bytes"), integer_at(facts, "page_bytes"));
    static const char *const texts[] = {"cpu_model", "kernel",   "arch",
                                        "compiler",  "jemalloc", "stack_guard"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *text = json_string_value(json_object_get(facts, texts[i]));
        ck_assert_msg(text && *text && *text != '/', "%s is missing or a path", texts[i]);
    }
    double busy = json_number_value(json_object_get(facts, "busy"));
    ck_assert(busy >= 0 && busy <= 1);
    json_decref(facts);
}

SUITE(procs)
{
    tcase_add_loop_test(tests, each_rule_rounds_in_its_own_way, 0, COUNT_OF(rules));
    tcase_add_test(tests, only_we_see_a_parents_quota);
    tcase_add_test(tests, an_unreadable_limit_is_a_note_even_if_it_is_not_utf8);
    tcase_add_test(tests, wrong_calls_are_refused);
    tcase_add_test(tests, the_default_follows_the_affinity);
    tcase_add_test(tests, machine_facts_follow_the_options_and_hold_no_path);
}
