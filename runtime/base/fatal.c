/* Last words. These run on small stacks and in signal handlers, so they avoid stdio's streams. */
#include "base/fatal.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FATAL_STATUS = 2 /* as in Go */, MAX_DETAIL = 320 };

static void print_line(const char *prefix, const char *text)
{
    char line[MAX_DETAIL + 32];
    snprintf(line, sizeof line, "%s%s\n", prefix, text);
    if (write(STDERR_FILENO, line, strlen(line)) < 0)
        return; /* the exit status still tells */
}

/* Several threads can hit a limit together; one speaks, and its exit ends the others. */
static void speak_alone(void)
{
    static atomic_flag speaking = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&speaking))
        pause();
}

__attribute__((format(printf, 1, 0))) static void print_detail(const char *format, va_list values)
{
    char detail[MAX_DETAIL];
    vsnprintf(detail, sizeof detail, format, values);
    print_line("runtime: ", detail);
}

void runtime_fatal(const char *what, const char *detail_format, ...)
{
    speak_alone();
    if (detail_format) {
        va_list values;
        va_start(values, detail_format);
        print_detail(detail_format, values);
        va_end(values);
    }
    print_line("fatal error: ", what);
    _exit(FATAL_STATUS);
}

void runtime_bug(const char *format, ...)
{
    speak_alone();
    va_list values;
    va_start(values, format);
    print_detail(format, values);
    va_end(values);
    abort();
}
