/* Sockets through the poller, on loopback and socket pairs only. */
#include "support.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum { CLIENTS = 32, LARGE = 1 << 20 /* bytes; several times a socket's buffer */ };

static struct sockaddr_in address;
static int ends[2];
static atomic_int served;

static int open_socket(void)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    REQUIRE_EQUAL(sl_net_open(fd), 0);
    return fd;
}

static int bind_loopback(void)
{
    int fd = open_socket();
    address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    REQUIRE_EQUAL(bind(fd, (struct sockaddr *)&address, length), 0);
    REQUIRE_EQUAL(getsockname(fd, (struct sockaddr *)&address, &length), 0);
    return fd;
}

static void open_pair(void)
{
    REQUIRE_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    REQUIRE_EQUAL(sl_net_open(ends[0]), 0);
    REQUIRE_EQUAL(sl_net_open(ends[1]), 0);
}

static void echo(intptr_t fd)
{
    char bytes[64];
    for (ssize_t length; (length = sl_read((int)fd, bytes, sizeof bytes)) != 0;) {
        REQUIRE(length > 0);
        REQUIRE_EQUAL(sl_write((int)fd, bytes, length), length);
    }
    REQUIRE_EQUAL(sl_close((int)fd), 0);
    served++;
}

static void client(intptr_t number)
{
    int fd = open_socket();
    REQUIRE_EQUAL(sl_connect(fd, (struct sockaddr *)&address, sizeof address), 0);
    for (int round = 0; round < 5; round++) {
        char out = (char)(number + round), in = 0;
        REQUIRE_EQUAL(sl_write(fd, &out, 1), 1);
        REQUIRE_EQUAL(sl_read(fd, &in, 1), 1);
        REQUIRE(in == out);
    }
    sl_close(fd);
}

G_TEST(connections_are_served_without_a_thread_each, EACH_POLICY, 2)
{
    int listener = bind_loopback();
    REQUIRE_EQUAL(listen(listener, CLIENTS), 0);
    go_many(CLIENTS, client);
    for (int i = 0; i < CLIENTS; i++) {
        int fd = sl_accept(listener);
        REQUIRE(fd >= 0);
        go(echo, fd);
    }
    join();
    REQUIRE_EQUAL(served, CLIENTS);
    REQUIRE_BETWEEN(sl_stats()->threads, 1, CLIENTS / 2);
}

G_TEST(failures_come_back_as_negative_errno, "gmp", 1)
{
    bind_loopback(); /* ours, and not listening */
    REQUIRE_EQUAL(sl_connect(open_socket(), (struct sockaddr *)&address, sizeof address),
                  -ECONNREFUSED);
    REQUIRE_EQUAL(sl_net_open(-1), -EBADF);
    open_pair();
    sl_close(ends[1]);
    char byte = 0;
    REQUIRE_EQUAL(sl_read(ends[0], &byte, 1), 0);
    REQUIRE_EQUAL(sl_write(ends[0], &byte, 1), -EPIPE); /* and no SIGPIPE */
}

static unsigned char large_out[LARGE], large_in[LARGE];

static void write_large(intptr_t fd)
{
    REQUIRE_EQUAL(sl_write((int)fd, large_out, LARGE), LARGE);
}

G_TEST(write_parks_until_all_bytes_are_taken, EACH_POLICY, 1)
{
    for (size_t i = 0; i < LARGE; i++)
        large_out[i] = (unsigned char)(i % 251);
    open_pair();
    go(write_large, ends[0]);
    for (ssize_t got = 0, length; got < LARGE; got += length) {
        length = sl_read(ends[1], large_in + got, LARGE - got);
        REQUIRE(length > 0);
    }
    REQUIRE(memcmp(large_in, large_out, LARGE) == 0);
}

static void read_expecting(intptr_t result)
{
    char byte;
    REQUIRE_EQUAL(sl_read(ends[0], &byte, 1), result);
    served++;
}

/* The new pair gets the same descriptors, which the old readers must not touch. */
G_TEST(close_fails_parked_readers_even_if_the_descriptor_is_reused, "gm", 1)
{
    open_pair();
    go(read_expecting, -EBADF);
    go(read_expecting, -EBADF);
    sl_yield();
    sl_close(ends[0]);
    sl_close(ends[1]);
    open_pair();
    REQUIRE_EQUAL(sl_write(ends[1], "x", 1), 1);
    join();
    read_expecting(1);
}

G_TEST(long_running_g_does_not_stop_polling_while_a_p_is_free,
       with_settings(EACH_POLICY, "preempt=off"), 2)
{
    open_pair();
    for (int round = 1; round <= 10; round++) {
        go(read_expecting, 1);
        sl_sleep(500 * SL_US); /* so it is the thread that polled that now runs us */
        REQUIRE_EQUAL(write(ends[1], "x", 1), 1);
        spin_until(&served, round);
    }
}

G_TEST(network_is_polled_while_every_p_has_work, EACH_POLICY, 1)
{
    open_pair();
    go(read_expecting, 1);
    sl_sleep(500 * SL_US);
    REQUIRE_EQUAL(write(ends[1], "x", 1), 1);
    while (!served)
        sl_yield();
}

/* A read stops short at the urgent mark, with more bytes behind it and no further edge to come. */
G_TEST(read_goes_on_past_urgent_data, "gmp", 1)
{
    int listener = bind_loopback(), sender = open_socket();
    REQUIRE_EQUAL(listen(listener, 1), 0);
    REQUIRE_EQUAL(sl_connect(sender, (struct sockaddr *)&address, sizeof address), 0);
    int receiver = sl_accept(listener), on = 1;
    REQUIRE_EQUAL(setsockopt(sender, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), 0);
    REQUIRE_EQUAL(send(sender, "ab", 2, 0), 2);
    REQUIRE_EQUAL(send(sender, "!", 1, MSG_OOB), 1);
    REQUIRE_EQUAL(send(sender, "de", 2, 0), 2);
    open_pair();
    go(read_expecting, -EBADF); /* a waiter, so that the poller sees the edges during the sleep */
    sl_sleep(2 * SL_MS);
    char bytes[8];
    REQUIRE_EQUAL(sl_read(receiver, bytes, sizeof bytes), 2);
    REQUIRE_EQUAL(sl_read(receiver, bytes, sizeof bytes), 2);
    REQUIRE(memcmp(bytes, "de", 2) == 0);
    sl_close(ends[0]);
}

SUITE(poller)
{
    add_for_each_policy(tests, connections_are_served_without_a_thread_each);
    tcase_add_test(tests, failures_come_back_as_negative_errno);
    add_for_each_policy(tests, write_parks_until_all_bytes_are_taken);
    tcase_add_test(tests, close_fails_parked_readers_even_if_the_descriptor_is_reused);
    add_for_each_policy(tests, long_running_g_does_not_stop_polling_while_a_p_is_free);
    tcase_add_test(tests, read_goes_on_past_urgent_data);
    add_for_each_policy(tests, network_is_polled_while_every_p_has_work);
}
