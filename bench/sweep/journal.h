/* Appends to samples.jsonl, and knows which of a sweep's samples are already in it. The file holds
 * only whole lines, except after a crash, whose torn last line the next journal_open cuts off. */
#ifndef BENCH_SWEEP_JOURNAL_H
#define BENCH_SWEEP_JOURNAL_H

#include "sweep/sweep.h"

#define JOURNAL_NAME "samples.jsonl"

/* Reads what the folder's log already holds. NULL if that is damaged. */
struct journal *journal_open(const char *folder, const struct sweep *sweep, struct sl_error *error);

/* The logged sample, or NULL if it has yet to run. `index` is that of the sweep's case. */
const struct gbench_sample *journal_find(const struct journal *journal, size_t index, int rep);

/* Makes room for a line, so that a full disk shows before a sample runs and not after. */
bool journal_reserve(struct journal *journal, struct sl_error *error);

bool journal_append(struct journal *journal, size_t index, int rep, const json_t *record,
                    struct sl_error *error);

/* Of the sweep's samples, replayed ones included. */
size_t journal_count(const struct journal *journal);
size_t journal_failures(const struct journal *journal);

void journal_close(struct journal *journal); /* takes NULL too */

#endif
