/* The line that Go prints under GODEBUG=schedtrace. Only the monitor calls these. */
#ifndef RUNTIME_SCHEDTRACE_H
#define RUNTIME_SCHEDTRACE_H

#include <stdint.h>

#pragma GCC visibility push(hidden)

void schedtrace_reset(void);
void schedtrace_if_due(int64_t now);

#pragma GCC visibility pop

#endif
