/* Keeps any text mere text, wherever it is written. */
#ifndef BENCH_ESCAPE_H
#define BENCH_ESCAPE_H

#include <stdarg.h>
#include <stdio.h>

/* Formats, then turns control characters into spaces and bytes that are not UTF-8 into '?'. The
 * result is one line that is safe on a terminal. The caller frees it. */
char *plain_vformat(const char *format, va_list arguments) __attribute__((format(printf, 1, 0)));
char *plain_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The characters in plain text. */
size_t plain_width(const char *text);

/* For the content of an element, or an attribute in double quotes. */
void put_html(const char *text, FILE *out);

/* One field, which a spreadsheet will not take for a formula. */
void put_csv(const char *text, FILE *out);

/* A string constant, with its quotes. */
void put_gnuplot(const char *text, FILE *out);

/* A file name that is safe on any system. The caller frees it. */
char *safe_file_name(const char *text);

#endif
