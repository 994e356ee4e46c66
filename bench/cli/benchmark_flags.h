/* Google Benchmark's --benchmark_* flags, as an argp child whose input is a struct sweep. */
#ifndef BENCH_CLI_BENCHMARK_FLAGS_H
#define BENCH_CLI_BENCHMARK_FLAGS_H

#include <argp.h>

extern const struct argp benchmark_flags_argp;

#endif
