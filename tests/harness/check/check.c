/* schedlab check, on the real policies and on those of tests/broken/, each with one fault. */
#include "harness/support/cli.h"
#include "util/alloc.h"

#include <libgen.h>

static struct program_result check_loaded(const char *name)
{
    AUTO_FREE char *program = xstrdup(schedlab_path());
    AUTO_FREE char *plugin = xasprintf("%s/broken/%s.so", dirname(program), name);
    return SCHEDLAB("check", name, "--load", plugin);
}

static const struct {
    const char *policy, *words, *evidence;
} faults[] = {
    {"loses", "a G was lost", "never finished"},
    {"repeats", "a G was run twice", "no longer runnable"},
    {"starves", "a G was starved", "while its rivals had"},
    {"oversleeps", "a wake-up was missed", "P 3 holds 1 runnable G"},
    {"strands", "work was left behind by a resize", "the P count is now"},
    {"overlends", "too many Gs ran at once", "the policy declares"},
    {"crashes", "the run did not finish", "it crashed (Aborted)"},
};

START_TEST(each_fault_is_named_in_plain_words)
{
    struct program_result result = check_loaded(faults[_i].policy);
    assert_status(result, 1);
    assert_contains(result.out, faults[_i].words);
    assert_contains(result.out, faults[_i].evidence);
    assert_lacks(result.out, "keeps the contract");
}
END_TEST

/* Preemption ends each chain through the slot, and a lone rival then leaves its P with no work. */
START_TEST(preemption_does_not_hide_a_starved_global_queue)
{
    struct program_result result = SCHEDLAB("check", "gmp-runnext:global_check=0");
    assert_status(result, 1);
    assert_contains(result.out, "a G was starved");
}
END_TEST

START_TEST(same_policy_without_a_fault_passes)
{
    struct program_result result = check_loaded("control");
    assert_status(result, 0);
    assert_contains(result.out, "control keeps the contract");
    assert_lacks(result.out, "skipped");
}
END_TEST

START_TEST(promise_that_the_traits_rule_out_is_skipped_with_the_reason)
{
    struct program_result result = SCHEDLAB("check", " GM ");
    assert_status(result, 0);
    assert_contains(result.out, "skipped  a long computation starves nobody (the policy does not");
    assert_contains(result.out, "gm keeps the contract");
}
END_TEST

START_TEST(wrong_call_is_refused)
{
    struct program_result unknown = SCHEDLAB("check", "gpm"), none = SCHEDLAB("check"),
                          two = SCHEDLAB("check", "gm", "gmp");
    assert_status(unknown, 2);
    assert_contains(unknown.err, "gmp-runnext");
    assert_status(none, 2);
    assert_status(two, 2);
}
END_TEST

SUITE(check)
{
    tcase_add_loop_test(tests, each_fault_is_named_in_plain_words, 0, COUNT_OF(faults));
    tcase_add_test(tests, preemption_does_not_hide_a_starved_global_queue);
    tcase_add_test(tests, same_policy_without_a_fault_passes);
    tcase_add_test(tests, promise_that_the_traits_rule_out_is_skipped_with_the_reason);
    tcase_add_test(tests, wrong_call_is_refused);
}
