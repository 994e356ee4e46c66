/* The one rule by which a figure is set against a bound, be it a claim's criterion, a target or the
 * margin of some advice. A statement holds, or fails, only if the whole 95% interval lies on one
 * side of its bound. So noise makes it unclear, and never decides it. */
#ifndef BENCH_ANALYSIS_VERDICT_H
#define BENCH_ANALYSIS_VERDICT_H

#include "analysis/results.h"

enum verdict {
    HOLDS,
    FAILS,
    UNCLEAR,
    UNTESTABLE, /* there are no samples to judge it by, or too few */
    VERDICT_COUNT,
};

const char *verdict_name(enum verdict verdict);

/* A bound that asks for a difference, such as at least 1.2, must also clear the noise floor. */
enum verdict ratio_at_least(struct ratio ratio, double bound);
enum verdict ratio_at_most(struct ratio ratio, double bound);

#define SAME_WITHIN 0.10

/* Whether the whole interval is within SAME_WITHIN of 1. Such a ratio may also be a gain or a loss,
 * though a small one. */
bool ratio_is_same(struct ratio ratio);

/* A gain or a loss that is not also the same. Samples that hardly vary, as simulated ones do, make
 * even a gain of 0.1% clear. */
bool ratio_is_better(struct ratio ratio);
bool ratio_is_worse(struct ratio ratio);

/* Whether a comparison has its answer: better, worse, same or starved. */
bool ratio_is_decided(struct ratio ratio);

/* That answer, or else "unclear". "same" comes before "better" and "worse". */
const char *ratio_verdict_name(struct ratio ratio);

enum verdict median_at_least(struct estimate estimate, double bound);
enum verdict median_at_most(struct estimate estimate, double bound);

/* Whether a case is at least `share` times as good as another. With a failed sample it is not. */
enum verdict case_reaches(const struct case_result *result, const struct case_result *other,
                          double share);

/* Something that must be so in each of `total` samples, and was in `agreeing`. One exception
 * refutes it. */
enum verdict in_every_sample(size_t agreeing, size_t total);

/* The same, for a field that must never exceed `bound`. */
enum verdict never_above(const struct case_result *result, const char *field, double bound);

#endif
