/* Futexes, notes and the clock. */
#include "base/futex.h"

#include "schedlab.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NOTE_CLEAR, NOTE_SIGNALLED, NOTE_SLEEPING };

int64_t sl_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SL_SECOND + now.tv_nsec;
}

void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns)
{
    struct timespec timeout = {timeout_ns / SL_SECOND, timeout_ns % SL_SECOND};
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, expected, timeout_ns == FOREVER ? NULL : &timeout);
}

void futex_wake(_Atomic uint32_t *word, int threads)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads);
}

void note_signal(struct note *note)
{
    if (atomic_exchange(&note->state, NOTE_SIGNALLED) == NOTE_SLEEPING)
        futex_wake(&note->state, 1);
}

/* Returns whether it consumed a signal. */
static bool sleep_once(struct note *note, int64_t timeout_ns)
{
    uint32_t clear = NOTE_CLEAR;
    if (atomic_compare_exchange_strong(&note->state, &clear, NOTE_SLEEPING))
        futex_wait(&note->state, NOTE_SLEEPING, timeout_ns);
    return atomic_exchange(&note->state, NOTE_CLEAR) == NOTE_SIGNALLED;
}

void note_wait(struct note *note)
{
    while (!sleep_once(note, FOREVER))
        continue;
}

void note_wait_at_most(struct note *note, int64_t timeout_ns)
{
    sleep_once(note, timeout_ns);
}
