/* The parent's side of a sample's process: starts it, waits, reads its output and ends it. */
#ifndef BENCH_SAMPLE_CHILD_H
#define BENCH_SAMPLE_CHILD_H

#include "host/quota.h"
#include "sample/freeze.h"
#include "sample/shared.h"

#include <signal.h>

enum child_event {
    CHILD_FINE,
    CHILD_EXITED,
    CHILD_INTERRUPTED, /* we were asked to stop */
    CHILD_SUSPENDED,   /* it or we were stopped or frozen, which spoils the timing */
};

/* A simulated sample is dear, and has no noise to average out, so it may ask to be cut short. */
enum early_end { GO_ON, STEADY, OUT_OF_BUDGET };

struct child {
    struct shared *shared;
    const struct quota *quota;
    enum child_event event;   /* the first that was not CHILD_FINE */
    enum early_end early_end; /* as of the latest child_wait */
    int most_threads;         /* that child_threads has returned */

    /* ---- Private ---- */
    pid_t pid;
    int segment, socket, signal_fd;
    sigset_t usual_mask;
    struct freeze_watch freeze;
    bool reaped, in_trace_line;
    int wait_status;
    char line[256], output[8192]; /* what it printed: the line so far, and the first lines */
    size_t line_length, output_length;
};

/* Starts the process, confined to `cpus` unless that is 0. The signals that end a command are held
 * back until child_close, which must follow even if this fails. */
bool child_start(struct child *child, const struct sample_request *request,
                 const struct quota *quota, int cpus, struct sl_error *error);

/* Sleeps until `until_ns`. Returns false, and sooner, once there is an event. */
bool child_wait(struct child *child, int64_t until_ns);

void child_nudge(const struct child *child); /* sends the byte of meter.h */
int child_threads(struct child *child);
int child_stacks(const struct child *child); /* made so far; 0 under a peer */
int64_t child_cpu_ns(const struct child *child);
int64_t child_throttled_ns(const struct child *child); /* as quota_throttled_ns */
int64_t child_peak_rss(const struct child *child);

/* Kills the process and waits for it. The shared memory is then still. */
void child_end(struct child *child);

/* After child_end: why it exited, in its own words if it had any. */
void child_last_words(const struct child *child, struct sl_error *words);

/* After child_end: passes on to standard error what it printed. */
void child_echo(const struct child *child);

void child_close(struct child *child);

#endif
