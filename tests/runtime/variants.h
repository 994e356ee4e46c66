/* Every registered policy, as it comes and with each single switch changed. */
#ifndef TESTS_RUNTIME_VARIANTS_H
#define TESTS_RUNTIME_VARIANTS_H

#include <stddef.h>

enum { MAX_VARIANTS = 128 };

size_t variant_count(void);
const char *variant(size_t index); /* a canonical spec */

#endif
