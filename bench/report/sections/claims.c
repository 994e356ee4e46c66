/* The verdicts that `schedlab claims` left in claims.json. */
#include "report/sections/sections.h"

#include "analysis/json_file.h"
#include "util/alloc.h"
#include "util/files.h"

#include <string.h>

bool load_claims(const char *folder, json_t **claims, struct sl_error *error)
{
    AUTO_FREE char *path = path_join(folder, "claims.json");
    if (!path_exists(path))
        return true;
    *claims = json_file_load(path, error);
    return *claims && (json_is_array(*claims) ||
                       sl_fail(error, "%s, line 1: the file must hold a list of claims", path));
}

static size_t count_with(const json_t *claims, const char *verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(claims); i++)
        count += strcmp(json_text(json_array_get(claims, i), "verdict", ""), verdict) == 0;
    return count;
}

struct words claim_origin(const json_t *entry)
{
    const char *machine = json_text(entry, "machine", NULL);
    double cpus = json_figure(entry, "cpus");
    return machine ? words_of(" on a simulated %s with %.0f CPU%s", machine, cpus, plural(cpus))
                   : (struct words){""};
}

static void add_evidence(struct report *report, const json_t *entry)
{
    if (claim_origin(entry).text[0])
        report_paragraph(report, "Verdict%s: %s. %s", claim_origin(entry).text,
                         json_text(entry, "verdict", "unclear"), json_text(entry, "evidence", ""));
    else
        report_paragraph(report, "%s", json_text(entry, "evidence", ""));
    if (json_text(entry, "chart", NULL))
        report_add(report, BLOCK_CHART, IN_PAGE, json_text(entry, "chart", ""), "%s",
                   json_text(entry, "claim", ""));
}

/* Such as "unclear; holds on a simulated graviton3 with 16 CPUs". The caller frees it. */
static char *verdicts_of(const json_t *claim)
{
    const json_t *simulation = json_object_get(claim, "simulation");
    return xasprintf("%s%s%s%s%s", json_text(claim, "verdict", "unclear"), claim_origin(claim).text,
                     simulation ? "; " : "", json_text(simulation, "verdict", ""),
                     claim_origin(simulation).text);
}

static void add_claim(struct report *report, const json_t *claim)
{
    AUTO_FREE char *verdicts = verdicts_of(claim);
    report_add(report, BLOCK_HEADING, IN_PAGE, verdicts, "%s: %s", json_text(claim, "id", "?"),
               json_text(claim, "claim", ""));
    if (json_text(claim, "criterion", NULL))
        report_paragraph(report, "Criterion: %s", json_text(claim, "criterion", ""));
    add_evidence(report, claim);
    if (json_object_get(claim, "simulation"))
        add_evidence(report, json_object_get(claim, "simulation"));
}

/* A folder's claims can come from several commands. */
static const char *all_origin(const struct report *report)
{
    if (report->claims_simulated == 0)
        return "";
    return report->claims_measured > 0 ? ", some of them simulated" : ", all simulated";
}

void add_claims(struct report *report, const json_t *claims)
{
    if (json_array_size(claims) == 0)
        return;
    for (size_t i = 0; i < json_array_size(claims); i++)
        report->claims_simulated += json_object_get(json_array_get(claims, i), "machine") != NULL;
    report->claims_measured = json_array_size(claims) - report->claims_simulated;
    if (!report->title)
        report_title(report, "Claims about Go's scheduler",
                     "This page sets what people say about Go's scheduler against experiments.");
    report_answer(report, "Common claims",
                  "%zu tried%s. Holds: %zu. Fails: %zu. Unclear: %zu. Cannot be tested here: %zu.",
                  json_array_size(claims), all_origin(report), count_with(claims, "holds"),
                  count_with(claims, "fails"), count_with(claims, "unclear"),
                  count_with(claims, "untestable"));
    report_section(report, "Claims");
    report_paragraph(report, "Each is something that people say about Go's scheduler, tried as an "
                             "experiment. The verdict is computed from its samples.");
    struct table *table = table_new();
    table_texts(table, "id", "verdict", "claim", NULL);
    for (size_t i = 0; i < json_array_size(claims); i++) {
        const json_t *claim = json_array_get(claims, i);
        AUTO_FREE char *verdicts = verdicts_of(claim);
        table_texts(table, json_text(claim, "id", "?"), verdicts, json_text(claim, "claim", ""),
                    NULL);
    }
    report_add_table(report, IN_TABLES, table);
    for (size_t i = 0; i < json_array_size(claims); i++)
        add_claim(report, json_array_get(claims, i));
}
