/* Go's queue rules, through the hooks of gmp and gmp-runnext.
 *
 * The hooks need a runtime for its lock and counters. So each test runs as the only G on one P,
 * and moves stand-ins among Ps that are not in use. */
#include "support.h"

enum { OWNER = 5, THIEF = 6, STAND_INS = 512, PLAIN_TICK = 1 };

/* As large as a G, since a hook may prefetch through one. */
static struct {
    _Alignas(SL_CACHE_LINE) struct sl_g_head head;
} stand_ins[STAND_INS];
static const struct sl_policy *policy;

#define RULE_TEST(name, spec)                                                                      \
    static void name##_rule(void);                                                                 \
    G_TEST(name, spec ":preempt=off", 1)                                                           \
    {                                                                                              \
        struct sl_policy_choice choice;                                                            \
        struct sl_error error;                                                                     \
        REQUIRE(sl_policy_choose(spec, &choice, &error));                                          \
        policy = choice.policy;                                                                    \
        name##_rule();                                                                             \
        while (policy->take(OWNER, PLAIN_TICK).g) /* the runtime must not meet a stand-in */       \
            continue;                                                                              \
    }                                                                                              \
    static void name##_rule(void)

static struct sl_g *g_number(int number)
{
    return (struct sl_g *)&stand_ins[number];
}

static void put_range(int p, int first, int end)
{
    for (int i = first; i < end; i++)
        policy->put(p, g_number(i), SL_PUT_SPAWNED);
}

static void require_take(int p, uint32_t tick, int number, enum sl_counter source)
{
    struct sl_pick pick = policy->take(p, tick);
    REQUIRE(pick.g == g_number(number));
    REQUIRE_EQUAL(pick.source, source);
}

/* On a tick that is a multiple of 61, one at a time. */
static void require_global(int first, int end)
{
    for (int i = first; i < end; i++)
        require_take(OWNER, 61 * i, i, SL_FROM_GLOBAL);
}

RULE_TEST(ring_holds_256_and_overflows_by_its_older_half, "gmp")
{
    put_range(OWNER, 0, 256);
    REQUIRE_EQUAL(policy->queued(OWNER), 256);
    REQUIRE_EQUAL(counted(SL_OVERFLOWS), 0);
    uint64_t locks = counted(SL_SCHEDULER_LOCKS);
    put_range(OWNER, 256, 257);
    REQUIRE_EQUAL(counted(SL_SCHEDULER_LOCKS) - locks, 1);
    REQUIRE_EQUAL(counted(SL_OVERFLOWS), 1);
    REQUIRE_EQUAL(policy->queued(OWNER), 128);
    REQUIRE_EQUAL(policy->queued(SL_NO_P), 129);
    require_global(0, 128);
    require_global(256, 257);
    require_take(OWNER, PLAIN_TICK, 128, SL_FROM_LOCAL);
}

RULE_TEST(it_is_the_displaced_g_that_joins_an_overflow, "gmp-runnext:queue=4")
{
    put_range(OWNER, 0, 6);
    require_global(0, 2);
    require_global(4, 5);
    require_take(OWNER, PLAIN_TICK, 5, SL_FROM_SLOT);
    require_take(OWNER, PLAIN_TICK, 2, SL_FROM_LOCAL);
}

RULE_TEST(idle_p_takes_a_global_batch_of_at_most_128, "gmp")
{
    put_range(SL_NO_P, 0, 200);
    require_take(OWNER, PLAIN_TICK, 0, SL_FROM_GLOBAL);
    REQUIRE_EQUAL(policy->queued(OWNER), 127);
    REQUIRE_EQUAL(policy->queued(SL_NO_P), 72);
}

RULE_TEST(tick_61_takes_one_global_g_even_before_the_slot, "gmp-runnext")
{
    put_range(SL_NO_P, 0, 3);
    put_range(OWNER, 3, 6);
    require_take(OWNER, 61, 0, SL_FROM_GLOBAL);
    REQUIRE_EQUAL(policy->queued(SL_NO_P), 2);
    require_take(OWNER, 60, 5, SL_FROM_SLOT);
    require_take(OWNER, 62, 3, SL_FROM_LOCAL);
}

RULE_TEST(only_new_and_woken_gs_use_the_slot, "gmp-runnext")
{
    policy->put(OWNER, g_number(0), SL_PUT_YIELDED);
    policy->put(OWNER, g_number(1), SL_PUT_PREEMPTED);
    policy->put(OWNER, g_number(2), SL_PUT_WOKEN);
    policy->put(OWNER, g_number(3), SL_PUT_BEHIND);
    require_global(0, 2);
    require_take(OWNER, PLAIN_TICK, 2, SL_FROM_SLOT);
    require_take(OWNER, PLAIN_TICK, 3, SL_FROM_LOCAL);
}

RULE_TEST(thief_steals_half, "gmp")
{
    put_range(OWNER, 0, 101);
    REQUIRE(policy->steal(THIEF, OWNER, false) == g_number(50));
    REQUIRE_EQUAL(policy->queued(THIEF), 50);
    REQUIRE_EQUAL(policy->queued(OWNER), 50);
}

RULE_TEST(thief_steals_one_if_so_set, "gmp:steal=one")
{
    put_range(OWNER, 0, 101);
    REQUIRE(policy->steal(THIEF, OWNER, false) == g_number(0));
    REQUIRE_EQUAL(policy->queued(OWNER), 100);
}

RULE_TEST(slot_is_stolen_only_on_the_last_pass_and_after_the_ring, "gmp-runnext")
{
    put_range(OWNER, 0, 2);
    REQUIRE(policy->steal(THIEF, OWNER, true) == g_number(0));
    REQUIRE(policy->steal(THIEF, OWNER, false) == NULL);
    REQUIRE(policy->steal(THIEF, OWNER, true) == g_number(1));
    REQUIRE_EQUAL(policy->queued(OWNER), 0);
}

RULE_TEST(removed_p_puts_its_gs_at_the_front_with_the_slot_first, "gmp-runnext")
{
    put_range(SL_NO_P, 3, 5);
    put_range(OWNER, 1, 3);
    put_range(OWNER, 0, 1);
    policy->release(OWNER);
    REQUIRE_EQUAL(policy->queued(OWNER), 0);
    require_global(0, 5);
}

#ifdef SL_CHECKED
static enum sl_put_reason second_put;

static void put_and_take_meanwhile(void)
{
    sl_race_hook = NULL;
    policy->put(OWNER, g_number(1), second_put);
    policy->take(OWNER, PLAIN_TICK);
}

/* Go's SchedLocalQueueEmpty. The race point lies between the looks at the ring and at the slot. */
RULE_TEST(p_that_always_holds_a_g_never_looks_empty, "gmp-runnext")
{
    for (int places = 0; places < 4; places++) {
        policy->put(OWNER, g_number(0), places / 2 ? SL_PUT_WOKEN : SL_PUT_BEHIND);
        second_put = places % 2 ? SL_PUT_WOKEN : SL_PUT_BEHIND;
        sl_race_hook = put_and_take_meanwhile;
        REQUIRE(policy->queued(OWNER) > 0);
        REQUIRE(sl_race_hook == NULL);
        REQUIRE(policy->take(OWNER, PLAIN_TICK).g != NULL);
    }
}
#endif

/* The M that found our G woke a second, whose search must fail. */
G_TEST(failed_search_walks_all_ps_four_times, "gmp:preempt=off", 128)
{
    while (counted(SL_PARKS) == 0)
        continue;
    REQUIRE_EQUAL(counted(SL_SEARCH_STEPS), 4 * 128);
    REQUIRE_EQUAL(counted(SL_STEAL_ATTEMPTS), 4); /* idle Ps are passed over */
}

SUITE(gmp_rules)
{
    tcase_add_test(tests, ring_holds_256_and_overflows_by_its_older_half);
    tcase_add_test(tests, it_is_the_displaced_g_that_joins_an_overflow);
    tcase_add_test(tests, idle_p_takes_a_global_batch_of_at_most_128);
    tcase_add_test(tests, tick_61_takes_one_global_g_even_before_the_slot);
    tcase_add_test(tests, only_new_and_woken_gs_use_the_slot);
    tcase_add_test(tests, thief_steals_half);
    tcase_add_test(tests, thief_steals_one_if_so_set);
    tcase_add_test(tests, slot_is_stolen_only_on_the_last_pass_and_after_the_ring);
    tcase_add_test(tests, removed_p_puts_its_gs_at_the_front_with_the_slot_first);
#ifdef SL_CHECKED
    tcase_add_test(tests, p_that_always_holds_a_g_never_looks_empty);
#endif
    tcase_add_test(tests, failed_search_walks_all_ps_four_times);
}
