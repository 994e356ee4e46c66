/* A place where execution can be suspended: a G's stack or an M's own. This wraps the switch
 * of jump.h in what the sanitizers need to follow it. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "base/cpu.h"
#include "base/jump.h"
#include "os/os.h"

#include <stddef.h>

#ifdef WITH_ASAN
#include <sanitizer/asan_interface.h>
#endif
#ifdef WITH_TSAN
#include <sanitizer/tsan_interface.h>
#endif

#pragma GCC visibility push(hidden)

struct context {
    struct registers registers;
    char *low; /* the stack is [low, low + size) */
    size_t size;
    void *sanitizer; /* ASan's fake stack or TSan's fiber */
};

/* The first thing that an entry function calls. */
static inline void context_arrived(struct context *self)
{
#ifdef WITH_ASAN
    __sanitizer_finish_switch_fiber(self->sanitizer, NULL, NULL);
#endif
    (void)self;
}

/* Suspends `from` and resumes `to`. Returns the message of whoever resumes `from`. */
static inline __attribute__((always_inline)) void *context_switch(struct context *from,
                                                                  struct context *to, void *message)
{
    os_stack_changes(&from->registers.sp, to->registers.sp);
#ifdef WITH_ASAN
    __sanitizer_start_switch_fiber(&from->sanitizer, to->low, to->size);
#endif
#ifdef WITH_TSAN
    from->sanitizer = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->sanitizer, 0);
#endif
    message = context_jump(&from->registers, &to->registers, message);
    context_arrived(from);
    return message;
}

static inline void context_create(struct context *context, char *low, char *top,
                                  void (*entry)(void *message))
{
    *context = (struct context){.low = low, .size = (size_t)(top - low)};
    context_prepare(&context->registers, top, entry);
#ifdef WITH_TSAN
    context->sanitizer = __tsan_create_fiber(0);
#endif
}

static inline void context_destroy(struct context *context)
{
#ifdef WITH_ASAN
    __asan_unpoison_memory_region(context->low, context->size);
#endif
#ifdef WITH_TSAN
    __tsan_destroy_fiber(context->sanitizer);
#endif
    (void)context;
}

#pragma GCC visibility pop

#endif
