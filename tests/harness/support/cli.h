/* Runs the schedlab that was built beside the tests, as a user would. Everything that these
 * functions return lasts until the test's process exits, and needs no freeing.
 *
 * A test must pass on a slow disk or a stalled CPU too. One that awaits a failure gives the sample
 * an endless window. One that needs an op uses a whole job, or lengthens a starved window. */
#ifndef TESTS_HARNESS_CLI_H
#define TESTS_HARNESS_CLI_H

#include "support/suite.h"
#include "util/process.h"

#include <jansson.h>
#include <string.h>

/* This test's own folder, removed at exit. Its name has a space and a non-ASCII letter. */
const char *scratch_folder(void);
const char *scratch_path(const char *name);

void folder_remove(const char *path); /* like rm -r */

/* Writes a file in the scratch folder, making folders on the way, and returns its path. */
const char *scratch_write(const char *name, const char *text);

/* The path of a file in the source tree, such as "tests/harness/analysis/format-1". */
const char *source_path(const char *name);

const char *file_text(const char *path);
json_t *parsed_json(const char *text);

const char *schedlab_path(void);

/* The option that loads a policy of tests/broken/. It lasts until the next call. */
const char *load_broken(const char *name);

/* Runs schedlab in the scratch folder: SCHEDLAB("run", "yield", "--json").status */
#define SCHEDLAB(...) RUN_PROGRAM(schedlab_path(), __VA_ARGS__)

/* Runs any program there: RUN_PROGRAM("env", "GOMAXPROCS=3", schedlab_path(), "run", "cpu") */
#define RUN_PROGRAM(...) run_in_scratch((const char *const[]){__VA_ARGS__, NULL})
struct program_result run_in_scratch(const char *const *argv);

/* A stalled CPU or disk can leave a short window without an op. So a test that needs one starts
 * with a short window, and calls the sample starved only if a window past this length was too. */
#define STALL_NS (4 * SL_SECOND)
enum { WINDOW_GROWTH = 4 };

/* `schedlab run` in that way, with a --time of its own: RUN_WITH_OPS("yield", "--json") */
#define RUN_WITH_OPS(...) run_with_ops((const char *const[]){__VA_ARGS__, NULL})
struct program_result run_with_ops(const char *const *arguments);

/* For a sample that must end by itself: longer than a test may take. */
#define ENDLESS_NS (600 * SL_SECOND)
#define ENDLESS_TIME "--time=600s"

/* Check limits the length of a message, hence the precisions. */
#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr(text, part), "no \"%s\" in:\n%.3000s", part, text)
#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(!strstr(text, part), "\"%s\" is in:\n%.3000s", part, text)
#define assert_status(result, expected)                                                            \
    ck_assert_msg((result).status == (expected), "exit status %d, not %d:\n%.1500s\n%.1500s",      \
                  (result).status, expected, (result).out, (result).err)

static inline void assert_refusal(struct program_result result, const char *why)
{
    assert_status(result, 2);
    assert_contains(result.err, why);
}

#endif
