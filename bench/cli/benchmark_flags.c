/* Checks the --benchmark_* flags here, because the library answers a bad one with status 0. */
#include "cli/benchmark_flags.h"

#include "cli/options.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    KEY_FILTER = 0x300,
    KEY_LIST_TESTS,
    KEY_REPETITIONS,
    KEY_MIN_TIME,
    KEY_INTERLEAVING,
    KEY_FORMAT,
    KEY_OUT,
    KEY_OUT_FORMAT,
    KEY_DISPLAY_AGGREGATES,
    KEY_REPORT_AGGREGATES,
    KEY_TIME_UNIT,
    KEY_CONTEXT,
    KEY_COLOR,
    KEY_TABULAR,
    KEY_WARMUP,
    KEY_PERF_COUNTERS,
};

static const struct argp_option options[] = {
    {"benchmark_filter", KEY_FILTER, "REGEX", 0, "Only cases whose name matches, such as /P:4/", 0},
    {"benchmark_list_tests", KEY_LIST_TESTS, "BOOL", OPTION_ARG_OPTIONAL,
     "Print the names of the cases, and measure nothing", 0},
    {"benchmark_repetitions", KEY_REPETITIONS, "N", 0, "The same as --reps", 0},
    {"benchmark_min_time", KEY_MIN_TIME, "SECONDS", 0, "The same as --time", 0},
    {"benchmark_enable_random_interleaving", KEY_INTERLEAVING, "BOOL", OPTION_ARG_OPTIONAL,
     "Shuffle the samples (default: true)", 0},
    {"benchmark_format", KEY_FORMAT, "FORMAT", 0, "Print console, json or csv, not the summary", 0},
    {"benchmark_out", KEY_OUT, "FILE", 0, "Write one more report", 0},
    {"benchmark_out_format", KEY_OUT_FORMAT, "FORMAT", 0, "Its format (default: json)", 0},
    {"benchmark_display_aggregates_only", KEY_DISPLAY_AGGREGATES, "BOOL", OPTION_ARG_OPTIONAL,
     "Print only means, medians and deviations", 0},
    {"benchmark_report_aggregates_only", KEY_REPORT_AGGREGATES, "BOOL", OPTION_ARG_OPTIONAL,
     "The same, also for --benchmark_out", 0},
    {"benchmark_time_unit", KEY_TIME_UNIT, "UNIT", 0, "ns, us, ms or s", 0},
    {"benchmark_context", KEY_CONTEXT, "KEY=VALUE,...", 0, "Facts to add to these reports", 0},
    {"benchmark_color", KEY_COLOR, "BOOL", 0, "Colour the console report; also takes auto", 0},
    {"benchmark_counters_tabular", KEY_TABULAR, "BOOL", OPTION_ARG_OPTIONAL,
     "Give its counters columns", 0},
    {"benchmark_min_warmup_time", KEY_WARMUP, "SECONDS", OPTION_HIDDEN, NULL, 0},
    {"benchmark_perf_counters", KEY_PERF_COUNTERS, "LIST", OPTION_HIDDEN, NULL, 0},
    {0},
};

static int64_t flag_value(struct argp_state *state, int key, struct sl_setting about,
                          const char *text)
{
    AUTO_FREE char *name = xasprintf("--%s", options[key - KEY_FILTER].name);
    about.name = name;
    return option_value(state, &about, text);
}

static int64_t flag_choice(struct argp_state *state, int key, const char *choices, const char *text)
{
    return flag_value(state, key, (struct sl_setting){.kind = SL_CHOICE, .choices = choices}, text);
}

static bool flag_truth(struct argp_state *state, int key, const char *text)
{
    return !text || flag_choice(state, key, "false|true|0|1|no|yes|off|on", text) % 2 == 1;
}

static enum gbench_format flag_format(struct argp_state *state, int key, const char *text)
{
    return GBENCH_CONSOLE + flag_choice(state, key, "console|json|csv", text);
}

/* The library takes bare seconds. */
static int64_t flag_window(struct argp_state *state, const char *text)
{
    bool has_unit = text[strspn(text, "0123456789. ")] != '\0';
    AUTO_FREE char *duration = xasprintf("%s%s", text, has_unit ? "" : "s");
    struct sl_setting about = {
        .kind = SL_DURATION, .min = SWEEP_MIN_WINDOW_NS, .max = SWEEP_MAX_WINDOW_NS};
    return flag_value(state, KEY_MIN_TIME, about, duration);
}

static const char *flag_context(struct argp_state *state, const char *text)
{
    AUTO_FREE char *copy = xstrdup(text);
    for (char *rest = copy; rest;) {
        const char *pair = strsep(&rest, ",");
        const char *equals = strchr(pair, '=');
        if (!equals || equals == pair || equals != strrchr(pair, '='))
            argp_error(state, "--benchmark_context: '%s' is not KEY=VALUE", pair);
    }
    return text;
}

static error_t parse_flag(int key, char *text, struct argp_state *state)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    static const struct sl_setting reps = {.kind = SL_COUNT, .min = 1, .max = SWEEP_MAX_REPS};
    struct sweep *sweep = state->input;
    struct gbench_flags *flags = &sweep->benchmark;
    switch (key) {
    case KEY_FILTER:
        flags->filter = text;
        return 0;
    case KEY_LIST_TESTS:
        flags->list_tests = flag_truth(state, key, text);
        return 0;
    case KEY_REPETITIONS:
        sweep->reps = (int)flag_value(state, key, reps, text);
        return 0;
    case KEY_MIN_TIME:
        sweep->options.window_ns = flag_window(state, text);
        return 0;
    case KEY_INTERLEAVING:
        flags->no_interleaving = !flag_truth(state, key, text);
        return 0;
    case KEY_FORMAT:
        flags->format = flag_format(state, key, text);
        return 0;
    case KEY_OUT:
        flags->out = text;
        return 0;
    case KEY_OUT_FORMAT:
        flags->out_format = flag_format(state, key, text);
        return 0;
    case KEY_DISPLAY_AGGREGATES:
        flags->display_aggregates_only = flag_truth(state, key, text);
        return 0;
    case KEY_REPORT_AGGREGATES:
        flags->report_aggregates_only = flag_truth(state, key, text);
        return 0;
    case KEY_TIME_UNIT:
        flags->time_unit = units[flag_choice(state, key, "ns|us|ms|s", text)];
        return 0;
    case KEY_CONTEXT:
        flags->context = flag_context(state, text);
        return 0;
    case KEY_COLOR:
        flags->color =
            strcasecmp(text, "auto") == 0 ? isatty(STDOUT_FILENO) : flag_truth(state, key, text);
        return 0;
    case KEY_TABULAR:
        flags->counters_tabular = flag_truth(state, key, text);
        return 0;
    case KEY_WARMUP:
    case KEY_PERF_COUNTERS:
        argp_error(state, "--%s does not apply: each sample warms up and runs in its own process",
                   options[key - KEY_FILTER].name);
        return EINVAL;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp benchmark_flags_argp = {.options = options, .parser = parse_flag};
