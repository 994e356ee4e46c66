/* Makes the script that the `replay` workload runs. docs/gomaxprocs.md describes the model. */
#ifndef BENCH_GOTRACE_REPLAY_SCRIPT_H
#define BENCH_GOTRACE_REPLAY_SCRIPT_H

#include "settings.h"
#include "support/script.h"

/* The script of a trace, or NULL with the cause. It lasts until a call with another path. */
const struct script *replay_script_of(const char *path, struct sl_error *error);

#endif
