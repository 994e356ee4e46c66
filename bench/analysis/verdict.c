/* Sets intervals against bounds. */
#include "analysis/verdict.h"

#include <math.h>
#include <stdlib.h>

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"holds", "fails", "unclear", "untestable"};
    return names[verdict];
}

static enum verdict interval_at_least(double low, double high, double bound)
{
    if (low >= bound)
        return HOLDS;
    return high < bound ? FAILS : UNCLEAR;
}

enum verdict ratio_at_least(struct ratio ratio, double bound)
{
    if (!ratio_has_verdict(ratio) || isnan(ratio.value))
        return UNTESTABLE;
    if (ratio.verdict == RATIO_STARVED)
        return interval_at_least(ratio.value, ratio.value, bound);

    enum verdict verdict = interval_at_least(ratio.low, ratio.high, bound);
    bool rests_on_a_difference = (verdict == HOLDS && bound > 1) || (verdict == FAILS && bound < 1);
    return rests_on_a_difference && ratio.verdict == RATIO_UNCLEAR ? UNCLEAR : verdict;
}

enum verdict ratio_at_most(struct ratio ratio, double bound)
{
    /* Turning the ratio over swaps RATIO_HIGHER and RATIO_LOWER, which are treated alike. */
    struct ratio inverse = {ratio.verdict, 1 / ratio.value, 1 / ratio.high, 1 / ratio.low, ""};
    return ratio_at_least(inverse, 1 / bound);
}

bool ratio_is_same(struct ratio ratio)
{
    return ratio_has_verdict(ratio) && ratio.low >= 1 - SAME_WITHIN &&
           ratio.high <= 1 + SAME_WITHIN;
}

bool ratio_is_better(struct ratio ratio)
{
    return ratio_is_gain(ratio) && !ratio_is_same(ratio);
}

bool ratio_is_worse(struct ratio ratio)
{
    return ratio_is_loss(ratio) && !ratio_is_same(ratio);
}

bool ratio_is_decided(struct ratio ratio)
{
    return ratio_is_same(ratio) || (ratio_has_verdict(ratio) && ratio.verdict != RATIO_UNCLEAR);
}

const char *ratio_verdict_name(struct ratio ratio)
{
    if (!ratio_is_decided(ratio))
        return "unclear";
    if (ratio_is_starved(ratio))
        return "starved";
    if (ratio_is_same(ratio))
        return "same";
    return ratio_is_gain(ratio) ? "better" : "worse";
}

enum verdict median_at_least(struct estimate estimate, double bound)
{
    if (estimate.count < MIN_REPS_FOR_VERDICT)
        return UNTESTABLE;
    return interval_at_least(estimate.low, estimate.high, bound);
}

enum verdict median_at_most(struct estimate estimate, double bound)
{
    struct estimate negated = {estimate.count, -estimate.median, -estimate.high, -estimate.low};
    return median_at_least(negated, -bound);
}

enum verdict case_reaches(const struct case_result *result, const struct case_result *other,
                          double share)
{
    if (result && result->with[SAMPLE_FAILED] > 0)
        return FAILS;
    return ratio_at_least(case_advantage(result, other), share);
}

enum verdict in_every_sample(size_t agreeing, size_t total)
{
    if (agreeing < total)
        return FAILS;
    return total < MIN_REPS_FOR_VERDICT ? UNTESTABLE : HOLDS;
}

enum verdict never_above(const struct case_result *result, const char *field, double bound)
{
    struct values values = case_values(result, field);
    size_t within = 0;
    while (within < values.count && values.at[within] <= bound)
        within++;
    free(values.at);
    return in_every_sample(within, values.count);
}
