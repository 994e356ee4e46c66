/* Runs the registered suites, each test in its own process. CK_RUN_SUITE=name picks one. */
#include "suite.h"

#include <stdlib.h>

enum { DEADLINE_SECONDS = 60 }; /* generous: it only ends a hang */

static SRunner *runner;

void suite_register(const char *name, void (*fill)(TCase *tests))
{
    TCase *tests = tcase_create(name);
    tcase_set_timeout(tests, DEADLINE_SECONDS);
    fill(tests);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    if (!runner)
        runner = srunner_create(NULL);
    srunner_add_suite(runner, suite);
}

int main(void)
{
    srunner_run_all(runner, CK_ENV);
    int passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
    srunner_free(runner);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
