/* Runs the registered suites, each test in its own process. CK_RUN_SUITE=name picks one. */
#include "suite.h"

#include <stdlib.h>

enum { DEADLINE_SECONDS = 60 }; /* generous: it only ends a hang */

enum { MAX_SUITES = 256 };

/* Suites are filled in main, once the other constructors have registered policies and workloads. */
static struct registration {
    const char *name;
    void (*fill)(TCase *tests);
} registered[MAX_SUITES];
static size_t suite_count;

void suite_register(const char *name, void (*fill)(TCase *tests))
{
    if (suite_count == MAX_SUITES)
        abort();
    registered[suite_count++] = (struct registration){name, fill};
}

static Suite *make_suite(const struct registration *registration)
{
    TCase *tests = tcase_create(registration->name);
    tcase_set_timeout(tests, DEADLINE_SECONDS);
    registration->fill(tests);
    Suite *suite = suite_create(registration->name);
    suite_add_tcase(suite, tests);
    return suite;
}

/* Weak, since only the harness's tests have a sampler. It starts this program again. */
__attribute__((weak)) void sample_process_enter(int argc, char **argv);

int main(int argc, char **argv)
{
    if (sample_process_enter)
        sample_process_enter(argc, argv);
    static SRunner *runner; /* static, so a test's process still reaches it in the leak check */
    runner = srunner_create(NULL);
    for (size_t i = 0; i < suite_count; i++)
        srunner_add_suite(runner, make_suite(&registered[i]));
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
