/* schedtrace and the timeline. */
#include "support.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int matching_lines(const char *text, const char *pattern)
{
    regex_t regex;
    ck_assert_int_eq(regcomp(&regex, pattern, REG_EXTENDED | REG_NEWLINE), 0);
    int count = 0;
    for (regmatch_t match; regexec(&regex, text, 1, &match, count ? REG_NOTBOL : 0) == 0; count++)
        text += match.rm_eo;
    regfree(&regex);
    return count;
}

/* Keeps the P, since a line is due only in a round of the monitor. */
static void await_lines(void)
{
    for (int line = 0; line < 2; line++) {
        usleep(6000);
        for (uint64_t ticks = counted(SL_MONITOR_TICKS); counted(SL_MONITOR_TICKS) < ticks + 2;)
            usleep(100);
    }
}

START_TEST(schedtrace_has_gos_line_format)
{
    struct isolated child;
    run_isolated((struct sl_config){EACH_POLICY, 3, .schedtrace_ns = 5 * SL_MS}, await_lines,
                 &child);
    int lines = matching_lines(
        child.errors, "^SCHED [0-9]+ms: gomaxprocs=3 idleprocs=[0-3] threads=[0-9]+ "
                      "spinningthreads=[0-9]+ needspinning=[01] idlethreads=[0-9]+ "
                      "runqueue=[0-9]+ \\[( [0-9]+){3} \\] schedticks=\\[( [0-9]+){3} \\]$");
    ck_assert_msg(child.status == 0 && lines >= 2, "%.1500s", child.errors);
    ck_assert_ptr_eq(strstr(child.errors, "SCHED 0ms: "), child.errors);
}
END_TEST

static void queue_five_and_await_lines(void)
{
    go_many(5, do_nothing);
    await_lines();
}

START_TEST(schedtrace_leaves_the_slot_out_of_the_count)
{
    struct isolated child;
    run_isolated((struct sl_config){"gmp-runnext:preempt=off", 1, .schedtrace_ns = 5 * SL_MS},
                 queue_five_and_await_lines, &child);
    ck_assert_msg(matching_lines(child.errors, "idleprocs=0 threads=2 .* runqueue=0 \\[ 4 \\] "
                                               "schedticks=\\[ 1 \\]$") > 0,
                  "%.1500s", child.errors);
}
END_TEST

static char *timeline;
static atomic_int arrived;

static uint64_t write_timeline(void)
{
    size_t length;
    FILE *out = open_memstream(&timeline, &length);
    uint64_t dropped = sl_trace_write(out);
    fclose(out);
    return dropped;
}

static void arrive(intptr_t unused)
{
    (void)unused;
    arrived++;
}

static void be_stolen_from_and_retaken(void)
{
    sl_trace_start();
    go(arrive, 0);
    spin_until(&arrived, 1);
    sl_block_begin();
    while (counted(SL_RETAKES) == 0)
        usleep(100);
    sl_block_end();
}

START_TEST(timeline_has_runs_calls_steals_and_retakes_on_named_tracks)
{
    run_with((struct sl_config){"gmp:preempt=off", 2, .trace_events = 1000},
             be_stolen_from_and_retaken);
    ck_assert_uint_eq(write_timeline(), 0);
    ck_assert_int_eq(matching_lines(timeline, "\"name\":\"P[01]\""), 2);
    ck_assert_int_ge(matching_lines(timeline, "\"name\":\"M[0-9]\""), 2);
    ck_assert_int_ge(matching_lines(timeline, "\"cat\":\"run\""), 6); /* each on a P and an M */
    ck_assert_int_eq(matching_lines(timeline, "\"cat\":\"call\""), 1);
    ck_assert_int_eq(matching_lines(timeline, "\"cat\":\"steal\""), 2 * counted(SL_FROM_STEAL));
    ck_assert_int_eq(matching_lines(timeline, "\"cat\":\"retake\""), 1);
    ck_assert_uint_ge(counted(SL_FROM_STEAL), 1);
}
END_TEST

static void yield_before_and_after_the_start(void)
{
    for (int i = 0; i < 200; i++) {
        if (i == 100)
            sl_trace_start();
        sl_yield();
    }
}

START_TEST(full_timeline_counts_what_it_drops)
{
    run_with((struct sl_config){"gm", 1, .trace_events = 10}, yield_before_and_after_the_start);
    ck_assert_uint_eq(write_timeline(), 100 + 1 - 10); /* each yield ends a run, as does the end */
    ck_assert_int_eq(matching_lines(timeline, "\"cat\":\"run\""), 2 * 10);
    ck_assert_int_eq(matching_lines(timeline, "\"dropped_events\":91"), 1);
}
END_TEST

START_TEST(nothing_is_recorded_without_room)
{
    run_on("gm", 1, yield_before_and_after_the_start);
    ck_assert_uint_eq(write_timeline(), 0);
    ck_assert_int_eq(matching_lines(timeline, "\"cat\""), 0);
}
END_TEST

SUITE(observe)
{
    add_for_each_policy(tests, schedtrace_has_gos_line_format);
    tcase_add_test(tests, schedtrace_leaves_the_slot_out_of_the_count);
    tcase_add_test(tests, timeline_has_runs_calls_steals_and_retakes_on_named_tracks);
    tcase_add_test(tests, full_timeline_counts_what_it_drops);
    tcase_add_test(tests, nothing_is_recorded_without_room);
}
