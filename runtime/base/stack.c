/* Slabs, guard pages and canaries. The layout is drawn in stack.h. */
#include "base/stack.h"

#include "base/fatal.h"

#include <stdlib.h>

enum {
    SLAB_BYTES = 16 << 20,
    /* Two mappings each. Of the usual 65,530 that leaves enough for 10,000 threads and the slabs
     * of a million stacks. */
    DEFAULT_GUARD_BUDGET = 16384,
    GAP_STEP = 192, /* three cache lines */
    GAP_COUNT = 10, /* the largest gap leaves a parked G's frames half of a 4 KiB page */
    HEADER_BYTES = 2 * SL_CACHE_LINE,
    UNUSED_WORDS = 4096 / sizeof(uint64_t), /* reading them maps the shared page of zeros */
    CANARY_BYTES = STACK_CANARY_WORDS * sizeof(uint64_t),
};
_Static_assert(sizeof(struct stack) <= HEADER_BYTES, "the header must fit");

/* With -fstack-clash-protection a large frame touches the stack at intervals, and the guard must be
 * as wide as one: 4 KiB on x86-64, but 64 KiB from gcc on aarch64. There clang before 18 touches
 * nothing, so the guard is wider still, and stops any frame of four default stacks. */
#ifdef __aarch64__
enum { MIN_GUARD_BYTES = 256 << 10 };
#else
enum { MIN_GUARD_BYTES = 4 << 10 };
#endif

struct slab {
    struct slab *next;
    char *low;
    size_t unused; /* slots 0 to unused - 1 are not handed out yet */
};

struct shared_free_list free_stacks;

static struct stack_pool {
    size_t guard_bytes, stack_bytes, slot_bytes, slab_slots;
    bool light_guards;
    unsigned guard_budget;
    struct sl_stats *stats;
    void (*entry)(void *message);
    struct sl_lock lock;
    struct slab *slabs; /* under `lock`; newest first */
} pool;

static char *map_or_die(size_t bytes)
{
    char *low;
    int result = os_map_stacks(bytes, &low);
    if (result < 0)
        runtime_fatal("out of memory",
                      "cannot map more stacks after %u (errno=%d): see ulimit -v, ulimit -d and "
                      "vm.max_map_count",
                      atomic_load(&pool.stats->stacks), -result);
    return low;
}

void stacks_init(size_t size, const struct sl_config *config, struct sl_stats *stats,
                 void (*entry)(void *message))
{
    size_t page = sl_os_page_size();
    size_t stack_bytes = (size + page - 1) / page * page;
    size_t guard_bytes = page > MIN_GUARD_BYTES ? page : MIN_GUARD_BYTES;
    pool = (struct stack_pool){
        .guard_bytes = guard_bytes,
        .stack_bytes = stack_bytes,
        .slot_bytes = stack_bytes + guard_bytes,
        .slab_slots = SLAB_BYTES / (stack_bytes + page) + 1, /* wide guards add no slabs */
        .guard_budget = config->guard_budget ? config->guard_budget : DEFAULT_GUARD_BUDGET,
        .stats = stats,
        .entry = entry,
    };
    pool.light_guards = !config->old_kernel_guards && os_has_light_guards();
    free_stacks = (struct shared_free_list){0};
}

static bool install_guard(char *page)
{
    return os_guard_page(page, pool.guard_bytes, pool.light_guards);
}

static void add_slab_locked(void)
{
    size_t bytes = pool.slab_slots * pool.slot_bytes;
    char *low = map_or_die(bytes);
    struct slab *slab = malloc(sizeof *slab);
    if (!slab || !install_guard(low))
        runtime_fatal("out of memory", "cannot guard more stacks after %u: see vm.max_map_count",
                      atomic_load(&pool.stats->stacks));
    *slab = (struct slab){pool.slabs, low, pool.slab_slots};
    pool.slabs = slab;
}

static struct stack *header_of(const struct slab *slab, size_t slot)
{
    char *high = slab->low + (slot + 1) * pool.slot_bytes;
    return (struct stack *)(high - CANARY_BYTES - slot % GAP_COUNT * GAP_STEP - HEADER_BYTES);
}

static const uint64_t *plant_canary(char *guard_page)
{
    uint64_t *canary = (uint64_t *)(guard_page - CANARY_BYTES);
    for (int i = 0; i < STACK_CANARY_WORDS; i++)
        canary[i] = STACK_CANARY;
    atomic_fetch_add(&pool.stats->canary_stacks, 1);
    return canary;
}

struct stack *stack_create(void)
{
    lock_acquire(&pool.lock, RANK_MEMORY);
    if (!pool.slabs || pool.slabs->unused == 0)
        add_slab_locked();
    struct slab *slab = pool.slabs;
    size_t slot = --slab->unused;
    lock_release(&pool.lock, RANK_MEMORY);

    unsigned earlier = atomic_fetch_add(&pool.stats->stacks, 1);
    char *guard_page = slab->low + slot * pool.slot_bytes;
    bool may_guard = pool.light_guards || earlier < pool.guard_budget;
    bool guarded = slot == 0 || (may_guard && install_guard(guard_page));

    struct stack *stack = header_of(slab, slot);
    stack->canary = guarded ? NULL : plant_canary(guard_page);
    stack->slab_low = slab->low;
    context_create(&stack->context, guard_page + pool.guard_bytes, (char *)stack, pool.entry);
    return stack;
}

/* An overflow may have left a sanitizer's marks on the canary. */
__attribute__((no_sanitize("address", "thread"))) bool
stack_canary_is_whole(const struct stack *stack)
{
    for (int i = 0; i < STACK_CANARY_WORDS; i++)
        if (stack->canary[i] != STACK_CANARY)
            return false;
    /* Frames that are only partly written can step over the canary, but not over a whole page. */
    const uint64_t *unused = (const uint64_t *)stack->context.low - UNUSED_WORDS;
    uint64_t written = 0;
    for (int i = 0; i < UNUSED_WORDS; i++)
        written |= unused[i];
    return written == 0;
}

void stack_report_overflow(uint64_t g_id)
{
    runtime_fatal("stack overflow",
                  "goroutine %llu overflowed its %zu-byte stack: raise the policy's stack setting",
                  (unsigned long long)g_id, pool.stack_bytes);
}

void stacks_fini(void)
{
    while (pool.slabs) {
        struct slab *slab = pool.slabs;
        pool.slabs = slab->next;
        for (size_t slot = slab->unused; slot < pool.slab_slots; slot++)
            context_destroy(&header_of(slab, slot)->context);
        os_unmap(slab->low, pool.slab_slots * pool.slot_bytes);
        free(slab);
    }
}
