/* Claims on standard output. */
#ifndef BENCH_CLAIMS_PRINT_H
#define BENCH_CLAIMS_PRINT_H

#include <jansson.h>
#include <stdbool.h>

/* Prints entries of claims.json. One without a verdict shows its criterion in place of evidence. */
void claims_print(const json_t *entries, bool as_json);

#endif
