/* Puts a folder's report together, and writes its files. */
#include "report/report.h"

#include "report/exports.h"
#include "report/sections/sections.h"
#include "results/json_file.h"
#include "util/alloc.h"
#include "util/files.h"

#include <string.h>

static struct study {
    const char *name;
    void (*add)(struct report *report, const struct results *results);
} * studies;
static size_t study_count;

void report_register_study(const char *name,
                           void (*add)(struct report *report, const struct results *results))
{
    studies = array_grow(studies, study_count, sizeof *studies);
    studies[study_count++] = (struct study){name, add};
}

/* NULL for a plain sweep, and for a study that this binary lacks. */
static const struct study *study_of(const struct results *results)
{
    for (size_t i = 0; i < study_count; i++)
        if (strcmp(studies[i].name, json_text(results->run, "study", "")) == 0)
            return &studies[i];
    return NULL;
}

static void add_sections(struct report *report, const json_t *claims)
{
    const struct results *results = report->results;
    const struct study *study = study_of(results);
    struct survey survey = survey_of(results);
    if (survey.count > 0 && study)
        study->add(report, results);
    if (survey.count > 0 && !study) {
        add_comparisons(report, &survey);
        add_best_procs(report, &survey);
    }
    add_primer(report);
    if (survey.count > 0) {
        add_overview(report, &survey);
        if (!study) {
            add_share_of_best(report, &survey);
            add_peers(report, &survey);
        }
        add_workloads(report, &survey);
    }
    add_claims(report, claims);
    add_setup(report);
    report_finish_charts(report);
    add_warnings(report, &survey, claims != NULL);
    survey_release(&survey);
}

static bool write_export(const struct results *results, const char *name,
                         void (*export)(const struct results *, FILE *), struct sl_error *error)
{
    AUTO_FREE char *path = path_join(results->folder, name);
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    export(results, file.stream);
    return atomic_file_commit(&file, error);
}

static bool write_page(const struct report *report, struct sl_error *error)
{
    AUTO_FREE char *path = path_join(report->results->folder, "report.html");
    struct atomic_file file;
    if (!atomic_file_open(&file, path, error))
        return false;
    report_write_html(report, file.stream);
    return atomic_file_commit(&file, error);
}

static bool write_reports(const struct results *results, const json_t *claims,
                          enum report_output output, struct sl_error *error)
{
    bool only_claims = claims && results->cell_count == 0;
    bool written = only_claims || (write_export(results, "summary.csv", export_csv, error) &&
                                   write_export(results, "benchstat.txt", export_benchstat, error));
    struct report report = {.results = results};
    add_sections(&report, claims);
    written = written && write_page(&report, error);
    /* Even on a full disk, the terminal gets its part. */
    if (output == REPORT_TABLES)
        report_print_tables(&report, stdout);
    if (output != REPORT_SILENT)
        report_print_summary(&report, written, stdout);
    fflush(stdout);
    report_release(&report);
    return written;
}

bool report_folder(const char *folder, enum report_output output, struct sl_error *error)
{
    struct results *results = results_load(folder, error);
    json_t *claims = NULL;
    bool written = results && load_claims(folder, &claims, error) &&
                   write_reports(results, claims, output, error);
    json_decref(claims);
    results_free(results);
    return written;
}
