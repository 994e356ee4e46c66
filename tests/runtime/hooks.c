/* The optional hooks and services of policy.h, each added to a copy of a built-in policy. */
#include "contract/contract.h"
#include "gmp.h"
#include "sched/scheduler.h"
#include "support.h"

#include <string.h>
#include <unistd.h>

static struct sl_policy original, own;

static void copy_policy(const char *name)
{
    struct sl_policy_choice choice;
    struct sl_error error;
    ck_assert(sl_policy_choose(name, &choice, &error));
    own = original = *choice.policy;
    own.name = "own";
}

static void register_own(const char *refusal)
{
    struct sl_error error = {""};
    sl_policy_register_sized(SL_ABI_VERSION, &own, sizeof own);
    ck_assert_msg(sl_policy_registrations_ok(&error) == !refusal, "%s", error.text);
    ck_assert_msg(!refusal || strstr(error.text, refusal), "%s", error.text);
}

static int counts_told[4], times_told;

static bool init_with_count(const struct sl_settings *settings, struct sl_traits *traits)
{
    counts_told[times_told++] = sl_procs();
    return original.init(settings, traits);
}

static void note_count(int procs)
{
    counts_told[times_told++] = procs;
}

static void shrink_and_grow(void)
{
    set_procs(1);
    set_procs(7);
}

START_TEST(policy_is_told_each_p_count)
{
    copy_policy("gmp");
    own.init = init_with_count;
    own.resized = note_count;
    register_own(NULL);
    run_on("own", 3, shrink_and_grow);
    ck_assert_mem_eq(counts_told, ((int[]){3, 3, 1, 7}), sizeof counts_told);
}
END_TEST

static void put_and_count_class(int p, struct sl_g *g, enum sl_put_reason why)
{
    if (why == SL_PUT_SPAWNED)
        sl_count_own(sl_g_class(g) == 200);
    original.put(p, g, why);
}

static void finish(void *group)
{
    sl_wait_group_done(group);
}

/* Each G reuses the last one's memory, but not its class. */
static void spawn_in_two_classes(void)
{
    static struct sl_wait_group group;
    for (int i = 0; i < 10; i++) {
        sl_wait_group_add(&group, 1);
        if (i % 2)
            sl_spawn(finish, &group);
        else
            sl_spawn_in_class(finish, &group, 200);
        sl_wait_group_wait(&group);
    }
}

START_TEST(policy_sees_classes_and_counts_afresh_in_each_run)
{
    copy_policy("gmp");
    own.put = put_and_count_class;
    own.counters = (const char *const[]){"plain", "classed", NULL};
    register_own(NULL);
    for (int round = 0; round < 2; round++) {
        run_on("own", 2, spawn_in_two_classes);
        ck_assert_uint_eq(sl_own_stats_total(sl_own_stats(), 0), 5 + 1); /* with the first G */
        ck_assert_uint_eq(sl_own_stats_total(sl_own_stats(), 1), 5);
    }
}
END_TEST

START_TEST(bad_counters_are_refused)
{
    copy_policy("gmp");
    own.counters = (const char *const[]){"a b", NULL};
    register_own("'a b'");
    own.counters = (const char *const[]){"a", "a", NULL};
    register_own("two counters");
    own.counters = (const char *const[]){"a", "b", "c", "d", "e", "f", "g", "h", "i", NULL};
    register_own("limit of 8");
}
END_TEST

static atomic_int ran;

static void count_run(intptr_t unused)
{
    (void)unused;
    ran++;
}

static struct sl_pick take_the_yielder(int p, uint32_t tick)
{
    return sl_yielding() ? (struct sl_pick){sl_yielding(), SL_FROM_LOCAL} : original.take(p, tick);
}

static void yield_in_vain(void)
{
    go(count_run, 0);
    for (int i = 0; i < 100; i++)
        sl_yield();
    REQUIRE_EQUAL(ran, 0);
    join();
    REQUIRE_EQUAL(ran, 1);
}

START_TEST(take_may_keep_the_g_that_yields)
{
    copy_policy("gmp");
    own.take = take_the_yielder;
    register_own(NULL);
    run_on("own", 1, yield_in_vain);
}
END_TEST

static unsigned prefer_p_5(int waker, int idle)
{
    (void)waker;
    return idle == 5 ? 1 : 2;
}

static void note_p(intptr_t unused)
{
    (void)unused;
    ran = sl_p_id() + 1;
}

static void wake_one_p(void)
{
    while (idle_p_count() < 7 || atomic_load(&sched.spinning))
        sl_os_sleep(SL_MS);
    int own_p = sl_p_id();
    go(note_p, 0);
    spin_until(&ran, 1);
    REQUIRE(ran - 1 == 5 || own_p == 5);
}

START_TEST(cheapest_idle_p_is_woken)
{
    copy_policy("gmp");
    own.wake_cost = prefer_p_5;
    register_own(NULL);
    run_on("own:preempt=off", 8, wake_one_p);
}
END_TEST

static atomic_int steps_named, searches_refused;
static int named[SL_MAX_PROCS];

static int count_down(int thief, unsigned step, uint32_t random)
{
    (void)random;
    int victim = sl_procs() - 1 - (int)step; /* ends with -1, which is SL_NO_P */
    steps_named += victim != SL_NO_P;
    return named[thief] = victim;
}

static struct sl_g *steal_from_named(int thief, int victim, bool last_pass)
{
    REQUIRE_EQUAL(victim, named[thief]);
    return original.steal(thief, victim, last_pass);
}

static bool one_searcher(int searching)
{
    REQUIRE(searching > 0);
    searches_refused++;
    return false;
}

static void have_work_stolen(void)
{
    go_many(100, count_run);
    spin_until(&ran, 100);
}

START_TEST(thieves_follow_the_policys_order)
{
    copy_policy("gmp");
    own.victim = count_down;
    own.steal = steal_from_named;
    register_own(NULL);
    run_on("own:preempt=off", 6, have_work_stolen);
    ck_assert_uint_gt(counted(SL_FROM_STEAL), 0);
    ck_assert_uint_eq(counted(SL_SEARCH_STEPS), steps_named);
}
END_TEST

static void search_with_company(void)
{
    atomic_fetch_add(&sched.spinning, 1); /* stands for a thread that searches */
    REQUIRE(!search_for_work(current_m()).g);
    atomic_fetch_sub(&sched.spinning, 1);
    REQUIRE_EQUAL(searches_refused, 1);
    REQUIRE(!current_m()->spinning);
}

START_TEST(policy_is_asked_before_a_second_thread_searches)
{
    copy_policy("gmp");
    own.may_search = one_searcher;
    register_own(NULL);
    run_on("own", 1, search_with_company);
}
END_TEST

static unsigned scattered_cost(int waker, int idle)
{
    return (unsigned)(waker * 7 + idle * 13) % 5;
}

START_TEST(search_hooks_keep_the_contract)
{
    copy_policy("gmp");
    own.victim = count_down;
    own.may_search = one_searcher;
    own.wake_cost = scattered_cost;
    register_own(NULL);
    for (size_t i = 0; contract_promise(i); i++) {
        struct contract_result result = contract_try(i, "own");
        ck_assert_msg(result.verdict == CONTRACT_KEPT, "%s: %s", contract_promise(i),
                      result.detail);
    }
}
END_TEST

START_TEST(only_a_built_in_name_can_be_taken_over)
{
    copy_policy("gmp");
    own.name = "tokio";
    register_own(NULL);
    struct sl_policy_choice choice;
    struct sl_error error;
    ck_assert(sl_policy_choose("tokio", &choice, &error));
    ck_assert_ptr_eq(choice.policy, &own);
    ck_assert(sl_policy_replaces_built_in(&own));
    ck_assert(!sl_policy_choose("tokio:budget=5", &choice, &error));
    register_own("already a policy named 'tokio'");
}
END_TEST

START_TEST(a_cpu_has_a_place)
{
    ck_assert_int_ge(sl_os_current_cpu(), 0);
    ck_assert_int_eq(sl_os_cpu_place(-1).core, -1);
    ck_assert_int_eq(sl_os_cpu_place(8191).core, -1);
    if (access("/sys/devices/system/cpu/cpu0/topology", F_OK) == 0)
        ck_assert_int_eq(sl_os_cpu_place(0).core, 0);
}
END_TEST

/* ---- The short cuts ---- */

enum { TURNS = 100 };
static int puts_seen[SL_PUT_BEHIND + 1];
static struct sl_chan *relay;

static void put_and_count_reason(int p, struct sl_g *g, enum sl_put_reason why)
{
    puts_seen[why]++;
    original.put(p, g, why);
}

static void receive_until_closed(void *unused)
{
    (void)unused;
    while (sl_chan_receive(relay, NULL))
        continue;
}

static void yield_for_ever(void *unused)
{
    (void)unused;
    for (;;)
        sl_yield();
}

static void send_and_yield(void)
{
    relay = sl_chan_new(0);
    sl_spawn(receive_until_closed, NULL);
    sl_spawn(yield_for_ever, NULL);
    for (int i = 0; i < TURNS; i++) {
        sl_chan_send(relay, 0);
        sl_yield();
    }
}

START_TEST(short_cuts_do_not_pass_by_a_wrapped_put)
{
    copy_policy("adaptive");
    bool replaces = _i;
    own.name = replaces ? "adaptive" : "own";
    own.put = put_and_count_reason;
    register_own(NULL);
    run_on(replaces ? "adaptive:preempt=off" : "own:preempt=off", 1, send_and_yield);
    ck_assert_int_ge(puts_seen[SL_PUT_WOKEN], TURNS);
    ck_assert_int_ge(puts_seen[SL_PUT_YIELDED], TURNS);
    ck_assert(replaces || sl_policy_in_full(sl_policy_at(0)).swap); /* adaptive keeps its own */
}
END_TEST

static bool never_worth_it(int p)
{
    (void)p;
    return false;
}

static bool wake_nobody(int64_t now_ns)
{
    (void)now_ns;
    return false;
}

static bool put_without_the_lock(int p, struct sl_g *g)
{
    (void)p, (void)g;
    ck_abort_msg("put_woken went round the lock");
}

static struct sl_swap swap_without_the_lock(int p, uint32_t tick, struct sl_g *g)
{
    (void)p, (void)tick, (void)g;
    ck_abort_msg("swap went round the lock");
}

START_TEST(short_cuts_do_not_pass_by_the_one_lock)
{
    copy_policy("gm");
    own.worth_stealing = never_worth_it;
    own.tick = wake_nobody;
    own.put_woken = put_without_the_lock;
    own.swap = swap_without_the_lock;
    register_own(NULL);
    run_on("own:wake=spinner", 1, send_and_yield);
}
END_TEST

SUITE(hooks)
{
    tcase_add_test(tests, short_cuts_do_not_pass_by_the_one_lock);
    tcase_add_loop_test(tests, short_cuts_do_not_pass_by_a_wrapped_put, 0, 2);
    tcase_add_test(tests, policy_is_told_each_p_count);
    tcase_add_test(tests, policy_sees_classes_and_counts_afresh_in_each_run);
    tcase_add_test(tests, bad_counters_are_refused);
    tcase_add_test(tests, take_may_keep_the_g_that_yields);
    tcase_add_test(tests, cheapest_idle_p_is_woken);
    tcase_add_test(tests, thieves_follow_the_policys_order);
    tcase_add_test(tests, policy_is_asked_before_a_second_thread_searches);
    tcase_add_test(tests, search_hooks_keep_the_contract);
    tcase_add_test(tests, only_a_built_in_name_can_be_taken_over);
    tcase_add_test(tests, a_cpu_has_a_place);
}
