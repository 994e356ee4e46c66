/* The run queues on their own, with stand-ins for Gs: the ring, the deque and the steal order. */
#include "deque.h"
#include "growing_ring.h"
#include "sched/steal_order.h"
#include "support.h"

#include <pthread.h>
#include <sched.h>

enum { CAPACITY = 256, STAND_INS = 20000 };

static struct sl_g_head stand_ins[STAND_INS];
static sl_g_slot slots[3][CAPACITY];
static struct sl_ring rings[3];

static struct sl_g *g_number(uint32_t number)
{
    return (struct sl_g *)&stand_ins[number];
}

/* The indices start just short of wrapping round. */
static void reset(struct sl_ring *ring, sl_g_slot *memory, uint32_t capacity)
{
    sl_ring_init(ring, memory, capacity);
    ring->head = ring->tail = UINT32_MAX - 100;
}

static struct sl_ring *ring_holding(int which, uint32_t capacity, uint32_t count)
{
    reset(&rings[which], slots[which], capacity);
    for (uint32_t i = 0; i < count; i++)
        REQUIRE(sl_ring_put(&rings[which], g_number(i)));
    return &rings[which];
}

static void require_contents(struct sl_ring *ring, uint32_t first, uint32_t end)
{
    REQUIRE_EQUAL(sl_ring_length(ring), end - first);
    for (uint32_t i = first; i < end; i++)
        REQUIRE(sl_ring_get(ring) == g_number(i));
    REQUIRE(sl_ring_get(ring) == NULL);
}

/* Go's SchedLocalQueue. */
START_TEST(ring_is_first_in_first_out_up_to_its_capacity)
{
    for (uint32_t count = 0; count <= CAPACITY; count++)
        require_contents(ring_holding(0, CAPACITY, count), 0, count);
    ck_assert(!sl_ring_put(ring_holding(0, CAPACITY, CAPACITY), g_number(0)));
    ck_assert(!sl_ring_put(ring_holding(0, 5, 5), g_number(0))); /* no power of two */
}
END_TEST

START_TEST(swap_hides_the_new_g_until_the_tail_moves)
{
    ck_assert(!sl_ring_swap(ring_holding(0, CAPACITY, 0), g_number(0)).next);
    for (uint32_t count = 1; count <= CAPACITY; count++) {
        struct sl_ring *ring = ring_holding(0, CAPACITY, count);
        struct sl_swap swap = sl_ring_swap(ring, g_number(count));
        ck_assert(swap.next == g_number(0));
        ck_assert_int_eq(sl_ring_length(ring), count - 1);
        ++*swap.tail;
        require_contents(ring, 1, count + 1);
    }
}
END_TEST

/* Go's SchedLocalQueueSteal. */
START_TEST(thief_takes_the_older_half_rounded_up_and_runs_its_last)
{
    for (uint32_t count = 0; count <= CAPACITY; count++) {
        struct sl_ring *victim = ring_holding(0, CAPACITY, count);
        struct sl_ring *thief = ring_holding(1, CAPACITY, 0);
        uint32_t half = (count + 1) / 2;
        REQUIRE(sl_ring_steal(thief, victim, CAPACITY) == (half ? g_number(half - 1) : NULL));
        require_contents(thief, 0, half ? half - 1 : 0);
        require_contents(victim, half, count);
    }
}
END_TEST

START_TEST(thief_takes_no_more_than_fits)
{
    struct sl_ring *victim = ring_holding(0, 8, 8), *thief = ring_holding(1, 8, 7);
    ck_assert_ptr_eq(sl_ring_steal(thief, victim, 8), g_number(1));
    ck_assert_uint_eq(sl_ring_length(thief), 8);
    require_contents(victim, 2, 8);
}
END_TEST

START_TEST(overflow_gives_way_to_a_thief_that_has_made_room)
{
    struct sl_ring *ring = ring_holding(0, 8, 8);
    sl_ring_steal(ring_holding(1, 8, 0), ring, 1);
    struct sl_g_list batch = {0};
    ck_assert_uint_eq(sl_ring_take_half(ring, &batch), 0);
    ck_assert_ptr_null(batch.head);
    require_contents(ring, 1, 8);
}
END_TEST

static struct sl_deque deque;

START_TEST(deque_gives_its_owner_the_newest_and_a_thief_the_oldest)
{
    reset(&deque.ring, slots[0], CAPACITY);
    for (uint32_t i = 0; i < CAPACITY; i++)
        REQUIRE(sl_deque_put(&deque, g_number(i)));
    ck_assert(!sl_deque_put(&deque, g_number(CAPACITY)));
    for (uint32_t i = 0; i < CAPACITY / 2; i++) {
        REQUIRE(sl_deque_take_oldest(&deque) == g_number(i));
        REQUIRE(sl_deque_take_newest(&deque) == g_number(CAPACITY - 1 - i));
    }
    ck_assert(!sl_deque_take_newest(&deque) && !sl_deque_take_oldest(&deque));
}
END_TEST

/* ---- An owner against two thieves, on a queue of four ---- */

static atomic_bool owner_done;
static bool use_deque;

/* A plain count, so TSan checks that the queue publishes what was written to a G. */
static bool note_taken(struct sl_g *g)
{
    if (g)
        sl_g_head(g)->notes[0]++;
    return g != NULL;
}

static void *thieve(void *own_ring)
{
    while (!owner_done) {
        if (!note_taken(use_deque ? sl_deque_take_oldest(&deque)
                                  : sl_ring_steal(own_ring, &deque.ring, 4)))
            sched_yield();
        while (note_taken(sl_ring_get(own_ring)))
            continue;
    }
    return NULL;
}

static bool take_as_owner(void)
{
    return note_taken(use_deque ? sl_deque_take_newest(&deque) : sl_ring_get(&deque.ring));
}

static bool swap_in(uint32_t number)
{
    stand_ins[number].notes[0] = 10;
    struct sl_swap swap = sl_ring_swap(&deque.ring, g_number(number));
    if (note_taken(swap.next))
        ++*swap.tail;
    return swap.next != NULL;
}

static void linger(void)
{
    static _Thread_local unsigned calls;
    if (++calls % 512 == 0)
        sched_yield();
}

START_TEST(each_g_comes_out_once_despite_thieves)
{
    use_deque = _i;
    sl_race_hook = linger;
    reset(&deque.ring, slots[0], 4);
    pthread_t thieves[2];
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&thieves[i], NULL, thieve, ring_holding(1 + i, 4, 0)), 0);
    for (uint32_t i = 0; i < STAND_INS; i++) {
        stand_ins[i].notes[0] = 10;
        while (!sl_ring_put(&deque.ring, g_number(i)))
            take_as_owner();
        if (i % 8 < 5)
            take_as_owner();
        if (!use_deque && i % 8 == 6 && i + 1 < STAND_INS)
            i += swap_in(i + 1);
    }
    while (take_as_owner())
        continue;
    owner_done = true;
    for (int i = 0; i < 2; i++)
        pthread_join(thieves[i], NULL);
    for (uint32_t i = 0; i < STAND_INS; i++)
        REQUIRE_EQUAL(stand_ins[i].notes[0], 11);
}
END_TEST

/* ---- Rings that grow ---- */

START_TEST(ring_keeps_its_order_as_it_grows_and_a_thief_grows_to_take_half)
{
    struct sl_ring ring = {.head = UINT32_MAX - 100, .tail = UINT32_MAX - 100}, thief = {0};
    for (uint32_t i = 0; i < STAND_INS; i++)
        REQUIRE(sl_ring_reserve(&ring, 1) && sl_ring_put(&ring, g_number(i)));
    ck_assert_ptr_eq(sl_ring_steal_many(&thief, &ring, UINT32_MAX), g_number(STAND_INS / 2 - 1));
    require_contents(&thief, 0, STAND_INS / 2 - 1);
    require_contents(&ring, STAND_INS / 2, STAND_INS);
    ck_assert(!sl_ring_reserve(&ring, INT32_MAX));
    sl_ring_free(&ring);
    sl_ring_free(&thief);
}
END_TEST

#ifdef SL_CHECKED /* the owner acts at a race point */
static void owner_takes_three(void)
{
    sl_race_hook = NULL;
    for (int i = 0; i < 3; i++)
        sl_ring_get(&rings[0]);
}

START_TEST(thief_keeps_what_the_owner_has_left_of_its_batch)
{
    struct sl_ring *victim = ring_holding(0, CAPACITY, 20), thief = {0};
    sl_ring_reserve(&thief, 10);
    sl_race_hook = owner_takes_three;
    ck_assert_ptr_eq(sl_ring_steal_many(&thief, victim, UINT32_MAX), g_number(9));
    require_contents(&thief, 3, 9);
    require_contents(victim, 10, 20);
    sl_ring_free(&thief);
}
END_TEST
#endif

static void *thieve_from_growing(void *unused)
{
    struct sl_ring own = {0};
    while (!owner_done) {
        if (!note_taken(use_deque ? sl_deque_take_oldest(&deque)
                                  : sl_ring_steal_many(&own, &deque.ring, 3)))
            sched_yield();
        while (note_taken(sl_ring_get(&own)))
            continue;
    }
    sl_ring_free(&own);
    return unused;
}

START_TEST(each_g_comes_out_once_while_the_ring_grows)
{
    use_deque = _i;
    sl_race_hook = linger;
    pthread_t thieves[2];
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(pthread_create(&thieves[i], NULL, thieve_from_growing, NULL), 0);
    for (uint32_t i = 0; i < STAND_INS; i++) {
        stand_ins[i].notes[0] = 10;
        /* Now and then it must grow, however few Gs the thieves leave. */
        REQUIRE(sl_ring_reserve(&deque.ring, i % 2000 == 999 ? deque.ring.capacity : 1));
        REQUIRE(sl_ring_put(&deque.ring, g_number(i)));
        if (i % 8 < 3)
            take_as_owner();
    }
    while (take_as_owner())
        continue;
    owner_done = true;
    for (int i = 0; i < 2; i++)
        pthread_join(thieves[i], NULL);
    for (uint32_t i = 0; i < STAND_INS; i++)
        REQUIRE_EQUAL(stand_ins[i].notes[0], 11);
    sl_ring_free(&deque.ring);
}
END_TEST

static void require_each_p_once(const struct steal_strides *strides, uint32_t random)
{
    bool visited[SL_MAX_PROCS] = {0};
    struct steal_order order = steal_order_start(strides, random);
    for (unsigned step = 0; step < strides->procs; step++) {
        unsigned p = steal_order_next(&order);
        REQUIRE(p < strides->procs && !visited[p]);
        visited[p] = true;
    }
}

/* Go's StealOrder. */
START_TEST(steal_order_visits_each_p_once)
{
    for (unsigned procs = 1; procs <= SL_MAX_PROCS; procs += procs == 64 ? 957 : 1) {
        struct steal_strides strides;
        steal_strides_init(&strides, procs);
        REQUIRE(strides.count >= (procs < 3 ? 1 : 2));
        for (uint32_t stride = 0; stride < strides.count; stride++)
            require_each_p_once(&strides, stride * (procs + 1));
        require_each_p_once(&strides, UINT32_MAX);
    }
}
END_TEST

SUITE(queues)
{
    tcase_add_test(tests, ring_is_first_in_first_out_up_to_its_capacity);
    tcase_add_test(tests, swap_hides_the_new_g_until_the_tail_moves);
    tcase_add_test(tests, thief_takes_the_older_half_rounded_up_and_runs_its_last);
    tcase_add_test(tests, thief_takes_no_more_than_fits);
    tcase_add_test(tests, overflow_gives_way_to_a_thief_that_has_made_room);
    tcase_add_test(tests, deque_gives_its_owner_the_newest_and_a_thief_the_oldest);
    tcase_add_loop_test(tests, each_g_comes_out_once_despite_thieves, 0, 2);
    tcase_add_test(tests, ring_keeps_its_order_as_it_grows_and_a_thief_grows_to_take_half);
#ifdef SL_CHECKED
    tcase_add_test(tests, thief_keeps_what_the_owner_has_left_of_its_batch);
#endif
    tcase_add_loop_test(tests, each_g_comes_out_once_while_the_ring_grows, 0, 2);
    tcase_add_test(tests, steal_order_visits_each_p_once);
}
