/* Sets intervals against the bounds of a criterion. */
#include "claims/condition.h"

#include <math.h>
#include <stdlib.h>

static enum outcome interval_at_least(double low, double high, double bound)
{
    if (low >= bound)
        return MET;
    return high < bound ? REFUTED : UNDECIDED;
}

enum outcome ratio_at_least(struct ratio ratio, double bound)
{
    if (!ratio_has_verdict(ratio))
        return UNDECIDED;
    if (ratio.verdict == RATIO_STARVED)
        return interval_at_least(ratio.value, ratio.value, bound);

    enum outcome outcome = interval_at_least(ratio.low, ratio.high, bound);
    bool rests_on_a_difference = (outcome == MET && bound > 1) || (outcome == REFUTED && bound < 1);
    return rests_on_a_difference && ratio.verdict == RATIO_UNCLEAR ? UNDECIDED : outcome;
}

enum outcome ratio_at_most(struct ratio ratio, double bound)
{
    /* Turning the ratio over swaps RATIO_HIGHER and RATIO_LOWER, which are treated alike. */
    struct ratio inverse = {ratio.verdict, 1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
    return ratio_at_least(inverse, 1 / bound);
}

enum outcome median_at_least(struct estimate estimate, double bound)
{
    if (estimate.count < MIN_REPS_FOR_VERDICT)
        return UNDECIDED;
    return interval_at_least(estimate.low, estimate.high, bound);
}

enum outcome median_at_most(struct estimate estimate, double bound)
{
    if (estimate.count < MIN_REPS_FOR_VERDICT)
        return UNDECIDED;
    return interval_at_least(-estimate.high, -estimate.low, -bound);
}

enum outcome in_every_sample(size_t agreeing, size_t total)
{
    if (agreeing < total)
        return REFUTED;
    return total < MIN_REPS_FOR_VERDICT ? UNDECIDED : MET;
}

enum outcome never_above(const struct cell *cell, const char *field, double bound)
{
    struct values values = cell_values(cell, field);
    size_t within = 0;
    while (within < values.count && values.at[within] <= bound)
        within++;
    free(values.at);
    return in_every_sample(within, values.count);
}
