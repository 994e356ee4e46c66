/* The writing end of samples.jsonl. bench/results/ does the reading. */
#include "sweep/journal.h"

#include "results/results.h"
#include "sweep/record.h"
#include "util/alloc.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESERVED_BYTES (16 * SL_KIB) /* several times the longest record that we write */

struct entry {
    bool logged;
    struct gbench_sample sample;
};

struct journal {
    char *path;
    int fd;     /* -1 until there is something to write */
    off_t size; /* up to the end of the last whole line */
    int reps;
    struct entry *entries; /* by case, then by repetition */
    size_t count, failures;
};

static void enter(struct journal *journal, size_t index, int rep, struct gbench_sample sample)
{
    struct entry *entry = &journal->entries[index * (size_t)journal->reps + (size_t)rep];
    journal->count += !entry->logged;
    *entry = (struct entry){true, sample};
}

static void replay_cell(struct journal *journal, size_t index, const struct cell *cell)
{
    journal->failures += cell->with[CELL_FAILED];
    for (size_t i = 0; i < cell->count; i++) {
        int rep = cell_sample_rep(cell, i);
        struct gbench_sample sample = {cell_sample_value(cell, i, "ops"),
                                       cell_sample_value(cell, i, "seconds"),
                                       cell_sample_value(cell, i, "cpu_seconds")};
        if (rep < journal->reps)
            enter(journal, index, rep, sample);
    }
}

static bool write_failed(const struct journal *journal, struct sl_error *error)
{
    return sl_fail(error, "cannot write '%s': %m", journal->path);
}

static bool open_file(struct journal *journal, struct sl_error *error)
{
    if (journal->fd < 0)
        journal->fd = open(journal->path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, DEFFILEMODE);
    return journal->fd >= 0 || write_failed(journal, error);
}

static bool append_text(struct journal *journal, const char *text, struct sl_error *error)
{
    size_t length = strlen(text);
    for (size_t done = 0; done < length;) {
        ssize_t written = write(journal->fd, text + done, length - done);
        if (written < 0)
            return write_failed(journal, error); /* journal_close cuts off the part written */
        done += (size_t)written;
    }
    journal->size += (off_t)length;
    return true;
}

static off_t start_of_last_line(int fd, off_t size)
{
    char byte = 0;
    while (size > 0 && pread(fd, &byte, 1, size - 1) == 1 && byte != '\n')
        size--;
    return size;
}

/* Leaves the file ending with a whole line. A record that lacks only its line end is kept. */
static bool mend_last_line(struct journal *journal, bool torn, struct sl_error *error)
{
    if (!open_file(journal, error))
        return false;
    journal->size = lseek(journal->fd, 0, SEEK_END);
    off_t start = start_of_last_line(journal->fd, journal->size);
    if (!torn)
        return start == journal->size || append_text(journal, "\n", error);
    complain("dropped the unfinished last line of '%s'", journal->path);
    journal->size = start;
    return ftruncate(journal->fd, start) == 0 || write_failed(journal, error);
}

static bool replay(struct journal *journal, const char *folder, const struct sweep *sweep,
                   struct sl_error *error)
{
    struct results *results = results_load(folder, error);
    if (!results)
        return false;
    for (size_t i = 0; i < sweep->case_count; i++) {
        const struct bench_case *one = &sweep->cases[i];
        const struct cell *cell = results_cell(results, one->workload, one->policy, one->procs);
        if (cell)
            replay_cell(journal, i, cell);
    }
    bool torn = results->torn_line != 0;
    results_free(results);
    return mend_last_line(journal, torn, error);
}

struct journal *journal_open(const char *folder, const struct sweep *sweep, struct sl_error *error)
{
    struct journal *journal = xcalloc(1, sizeof *journal);
    *journal = (struct journal){
        .path = path_join(folder, JOURNAL_NAME),
        .fd = -1,
        .reps = sweep->reps,
        .entries = xcalloc(sweep->case_count * (size_t)sweep->reps, sizeof(struct entry)),
    };
    if (!path_exists(journal->path) || replay(journal, folder, sweep, error))
        return journal;
    journal_close(journal);
    return NULL;
}

const struct gbench_sample *journal_find(const struct journal *journal, size_t index, int rep)
{
    const struct entry *entry = &journal->entries[index * (size_t)journal->reps + (size_t)rep];
    return entry->logged ? &entry->sample : NULL;
}

bool journal_reserve(struct journal *journal, struct sl_error *error)
{
    if (!open_file(journal, error))
        return false;
    /* Not every file system can reserve, and then the write itself has to tell. */
    bool full = fallocate(journal->fd, FALLOC_FL_KEEP_SIZE, journal->size, RESERVED_BYTES) != 0 &&
                (errno == ENOSPC || errno == EDQUOT);
    return !full || write_failed(journal, error);
}

bool journal_append(struct journal *journal, size_t index, int rep, const json_t *record,
                    struct sl_error *error)
{
    AUTO_FREE char *text = must_have(json_dumps(record, RECORD_JSON_FLAGS));
    AUTO_FREE char *line = xasprintf("%s\n", text);
    if (!open_file(journal, error) || !append_text(journal, line, error))
        return false;
    struct gbench_sample sample = {json_figure(record, "ops"), json_figure(record, "seconds"),
                                   json_figure(record, "cpu_seconds")};
    enter(journal, index, rep, sample);
    journal->failures += record_has_status(record, "failed");
    return true;
}

size_t journal_count(const struct journal *journal)
{
    return journal->count;
}

size_t journal_failures(const struct journal *journal)
{
    return journal->failures;
}

void journal_close(struct journal *journal)
{
    if (!journal)
        return;
    if (journal->fd >= 0) {
        /* Gives back the reserved space, and drops a line that did not fit. */
        if (ftruncate(journal->fd, journal->size) != 0)
            complain("cannot trim '%s': %m", journal->path);
        close(journal->fd);
    }
    free(journal->entries);
    free(journal->path);
    free(journal);
}
