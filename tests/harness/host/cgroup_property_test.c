/* Seeded properties of the cgroup reader. The loop index is the seed. */
#include "fake_host.h"
#include "host/procs.h"
#include "util/alloc.h"
#include "util/files.h"
#include "workload.h"

#include <math.h>

enum { SEEDS = 4, HOSTS_PER_SEED = 25, DAMAGES_PER_SEED = 60, DEEPEST = 5, TEXT_MAX = 512 };

static uint64_t state;

static size_t below(size_t bound)
{
    state = sl_round(state);
    return (state >> 16) % bound;
}

static void write_limit(const char *folder, bool v1, long quota_us, long period_us)
{
    AUTO_FREE char *quota = quota_us ? xasprintf("%ld", quota_us) : xstrdup(v1 ? "-1" : "max");
    AUTO_FREE char *first = v1 ? xasprintf("%s\n", quota) : xasprintf("%s %ld\n", quota, period_us);
    AUTO_FREE char *first_path = path_join(folder, cgroup_quota_file(v1 ? CGROUP_V1 : CGROUP_V2));
    scratch_write(first_path, first);
    AUTO_FREE char *period = xasprintf("%ld\n", period_us);
    AUTO_FREE char *period_path = path_join(folder, "cpu.cfs_period_us");
    if (v1)
        scratch_write(period_path, period);
}

static void write_proc_files(bool v1, const char *path, const char *escaped_root)
{
    static const char *const tags[] = {"", "shared:4 ", "shared:4 master:1 propagate_from:2 "};
    AUTO_FREE char *cgroup =
        xasprintf("3:cpuset:/x\n%s:%s\n2:cpuacct:/y\n", v1 ? "0::/z\n7:net_cls,cpu" : "0:", path);
    AUTO_FREE char *mountinfo =
        xasprintf("1 0 0:1 / /decoy rw - cgroup cgroup rw,cpuset\n2 1 0:2 %s /c\\040g rw %s- %s\n",
                  *escaped_root ? escaped_root : "/", tags[below(COUNT_OF(tags))],
                  v1 ? "cgroup none rw,cpu,net_cls" : "cgroup2 none rw");
    scratch_write("host/proc/self/cgroup", cgroup);
    scratch_write("host/proc/self/mountinfo", mountinfo);
}

/* Makes a chain of cgroups of which the mount hides the first few, and returns the tightest quota
 * among the rest. */
static double make_random_host(void)
{
    static const char *const names[][2] = {
        {"/a", "/a"},    {"/b c", "/b\\040c"},    {"/x:y", "/x:y"},
        {"/-", "/-"},    {"/\\040", "/\\134040"}, {"/t\tu.slice", "/t\\011u.slice"},
        {"/é..", "/é.."}};
    bool v1 = below(2);
    size_t depth = below(DEEPEST + 1);
    size_t hidden = below(depth + 1);
    char path[TEXT_MAX] = "";
    char escaped_root[TEXT_MAX] = "";
    char folder[TEXT_MAX] = "host/c g";
    double tightest = INFINITY;
    for (size_t level = 0; level <= depth; level++) {
        if (level > 0) {
            const char *const *name = names[below(COUNT_OF(names))];
            strncat(path, name[0], TEXT_MAX - 1 - strlen(path));
            char *grows = level <= hidden ? escaped_root : folder;
            strncat(grows, name[level <= hidden], TEXT_MAX - 1 - strlen(grows));
        }
        if (level < hidden)
            continue;
        long quota_us = below(2) ? 1000 + (long)below(2000000) : 0;
        long period_us = 1000 + (long)below(999000);
        write_limit(folder, v1, quota_us, period_us);
        if (quota_us)
            tightest = fmin(tightest, (double)quota_us / (double)period_us);
    }
    write_proc_files(v1, depth ? path : "/", escaped_root);
    return isinf(tightest) ? 0 : tightest;
}

START_TEST(the_quota_is_the_tightest_that_the_mount_shows)
{
    state = sl_random_start(_i + 1, 0);
    for (int i = 0; i < HOSTS_PER_SEED; i++) {
        double expected = make_random_host();
        struct cgroup found;
        cgroup_find(scratch_path("host"), &found);
        ck_assert_msg(found.quota == expected, "host %d: %g, not %g", i, found.quota, expected);
        ck_assert_str_eq(found.note, "");
        folder_remove(scratch_path("host"));
    }
}

static void write_damaged(const char *name, const char *text)
{
    static const char bytes[] = " \n\r\t:/\\-.,09x\xff";
    AUTO_FREE char *damaged = xstrdup(text);
    for (size_t edits = below(3); edits > 0; edits--)
        damaged[below(strlen(text))] = bytes[below(sizeof bytes)]; /* or the NUL, which cuts it */
    scratch_write(name, damaged);
}

START_TEST(damaged_files_give_a_usable_count_and_no_path_above_the_mount)
{
    state = sl_random_start(_i + 1, 1);
    for (int i = 0; i < DAMAGES_PER_SEED; i++) {
        write_damaged("proc/self/cgroup", "0::/./a/b\n");
        write_damaged("proc/self/mountinfo", "3 2 0:2 /. /c\\040g rw - cgroup2 none rw\n");
        write_damaged("c g/a/b/cpu.max", "150000 100000\n");
        struct cgroup found;
        cgroup_find(scratch_folder(), &found);
        ck_assert(isfinite(found.quota) && found.quota >= 0);
        ck_assert(found.directory[0] || found.note[0]);
        ck_assert_int_eq(strncmp(found.directory, found.mount, strlen(found.mount)), 0);
        assert_lacks(found.directory, "/../");
        int procs = procs_for(16, found.quota);
        ck_assert(procs >= 1 && procs <= 16);
    }
}

SUITE(cgroup_properties)
{
    tcase_add_loop_test(tests, the_quota_is_the_tightest_that_the_mount_shows, 0, SEEDS);
    tcase_add_loop_test(tests, damaged_files_give_a_usable_count_and_no_path_above_the_mount, 0,
                        SEEDS);
}
