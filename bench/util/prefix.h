#ifndef BENCH_UTIL_PREFIX_H
#define BENCH_UTIL_PREFIX_H

#include <stdbool.h>
#include <string.h>

/* `prefix` is not empty. The first test spares a call for most bytes of a chart's SVG. */
static inline bool starts_with(const char *text, const char *prefix)
{
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

#endif
