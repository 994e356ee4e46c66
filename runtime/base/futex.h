/* Sleeping in the kernel until a word changes. */
#ifndef RUNTIME_FUTEX_H
#define RUNTIME_FUTEX_H

#include <stdatomic.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

#define FOREVER INT64_MAX

/* Sleeps while *word is `expected`, for at most `timeout_ns`. May return for no reason. */
void futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns);
void futex_wake(_Atomic uint32_t *word, int threads);

/* A signal to one thread, which is kept if it comes before the wait. */
struct note {
    _Atomic uint32_t state;
};
void note_signal(struct note *note);
void note_wait(struct note *note);
void note_wait_at_most(struct note *note, int64_t timeout_ns);

#pragma GCC visibility pop

#endif
