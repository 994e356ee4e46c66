/* Very many Gs, and running out of threads, memory or mappings. */
#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct sl_wait_group gate, unfinished;
static atomic_int parked;

/* The number after `label` in a file of /proc. */
static int64_t number_in(const char *path, const char *label)
{
    char text[4096] = "";
    int fd = open(path, O_RDONLY);
    REQUIRE(fd >= 0 && read(fd, text, sizeof text - 1) > 0);
    close(fd);
    const char *found = strstr(text, label);
    REQUIRE(found != NULL);
    return strtoll(found + strlen(label), NULL, 10);
}

static int64_t own_bytes(const char *label)
{
    return number_in("/proc/self/status", label) * SL_KIB;
}

static void park(void *unused)
{
    (void)unused;
    parked++;
    sl_wait_group_wait(&gate);
    sl_wait_group_done(&unfinished);
}

static void park_gs(int count)
{
    sl_wait_group_add(&gate, 1);
    sl_wait_group_add(&unfinished, count);
    for (int i = 0; i < count; i++)
        sl_spawn(park, NULL);
    while (parked < count)
        sl_yield();
}

static void release_gs(void)
{
    sl_wait_group_done(&gate);
    sl_wait_group_wait(&unfinished);
}

static int many;

static void park_many_within_budget(void)
{
    int64_t before = own_bytes("VmRSS:") + own_bytes("VmPTE:");
    park_gs(many);
    int64_t bytes_per_g = (own_bytes("VmRSS:") + own_bytes("VmPTE:") - before) / many;
    REQUIRE_BETWEEN(bytes_per_g, 1, getpagesize() + SL_KIB);
    release_gs();
}

/* A machine without the memory for a million parks as many as fit in half of what it has. */
START_TEST(million_gs_park_in_a_page_and_one_kib_each)
{
    int64_t room = number_in("/proc/meminfo", "MemAvailable:") * SL_KIB / 2;
    int64_t fit = room / (getpagesize() + SL_KIB);
    many = fit < 1000000 ? (int)fit : 1000000;
    run_on("gmp-runnext", 2, park_many_within_budget);
    ck_assert_int_eq(parked, many);
}
END_TEST

START_TEST(old_kernel_parks_more_gs_than_it_can_guard)
{
    many = 70000; /* vm.max_map_count is 65530 by default, and a guarded stack takes two */
    run_with((struct sl_config){"gmp", 2, .old_kernel_guards = true}, park_many_within_budget);
    ck_assert_int_eq(parked, many);
    ck_assert_uint_gt(sl_stats()->stacks - sl_stats()->canary_stacks, 1000);
}
END_TEST

static void pin_a_thread(intptr_t unused)
{
    (void)unused;
    block_for(40 * SL_SECOND);
}

static void pin_twenty_threads(void)
{
    go_many(20, pin_a_thread);
}

/* Go's ThreadExhaustion. */
START_TEST(thread_limit_is_fatal_in_gos_words)
{
    run_to_death((struct sl_config){with_settings(policies[_i], "max_threads=10"), .procs = 2},
                 pin_twenty_threads,
                 "runtime: program exceeds 10-thread limit\nfatal error: thread exhaustion");
}
END_TEST

START_TEST(thread_limit_is_ten_thousand_by_default)
{
    struct sl_policy_choice choice;
    struct sl_error error;
    ck_assert(sl_policy_choose(EACH_POLICY, &choice, &error));
    ck_assert_int_eq(sl_setting(&choice.settings, "max_threads"), 10000);
}
END_TEST

static void pin_threads_that_the_system_refuses(void)
{
    forbid_system_call(SYS_clone3, EAGAIN);
    forbid_system_call(SYS_clone, EAGAIN);
    pin_twenty_threads();
}

START_TEST(refused_thread_is_a_clear_error)
{
    run_to_death((struct sl_config){.policy = policies[_i], .procs = 2},
                 pin_threads_that_the_system_refuses, "runtime: failed to create new OS thread");
}
END_TEST

static void limit_address_space(void)
{
    rlim_t bytes = own_bytes("VmSize:") + 128 * SL_MIB;
    REQUIRE_EQUAL(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}), 0);
}

static void run_out_of_stacks(void)
{
    limit_address_space();
    park_gs(100000);
}

static void run_out_of_gs(void)
{
    limit_address_space();
    park_gs(100000000);
}

static void run_out_of_heap(void)
{
    limit_address_space();
    for (;;)
        REQUIRE(sl_alloc(SL_MIB) != NULL);
}

START_TEST(no_more_memory_is_a_clear_error)
{
    void (*const bodies[])(void) = {run_out_of_stacks, run_out_of_gs, run_out_of_heap};
    run_to_death((struct sl_config){.policy = "gmp:preempt=off", .procs = 1}, bodies[_i], "memory");
}
END_TEST

/* Neighbours with different protections cannot merge, so each page costs a mapping. */
static void run_out_of_mappings(void)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    for (int i = 0; mmap(NULL, 1, i % 2 ? PROT_NONE : PROT_READ, flags, -1, 0) != MAP_FAILED; i++)
        continue;
    park_gs(100000);
}

START_TEST(no_more_mappings_is_a_clear_error)
{
    run_to_death((struct sl_config){"gmp:preempt=off", 1, .old_kernel_guards = _i},
                 run_out_of_mappings, "max_map_count");
}
END_TEST

SUITE(limits)
{
    enum { REFERENCE_POLICIES = 3 };
    tcase_add_loop_test(tests, thread_limit_is_fatal_in_gos_words, 0, REFERENCE_POLICIES);
    add_for_each_policy(tests, thread_limit_is_ten_thousand_by_default);
    if (!runs_natively())
        return;
    tcase_set_timeout(tests,
                      300); /* a virtual machine can be slow to touch 4 GiB for the first time */
    tcase_add_test(tests, million_gs_park_in_a_page_and_one_kib_each);
    tcase_add_test(tests, old_kernel_parks_more_gs_than_it_can_guard);
    tcase_add_loop_test(tests, refused_thread_is_a_clear_error, 0, REFERENCE_POLICIES);
    tcase_add_loop_test(tests, no_more_memory_is_a_clear_error, 0, 3);
    if (number_in("/proc/sys/vm/max_map_count", "") <= 1 << 20) /* some systems have 2^31 */
        tcase_add_loop_test(tests, no_more_mappings_is_a_clear_error, 0, 2);
}
