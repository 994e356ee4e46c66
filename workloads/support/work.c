/* What the Gs of many workloads do: compute, block, spawn and take memory. */
#include "workload.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* About 2 us: far below a time slice, and far above the cost of the check. */
enum { ROUNDS_PER_PREEMPT_CHECK = 1024 };

#define FIRST_STATE UINT64_C(88172645463325252) /* Marsaglia's own seed for xorshift64 */

uint64_t sl_random_start(uint64_t seed, uint64_t stream)
{
    /* The finaliser of SplitMix64, so that neighbouring streams share no pattern. */
    uint64_t x = seed * UINT64_C(0x9e3779b97f4a7c15) + stream;
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    x ^= x >> 31;
    return x ? x : FIRST_STATE;
}

/* Never inlined, so that calibration times the very code that the Gs run. */
__attribute__((noinline)) static uint64_t compute(uint64_t state, int64_t rounds)
{
    for (int64_t i = 0; i < rounds; i++)
        state = sl_round(state);
    return state;
}

struct sl_work sl_work_of_rounds(int64_t rounds)
{
    return (struct sl_work){.rounds = rounds, .answer = compute(FIRST_STATE, rounds)};
}

struct sl_work sl_work_of_time(const struct sl_sample *sample, int64_t ns)
{
    return sl_work_of_rounds(llround((double)ns * sample->rounds_per_ns));
}

void sl_work_do(const struct sl_work *work)
{
    uint64_t state = FIRST_STATE;
    int64_t left = work->rounds;
    for (; left > ROUNDS_PER_PREEMPT_CHECK; left -= ROUNDS_PER_PREEMPT_CHECK) {
        state = compute(state, ROUNDS_PER_PREEMPT_CHECK);
        sl_preempt_check();
    }
    state = compute(state, left);
    if (state != work->answer)
        sl_wrong("%" PRId64 " rounds gave %" PRIu64 ", not %" PRIu64, work->rounds, state,
                 work->answer);
}

static void sleep_thread(int64_t ns)
{
    struct timespec left = {.tv_sec = ns / SL_SECOND, .tv_nsec = ns % SL_SECOND};
    int failure;
    do
        failure = clock_nanosleep(CLOCK_MONOTONIC, 0, &left, &left);
    while (failure == EINTR);
    if (failure)
        sl_call_failed("nanosleep", failure);
}

void sl_block_for(int64_t ns)
{
    sl_block_begin();
    if (ns > 0)
        sleep_thread(ns);
    else
        syscall(SYS_getppid); /* a nanosleep of 0 would still wait out the timer slack */
    sl_block_end();
}

void *sl_array(int64_t count, size_t size)
{
    size_t bytes = count > 0 ? (size_t)count * size : size;
    void *array = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (array == MAP_FAILED)
        sl_call_failed("mmap", errno);
    return array;
}

void sl_spawn_many(int64_t count, sl_task *task)
{
    for (int64_t i = 0; i < count; i++)
        sl_spawn(task, (void *)(uintptr_t)i);
}

struct sl_memory sl_memory_now(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        sl_call_failed("opening /proc/self/status", errno);
    struct sl_memory memory = {0};
    char line[256];
    while (fgets(line, sizeof line, status)) {
        char *value = line;
        const char *key = strsep(&value, ":");
        int64_t bytes = value ? strtoll(value, NULL, 10) * SL_KIB : 0;
        if (strcmp(key, "VmRSS") == 0)
            memory.resident = bytes;
        else if (strcmp(key, "VmSize") == 0)
            memory.reserved = bytes;
        else if (strcmp(key, "VmPTE") == 0)
            memory.page_tables = bytes;
    }
    fclose(status);
    return memory;
}
