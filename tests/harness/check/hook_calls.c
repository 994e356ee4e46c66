/* What a policy's hooks may call, and how the command names a call that they may not make. */
#include "harness/support/cli.h"
#include "util/alloc.h"

static const struct {
    const char *policy, *file, *metric;
} callers[] = {
    {"reports", "reports", "\"should_yield\""},
    {"reports-lending", "reports", "\"call_took\""},
    {"meddles:call=alloc:slice=100us", "meddles", "\"visits\""},
};

START_TEST(hooks_may_report_and_allocate)
{
    const char *policy = callers[_i].policy, *option = load_broken(callers[_i].file);
    struct program_result checked = SCHEDLAB("check", policy, option);
    assert_status(checked, 0);
    struct program_result run = RUN_WITH_OPS("server", "--policy", policy, option, "--json");
    assert_status(run, 0);
    assert_contains(run.out, callers[_i].metric);
}
END_TEST

static const struct {
    const char *policy, *words;
} misuses[] = {
    {"meddles:call=yield:in=put", "`put` hook of meddles called a function that only a G may"},
    {"meddles:call=sleep:in=init", "`init` hook of meddles called a function that only a G may"},
    {"meddles:call=lock:in=take", "`take` hook of meddles called a function that only a G may"},
    {"meddles:call=block:in=queued", "`queued` hook of meddles called a function that only a G"},
    {"meddles:call=yield:in=tick", "inside a blocking call or a hook"},
    {"meddles:call=spawn:in=take", "`take` hook of meddles called a function that can start or"},
    {"meddles:call=timer:in=init", "`init` hook of meddles called a function that can start or"},
    {"meddles:call=resize:in=resized", "`resized` hook of meddles called sl_set_procs"},
    {"meddles:call=wait:in=take", "`take` hook of meddles called sl_wait"},
    {"meddles:call=job:in=init", "`init` hook of meddles called sl_job_begin"},
    {"meddles:call=relock:in=queued", "`queued` hook of meddles called sl_scheduler_lock"},
    {"meddles:call=read:in=put", "sl_file_read came without sl_file_open"},
    {"meddles:call=skip:in=init", "not here"},
    {"meddles:call=wrong:in=take", "wrong answer: as planted"},
};

START_TEST(call_that_ends_a_run_is_named)
{
    const char *policy = misuses[_i].policy;
    struct program_result checked = SCHEDLAB("check", policy, load_broken("meddles"));
    assert_status(checked, 1);
    assert_contains(checked.out, misuses[_i].words);
    struct program_result run = SCHEDLAB("run", "blocking", "--policy", policy,
                                         load_broken("meddles"), "--json", ENDLESS_TIME);
    assert_contains(run.out, misuses[_i].words);
}
END_TEST

SUITE(hook_calls)
{
    tcase_add_loop_test(tests, hooks_may_report_and_allocate, 0, COUNT_OF(callers));
    tcase_add_loop_test(tests, call_that_ends_a_run_is_named, 0, COUNT_OF(misuses));
}
