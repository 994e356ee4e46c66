/* Names the resource limit behind a failure. */
#ifndef BENCH_SAMPLE_LIMITS_H
#define BENCH_SAMPLE_LIMITS_H

#include "settings.h"

/* Writes "<what> failed: <reason>", with the limits that can cause it. Returns false. */
bool fail_with_limit(struct sl_error *error, const char *what, int error_number);

/* Appends the limits that could explain the words of a process that died. */
void add_suspected_limits(struct sl_error *last_words);

#endif
