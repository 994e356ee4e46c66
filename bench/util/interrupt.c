/* Catches the signals that ask a command to stop. */
#include "util/interrupt.h"

#include "util/alloc.h"

static struct sigaction earlier[COUNT_OF(stop_signals)];
static volatile sig_atomic_t caught;

sigset_t stop_signal_set(void)
{
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaddset(&set, stop_signals[i]);
    return set;
}

static void note_signal(int number)
{
    caught = number;
}

void interrupts_catch(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++) {
        sigaction(stop_signals[i], NULL, &earlier[i]);
        bool under_nohup = stop_signals[i] == SIGHUP && earlier[i].sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(stop_signals[i], &action, NULL);
    }
}

void interrupts_release(void)
{
    for (size_t i = 0; i < COUNT_OF(stop_signals); i++)
        sigaction(stop_signals[i], &earlier[i], NULL);
}

bool interrupted(void)
{
    return caught != 0;
}

void interrupt_pass_on(void)
{
    if (!caught)
        return;
    signal(caught, SIG_DFL);
    raise(caught);
}
