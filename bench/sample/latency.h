/* Percentiles of the latencies in a meter. */
#ifndef BENCH_SAMPLE_LATENCY_H
#define BENCH_SAMPLE_LATENCY_H

#include "sample/meter.h"

struct latencies {
    uint64_t count, max_ns;
    uint64_t counts[METER_BUCKETS];
};

void latencies_merge(const struct meter *meter, struct latencies *merged);

/* The largest latency that meter_bucket puts in this bucket. */
uint64_t latency_bucket_top(size_t bucket);

/* The percentile by nearest rank, rounded up to the top of its bucket: 990 is p99. */
uint64_t latency_at(const struct latencies *latencies, unsigned per_mille);

#endif
