/* Seeded choices for the property tests of the parsers. */
#ifndef TESTS_HARNESS_CLI_CHANCE_H
#define TESTS_HARNESS_CLI_CHANCE_H

#include "workload.h"

#include <string.h>

enum { TRIALS = 2000 };

/* A number below `limit`. Each test runs in its own process, so each sees the same sequence. */
static inline uint64_t chance(uint64_t limit)
{
    static uint64_t state = UINT64_C(88172645463325252);
    state = sl_round(state);
    return state % limit;
}

static inline const char *chance_space(void)
{
    static const char *const spaces[] = {"", "", " ", "\t", "  ", "\r\n"};
    return spaces[chance(sizeof spaces / sizeof spaces[0])];
}

/* Fills `text` with a random string of the pieces, which end with NULL. */
static inline void chance_text(char *text, size_t size, const char *const *pieces)
{
    size_t count = 1;
    while (pieces[count])
        count++;
    text[0] = '\0';
    for (uint64_t left = chance(9); left > 0; left--)
        strncat(text, pieces[chance(count)], size - strlen(text) - 1);
}

#endif
