#include "engine.h"

#include <errno.h>

/* How far a fiber may run ahead. It sees a write to a line that had been quiet this much late. */
#define LOOKAHEAD (2 * MICROSECOND)
/* Long work is cut into pieces, so that it notices a sibling that starts or stops. */
#define SMT_PIECE (200 * MICROSECOND)
#define BOOT_TIME (1000000 * MILLISECOND) /* code may take a time of 0 to mean "never" */

enum { SWITCH_EFFORT = 20, HURRY = 8 };

static struct fiber host = {.cpu = NO_CPU, .interrupt_at = NEVER};
static bool stopped;

struct engine engine = {.now = BOOT_TIME, .cpu = NO_CPU, .running = &host};

static picos earlier(picos a, picos b)
{
    return a < b ? a : b;
}

static void set_limit(void)
{
    picos horizon = earlier(heap_least_key(&engine.events), NEVER - LOOKAHEAD);
    engine.limit = earlier(horizon + LOOKAHEAD, engine.running->interrupt_at);
    if (engine.running->hurries_until > engine.now)
        engine.limit = earlier(engine.limit, engine.running->hurries_until);
}

static void arrive(void)
{
    engine.cpu = engine.running->cpu;
    if (engine.cpu != NO_CPU)
        engine.access = machine_slowed(engine.cpu, machine.access);
    if (engine.running->hurries_until > engine.now)
        engine.access = engine.access / HURRY + 1;
    set_limit();
}

void engine_hurry(picos work)
{
    engine.running->hurries_until = engine.now + work / HURRY;
    arrive();
}

static void enter_fiber(void *message)
{
    (void)message;
    arrive();
    engine.running->body();
}

void fiber_create(struct fiber *fiber, char *stack_top, void (*body)(void))
{
    *fiber = (struct fiber){.body = body, .cpu = NO_CPU, .interrupt_at = NEVER};
    context_prepare(&fiber->registers, stack_top, enter_fiber);
}

static void switch_to(struct fiber *next)
{
    struct fiber *self = engine.running;
    if (next != self) {
        int saved_errno = errno; /* all fibers share the real thread's */
        engine.running = next;
        context_jump(&self->registers, &next->registers, NULL);
        errno = saved_errno;
    }
    arrive();
}

static struct heap_node *take_least(void)
{
    struct heap_node *least = heap_least(&engine.events);
    if (least)
        heap_remove(&engine.events, least);
    return least;
}

/* Fires events from `next` on, until one is a fiber's. */
static void dispatch(struct heap_node *next)
{
    engine.cpu = NO_CPU;
    for (; next; next = take_least()) {
        struct event *event = OWNER_OF(next, struct event, due);
        engine.now = next->key;
        engine.effort += SWITCH_EFFORT;
        if (!event->fire) {
            switch_to(OWNER_OF(event, struct fiber, resume));
            return;
        }
        event->fire(event);
    }
    switch_to(&host);
}

void engine_suspend(void)
{
    dispatch(take_least());
}

bool engine_run(void (*on_interrupt)(void))
{
    engine.on_interrupt = on_interrupt;
    engine_suspend();
    return stopped;
}

void engine_stop(void)
{
    stopped = true;
    switch_to(&host);
    __builtin_unreachable();
}

void engine_cancel(struct event *event)
{
    if (heap_holds(&event->due))
        heap_remove(&engine.events, &event->due);
}

void engine_schedule(struct event *event, picos when)
{
    engine_cancel(event);
    heap_insert(&engine.events, &event->due, when > engine.now ? when : engine.now);
    set_limit();
}

void engine_interrupt(struct fiber *fiber, picos when)
{
    fiber->interrupt_at = when;
    if (fiber->interruptible && when < fiber->resume.due.key)
        engine_schedule(&fiber->resume, when);
    set_limit();
}

void engine_wait_until(picos when)
{
    if (when < engine.now)
        when = engine.now;
    if (when <= heap_least_key(&engine.events))
        engine.now = when;
    else
        dispatch(heap_exchange(&engine.events, &engine.running->resume.due, when));
}

void engine_catch_up(void)
{
    engine_take_turn();
    while (engine.now >= engine.running->interrupt_at) {
        engine.on_interrupt();
        engine_take_turn();
    }
    arrive();
}

void engine_work(picos cost)
{
    if (engine.cpu == NO_CPU)
        return;
    engine.effort++;
    picos slowed = machine_slowed(engine.cpu, cost);
    if (slowed <= LOOKAHEAD) {
        engine.now += slowed;
        if (engine.now > engine.limit)
            engine_catch_up();
        return;
    }
    struct fiber *self = engine.running;
    bool has_siblings = machine.cores < machine.cpus;
    while (cost > 0) {
        if (engine.now >= self->interrupt_at)
            engine_catch_up();
        picos piece = has_siblings ? earlier(cost, SMT_PIECE) : cost, start = engine.now;
        slowed = machine_slowed(engine.cpu, piece);
        self->interruptible = true;
        engine_wait_until(earlier(start + slowed, self->interrupt_at));
        self->interruptible = false;
        engine.effort += SWITCH_EFFORT / 4;
        picos spent = engine.now > start ? engine.now - start : 0;
        cost -= spent >= slowed ? piece : (picos)((double)piece * (double)spent / (double)slowed);
    }
}
