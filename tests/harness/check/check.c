/* schedlab check, on the real policies and on those of tests/broken/, each with one fault. */
#include "contract/contract.h"
#include "harness/support/cli.h"
#include "util/alloc.h"

static struct program_result check_loaded(const char *name)
{
    return SCHEDLAB("check", name, load_broken(name));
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
    assert_contains(result.out, "add SL_WAIVES_FAIRNESS");
    assert_contains(result.out, "--keep-going");
    assert_lacks(result.out, "lowering the P count");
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

/* ---- Keeping going, and waivers ---- */

START_TEST(keep_going_finds_the_fault_behind_intended_unfairness)
{
    struct program_result all =
        SCHEDLAB("check", "newest:fault=strands", load_broken("newest"), "--keep-going");
    assert_status(all, 1);
    assert_contains(all.out, "a G was starved");
    assert_contains(all.out, "work was left behind by a resize");
    for (size_t i = 0; contract_promise(i); i++)
        assert_contains(all.out, contract_promise(i));
    assert_lacks(all.out, "keeps the contract");
}
END_TEST

START_TEST(waived_promise_is_shown_as_waived)
{
    struct program_result unfair = SCHEDLAB("check", "unfair", load_broken("newest"));
    assert_status(unfair, 0);
    assert_contains(unfair.out, "waived   a G that yields starves nobody (the policy waives fair");
    assert_contains(unfair.out, "ok       no P stays idle");
    assert_contains(unfair.out, "keeps the contract, except for 5 promises that it waives");

    struct program_result tokio = SCHEDLAB("check", "tokio");
    assert_status(tokio, 0);
    assert_contains(tokio.out, "waived   no P stays idle while a G waits (the policy waives work");
    assert_contains(tokio.out, "waived   a blocking call does not hold up");
    assert_contains(tokio.out, "ok       a G that yields starves nobody");
}
END_TEST

/* `lawless` sets every bit of `waives`. Its G is lost during a trial that it has waived. */
START_TEST(safety_cannot_be_waived)
{
    struct program_result strands =
        SCHEDLAB("check", "lawless:fault=strands", load_broken("newest"));
    assert_status(strands, 1);
    assert_contains(strands.out, "work was left behind by a resize");
    assert_lacks(strands.out, "SL_WAIVES");

    struct program_result drops =
        SCHEDLAB("check", "lawless:fault=drops:preempt=off", load_broken("newest"));
    assert_status(drops, 1);
    assert_contains(drops.out, "BROKEN   a G that yields starves nobody");
    assert_contains(drops.out, "a G was lost");
}
END_TEST

SUITE(check)
{
    tcase_set_tags(tests, "slow");
    tcase_add_test(tests, keep_going_finds_the_fault_behind_intended_unfairness);
    tcase_add_test(tests, waived_promise_is_shown_as_waived);
    tcase_add_test(tests, safety_cannot_be_waived);
    tcase_add_loop_test(tests, each_fault_is_named_in_plain_words, 0, COUNT_OF(faults));
    tcase_add_test(tests, preemption_does_not_hide_a_starved_global_queue);
    tcase_add_test(tests, same_policy_without_a_fault_passes);
    tcase_add_test(tests, promise_that_the_traits_rule_out_is_skipped_with_the_reason);
    tcase_add_test(tests, wrong_call_is_refused);
}
