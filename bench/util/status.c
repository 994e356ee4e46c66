/* Messages on standard error. */
#include "util/status.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
    fflush(stdout); /* keeps the order when both streams go to one file */
    fputs("schedlab: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
}

enum exit_status refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_line(format, arguments);
    va_end(arguments);
    return EXIT_WRONG_CALL;
}
