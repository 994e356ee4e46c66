/* Policies and workloads that were compiled outside the tree, for --load. */
#ifndef BENCH_CLI_LOAD_H
#define BENCH_CLI_LOAD_H

#include "settings.h"

/* Opens a shared object, whose constructors register what it holds. */
bool load_plugin(const char *path, struct sl_error *error);

#endif
