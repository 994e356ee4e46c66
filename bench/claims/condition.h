/* The conditions that criteria are made of. One is met, or refuted, only if the whole 95% interval
 * lies on one side of its bound. So noise gives UNDECIDED, never a verdict. */
#ifndef BENCH_CLAIMS_CONDITION_H
#define BENCH_CLAIMS_CONDITION_H

#include "results/results.h"

enum outcome { MET, UNDECIDED, REFUTED };

/* A bound that asks for a difference, such as at least 1.2, must also clear the noise floor. */
enum outcome ratio_at_least(struct ratio ratio, double bound);
enum outcome ratio_at_most(struct ratio ratio, double bound);

enum outcome median_at_least(struct estimate estimate, double bound);
enum outcome median_at_most(struct estimate estimate, double bound);

/* Something that must be so in each of `total` samples, and was in `agreeing`. One exception
 * refutes it. */
enum outcome in_every_sample(size_t agreeing, size_t total);

/* The same, for a field that must never exceed `bound`. */
enum outcome never_above(const struct cell *cell, const char *field, double bound);

#endif
