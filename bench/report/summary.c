/* Prints a report on the terminal. */
#include "report/document.h"

#include "report/escape.h"
#include "util/alloc.h"
#include "util/files.h"

#include <string.h>

enum {
    SCREEN_COLUMNS = 88,
    MAX_WARNINGS_SHOWN = 5, /* the summary is one screen; report.html has the rest */
};

static void print_wrapped(const char *text, FILE *out)
{
    static const char indent[] = "  ";
    size_t column = 0;
    while (*text) {
        AUTO_FREE char *word = xasprintf("%.*s", (int)strcspn(text, " "), text);
        if (column > 0 && column + 1 + plain_width(word) > SCREEN_COLUMNS) {
            fprintf(out, "\n%s", indent);
            column = strlen(indent);
        } else if (column > 0) {
            putc(' ', out);
            column++;
        }
        fputs(word, out);
        column += plain_width(word);
        text += strlen(word);
        text += strspn(text, " ");
    }
    putc('\n', out);
}

static void print_block(const struct block *block, FILE *out)
{
    if (block->table) {
        table_print(block->table, out);
        putc('\n', out);
        return;
    }
    const char *label = block->kind == BLOCK_WARNING ? "Warning" : block->label;
    AUTO_FREE char *line = xasprintf("%s%s%s", label ? label : "", label ? ": " : "", block->text);
    print_wrapped(line, out);
}

void report_print_tables(const struct report *report, FILE *out)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->blocks[i].places & IN_TABLES)
            print_block(&report->blocks[i], out);
}

void report_print_summary(const struct report *report, bool has_page, FILE *out)
{
    const struct block *end = report->blocks + report->count;
    for (const struct block *block = report->blocks; block < end; block++)
        if ((block->places & IN_SUMMARY) && block->kind != BLOCK_WARNING)
            print_block(block, out);
    size_t warnings = 0;
    for (const struct block *block = report->blocks; block < end; block++)
        if ((block->places & IN_SUMMARY) && block->kind == BLOCK_WARNING &&
            warnings++ < MAX_WARNINGS_SHOWN)
            print_block(block, out);
    if (warnings > MAX_WARNINGS_SHOWN)
        fprintf(out, "The report has %zu more warnings.\n", warnings - MAX_WARNINGS_SHOWN);

    AUTO_FREE char *folder = plain_format("%s", report->results->folder);
    AUTO_FREE char *charts = path_join(folder, "charts/");
    AUTO_FREE char *page = path_join(folder, "report.html");
    if (report->charts_drawn > 0)
        fprintf(out, "Charts: %s\n", charts);
    if (has_page)
        fprintf(out, "Report: %s\n", page);
}
