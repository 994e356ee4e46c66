/* Turns Ctrl-C, SIGTERM and SIGHUP into a request to stop, so that a command can tidy up first. */
#ifndef BENCH_UTIL_INTERRUPT_H
#define BENCH_UTIL_INTERRUPT_H

#include <signal.h>
#include <stdbool.h>

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
sigset_t stop_signal_set(void);

void interrupts_catch(void);
void interrupts_release(void);

/* Whether one of the signals was ever caught. */
bool interrupted(void);

/* If so, ends the process by that signal, which tells a shell or make to stop too. */
void interrupt_pass_on(void);

#endif
