/* The registry of commands, and what every command line has in common. */
#include "cli/command.h"

#include "cli/load.h"
#include "util/alloc.h"
#include "util/interrupt.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { KEY_LOAD = 0x100 };

static struct command *commands; /* sorted by name */
static const char **typed_words;

void command_register(struct command *command)
{
    struct command **link = &commands;
    while (*link && strcmp((*link)->name, command->name) < 0)
        link = &(*link)->next;
    command->next = *link;
    *link = command;
}

const char *const *command_words(void)
{
    static const char *const none[] = {NULL};
    return typed_words ? typed_words : none;
}

static error_t parse_common(int key, char *text, struct argp_state *state)
{
    struct sl_error error;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = state->input;
        return 0;
    case KEY_LOAD:
        if (!load_plugin(text, &error))
            argp_failure(state, EXIT_WRONG_CALL, 0, "%s", error.text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static void parse_with_common(const struct argp *argp, int argc, char **argv, unsigned flags,
                              void *input)
{
    static const struct argp_option options[] = {
        {"load", KEY_LOAD, "FILE.so", 0, "Add the policies and workloads in this file", -1},
        {0},
    };
    const struct argp_child children[] = {{.argp = argp}, {0}};
    const struct argp common = {.options = options, .parser = parse_common, .children = children};
    argp_program_version = "schedlab " SCHEDLAB_VERSION;
    argp_err_exit_status = EXIT_WRONG_CALL;
    if (argp_parse(&common, argc, argv, flags, NULL, input) != 0)
        exit(EXIT_WRONG_CALL);
}

void command_parse(const struct argp *argp, int argc, char **argv, void *input)
{
    parse_with_common(argp, argc, argv, 0, input);
}

static char *describe_commands(const char *heading, const char *ending)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must_have(open_memstream(&text, &size));
    fputs(heading, out);
    for (const struct command *command = commands; command; command = command->next)
        fprintf(out, "\n  %-9s %s", command->name, command->summary);
    fputs(ending, out);
    fclose(out);
    return text;
}

static char *add_commands_to_help(int key, const char *text, void *input)
{
    (void)input;
    if (key != ARGP_KEY_HELP_POST_DOC)
        return (char *)text;
    return describe_commands("Commands:", "\n\n'schedlab COMMAND --help' lists its options.");
}

struct choice {
    const struct command *command;
    int index; /* of its name in argv */
};

static error_t parse_command_name(int key, char *text, struct argp_state *state)
{
    struct choice *choice = state->input;
    if (key != ARGP_KEY_ARG && key != ARGP_KEY_NO_ARGS)
        return ARGP_ERR_UNKNOWN;
    if (text && strcasecmp(text, "help") == 0) {
        if (state->next == state->argc)
            argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
        text = state->argv[state->next]; /* `help run` means `run --help` */
        state->argv[state->next] = "--help";
    }
    for (const struct command *command = commands; text && command; command = command->next) {
        if (strcasecmp(command->name, text) == 0) {
            *choice = (struct choice){command, state->next - 1};
            state->next = state->argc; /* the rest belongs to the command */
            return 0;
        }
    }
    AUTO_FREE char *known = describe_commands("the commands are:", "");
    if (text)
        argp_error(state, "unknown command '%s'; %s", text, known);
    else
        argp_error(state, "name a command; %s", known);
    return EINVAL;
}

int command_dispatch(int argc, char **argv)
{
    static const struct argp argp = {
        .parser = parse_command_name,
        .args_doc = "COMMAND [ARGUMENT...]",
        .doc = "Measures scheduler policies on one M:N runtime, from 1 to 1024 Ps.\v",
        .help_filter = add_commands_to_help,
    };
    /* A write past `ulimit -f` then fails like one to a full disk, and is reported. */
    signal(SIGXFSZ, SIG_IGN);

    typed_words = xcalloc((size_t)argc, sizeof *typed_words);
    for (int i = 1; i < argc; i++)
        typed_words[i - 1] = argv[i]; /* argp reorders argv */

    struct choice choice = {0};
    parse_with_common(&argp, argc, argv, ARGP_IN_ORDER, &choice);
    AUTO_FREE char *title = xasprintf("schedlab %s", choice.command->name);
    argv[choice.index] = title;
    enum exit_status status = choice.command->main(argc - choice.index, argv + choice.index);
    bool written = fflush(stdout) == 0 && !ferror(stdout);
    interrupt_pass_on();
    if (!written) {
        complain("cannot write to standard output");
        return EXIT_FAILURE;
    }
    return (int)status;
}
