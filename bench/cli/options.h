/* Options that several commands share, as argp children, and parsers for option values.
 *
 *     static const struct argp_child children[] = {{.argp = &sweep_argp}, {0}};
 *     ...
 *     case ARGP_KEY_INIT:
 *         state->child_inputs[0] = &call->sweep;
 *
 * An option that is not given leaves its field as the command set it. */
#ifndef BENCH_CLI_OPTIONS_H
#define BENCH_CLI_OPTIONS_H

#include "counters.h"
#include "sweep/sweep.h"

#include <argp.h>

/* --time --cpus --cpu-quota --data-dir --file. Its input is a struct sample_options. */
extern const struct argp measuring_argp;

/* All of those, and --reps --out --resume. Its input is a struct sweep. */
extern const struct argp sweep_argp;

/* The value of an option, such as {"--cpu", SL_DURATION, .max = SL_SECOND}. Exits if it is bad. */
int64_t option_value(struct argp_state *state, const struct sl_setting *about, const char *text);

/* A list such as "gm, gmp": its items, trimmed, without the empty ones. */
struct word_list {
    char **words;
    size_t count;
};

/* Appends the items of `text`, which commas or line ends separate. */
void word_list_add(struct word_list *list, const char *text);
void word_list_free(struct word_list *list);

struct procs_list {
    int procs[SL_MAX_PROCS]; /* ascending, each once */
    size_t count;
};

void procs_list_add(struct procs_list *list, int procs);

/* Adds the P counts of a list such as "1,2,4" or "1 2 4". */
bool procs_list_parse(struct procs_list *list, const char *text, struct sl_error *error);

#endif
