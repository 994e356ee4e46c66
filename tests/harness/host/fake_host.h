/* Builds the files of another host in the test's scratch folder, for cgroup_find to read. */
#ifndef TESTS_FAKE_HOST_H
#define TESTS_FAKE_HOST_H

#include "harness/support/cli.h"

#include <stdio.h>

#define V2_MOUNT "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"

/* A host under cgroup v2 whose process is in `path`. */
static inline void fake_v2_host(const char *path)
{
    char line[256];
    snprintf(line, sizeof line, "0::%s\n", path);
    scratch_write("proc/self/cgroup", line);
    scratch_write("proc/self/mountinfo", V2_MOUNT);
}

#endif
