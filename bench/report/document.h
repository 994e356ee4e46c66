/* A report in the making: what the sections add to, and the summary and report.html are made of. */
#ifndef BENCH_REPORT_DOCUMENT_H
#define BENCH_REPORT_DOCUMENT_H

#include "report/report.h"
#include "report/workload_view.h"

struct block {
    enum block_kind kind;
    unsigned places;
    char *label, *text; /* plain, as escape.h means it */
    char *fold;         /* if not NULL, the page hides the block behind this title */
    char *anchor;       /* of a section or a heading: its name in links, unique in the page */
    struct table *table;
    struct drawing *drawing; /* of a chart that gnuplot is still working on */
};

struct report {
    const struct results *results;
    char *title, *about; /* or NULL */
    size_t claims_measured, claims_simulated;
    const struct page *page; /* if not NULL, `results` has only its folder */
    struct workload_view *workloads;
    size_t workload_count;
    int base_procs; /* as a workload's, among all cases */
    struct block *blocks;
    size_t count;
    size_t last_chart; /* the index of its block */
    size_t charts_drawn, charts_lost;
    bool has_scenes;          /* the folder has a scenes.html to link to */
    struct sl_error why_lost; /* the first chart that could not be drawn */
};

struct report report_start(const struct results *results);
void report_release(struct report *report);

/* What the contents call a section or a heading. The caller frees it. */
char *block_name(const struct block *block);

/* Hides the block that was added last, until the reader opens it. */
void report_fold(struct report *report, const char *what, const char *details);

/* Waits for the charts before block `end`. One that could not be drawn leaves the page. */
void report_finish_charts(struct report *report, size_t end);

void report_print_summary(const struct report *report, bool has_page, FILE *out);
void report_print_tables(const struct report *report, FILE *out);
void report_write_html(const struct report *report, FILE *out);
void report_write_csv(const struct report *report, FILE *out);       /* a row for each case */
void report_write_benchstat(const struct report *report, FILE *out); /* a line for each ok sample */

#endif
