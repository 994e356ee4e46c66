/* Runs the built schedlab for tests, and keeps their scratch folders. */
#include "harness/support/cli.h"

#include "util/alloc.h"
#include "util/files.h"

#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static char *scratch;
static pid_t scratch_owner;

/* Holds on to memory, so that a leak checker finds it reachable. */
static void *keep(void *memory)
{
    static void **kept;
    static size_t count;
    kept = array_grow(kept, count, sizeof *kept);
    kept[count++] = memory;
    return memory;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *walk)
{
    (void)about, (void)type, (void)walk;
    return remove(path);
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 }; /* descriptors that the walk may hold */
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    if (getpid() == scratch_owner)
        folder_remove(scratch);
}

const char *scratch_folder(void)
{
    if (!scratch) {
        const char *parent = getenv("TMPDIR");
        scratch = path_join(parent ? parent : "/tmp", "schedlab t\u00e9st-XXXXXX");
        ck_assert_ptr_nonnull(mkdtemp(scratch));
        scratch_owner = getpid();
        atexit(remove_scratch);
    }
    return scratch;
}

const char *scratch_path(const char *name)
{
    return keep(path_join(scratch_folder(), name));
}

const char *scratch_write(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    struct sl_error error;
    bool written =
        folder_make(dirname(keep(xstrdup(path))), &error) && file_write(path, text, &error);
    ck_assert_msg(written, "%s", error.text);
    return path;
}

static const char *must_find(const char *name)
{
    char *path = keep(shipped_path(name));
    ck_assert_msg(path, "cannot find %s from the test program", name);
    return path;
}

const char *source_path(const char *name)
{
    return keep(xasprintf("%s/../../%s", must_find("tests/support"), name));
}

const char *schedlab_path(void)
{
    return must_find("schedlab");
}

const char *load_broken(const char *name)
{
    static char option[PATH_MAX];
    AUTO_FREE char *program = xstrdup(schedlab_path());
    snprintf(option, sizeof option, "--load=%s/broken/%s.so", dirname(program), name);
    return option;
}

const char *file_text(const char *path)
{
    struct sl_error error;
    char *text = keep(file_read(path, SL_GIB, &error));
    ck_assert_msg(text, "%s", error.text);
    return text;
}

json_t *parsed_json(const char *text)
{
    json_error_t error;
    json_t *value = keep(json_loads(text, 0, &error));
    ck_assert_msg(value, "%s in:\n%.3000s", error.text, text);
    return value;
}

struct program_result run_in_scratch(const char *const *argv)
{
    struct program program = {.argv = argv, .folder = scratch_folder()};
    struct process process;
    struct sl_error error;
    bool started = program_start(&program, &process, &error);
    ck_assert_msg(started, "%s", error.text);
    struct program_result result = program_wait(&process);
    keep(result.out);
    keep(result.err);
    return result;
}

struct program_result run_with_ops(const char *const *arguments)
{
    enum { OWN_WORDS = 3, MAX_WORDS = 16 };
    char time[32];
    const char *argv[MAX_WORDS + 1] = {schedlab_path(), "run", time};
    for (size_t i = 0; arguments[i]; i++) {
        ck_assert_uint_lt(OWN_WORDS + i, MAX_WORDS);
        argv[OWN_WORDS + i] = arguments[i];
    }
    for (int window_ms = 100;; window_ms *= WINDOW_GROWTH) {
        snprintf(time, sizeof time, "--time=%dms", window_ms);
        struct program_result result = run_in_scratch(argv);
        if (!strstr(result.out, "starved") || window_ms * SL_MS > STALL_NS)
            return result;
    }
}
