/* How long a blocking call keeps its P from other Gs. */
#include "claims/inquiry.h"

#include <math.h>

enum { ALERT, BACKED_OFF, EAGER };

#define SHORTEST "metrics.shortest_ns"
#define LEAST_NS (20.0 * SL_US)
#define MOST_NS (20.0 * SL_MS)
#define WAKING_NS (1.0 * SL_MS) /* allowed for two sleeps that overrun and a thread to wake */

static void require_range(struct inquiry *inquiry, size_t arm)
{
    const char *label = inquiry->claim->arms[arm].label;
    const struct cell *cell = inquiry_cell(inquiry, arm, 1);
    inquiry_say(inquiry, "With the %s, a G waits %s at the median (least %s, p90 %s).", label,
                duration_words(median_of(cell, "latency_ns.p50")).text,
                duration_words(median_of(cell, SHORTEST)).text,
                duration_words(median_of(cell, "latency_ns.p90")).text);
    inquiry_require(inquiry, median_at_least(cell_estimate(cell, SHORTEST), LEAST_NS),
                    "it waits at least 20 us with the %s", label);
    inquiry_require(inquiry,
                    median_at_most(cell_estimate(cell, "latency_ns.p90"), MOST_NS + WAKING_NS),
                    "it waits at most 21 ms with the %s", label);
}

static void judge_retake(struct inquiry *inquiry)
{
    require_range(inquiry, ALERT);
    require_range(inquiry, BACKED_OFF);
}

/* The waits of all samples, in bins that are each a doubling wide. */
enum { BINS = 42 }; /* up to 2^42 ns, beyond what a sample can record */
struct distribution {
    double counts[BINS], total;
};

static struct distribution distribution_of(const struct cell *cell)
{
    struct distribution waits = {0};
    for (size_t sample = 0; cell && sample < cell->count; sample++) {
        const char *text = cell_sample_text(cell, sample, "latency_histogram");
        json_t *histogram = text ? json_loads(text, 0, NULL) : NULL;
        for (size_t i = 0; i < json_array_size(histogram); i++) {
            json_t *bucket = json_array_get(histogram, i);
            double upper_ns = json_number_value(json_array_get(bucket, 0));
            double count = json_number_value(json_array_get(bucket, 1));
            waits.counts[(size_t)fmin(BINS - 1, log2(fmax(1, upper_ns - 1)))] += count;
            waits.total += count;
        }
        json_decref(histogram);
    }
    return waits;
}

static void draw_retake(const struct inquiry *inquiry, struct chart *chart)
{
    chart_x_axis(chart, "wait for the P, in bins of a factor of 2", AXIS_LOG | AXIS_NS);
    chart_mark(chart, LEAST_NS, "20 us");
    chart_mark(chart, MOST_NS, "20 ms");
    chart_panel(chart, "", "share of the calls", AXIS_SHARE);
    for (size_t arm = 0; arm < claim_arm_count(inquiry->claim); arm++) {
        struct distribution waits = distribution_of(inquiry_cell(inquiry, arm, 1));
        chart_series(chart, inquiry->claim->arms[arm].label);
        for (int bin = 1; bin + 1 < BINS; bin++) /* an empty bin ends the line on either side */
            if (waits.counts[bin - 1] + waits.counts[bin] + waits.counts[bin + 1] > 0)
                chart_point(chart, exp2(bin + 0.5),
                            estimate_of_value(waits.counts[bin] / waits.total));
    }
}

const struct claim claim_retake_delay = {
    .id = "retake-delay",
    .statement = "A blocked call holds its P for 20 us to 20 ms before the monitor takes it.",
    .criterion = "With the monitor alert and with it backed off, the shortest wait is at least 20 "
                 "us, and the 90th percentile is at most 20 ms plus 1 ms for waking a thread.",
    .arms = {[ALERT] = {"monitor alert", "probe-retake", TODAYS_GO, .procs = {1}},
             [BACKED_OFF] = {"monitor backed off", "probe-retake:calls=16:quiet=30ms", TODAYS_GO,
                             .procs = {1}},
             [EAGER] = {"eager hand-off", "probe-retake", TODAYS_GO ":handoff=eager",
                        .procs = {1}}},
    .judge = judge_retake,
    .draw = draw_retake,
};
