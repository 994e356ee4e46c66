/* Turns a fault on a guard page into a message that names the G. */
#include "sched/scheduler.h"

#include <signal.h>

static struct sigaction earlier;

/* Unguarded stacks let an overflow run on, down to the guard at the foot of the slab. */
static bool overflowed(const struct stack *stack, const char *address)
{
    return (address >= stack->slab_low && address < stack->context.low) ||
           (stack->canary && !stack_canary_is_whole(stack));
}

static void on_fault(int signal_number, siginfo_t *fault, void *registers)
{
    (void)registers;
    struct m *m = current_m();
    if (m && m->g && m->g->stack && overflowed(m->g->stack, fault->si_addr))
        stack_report_overflow(m->g->id);
    /* Not ours. A real fault happens again on return; a signal that was sent does not. */
    overflow_handler_remove();
    if (fault->si_code <= 0)
        raise(signal_number);
}

void overflow_handler_install(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, &earlier);
}

void overflow_handler_remove(void)
{
    sigaction(SIGSEGV, &earlier, NULL);
}
