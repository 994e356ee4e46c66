/* The commands of schedlab. Each is one file that registers itself:
 *
 *     static enum exit_status report_main(int argc, char **argv)
 *     {
 *         struct report_call call = {0};
 *         command_parse(&report_argp, argc, argv, &call);
 *         ...
 *     }
 *
 *     COMMAND(report, report_main, "tables, charts and report.html from a results folder");
 *
 * Results go to standard output and progress to standard error. */
#ifndef BENCH_CLI_COMMAND_H
#define BENCH_CLI_COMMAND_H

#include "util/status.h"

#include <argp.h>

struct command {
    const char *name, *summary;
    enum exit_status (*main)(int argc, char **argv); /* argv[0] is "schedlab NAME" */
    struct command *next;
};

#define COMMAND(name, main_function, summary)                                                      \
    __attribute__((constructor)) static void register_##name##_command(void)                       \
    {                                                                                              \
        static struct command command = {#name, summary, main_function, NULL};                     \
        command_register(&command);                                                                \
    }                                                                                              \
    extern int command_needs_a_semicolon

void command_register(struct command *command);

/* Parses a command's arguments, adding --help, --version and --load. It exits on those first two,
 * and with status 2 on a wrong call, which a parser reports with argp_error. Look up policies and
 * workloads only afterwards, since --load may come last. */
void command_parse(const struct argp *argp, int argc, char **argv, void *input);

/* Runs the command that argv names, and returns the exit status. */
int command_dispatch(int argc, char **argv);

/* The words after "schedlab", as they were typed, ending with NULL. */
const char *const *command_words(void);

#endif
