/* Runs a function in a child process, so that a crash, a fatal error or a hang is a result. */
#ifndef BENCH_CONTRACT_ISOLATE_H
#define BENCH_CONTRACT_ISOLATE_H

struct isolated {
    int status;        /* the exit status, or -1 if it did not exit */
    int signal;        /* what killed it, or 0; SIGALRM means that it missed the deadline */
    char errors[8192]; /* the start of its standard error, or why it could not start */
};

/* The caller has one thread. The child exits with status 0 if `body` returns. */
void isolate(void (*body)(void *argument), void *argument, unsigned deadline_seconds,
             struct isolated *outcome);

#endif
