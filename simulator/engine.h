/* Virtual time. Every simulated thread is a fiber on the one real thread, and the fiber whose clock
 * is furthest behind runs next. A fiber may run a little ahead of the others while it touches
 * nothing that they use; before anything that they could notice, it waits for its turn. */
#ifndef SIMULATOR_ENGINE_H
#define SIMULATOR_ENGINE_H

#include "base/jump.h"
#include "heap.h"
#include "machine.h"

/* Something due at a time. `fire` runs outside any CPU, and must not wait. */
struct event {
    struct heap_node due;
    void (*fire)(struct event *event); /* NULL for a fiber's */
};

struct fiber {
    struct event resume;
    struct registers registers;
    void (*body)(void); /* never returns */
    int cpu;            /* NO_CPU: it costs nothing, as the observer does */
    picos interrupt_at; /* when the kernel wants its CPU back */
    picos hurries_until;
    bool interruptible; /* it is waiting out a piece of work, which may be cut in two */
    void *thread_pointer;
};

struct engine {
    picos now;    /* the running fiber's clock */
    picos limit;  /* up to which it may run without calling engine_catch_up */
    picos access; /* what a cache hit costs it */
    int cpu;      /* its CPU, or NO_CPU */
    /* The host's work so far, in units of about one cache hit. Unlike the host's clock it is the
     * same on every run, so a budget in it ends a sample at the same instant every time. */
    uint64_t effort;
    struct fiber *running;
    struct heap events;
    void (*on_interrupt)(void); /* runs on the fiber, at its `interrupt_at` */
};

extern struct engine engine;

void fiber_create(struct fiber *fiber, char *stack_top, void (*body)(void));

/* Runs events and fibers until one calls engine_stop (true), or nothing is due (false). */
bool engine_run(void (*on_interrupt)(void));
_Noreturn void engine_stop(void);

/* Moves the event if it is already due. */
void engine_schedule(struct event *event, picos when);
void engine_cancel(struct event *event);

/* Has the fiber call `on_interrupt` at `when`, or at its first chance after. */
void engine_interrupt(struct fiber *fiber, picos when);

/* ---- For the running fiber ---- */

void engine_suspend(void); /* until someone schedules its `resume` */
void engine_wait_until(picos when);

/* Lets everything happen that is due before this fiber's clock. Takes no interrupt. */
static inline void engine_take_turn(void)
{
    if (engine.now > heap_least_key(&engine.events))
        engine_wait_until(engine.now);
}

/* Takes its turn, and any interrupt that is due. It may come back on another CPU. */
void engine_catch_up(void);

/* Its next cache hits, up to `work` of them, take almost no time; 0 ends that. */
void engine_hurry(picos work);

/* Computes for what takes `cost` on a core of its own. Interrupts can fall anywhere in it. */
void engine_work(picos cost);

#endif
