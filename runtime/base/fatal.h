/* The two ways in which the runtime ends the process. */
#ifndef RUNTIME_FATAL_H
#define RUNTIME_FATAL_H

#pragma GCC visibility push(hidden)

/* The program's fault or the machine's limit. As in Go, prints "runtime: <detail>" (unless that is
 * NULL) and "fatal error: <what>", and exits with status 2. */
_Noreturn void runtime_fatal(const char *what, const char *detail_format, ...)
    __attribute__((format(printf, 2, 3), cold));

/* A broken invariant, in the runtime or in a policy: prints "runtime: <message>" and aborts. */
_Noreturn void runtime_bug(const char *format, ...) __attribute__((format(printf, 1, 2), cold));

#pragma GCC visibility pop

#endif
