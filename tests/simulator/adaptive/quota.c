/* A program on the library heeds the CPU quota. */
#include "program.h"

static const struct {
    double cpus;
    int procs;
} quotas[] = {{1, 1}, {0.2, 1}, {2.5, 3}, {100, 8}};
static int procs_used;

static void watch_for_pauses(void *unused)
{
    (void)unused;
    while (!stop) {
        int64_t before = sl_now();
        compute_for(100 * SL_US);
        note_wait_since(before);
        sl_preempt_check();
    }
    leave();
}

static void compute_under_quota(void)
{
    procs_used = sl_procs();
    spawn(8, watch_for_pauses);
    sl_sleep(500 * SL_MS);
}

START_TEST(quota_limits_the_ps_of_a_program_on_the_library)
{
    setup.cpu_quota = quotas[_i].cpus;
    run_adaptive(8, compute_under_quota);
    ck_assert_int_eq(procs_used, quotas[_i].procs);
    if (quotas[_i].cpus >= procs_used)
        ck_assert_int_le(longest_wait, BOUND_NS);
}
END_TEST

SUITE(quota)
{
    ADD_FOR_EACH(quota_limits_the_ps_of_a_program_on_the_library, quotas);
}
