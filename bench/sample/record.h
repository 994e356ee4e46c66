/* Writes a sample's record, with the keys that sample.h lists. */
#ifndef BENCH_SAMPLE_RECORD_H
#define BENCH_SAMPLE_RECORD_H

#include "sample/window.h"

/* The keys that say what was run. `choice` is NULL if the names could not be resolved. */
json_t *record_new(const struct order *order, const struct choice *choice, int rep, int cpus,
                   double cpu_quota);

/* For a sample that was skipped or failed. */
void record_set_outcome(json_t *record, const char *status, const char *message);

/* For one that ran its course, once its process is gone. */
void record_set_measurement(json_t *record, const struct shared *shared,
                            const struct choice *choice, const struct measurement *measurement);

#endif
