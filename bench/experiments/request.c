/* Writes request.json and resume.json, and merges them with a command that resumes. */
#include "experiments/request.h"

#include "analysis/json_file.h"
#include "runners/command/command.h"
#include "runners/machines.h"
#include "sample/data_file.h"
#include "sweep/folder.h"
#include "sweep/inputs.h"
#include "sweep/outputs.h"
#include "sweep/repeat.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"
#include "util/text_buffer.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

#define PATHS_ATTRIBUTE "user.schedlab.paths"
#define MEMBER(name) offsetof(struct sweep, name), sizeof((struct sweep){0}.name)

static const char *const kinds[] = {"plan", "study", "claim"};

/* The options that are whole numbers of a sweep, where 0 means that one was not given. */
static const struct number {
    struct sl_setting about;
    size_t offset, size;
} numbers[] = {
    {{"reps", SL_COUNT, .max = SWEEP_MAX_REPS}, MEMBER(reps)},
    {{"max-reps", SL_COUNT, .max = SWEEP_MAX_REPS}, MEMBER(max_reps)},
    {{"time", SL_DURATION, .max = SWEEP_MAX_WINDOW_NS}, MEMBER(options.window_ns)},
    {{"idle-spinners", SL_CHOICE, .choices = SPINNER_CHOICES}, MEMBER(options.idle_spinners)},
};

static int64_t number_in(const struct sweep *sweep, const struct number *number)
{
    const void *at = (const char *)sweep + number->offset;
    return number->size == sizeof(int) ? *(const int *)at : *(const int64_t *)at;
}

static void number_set(struct sweep *sweep, const struct number *number, int64_t value)
{
    void *at = (char *)sweep + number->offset;
    if (number->size == sizeof(int))
        *(int *)at = (int)value;
    else
        *(int64_t *)at = value;
}

/* ---- From a request to its options, as text ---- */

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Canonical, sorted and each once. A name that stands for nothing stays as it was typed. */
static json_t *list_text(const struct word_list *list, bool of_workloads)
{
    AUTO_WORDS struct word_list names = {0};
    for (size_t i = 0; i < list->count; i++) {
        const char *word = list->words[i];
        struct bench_case made;
        struct sl_error unknown;
        if (case_make(of_workloads ? word : "yield", of_workloads ? TODAYS_GO : word, 1, &made,
                      &unknown))
            word = of_workloads ? made.workload : made.policy;
        word_list_add(&names, word);
    }
    if (names.count == 0)
        return NULL;
    qsort(names.words, names.count, sizeof *names.words, compare_texts);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || strcmp(names.words[i], names.words[i - 1]) != 0)
            fprintf(buffer.out, "%s%s", i > 0 ? "," : "", names.words[i]);
    AUTO_FREE char *text = text_buffer_close(&buffer);
    return json_from_text(text);
}

static json_t *procs_text(const struct procs_list *list)
{
    char text[SL_MAX_PROCS * sizeof "1024,"] = "";
    for (size_t i = 0; i < list->count; i++)
        if (list->procs[i] == ONE_P_PER_CPU)
            TEXT_APPEND(text, "cpus");
        else
            TEXT_APPEND(text, "%s%d", i > 0 ? "," : "", list->procs[i]);
    return list->count > 0 ? json_string(text) : NULL;
}

static json_t *earlier_log_text(const char *folder)
{
    AUTO_FREE char *log = results_log_path(folder);
    json_auto_t *hash = input_hash(log);
    return json_sprintf("(samples with the hash %s)", log ? json_string_value(hash) : "of none");
}

/* Only those that were given. */
static json_t *options_of(const struct request *request)
{
    const struct sweep *sweep = &request->sweep;
    const struct sample_options *sample = &sweep->options;
    const char *filter = sweep->benchmark.filter;
    json_t *options = must_have(
        json_pack("{so* so* so* so* so* so* ss* so*}", "workloads",
                  request->own_options ? NULL : list_text(&request->workloads, true), "policies",
                  list_text(&request->policies, false), "procs", procs_text(&request->procs),
                  "benchmark_filter", filter ? json_from_text(filter) : NULL, "cpu-quota",
                  sample->cpu_quota > 0 ? json_sprintf("%.15g", sample->cpu_quota) : NULL, "file",
                  sample->file ? json_from_text(basename(sample->file)) : NULL, "data-dir",
                  sample->data_dir ? "PATH" : NULL, "from",
                  request->from ? earlier_log_text(request->from) : NULL));
    for (const struct number *number = numbers; number < numbers + COUNT_OF(numbers); number++) {
        char text[SL_MAX_VALUE];
        sl_value_format(&number->about, number_in(sweep, number), text);
        if (number_in(sweep, number) != 0)
            json_object_set_new(options, number->about.name, json_string(text));
    }
    if (sample->cpus > 0)
        json_object_set_new(options, "cpus",
                            request->cpus.count > 0 ? procs_text(&request->cpus)
                                                    : json_sprintf("%d", sample->cpus));
    if (sample->go_trace)
        json_object_set_new(options, "go-trace", json_from_text(basename(sample->go_trace)));
    if (sample->has_seed)
        json_object_set_new(options, "seed", json_sprintf("%" PRIu64, sample->seed));
    AUTO_WORDS struct word_list baseline = {0};
    word_list_add(&baseline, sweep->baseline ? sweep->baseline : "");
    if (baseline.count > 0)
        json_object_set_new(options, "baseline", list_text(&baseline, false));
    json_object_update(options, request->own_options);
    return options;
}

static void set_full_path(json_t *paths, const char *key, const char *path)
{
    AUTO_FREE char *here = path && path[0] != '/' ? getcwd(NULL, 0) : NULL;
    AUTO_FREE char *full = here ? path_join(here, path) : NULL;
    if (path)
        json_object_set_new(paths, key, json_string(full ? full : path));
}

bool request_keep(const struct settled_request *settled, const char *folder, struct sl_error *error)
{
    const struct request *request = &settled->request;
    json_auto_t *paths = must_have(json_object());
    set_full_path(paths, "file", request->sweep.options.file);
    set_full_path(paths, "go-trace", request->sweep.options.go_trace);
    set_full_path(paths, "data-dir", request->sweep.options.data_dir);
    set_full_path(paths, "from", request->from);
    if (request->sweep.options.program)
        json_object_set(paths, "program", request->sweep.options.program->asked);
    AUTO_FREE char *record_file = path_join(folder, REQUEST_NAME);
    AUTO_FREE char *paths_file = path_join(folder, PATHS_NAME);
    return !settled->record ||
           (folder_make(folder, error) && file_write_json(record_file, settled->record, error) &&
            (json_object_size(paths) == 0 || file_write_json(paths_file, paths, error)));
}

void request_hide_paths(const struct settled_request *settled, const char *folder)
{
    AUTO_FREE char *path = path_join(folder, PATHS_NAME);
    struct sl_error absent;
    AUTO_FREE char *text = settled->record ? file_read(path, 4 * (size_t)PATH_MAX, &absent) : NULL;
    if (!text)
        return;
    /* Where the file system has no attributes, a resume asks for the paths again. */
    setxattr(folder, PATHS_ATTRIBUTE, text, strlen(text), 0);
    unlink(path);
}

/* ---- Resuming ---- */

static json_t *recall_paths(const char *folder)
{
    AUTO_FREE char *path = path_join(folder, PATHS_NAME);
    struct sl_error unread;
    char text[4 * PATH_MAX];
    ssize_t size = getxattr(folder, PATHS_ATTRIBUTE, text, sizeof text);
    return path_exists(path) || size <= 0 ? json_file_load(path, &unread)
                                          : json_loadb(text, (size_t)size, 0, NULL);
}

json_t *request_recall_program(const struct request *request)
{
    json_auto_t *paths =
        request->sweep.resume ? recall_paths(request_resumed_folder(request)) : NULL;
    return json_incref(json_object_get(paths, "program"));
}

/* `sweep --resume` with no --plan finishes whatever the folder holds. */
static bool same_experiment(struct settled_request *settled, const char *kind, const char *name,
                            struct sl_error *error)
{
    const struct experiment *asked = settled->experiment;
    if (strcmp(kinds[asked->kind], kind) == 0 && strcmp(asked->name, name) == 0)
        return true;
    if (asked->kind != EXPERIMENT_PLAN || settled->request.sweep.plan)
        return sl_fail(error, "it holds the %s %s, not %s%s", kind, name,
                       asked->kind == EXPERIMENT_PLAN ? "--plan " : "", asked->name);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i], kind) == 0)
            return (settled->experiment = experiment_named(i, name, error)) != NULL;
    return sl_fail(error, REQUEST_NAME " names no experiment");
}

/* An option that the first command left out may still agree with what the sweep chose. */
static bool sweep_can_judge(const char *option)
{
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (strcmp(numbers[i].about.name, option) == 0)
            return true;
    return strcmp(option, "cpu-quota") == 0 || strcmp(option, "baseline") == 0 ||
           strcmp(option, "cpus") == 0 || strcmp(option, "seed") == 0;
}

static bool options_agree(json_t *then, json_t *now, bool has_sweep, struct sl_error *error)
{
    for (void *at = json_object_iter(now); at; at = json_object_iter_next(now, at)) {
        const char *option = json_object_iter_key(at);
        const char *was = json_text(then, option, NULL);
        const char *is = json_text(now, option, "");
        if (strcmp(option, "reps") == 0 &&
            strtol(is, NULL, 10) >= strtol(was ? was : "0", NULL, 10))
            json_object_set(then, option, json_object_iter_value(at));
        else if (!was && !(has_sweep && sweep_can_judge(option) && !strchr(is, ',')))
            return sl_fail(error, "it was begun without --%s", option);
        else if (was && strcmp(was, is) != 0)
            return sl_fail(error, "it was begun with --%s %s, not %s", option, was, is);
    }
    return true;
}

static bool restore_options(struct settled_request *settled, json_t *options,
                            struct sl_error *error)
{
    struct request *request = &settled->request;
    for (const struct number *number = numbers; number < numbers + COUNT_OF(numbers); number++) {
        const char *text = json_text(options, number->about.name, NULL);
        int64_t value = 0;
        if (text && !sl_value_parse(&number->about, text, &value, error))
            return false;
        number_set(&request->sweep, number, value);
        if (text)
            number_set(&settled->unsettled, number, 0);
    }
    settled->unsettled.reps = request->sweep.reps;
    request->sweep.options.cpu_quota = strtod(json_text(options, "cpu-quota", "0"), NULL);
    if (request->sweep.options.cpu_quota > 0)
        settled->unsettled.options.cpu_quota = 0;
    request->sweep.benchmark.filter = json_text(options, "benchmark_filter", NULL);
    request->sweep.baseline = json_text(options, "baseline", NULL);
    word_list_add(&settled->lists[0], json_text(options, "workloads", ""));
    word_list_add(&settled->lists[1], json_text(options, "policies", ""));
    request->workloads = settled->lists[0].count > 0 ? settled->lists[0] : request->workloads;
    request->policies = settled->lists[1];
    const char *seed = json_text(options, "seed", NULL);
    request->sweep.options.has_seed = seed;
    request->sweep.options.seed = seed ? strtoull(seed, NULL, 10) : 0;
    const char *cpus = json_text(options, "cpus", NULL), *procs = json_text(options, "procs", NULL);
    request->sweep.options.cpus = 0;
    if (cpus)
        settled->unsettled.options.cpus = 0;
    return (!cpus || request_set_cpus(request, cpus, error)) &&
           (!procs || procs_list_parse_or_cpus(&request->procs, procs, error));
}

static bool restore_path(const char *option, const char **path, json_t *options, json_t *paths,
                         struct sl_error *error)
{
    if (!*path && json_object_get(options, option))
        *path = json_text(paths, option, NULL);
    return *path || !json_object_get(options, option) ||
           sl_fail(error, "it was begun with --%s, whose path it no longer has; give that again",
                   option);
}

/* Once the folder's own sweep has begun, nothing is planned from --from any more. */
static bool restore_paths(struct settled_request *settled, json_t *options, bool has_sweep,
                          struct sl_error *error)
{
    struct request *request = &settled->request;
    struct sample_options *sample = &request->sweep.options;
    json_t *paths = settled->paths;
    const char *was = json_object_get(options, "data-dir") ? json_text(paths, "data-dir", "") : "";
    if (sample->data_dir && path_exists(was) && !paths_are_one_file(was, sample->data_dir))
        return sl_fail(error, "it was begun with --data-dir %s, not %s", was, sample->data_dir);
    return restore_path("file", &sample->file, options, paths, error) &&
           restore_path("go-trace", &sample->go_trace, options, paths, error) &&
           restore_path("data-dir", &sample->data_dir, options, paths, error) &&
           (has_sweep || restore_path("from", &request->from, options, paths, error));
}

/* A stage that begins now records the first command, since `--resume` alone would repeat nothing.
 */
static void restore_command(struct settled_request *settled, int reps_before)
{
    struct sweep *sweep = &settled->request.sweep;
    const char *command = json_text(settled->record, "command", NULL);
    if (command && sweep->reps > reps_before)
        json_object_set_new(settled->record, "command",
                            command_with_reps(command, sweep->reps, ""));
    sweep->command = json_text(settled->record, "command", NULL);
}

bool request_reps_fit(const struct experiment *experiment, const struct request *request,
                      struct sl_error *error)
{
    const struct sweep *sweep = &request->sweep;
    int usual = experiment->reps ? experiment->reps : SWEEP_DEFAULT_REPS;
    if (sweep->max_reps == 0 || sweep->max_reps >= (sweep->reps ? sweep->reps : usual))
        return true;
    if (sweep->reps)
        return sl_fail(error, "--max-reps %d is below --reps %d", sweep->max_reps, sweep->reps);
    return sl_fail(error,
                   "--max-reps %d is below the %d repetitions that the %s %s starts with; "
                   "raise it, or give --reps",
                   sweep->max_reps, usual, kinds[experiment->kind], experiment->name);
}

static bool merge(struct settled_request *settled, const char *folder, struct sl_error *error)
{
    json_t *options = json_object_get(settled->record, "options");
    bool has_sweep = folder_has_sweep(folder);
    if (!same_experiment(settled, json_text(settled->record, "kind", "?"),
                         json_text(settled->record, "experiment", "?"), error) ||
        !machine_adopt(json_object_get(settled->record, "machine"),
                       &settled->request.sweep.options.machine, error) ||
        !restore_paths(settled, options, has_sweep, error))
        return false;
    const char *data_dir = settled->request.sweep.options.data_dir;
    AUTO_FREE char *usual = data_dir ? data_folder(NULL, error) : NULL;
    json_auto_t *now = options_of(&settled->request);
    if (usual && paths_are_one_file(usual, data_dir))
        json_object_del(now, "data-dir");
    settled->unsettled = settled->request.sweep;
    int reps_before = (int)strtol(json_text(options, "reps", "0"), NULL, 10);
    if (!options_agree(options, now, has_sweep, error) || !restore_options(settled, options, error))
        return false;
    restore_command(settled, reps_before);
    return request_reps_fit(settled->experiment, &settled->request, error);
}

/* A stage's own folder, or one from an older schedlab. Its run.json decides all. */
static bool accept_bare_sweep(struct settled_request *settled, const char *folder,
                              struct sl_error *error)
{
    const struct experiment *asked = settled->experiment;
    if (!sweep_can_resume(&settled->unsettled, folder, error))
        return false;
    AUTO_FREE char *path = path_join(folder, MANIFEST_NAME);
    json_auto_t *manifest = json_file_load(path, error);
    bool is_plan = asked->kind == EXPERIMENT_PLAN;
    const char *held = json_text(manifest, is_plan ? "plan" : "study", "");
    if ((!is_plan || settled->request.sweep.plan) &&
        strcmp(held, asked->kind == EXPERIMENT_CLAIM ? "claims" : asked->name) != 0)
        return sl_fail(error, "cannot resume '%s': it is no folder of %s", folder, asked->name);
    return !request_chooses_cases(&settled->request) ||
           sl_fail(error,
                   "cannot resume '%s' with a choice of cases, since it has no " REQUEST_NAME,
                   folder);
}

bool request_settle(struct settled_request *settled, const struct experiment *experiment,
                    const struct request *given, const char *folder, struct sl_error *error)
{
    *settled = (struct settled_request){experiment, *given, given->sweep, .record = NULL};
    if (!given->sweep.resume || !folder_can_resume(folder)) {
        json_t *options = options_of(given);
        json_object_update_missing(options, given->own_defaults);
        AUTO_FREE char *command = repeat_command(given->sweep.words);
        settled->record = must_have(json_pack("{ss ss so so}", "kind", kinds[experiment->kind],
                                              "experiment", experiment->name, "command",
                                              json_from_text(command), "options", options));
        if (is_simulated(&given->sweep.options))
            json_object_set_new(settled->record, "machine",
                                machine_to_json(&given->sweep.options.machine));
        return request_reps_fit(experiment, given, error);
    }
    AUTO_FREE char *path = path_join(folder, REQUEST_NAME);
    if (!path_exists(path))
        return accept_bare_sweep(settled, folder, error);
    settled->paths = recall_paths(folder);
    settled->record = json_file_load(path, error);
    return (settled->record && merge(settled, folder, error)) ||
           sl_fail(error, "cannot resume '%s': %s", folder, error->text);
}

void settled_request_free(struct settled_request *settled)
{
    json_decref(settled->record);
    json_decref(settled->paths);
    word_list_free(&settled->lists[0]);
    word_list_free(&settled->lists[1]);
}
