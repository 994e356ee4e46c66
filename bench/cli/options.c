/* Options that several commands share, and parsers for option values. */
#include "cli/options.h"

#include "host/quota.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

#define WHITE_SPACE " \t\r\n"

enum {
    KEY_TIME = 0x200,
    KEY_CPUS,
    KEY_CPU_QUOTA,
    KEY_DATA_DIR,
    KEY_FILE,
    KEY_REPS,
    KEY_OUT,
    KEY_RESUME,
};

int64_t option_value(struct argp_state *state, const struct sl_setting *about, const char *text)
{
    int64_t value = 0;
    struct sl_error error;
    if (!sl_value_parse(about, text, &value, &error))
        argp_error(state, "%s", error.text);
    return value;
}

static const char *option_path(struct argp_state *state, const char *option, const char *text)
{
    if (text[0] == '\0')
        argp_error(state, "%s: the path is empty", option);
    return text;
}

static double option_quota(struct argp_state *state, const char *text)
{
    char *end = NULL;
    double quota = strtod(text, &end);
    bool in_range = quota >= QUOTA_MIN_CPUS && quota <= QUOTA_MAX_CPUS;
    if (!in_range || end[strspn(end, WHITE_SPACE)] != '\0')
        argp_error(state, "--cpu-quota: '%s' is not a number of CPUs such as 0.5, in %g..%g", text,
                   QUOTA_MIN_CPUS, QUOTA_MAX_CPUS);
    return quota;
}

static error_t parse_measuring(int key, char *text, struct argp_state *state)
{
    static const struct sl_setting window = {"--time", SL_DURATION, .min = SWEEP_MIN_WINDOW_NS,
                                             .max = SWEEP_MAX_WINDOW_NS};
    static const struct sl_setting cpus = {"--cpus", SL_COUNT, .min = 1, .max = SL_MAX_PROCS};
    struct sample_options *options = state->input;
    switch (key) {
    case KEY_TIME:
        options->window_ns = option_value(state, &window, text);
        return 0;
    case KEY_CPUS:
        options->cpus = (int)option_value(state, &cpus, text);
        return 0;
    case KEY_CPU_QUOTA:
        options->cpu_quota = option_quota(state, text);
        return 0;
    case KEY_DATA_DIR:
        options->data_dir = option_path(state, "--data-dir", text);
        return 0;
    case KEY_FILE:
        options->file = option_path(state, "--file", text);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option measuring_options[] = {
    {"time", KEY_TIME, "DURATION", 0, "Length of the timed window, such as 200ms", 0},
    {"cpus", KEY_CPUS, "N", 0, "Confine samples to N CPUs; this sets the default P count", 0},
    {"cpu-quota", KEY_CPU_QUOTA, "CPUS", 0, "Run samples in a cgroup with this quota, such as 0.5",
     0},
    {"data-dir", KEY_DATA_DIR, "DIR", 0, "Where randread keeps its data file", 0},
    {"file", KEY_FILE, "PATH", 0, "Read this file instead; it is never written", 0},
    {0},
};

const struct argp measuring_argp = {.options = measuring_options, .parser = parse_measuring};

static error_t parse_sweep(int key, char *text, struct argp_state *state)
{
    static const struct sl_setting reps = {"--reps", SL_COUNT, .min = 1, .max = SWEEP_MAX_REPS};
    struct sweep *sweep = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        state->child_inputs[0] = &sweep->options;
        return 0;
    case KEY_REPS:
        sweep->reps = (int)option_value(state, &reps, text);
        return 0;
    case KEY_OUT:
        sweep->out = option_path(state, "--out", text);
        return 0;
    case KEY_RESUME:
        sweep->resume = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp_option sweep_options[] = {
    {"reps", KEY_REPS, "N", 0, "Repetitions of each case; a verdict needs at least 6", 0},
    {"out", KEY_OUT, "DIR", 0, "The results folder (default: a new one under results/)", 0},
    {"resume", KEY_RESUME, NULL, 0, "Finish what was begun in --out, or in results/latest", 0},
    {0},
};

static const struct argp_child sweep_children[] = {{.argp = &measuring_argp}, {0}};

const struct argp sweep_argp = {
    .options = sweep_options, .parser = parse_sweep, .children = sweep_children};

void word_list_add(struct word_list *list, const char *text)
{
    for (text += strspn(text, "," WHITE_SPACE); *text; text += strspn(text, "," WHITE_SPACE)) {
        size_t length = strcspn(text, ",\n");
        while (strchr(WHITE_SPACE, text[length - 1]))
            length--;
        list->words = array_grow(list->words, list->count, sizeof *list->words);
        list->words[list->count++] = must_have(strndup(text, length));
        text += length;
    }
}

void word_list_free(struct word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->words[i]);
    free(list->words);
    *list = (struct word_list){0};
}

void procs_list_add(struct procs_list *list, int procs)
{
    size_t at = 0;
    while (at < list->count && list->procs[at] < procs)
        at++;
    if (at < list->count && list->procs[at] == procs)
        return;
    memmove(&list->procs[at + 1], &list->procs[at], (list->count - at) * sizeof procs);
    list->procs[at] = procs;
    list->count++;
}

bool procs_list_parse(struct procs_list *list, const char *text, struct sl_error *error)
{
    static const struct sl_setting about = {"P count", SL_COUNT, .min = 1, .max = SL_MAX_PROCS};
    AUTO_FREE char *copy = xstrdup(text);
    char *rest = NULL;
    const char *word = strtok_r(copy, "," WHITE_SPACE, &rest);
    if (!word)
        return sl_fail(error, "no P count in '%s'; write a list such as 1,2,4", text);
    for (; word; word = strtok_r(NULL, "," WHITE_SPACE, &rest)) {
        int64_t procs = 0;
        if (!sl_value_parse(&about, word, &procs, error))
            return false;
        procs_list_add(list, (int)procs);
    }
    return true;
}
