/* A program on `adaptive`, for the tests of the bounds in time and the limits that
 * docs/adaptive.md states. Its first G sets a scene, and the others run until that G returns. */
#ifndef TESTS_SIMULATOR_ADAPTIVE_PROGRAM_H
#define TESTS_SIMULATOR_ADAPTIVE_PROGRAM_H

#include "../support.h"

#include "policy.h"

#define BOUND_NS (30 * SL_MS)

#define ADD_FOR_EACH(test, table)                                                                  \
    tcase_add_loop_test(tests, test, 0, sizeof(table) / sizeof *(table))

extern struct sl_wait_group others; /* the Gs from `spawn` */
extern bool stop;                   /* the first G has returned */
extern int64_t longest_wait;

void run_program(struct sl_config config, int cpus, void (*body)(void));
void run_adaptive(int procs, void (*body)(void));

/* On one P and two CPUs, with each of the monitor's rounds held up for `monitor_delay_ns`. */
extern int64_t monitor_delay_ns;
void run_with_late_monitor(void (*body)(void));

/* Each task gets its index, and ends with `leave`. */
void spawn(int count, sl_task *task);
void leave(void);

/* A task that does nothing but yield. */
void keep_yielding(void *unused);

/* A task that waits until `gate` is open, and then notes its wait since `queued_at`. */
extern struct sl_wait_group gate;
extern int64_t queued_at;
void start_late(void *unused);

void note_wait_since(int64_t due);
void compute_preemptibly(int64_t ns);
void call_for(int64_t ns);
uint64_t counted(enum sl_counter counter);

static inline bool is_on_loan(void)
{
    return sl_p_id() >= SL_MAX_PROCS;
}

#endif
