/* Stacks for Gs. A slab is one mapping, cut into slots and handed out from the top:
 *
 *     low | guard page | stack, growing down ... | struct stack | gap | canary of the next | high
 *
 * On aarch64 the guard is several pages.
 *
 * Only touched pages are resident, so a parked G costs one. The gap differs from slot to slot, to
 * spread the hot ends of the stacks over the sets of the CPU's cache.
 *
 * From Linux 6.13 every guard page is real and free. Before that each one splits the mapping, and
 * a process has about 65,000 mappings. So only a bounded number are real there; the other stacks
 * are checked whenever their G stops running: the page must be unwritten, and a canary beyond it
 * whole. */
#ifndef RUNTIME_STACK_H
#define RUNTIME_STACK_H

#include "base/context.h"
#include "base/free_list.h"

#pragma GCC visibility push(hidden)

#define STACK_CANARY UINT64_C(0x5c4ed1ab5c4ed1ab)
enum { STACK_CANARY_WORDS = 8, STACK_BATCH = 32 };

struct stack {
    union {
        struct free_link free;
        const struct stack *follower; /* while in use: what ran after its last yield; only a hint */
    };
    const uint64_t *canary; /* NULL if the guard page is real */
    struct context context;
    const char *slab_low; /* a real guard page is always there */
};

extern struct shared_free_list free_stacks;

/* Each stack runs `entry` once, when it is first switched to, and is reused from where it was. */
void stacks_init(size_t size, const struct sl_config *config, struct sl_stats *stats,
                 void (*entry)(void *message));
void stacks_fini(void);

struct stack *stack_create(void);
bool stack_canary_is_whole(const struct stack *stack);
_Noreturn void stack_report_overflow(uint64_t g_id);

#pragma GCC visibility pop

#endif
