/* Tells from a loaded policy's or workload's imports where it can run. These functions take any
 * address in its file, and pass one that is NULL or in the command itself. */
#ifndef BENCH_RUNNERS_PLUGIN_H
#define BENCH_RUNNERS_PLUGIN_H

#include "settings.h"

#include <limits.h>

/* The path of that file; empty for the command itself. */
void copy_library_of(const void *address, char path[PATH_MAX]);

/* False, with the command that mends it, if it was compiled for the other kind of run. */
bool plugin_is_compiled_for(const void *address, bool simulation, struct sl_error *error);

/* False if it goes round the simulator to the real system, whose time would not count. */
bool plugin_can_be_simulated(const void *address, struct sl_error *why_not);

/* Whether it uses a function that can preempt, park or wake a G, and so needs sl_guard_hooks. */
bool plugin_needs_guards(const void *address);

#endif
