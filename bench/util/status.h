/* How a command ends, and how it tells the user what went wrong. */
#ifndef BENCH_UTIL_STATUS_H
#define BENCH_UTIL_STATUS_H

enum exit_status { EXIT_OK = 0, EXIT_FAILED_SAMPLE = 1, EXIT_WRONG_CALL = 2 };

/* Prints "schedlab: " and one line on standard error. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Complains and returns EXIT_WRONG_CALL, for `return refuse("%s", error.text)`. */
enum exit_status refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
