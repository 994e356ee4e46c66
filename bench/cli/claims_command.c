/* schedlab claims: runs the experiments, then judges and prints them. */
#include "cli/options.h"

#include "analysis/json_file.h"
#include "analysis/verdict.h"
#include "experiments/claims_folder.h"
#include "sweep/folder.h"
#include "util/alloc.h"
#include "util/files.h"

#include <string.h>

static struct claim_list claims; /* all of them if none was named */
static bool json, list;

static const struct command_option options[] = {
    {"json", NULL, "Print a list of {id, claim, verdict, evidence, ...}", parse_flag,
     .target = &json},
    {"list", NULL, "Show the claims and their criteria, and measure nothing", parse_flag,
     .target = &list},
    {"from", "DIR", "Redo the verdicts and charts from the samples in DIR", parse_path,
     .target = &request.from},
    {0},
};

static bool add_claim(const struct experiment *claim)
{
    for (size_t i = 0; i < claims.count; i++)
        if (claims.at[i] == claim)
            return true;
    claims.at = array_grow(claims.at, claims.count, sizeof(void *));
    claims.at[claims.count++] = claim;
    return claim != NULL;
}

/* With no ID, a resume is of the claims that were asked for. */
static bool choose_claims(char **arguments, struct sl_error *error)
{
    const char *folder = request_resumed_folder(&request);
    for (size_t i = 0; !arguments[0] && request.sweep.resume && experiment_at(EXPERIMENT_CLAIM, i);
         i++)
        if (claim_was_asked(folder, experiment_at(EXPERIMENT_CLAIM, i)))
            add_claim(experiment_at(EXPERIMENT_CLAIM, i));
    bool all = !arguments[0] && claims.count == 0;
    for (size_t i = 0; all && experiment_at(EXPERIMENT_CLAIM, i); i++)
        add_claim(experiment_at(EXPERIMENT_CLAIM, i));
    for (; *arguments; arguments++) {
        AUTO_WORDS struct word_list ids = {0};
        word_list_add(&ids, *arguments);
        if (ids.count == 0)
            return experiment_named(EXPERIMENT_CLAIM, *arguments, error);
        for (size_t i = 0; i < ids.count; i++)
            if (!add_claim(experiment_named(EXPERIMENT_CLAIM, ids.words[i], error)))
                return false;
    }
    return true;
}

/* Prints entries of claims.json. Under --list they show their criterion in place of evidence. */
static void print_entries(const json_t *entries)
{
    if (json) {
        json_dumpf(entries, stdout, JSON_INDENT(2));
        putchar('\n');
        return;
    }
    size_t counts[VERDICT_COUNT] = {0};
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *verdict = json_text(entry, "verdict", "");
        printf("%s%s%s%s\n  Claim:     %s\n  %-10s %s\n", json_text(entry, "id", ""),
               list ? "" : ": ", verdict, claim_origin(entry).text, json_text(entry, "claim", ""),
               list ? "Criterion:" : "Evidence:",
               json_text(entry, list ? "criterion" : "evidence", ""));
        const json_t *simulation = json_object_get(entry, "simulation");
        if (simulation)
            printf("  Simulated: %s%s. %s\n", json_text(simulation, "verdict", ""),
                   claim_origin(simulation).text, json_text(simulation, "evidence", ""));
        putchar('\n');
        for (enum verdict kind = 0; kind < VERDICT_COUNT; kind++)
            counts[kind] += strcmp(verdict, verdict_name(kind)) == 0;
    }
    if (!list)
        printf("Verdicts: holds %zu, fails %zu, unclear %zu, untestable %zu.\n", counts[HOLDS],
               counts[FAILS], counts[UNCLEAR], counts[UNTESTABLE]);
}

static enum exit_status list_all(void)
{
    json_auto_t *entries = must_have(json_array());
    for (size_t i = 0; i < claims.count; i++)
        json_array_append_new(entries, json_pack("{ss ss ss}", "id", claims.at[i]->name, "claim",
                                                 claims.at[i]->statement, "criterion",
                                                 claims.at[i]->criterion));
    print_entries(entries);
    return EXIT_OK;
}

static enum exit_status judge_all(const char *folder)
{
    struct sl_error error;
    size_t failed_samples = 0;
    json_auto_t *entries = claims_judge(folder, &failed_samples, &error);
    if (!entries)
        return refuse("%s", error.text);
    json_auto_t *chosen = must_have(json_array());
    for (size_t i = 0; i < claims.count; i++)
        for (size_t at = 0; at < json_array_size(entries); at++)
            if (strcmp(json_text(json_array_get(entries, at), "id", ""), claims.at[i]->name) == 0)
                json_array_append(chosen, json_array_get(entries, at));
    if (json_array_size(chosen) == 0)
        return refuse("'%s' does not hold the claim %s", folder, claims.at[0]->name);

    print_entries(chosen);
    if (!report_folder(folder, REPORT_SILENT, &error))
        return refuse("%s", error.text);
    AUTO_FREE char *report = path_join(folder, "report.html");
    fprintf(json ? stderr : stdout, "Charts and criteria: %s\n", report);
    return failed_samples > 0 ? EXIT_FAILED_SAMPLE : EXIT_OK;
}

static enum exit_status run(char **arguments)
{
    struct sl_error error;
    const struct sample_options *given = &request.sweep.options;
    if (!choose_claims(arguments, &error))
        return refuse_usage("%s", error.text);
    if (request.from &&
        (request.out || request.sweep.resume || request.sweep.reps || request.sweep.max_reps ||
         given->window_ns || given->cpus || given->cpu_quota > 0 || given->idle_spinners ||
         given->file || given->data_dir || is_simulated(given) || given->has_seed))
        return refuse_usage("--from measures nothing, so it takes only IDs and --json");
    if (list)
        return list_all();

    const char *out = request.from ? request.from : request.out;
    if (!out && request.sweep.resume && path_exists(LATEST "/claims"))
        out = LATEST;
    if (request.from && !path_exists(out))
        return refuse("there is no folder '%s'", out);
    struct results_folder folder;
    if (!folder_join(&folder, out, &error))
        return refuse("%s", error.text);
    enum exit_status status = EXIT_OK;
    if (!request.from && !claims_check(claims, &request, folder.path, &error))
        status = refuse("%s", error.text);
    if (status == EXIT_OK && !out)
        folder_mark_latest(folder.path);
    if (status == EXIT_OK && !request.from)
        status = claims_measure(claims, &request, folder.path);
    if (status == EXIT_OK)
        status = judge_all(folder.path);
    folder_release(&folder);
    return status;
}

static const struct command claims_command = {
    .name = "claims",
    .summary = "try well-known claims about Go's scheduler on this machine",
    .arguments = "[ID...]",
    .help = "Try well-known claims about Go's scheduler on this machine: those named, or all.\v"
            "Each gets a verdict (holds, fails, unclear or untestable), a line of evidence and a "
            "chart. --out may name the folder of a sweep, whose report.html then shows the claims "
            "too. The exit status is 0 whatever the verdicts, and 1 if a sample failed that was "
            "not meant to.",
    .options = {options, folder_options, round_options, measuring_options},
    .run = run,
};
COMMAND(claims_command);
