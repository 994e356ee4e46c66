/* Channels: order, capacity, closing and misuse. */
#include "support.h"

static struct sl_chan *chan;
static atomic_int sent;

static uint64_t receive(void)
{
    uint64_t value = 0;
    REQUIRE(sl_chan_receive(chan, &value));
    return value;
}

static void send_count_then_close(intptr_t count)
{
    for (intptr_t i = 0; i < count; i++) {
        sl_chan_send(chan, i);
        sent++;
    }
    sl_chan_close(chan);
}

G_TEST(values_arrive_in_order_at_any_capacity, EACH_POLICY, 2)
{
    for (size_t capacity = 0; capacity < 50; capacity = capacity * 3 + 1) {
        chan = sl_chan_new(capacity);
        go(send_count_then_close, 300);
        uint64_t count = 0;
        for (uint64_t value; sl_chan_receive(chan, &value); count++)
            REQUIRE_EQUAL(value, count);
        REQUIRE_EQUAL(count, 300);
        join();
        sl_chan_free(chan);
    }
}

G_TEST(sender_waits_exactly_when_the_buffer_is_full, "gmp:preempt=off", 1)
{
    for (int capacity = 0; capacity < 4; capacity++) {
        sent = 0;
        chan = sl_chan_new(capacity);
        go(send_count_then_close, capacity + 1);
        sl_yield();
        sl_yield();
        REQUIRE_EQUAL(sent, capacity);
        for (int i = 0; i <= capacity; i++)
            REQUIRE_EQUAL(receive(), i);
        join();
        sl_chan_free(chan);
    }
}

static void send_own_number(intptr_t number)
{
    sl_chan_send(chan, number);
}

static void receive_own_number(intptr_t number)
{
    REQUIRE_EQUAL(receive(), number);
}

G_TEST(waiters_are_served_first_come_first_served, "gm", 1)
{
    chan = sl_chan_new(0);
    go_many(8, send_own_number);
    sl_yield();
    for (int i = 0; i < 8; i++)
        receive_own_number(i);
    go_many(8, receive_own_number);
    sl_yield();
    for (int i = 0; i < 8; i++)
        send_own_number(i);
    join();
    sl_chan_free(chan);
}

static _Atomic uint64_t sum;

static void add_until_closed(intptr_t unused)
{
    (void)unused;
    for (uint64_t value; sl_chan_receive(chan, &value);)
        sum += value;
}

static void send_hundred(intptr_t sender)
{
    for (int i = 1; i <= 100; i++)
        sl_chan_send(chan, sender * 100 + i);
    if (++sent == 8)
        sl_chan_close(chan);
}

G_TEST(many_senders_and_receivers_lose_nothing, EACH_POLICY, 4)
{
    chan = sl_chan_new(3);
    go_many(8, add_until_closed);
    go_many(8, send_hundred);
    join();
    REQUIRE_EQUAL(sum, 800 * 801 / 2);
    sl_chan_free(chan);
}

G_TEST(closed_channel_gives_up_its_buffer_first, "gmp", 1)
{
    chan = sl_chan_new(2);
    sl_chan_send(chan, UINT64_MAX);
    sl_chan_close(chan);
    REQUIRE(receive() == UINT64_MAX);
    uint64_t value;
    REQUIRE(!sl_chan_receive(chan, &value));
    REQUIRE(!sl_chan_receive(chan, &value));
    sl_chan_free(chan);
}

static void send_after_close(void)
{
    chan = sl_chan_new(1);
    sl_chan_close(chan);
    sl_chan_send(chan, 1);
}

static void close_under_a_sender(void)
{
    chan = sl_chan_new(0);
    go(send_own_number, 1);
    sl_yield();
    sl_chan_close(chan);
}

static void close_twice(void)
{
    chan = sl_chan_new(0);
    sl_chan_close(chan);
    sl_chan_close(chan);
}

START_TEST(misuse_is_fatal)
{
    struct sl_config config = {.policy = "gm", .procs = 1};
    run_to_death(config, send_after_close, "send on closed channel");
    run_to_death(config, close_under_a_sender, "send on closed channel");
    run_to_death(config, close_twice, "close of closed channel");
}
END_TEST

SUITE(channel)
{
    add_for_each_policy(tests, values_arrive_in_order_at_any_capacity);
    tcase_add_test(tests, sender_waits_exactly_when_the_buffer_is_full);
    tcase_add_test(tests, waiters_are_served_first_come_first_served);
    add_for_each_policy(tests, many_senders_and_receivers_lose_nothing);
    tcase_add_test(tests, closed_channel_gives_up_its_buffer_first);
    tcase_add_test(tests, misuse_is_fatal);
}
