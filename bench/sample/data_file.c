/* Checks the user's file, and makes our own. Ours is written in full, since reads of a hole or of
 * merely allocated space never reach the device. */
#include "sample/data_file.h"

#include "sample/limits.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/interrupt.h"
#include "workload.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define MIN_USER_FILE (4 * SL_KIB)
#define CHUNK_BYTES SL_MIB
#define SPARE_BYTES (64 * SL_MIB) /* left free, so that the results still fit */

enum { SPOT_CHECKS = 16 };

bool user_file_check(const char *path, struct sl_error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a named pipe must not hang us */
    if (fd < 0)
        return sl_fail(error, "cannot read the file '%s': %m", path);
    struct stat about;
    bool seekable = fstat(fd, &about) == 0 && (S_ISREG(about.st_mode) || S_ISBLK(about.st_mode));
    off_t size = lseek(fd, 0, SEEK_END);
    close(fd);
    if (!seekable)
        return sl_fail(error, "cannot read '%s': it is not a regular file or a block device", path);
    if (size < MIN_USER_FILE)
        return sl_fail(error, "the file '%s' has %jd bytes, and random reads need at least 4KiB",
                       path, (intmax_t)size);
    return true;
}

char *data_folder(const char *folder, struct sl_error *error)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (folder)
        return xstrdup(folder);
    if (cache && cache[0] == '/')
        return path_join(cache, "schedlab");
    if (home && home[0] == '/')
        return path_join(home, ".cache/schedlab");
    sl_fail(error, "HOME is not set, so name a folder for the data file with --data-dir");
    return NULL;
}

char *data_file_path(const char *folder, int64_t size)
{
    char text[SL_MAX_VALUE];
    sl_value_format(&(struct sl_setting){.kind = SL_SIZE}, size, text);
    AUTO_FREE char *name = xasprintf("randread-%s.dat", text);
    return path_join(folder, name);
}

static bool is_sound(const char *path, int64_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    bool sound = lseek(fd, 0, SEEK_END) == size;
    uint64_t last = (uint64_t)size / sizeof(uint64_t) - 1;
    for (uint64_t spot = 0; sound && spot <= SPOT_CHECKS; spot++) {
        uint64_t index = last * spot / SPOT_CHECKS;
        uint64_t word = 0;
        sound = pread(fd, &word, sizeof word, (off_t)(index * sizeof word)) == sizeof word &&
                word == sl_file_word(index);
    }
    close(fd);
    return sound;
}

static bool has_room(const char *folder, int64_t size, struct sl_error *error)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return sl_fail(error, "cannot use the data folder '%s': %m", folder);
    int64_t free_bytes = (int64_t)(disk.f_bavail * disk.f_frsize);
    if (free_bytes >= size + SPARE_BYTES)
        return true;
    return sl_fail(error,
                   "the data file needs %" PRId64 " MiB of free space, but '%s' has %" PRId64
                   " MiB; choose another --data-dir, a smaller size=, or --file",
                   (size + SPARE_BYTES) / SL_MIB, folder, free_bytes / SL_MIB);
}

/* Returns 0 or an errno. */
static int fill(FILE *out, int64_t size)
{
    AUTO_FREE uint64_t *chunk = xcalloc(CHUNK_BYTES, 1);
    for (int64_t offset = 0; offset < size; offset += CHUNK_BYTES) {
        if (interrupted())
            return EINTR;
        for (size_t i = 0; i < CHUNK_BYTES / sizeof *chunk; i++)
            chunk[i] = sl_file_word((uint64_t)offset / sizeof *chunk + i);
        size_t length = (size_t)(size - offset < CHUNK_BYTES ? size - offset : CHUNK_BYTES);
        if (fwrite(chunk, 1, length, out) != length)
            return errno;
    }
    if (fflush(out) != 0 || fsync(fileno(out)) != 0)
        return errno;
    posix_fadvise(fileno(out), 0, 0, POSIX_FADV_DONTNEED);
    return 0;
}

/* The partial file has a fixed name, so the next run replaces one that a killed run left. */
static bool write_file(const char *folder, const char *path, int64_t size, struct sl_error *error)
{
    AUTO_FREE char *partial = xasprintf("%s.partial", path);
    unlink(partial);
    if (!has_room(folder, size, error))
        return false;
    FILE *out = fopen(partial, "wxe");
    if (!out)
        return sl_fail(error, "cannot write in the data folder '%s': %m", folder);
    fprintf(stderr, "Writing the data file %s, once.\n", path);
    int failure = fill(out, size);
    if (fclose(out) != 0 && !failure)
        failure = errno;
    if (!failure && rename(partial, path) != 0)
        failure = errno;
    if (!failure)
        return true;
    unlink(partial);
    AUTO_FREE char *what = xasprintf("writing the data file '%s'", path);
    return fail_with_limit(error, what, failure);
}

bool data_file_ensure(const char *folder, int64_t size, struct sl_error *error)
{
    AUTO_FREE char *path = data_file_path(folder, size);
    if (is_sound(path, size))
        return true;
    if (!folder_make(folder, error))
        return sl_fail(error, "%s; --data-dir chooses where the data file is kept", error->text);
    int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0)
        return sl_fail(error, "cannot use the data folder '%s': %m", folder);
    flock(lock, LOCK_EX);
    bool ready = is_sound(path, size) || write_file(folder, path, size, error);
    close(lock);
    return ready;
}
