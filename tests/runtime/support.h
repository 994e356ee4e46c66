/* What the runtime's tests share. Each test has a process of its own, so statics start at zero. */
#ifndef TESTS_RUNTIME_SUPPORT_H
#define TESTS_RUNTIME_SUPPORT_H

#include "contract/isolate.h"
#include "policy.h"
#include "support/suite.h"

#ifdef __has_feature
#define HAS_FEATURE(feature) __has_feature(feature)
#else
#define HAS_FEATURE(feature) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer) || HAS_FEATURE(thread_sanitizer)
#define SANITIZED true
#else
#define SANITIZED false
#endif

/* False under a sanitizer or an emulator, where memory, limits and CPU time are not the
 * runtime's own. Tests of those are then left out of their suite. */
bool runs_natively(void);
bool is_emulated(void);

/* Assertions for Gs. Check's own take a lock and write to a file even when they pass, which would
 * slow the Gs and hide races between them. */
#define REQUIRE(condition) require((condition), #condition, __FILE__, __LINE__)
#define REQUIRE_BETWEEN(value, low, high)                                                          \
    require_between((int64_t)(value), (int64_t)(low), (int64_t)(high), #value, __FILE__, __LINE__)
#define REQUIRE_EQUAL(value, expected) REQUIRE_BETWEEN(value, expected, expected)

_Noreturn void fail_at(const char *file, int line, const char *text);
void require_between(int64_t value, int64_t low, int64_t high, const char *text, const char *file,
                     int line);

static inline void require(bool holds, const char *text, const char *file, int line)
{
    if (!holds)
        fail_at(file, line, text);
}

/* ---- Running ---- */

enum { POLICY_COUNT = 4 };
extern const char *const policies[POLICY_COUNT];

/* Runs `body` as the first G, and waits for the Gs that `go` started. There are as many CPUs as Ps,
 * as far as the policy can tell, unless the config says otherwise. */
void run_with(struct sl_config config, void (*body)(void));
void run_on(const char *policy, int procs, void (*body)(void));

/* On a busy machine any thread can sleep for milliseconds, on a lock of the kernel, a sanitizer or
 * an emulator, and adaptive would then run other Gs beside it. So these runs see no sleeping
 * thread, as on a system without /proc, until a G calls this. The contract and the stress test do
 * not use them, and always have stand-ins. */
void allow_stand_ins(void);

/* A run in a child process, which must die of a fatal error that includes `words`. */
void run_to_death(struct sl_config config, void (*body)(void), const char *words);
void run_isolated(struct sl_config config, void (*body)(void), struct isolated *outcome);

/* A test whose body is the first G of a run. */
#define G_TEST(name, policy, procs)                                                                \
    static void name##_body(void);                                                                 \
    START_TEST(name)                                                                               \
    {                                                                                              \
        run_on(policy, procs, name##_body);                                                        \
    }                                                                                              \
    END_TEST                                                                                       \
    static void name##_body(void)

/* As the policy of a test that is added with add_for_each_policy. */
#define EACH_POLICY policies[_i]
#define add_for_each_policy(tests, test) tcase_add_loop_test(tests, test, 0, POLICY_COUNT)

/* A policy with more settings, valid until the next call: with_settings("gmp", "queue=4"). */
const char *with_settings(const char *policy, const char *settings);

/* ---- For Gs ---- */

void go(void (*task)(intptr_t number), intptr_t number); /* any thread */
void go_many(int count, void (*task)(intptr_t number));  /* numbered from 0 */
void join(void);                                         /* waits for all of those */
void do_nothing(intptr_t unused);

void block_for(int64_t ns); /* a blocking call */
void set_procs(int procs);  /* any thread */
uint64_t counted(enum sl_counter counter);

/* Holds the P, with no preemption point, until the value is at least `goal`. */
void spin_until(const atomic_int *value, int goal);
void spin_for(int64_t ns); /* the same, for a time */

/* Makes a system call fail in this process, as a container or a resource limit would. */
void forbid_system_call(int number, int error);

#endif
