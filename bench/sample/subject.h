/* The parent's hold on a sample's process: starts it, waits on it, hears it and ends it. */
#ifndef BENCH_SAMPLE_SUBJECT_H
#define BENCH_SAMPLE_SUBJECT_H

#include "host/quota.h"
#include "sample/shared.h"

#include <signal.h>

enum subject_event {
    SUBJECT_FINE,
    SUBJECT_EXITED,
    SUBJECT_INTERRUPTED, /* we were asked to stop */
    SUBJECT_SUSPENDED,   /* we were stopped and continued, as by Ctrl-Z, which spoils the timing */
};

struct subject {
    struct shared *shared;
    enum subject_event event; /* the first that was not SUBJECT_FINE */

    /* ---- Private ---- */
    pid_t pid;
    int segment, socket, signal_fd;
    sigset_t usual_mask;
    bool reaped, in_trace_line;
    int wait_status;
    char line[256], output[8192]; /* what it printed: the line so far, and the first lines */
    size_t line_length, output_length;
};

/* Makes the shared memory, and holds back the signals that end a command until subject_close,
 * which must follow even if this fails. */
bool subject_open(struct subject *subject, struct sl_error *error);

/* Starts the process on the order in the shared memory. `cpus` confines it, unless 0. */
bool subject_start(struct subject *subject, const struct quota *quota, int cpus,
                   struct sl_error *error);

/* Sleeps until `until_ns`. Returns false, and sooner, once there is an event. */
bool subject_wait(struct subject *subject, int64_t until_ns);

void subject_nudge(const struct subject *subject); /* sends the byte of meter.h */
int subject_threads(const struct subject *subject);
int64_t subject_cpu_ns(const struct subject *subject);
int64_t subject_peak_rss(const struct subject *subject);

/* Kills the process and waits for it. The shared memory is then still. */
void subject_end(struct subject *subject);

/* After subject_end: why it exited, in its own words if it had any. */
void subject_last_words(const struct subject *subject, struct sl_error *words);

/* After subject_end: passes on to standard error what it printed. */
void subject_echo(const struct subject *subject);

void subject_close(struct subject *subject);

#endif
