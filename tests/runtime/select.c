/* Select, and the plain channel operations that meet it. */
#include "support.h"

static struct sl_chan *chans[2];
static atomic_int finished;

static void make_chans(size_t capacity)
{
    chans[0] = sl_chan_new(capacity);
    chans[1] = sl_chan_new(capacity);
}

static void free_chans(void)
{
    join();
    sl_chan_free(chans[0]);
    sl_chan_free(chans[1]);
}

static uint64_t receive(struct sl_chan *chan)
{
    uint64_t value = 0;
    REQUIRE(sl_chan_receive(chan, &value));
    return value;
}

/* Go's NonblockSelect cases, and the nil channel. */
G_TEST(default_is_taken_only_if_no_case_is_ready, "gmp", 1)
{
    make_chans(1);
    struct sl_case send = {chans[0], SL_SEND, .value = 7};
    struct sl_case cases[] = {{NULL, SL_SEND, .value = 1}, {.chan = chans[1]}, {.chan = chans[0]}};
    REQUIRE_EQUAL(sl_select(NULL, 0, SL_NO_WAIT), SL_NO_CASE);
    REQUIRE_EQUAL(sl_select(cases, 3, SL_NO_WAIT), SL_NO_CASE);
    REQUIRE_EQUAL(sl_select(&send, 1, SL_NO_WAIT), 0);
    REQUIRE_EQUAL(sl_select(&send, 1, INT64_MIN), SL_NO_CASE);
    sl_chan_close(chans[0]);
    REQUIRE_EQUAL(sl_select(cases, 3, SL_NO_WAIT), 2);
    REQUIRE(cases[2].ok && cases[2].value == 7);
    REQUIRE_EQUAL(sl_select(cases, 3, SL_NO_WAIT), 2);
    REQUIRE(!cases[2].ok && cases[2].value == 0);
    free_chans();
}

/* Go's SelectFairness, with its bound of 10 standard deviations. */
G_TEST(ready_cases_have_equal_chances, "gmp", 1)
{
    make_chans(0);
    sl_chan_close(chans[0]);
    struct sl_case cases[] = {{.chan = chans[0]}, {.chan = chans[1]}, {.chan = chans[1]},
                              {.chan = NULL},     {.chan = chans[0]}, {.chan = chans[0]}};
    int chosen[6] = {0};
    for (int i = 0; i < 9000; i++)
        chosen[sl_select(cases, 6, SL_NO_TIMEOUT)]++;
    for (int i = 0; i < 6; i++) {
        int share = cases[i].chan == chans[0];
        REQUIRE_BETWEEN(chosen[i], share * (3000 - 450), share * (3000 + 450));
    }
    free_chans();
}

G_TEST(timeout_is_never_early_and_leaves_no_waiter, EACH_POLICY, 2)
{
    make_chans(0);
    struct sl_case cases[] = {{chans[0], SL_SEND, .value = 1}, {.chan = chans[0]}};
    for (size_t count = 0; count <= 2; count++) { /* with both, it must not meet itself */
        int64_t start = sl_now();
        REQUIRE_EQUAL(sl_select(cases, count, 300 * SL_US), SL_NO_CASE);
        REQUIRE(sl_now() - start >= 300 * SL_US);
    }
    REQUIRE_EQUAL(sl_select(cases, 2, SL_NO_WAIT), SL_NO_CASE);
    free_chans();
}

static void send_own_number(intptr_t number)
{
    struct sl_case cases[] = {{.chan = chans[1]}, {chans[0], SL_SEND, .value = (uint64_t)number}};
    if (number % 3 == 2)
        REQUIRE_EQUAL(sl_select(cases, 2, 100 * SL_SECOND), 1);
    else
        sl_chan_send(chans[0], (uint64_t)number);
}

G_TEST(plain_and_selecting_senders_are_served_oldest_first, "gm", 1)
{
    for (size_t capacity = 0; capacity <= 3; capacity++) {
        make_chans(capacity);
        go_many(10, send_own_number);
        sl_yield();
        for (int i = 0; i < 10; i++)
            REQUIRE_EQUAL(receive(chans[0]), i);
        free_chans();
    }
}

static void await_close(intptr_t number)
{
    struct sl_case cases[] = {{.chan = chans[1]}, {.chan = chans[0], .ok = true, .value = 5}};
    if (number % 3 == 1)
        REQUIRE_EQUAL(sl_select(cases, 2, SL_NO_TIMEOUT), 1);
    else
        cases[1].ok = sl_chan_receive(chans[0], &cases[1].value);
    REQUIRE(!cases[1].ok && cases[1].value == 0);
    finished++;
}

/* ASan sees it if a woken G looks at the channel that woke it. */
G_TEST(close_wakes_every_kind_of_waiter_and_may_be_followed_by_free, "gm", 1)
{
    make_chans(0);
    go_many(9, await_close);
    sl_yield();
    sl_chan_close(chans[0]);
    sl_chan_free(chans[0]);
    chans[0] = NULL;
    free_chans();
    REQUIRE_EQUAL(finished, 9);
}

static void answer(void *chan)
{
    struct sl_case send = {chan, SL_SEND, .value = 1};
    REQUIRE_EQUAL(sl_select(&send, 1, SL_NO_TIMEOUT), 0);
}

G_TEST(channel_may_be_freed_once_its_value_has_come, EACH_POLICY, 2)
{
    for (int round = 0; round < 200; round++) {
        struct sl_case reply = {.chan = sl_chan_new(round % 2)};
        sl_spawn(answer, reply.chan);
        spin_for(round % 50 * SL_US);
        REQUIRE_EQUAL(sl_select(&reply, 1, SL_SECOND * 100), 0);
        sl_chan_free(reply.chan);
    }
}

enum { MANY = 1000 };
static struct sl_case many[MANY];

static void send_on_case(intptr_t index)
{
    sl_chan_send(many[index].chan, (uint64_t)index);
}

G_TEST(select_takes_many_cases_with_repeated_channels, "gmp", 1)
{
    for (int i = 0; i < MANY; i++)
        many[i].chan = i < MANY / 2 ? sl_chan_new(0) : many[MANY - 1 - i].chan;
    for (int i = 0; i < MANY / 2; i += 99) {
        go(send_on_case, i);
        int chosen = sl_select(many, MANY, SL_NO_TIMEOUT);
        REQUIRE(chosen == i || chosen == MANY - 1 - i);
        REQUIRE_EQUAL(many[chosen].value, i);
    }
    join();
    for (int i = 0; i < MANY / 2; i++)
        sl_chan_free(many[i].chan);
}

static void send_in_select(void)
{
    sl_select(&(struct sl_case){chans[0], SL_SEND, .value = 1}, 1, SL_NO_TIMEOUT);
}

static void close_first(intptr_t unused)
{
    (void)unused;
    sl_chan_close(chans[0]);
}

static void send_after_close(void)
{
    make_chans(1);
    close_first(0);
    send_in_select();
}

static void close_during_send(void)
{
    make_chans(0);
    go(close_first, 0);
    send_in_select();
}

static void select_too_much(void)
{
    sl_select(many, SL_MAX_CASES + 1, SL_NO_WAIT);
}

/* Neither the timeout that fired nor the one that was cancelled may hide the deadlock. */
static void select_on_nothing(void)
{
    make_chans(0);
    sl_select(NULL, 0, SL_US);
    go(close_first, 0);
    sl_select(&(struct sl_case){.chan = chans[0]}, 1, 1000 * SL_SECOND);
    sl_select(NULL, 0, SL_NO_TIMEOUT);
}

START_TEST(misuse_is_fatal)
{
    struct sl_config config = {.policy = EACH_POLICY, .procs = 1};
    run_to_death(config, send_after_close, "send on closed channel");
    run_to_death(config, close_during_send, "send on closed channel");
    run_to_death(config, select_too_much, "65537 cases are over the limit of 65536");
    run_to_death(config, select_on_nothing, "deadlock");
}
END_TEST

SUITE(select)
{
    tcase_add_test(tests, default_is_taken_only_if_no_case_is_ready);
    tcase_add_test(tests, ready_cases_have_equal_chances);
    add_for_each_policy(tests, timeout_is_never_early_and_leaves_no_waiter);
    tcase_add_test(tests, plain_and_selecting_senders_are_served_oldest_first);
    tcase_add_test(tests, close_wakes_every_kind_of_waiter_and_may_be_followed_by_free);
    add_for_each_policy(tests, channel_may_be_freed_once_its_value_has_come);
    tcase_add_test(tests, select_takes_many_cases_with_repeated_channels);
    add_for_each_policy(tests, misuse_is_fatal);
}
