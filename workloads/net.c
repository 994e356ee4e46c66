/* Do more Ps help IO that goes through the poller?
 *
 * Each connection has a client G and an echoing G, over loopback TCP. A G that waits for a socket
 * holds neither a thread nor a P, so Ps beyond the number of cores should gain nothing. */
#include "workload.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

static const struct sl_setting settings[] = {
    /* Each takes one of Linux's 28232 ephemeral ports. */
    {"connections", SL_COUNT, 256, 1, 20000, "TCP connections", NULL},
    {0},
};

enum { MESSAGE_WORDS = 8 };

static struct connection {
    int client, server;
} * connections;
static uint64_t seed;

static int checked_call(int result, const char *what)
{
    if (result < 0)
        sl_call_failed(what, errno);
    return result;
}

static ssize_t checked_io(ssize_t result, const char *what)
{
    if (result < 0)
        sl_call_failed(what, (int)-result);
    return result;
}

static void receive_message(int fd, uint64_t message[MESSAGE_WORDS])
{
    size_t size = MESSAGE_WORDS * sizeof *message;
    for (size_t have = 0; have < size;) {
        ssize_t got = checked_io(sl_read(fd, (char *)message + have, size - have), "read");
        if (got == 0)
            sl_wrong("a connection ended after %zu bytes of a message", have);
        have += (size_t)got;
    }
}

static void echo(void *argument)
{
    int fd = connections[sl_index(argument)].server;
    checked_io(sl_net_open(fd), "adding a socket to the poller");
    while (sl_running()) {
        uint64_t message[MESSAGE_WORDS];
        receive_message(fd, message);
        checked_io(sl_write(fd, message, sizeof message), "write");
    }
}

static void client(void *argument)
{
    int fd = connections[sl_index(argument)].client;
    checked_io(sl_net_open(fd), "adding a socket to the poller");
    uint64_t random = sl_random_start(seed, sl_index(argument));
    while (sl_running()) {
        uint64_t sent[MESSAGE_WORDS];
        uint64_t echoed[MESSAGE_WORDS];
        for (size_t i = 0; i < MESSAGE_WORDS; i++)
            sent[i] = random = sl_round(random);
        int64_t sent_ns = sl_now();
        checked_io(sl_write(fd, sent, sizeof sent), "write");
        receive_message(fd, echoed);
        if (memcmp(sent, echoed, sizeof sent) != 0)
            sl_wrong("connection %zu echoed another message", sl_index(argument));
        sl_latency(sl_now() - sent_ns);
        sl_ops(1);
    }
}

/* A reset at the end leaves no TIME_WAIT behind to use up the ports of later samples. */
static int tuned(int fd)
{
    const int on = 1;
    const struct linger reset = {.l_onoff = 1, .l_linger = 0};
    checked_call(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on), "setsockopt");
    checked_call(setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset), "setsockopt");
    return fd;
}

/* Connects before the runtime starts, so that every policy begins with all connections open. */
static void prepare(const struct sl_sample *sample)
{
    seed = sample->seed;
    struct sockaddr_in loopback = {.sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr *address = (struct sockaddr *)&loopback;
    socklen_t length = sizeof loopback;
    int listener = checked_call(socket(AF_INET, SOCK_STREAM, 0), "socket");
    checked_call(bind(listener, address, length), "binding to the loopback address");
    checked_call(listen(listener, 1), "listen");
    checked_call(getsockname(listener, address, &length), "getsockname");

    int64_t count = sl_setting(sample->settings, "connections");
    connections = sl_array(count, sizeof *connections);
    for (int64_t i = 0; i < count; i++) {
        connections[i].client = tuned(checked_call(socket(AF_INET, SOCK_STREAM, 0), "socket"));
        checked_call(connect(connections[i].client, address, length), "connecting over loopback");
        connections[i].server = tuned(checked_call(accept(listener, NULL, NULL), "accept"));
    }
    close(listener);
}

static void run(const struct sl_sample *sample)
{
    int64_t count = sl_setting(sample->settings, "connections");
    sl_spawn_many(count, echo);
    sl_spawn_many(count, client);
}

static const struct sl_workload net = {
    .name = "net",
    .summary = "Gs echo 64-byte messages over loopback TCP, through the poller",
    .op = "round trip",
    .settings = settings,
    .prepare = prepare,
    .run = run,
};
SL_WORKLOAD(net);
