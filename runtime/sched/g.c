/* Making and recycling Gs. A G is a small record; it gets a stack only when it first runs. */
#include "sched/scheduler.h"

#include <stdlib.h>

enum {
    SLAB_GS = 32,
    MOST_OWN_BATCHES = 64,
    MOVED_ONE_IN = 8, /* a batch with fewer Gs from other threads than this is the P's own */
    ID_BATCH = 1024,  /* ids that a P reserves at once; Go's 16 would make spawners share a line */
};

struct g_slab {
    struct sl_g gs[SLAB_GS];
    struct g_slab *next;
};

static struct shared_free_list free_gs;
static _Atomic(struct g_slab *) slabs; /* those that no P made */
static _Alignas(SL_CACHE_LINE) _Atomic uint64_t last_id;

void g_state_is_wrong(const struct sl_g *g, enum g_state expected)
{
    static const char *const names[] = {"dead", "runnable", "running", "waiting",
                                        "in a blocking call"};
    runtime_bug("goroutine %llu is %s, expected %s", (unsigned long long)g->id,
                names[load_relaxed(&g->state)], names[expected]);
}

/* Returns one new G, and leaves the rest of its slab in `list`. */
static struct sl_g *grow(struct p *p, struct free_list *list)
{
    struct g_slab *slab = alloc_zeroed_or_die(_Alignof(struct g_slab), sizeof *slab);
    slab->next = p ? p->slabs : atomic_exchange(&slabs, slab); /* read only after the run */
    if (p)
        p->slabs = slab;
    for (int i = SLAB_GS - 1; i > 0; i--)
        free_list_push(list, &slab->gs[i]);
    return &slab->gs[0];
}

static struct sl_g *take_without_p(void)
{
    struct free_list batch = free_batch_take(&free_gs);
    struct sl_g *g = batch.first ? free_list_pop(&batch) : grow(NULL, &batch);
    free_batch_give(&free_gs, batch);
    return g;
}

static struct sl_g *refill_and_take(struct p *p)
{
    struct sl_g *g = free_list_take(&p->free_gs, &p->own_gs);
    if (!g)
        g = free_list_take(&p->free_gs, &free_gs);
    return g ? g : grow(p, &p->free_gs.current);
}

static inline struct sl_g *take_near(struct p *p)
{
    if (unlikely(!p))
        return take_without_p();
    struct sl_g *g = free_list_pop(&p->free_gs.current);
    return likely(g) ? g : refill_and_take(p);
}

static inline uint64_t new_id(struct p *p)
{
    if (unlikely(!p))
        return atomic_fetch_add(&last_id, 1) + 1;
    if (unlikely(p->next_g_id == p->end_g_id)) {
        p->next_g_id = atomic_fetch_add(&last_id, ID_BATCH) + 1;
        p->end_g_id = p->next_g_id + ID_BATCH;
    }
    return p->next_g_id++;
}

static inline void fill_with_id(struct sl_g *g, int spawning_m, uint64_t id, sl_task *task,
                                void *argument, uint8_t g_class)
{
    g_transition(g, G_DEAD, G_RUNNABLE);
    g->head = (struct sl_g_head){0};
    g->stack = NULL;
    g->task = task;
    g->argument = argument;
    g->g_class = g_class;
    g->calls_slowly = false;
    g->id = id;
    g->last_m = spawning_m;
}

static inline struct sl_g *fill(struct sl_g *g, struct m *m, sl_task *task, void *argument,
                                uint8_t g_class)
{
    fill_with_id(g, m ? m->id : NO_M, new_id(m ? m->p : NULL), task, argument, g_class);
    count(m, SL_SPAWNS);
    return g;
}

struct sl_g *g_make_locked(struct m *m, sl_task *task, void *argument, uint8_t g_class)
{
    rank_assert_held(RANK_SCHEDULER);
    if (run.traits.free_g == SL_FREE_G_PER_P)
        return fill(take_near(m ? m->p : NULL), m, task, argument, g_class);
    struct sl_g *g = free_list_pop(&sched.free_gs);
    return fill(g ? g : grow(NULL, &sched.free_gs), m, task, argument, g_class);
}

NEVER_INLINE void spawn_in_general(sl_task *task, void *argument, uint8_t g_class)
{
    struct m *m = runtime_enter_from_anywhere();
    if (protocol_spawns(m, task, argument, g_class))
        return;
    struct sl_g *g;
    if (likely(run.traits.free_g == SL_FREE_G_PER_P)) {
        g = fill(take_near(m ? m->p : NULL), m, task, argument, g_class);
    } else {
        sched_lock(m);
        g = g_make_locked(m, task, argument, g_class);
        sched_unlock();
    }
    g_publish(m, g, SL_PUT_SPAWNED);
}

/* Mostly a G is the caller, and its P has a dead G and an id to hand. */
ALWAYS_INLINE void spawn(sl_task *task, void *argument, uint8_t g_class)
{
    struct m *m = current_m();
    struct p *p = likely(m) ? m->p : NULL;
    if (unlikely(!p) || p_must_preempt(p) || unlikely(!p->free_gs.current.first) ||
        unlikely(p->next_g_id == p->end_g_id) || unlikely(protocol.serial)) {
        spawn_in_general(task, argument, g_class);
        return;
    }
    struct sl_g *g = free_list_pop(&p->free_gs.current);
    fill_with_id(g, m->id, p->next_g_id++, task, argument, g_class);
    count_on(p, SL_SPAWNS, 1);
    g_publish(m, g, SL_PUT_SPAWNED);
}

void sl_spawn_in_class(sl_task *task, void *argument, uint8_t g_class)
{
    spawn(task, argument, g_class);
}

void sl_spawn(sl_task *task, void *argument)
{
    spawn(task, argument, 0);
}

unsigned sl_g_class(const struct sl_g *g)
{
    return g->g_class;
}

void g_free_globally(struct m *m, struct sl_g *g)
{
    sched_lock(m);
    free_list_push(&sched.free_gs, g);
    sched_unlock();
}

/* A P that both spawned and ran a batch will probably want it again, and through the global list
 * the batch would go to another P's cache. Go's Ps hand on every batch. */
void p_make_room_for_gs(struct p *p)
{
    uint64_t moved = load_relaxed(&p->counters->of[SL_MIGRATIONS]) - p->migrations_seen;
    p->migrations_seen += moved;
    bool keeps = run.keeps_own_gs && moved < run.traits.free_g_batch / MOVED_ONE_IN &&
                 load_relaxed(&p->own_gs.count) < MOST_OWN_BATCHES;
    free_list_make_room(&p->free_gs, keeps ? &p->own_gs : &free_gs);
}

void p_give_up_free_lists(struct p *p)
{
    while (load_relaxed(&p->own_gs.count) > 0)
        free_batch_give(&free_gs, free_batch_take(&p->own_gs));
    free_list_give_up(&p->free_gs, &free_gs);
    free_list_give_up(&p->free_stacks, &free_stacks);
}

static void free_slabs(struct g_slab *slab)
{
    for (struct g_slab *next; slab; slab = next) {
        next = slab->next;
        free(slab);
    }
}

void gs_fini(void)
{
    free_slabs(atomic_exchange(&slabs, NULL));
    for (struct p *p = run.ps; p < run.ps + SL_MAX_PS; p++)
        free_slabs(p->slabs);
    free_gs = (struct shared_free_list){0};
    atomic_store(&last_id, 0);
}

uint64_t sl_g_id(void)
{
    const struct m *m = current_m();
    return m && m->g ? m->g->id : 0;
}
