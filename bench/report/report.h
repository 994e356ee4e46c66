/* Everything that is made from a results folder: summary, tables, charts, exports, report.html. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "report/chart.h"
#include "report/table.h"

enum report_output {
    REPORT_SILENT,  /* only the files */
    REPORT_SUMMARY, /* also one screen on standard output, as at the end of a sweep */
    REPORT_TABLES,  /* also each workload's table, before the summary */
};

/* Writes all reports into the folder. False if it cannot be read or written. A chart that cannot
 * be drawn is only a warning. */
bool report_folder(const char *folder, enum report_output output, struct sl_error *error);

/* A study adds its own part to the report of a folder whose run.json names it:
 *
 *     STUDY_REPORT(dgraph)
 *     {
 *         report_answer(report, "128 Ps against 4", "They read %s as fast.", ...);
 *         report_section(report, "Beside dgraph's figures");
 *         report_chart(report, chart);
 *     }
 *
 * Its answers replace the usual ones, and its sections come before the usual ones. All text is
 * plain: the report escapes and wraps it. */
struct report;

void report_register_study(const char *name,
                           void (*add)(struct report *report, const struct results *results));

#define STUDY_REPORT(name)                                                                         \
    static void report_##name##_study(struct report *report, const struct results *results);       \
    __attribute__((constructor)) static void register_##name##_report(void)                        \
    {                                                                                              \
        report_register_study(#name, report_##name##_study);                                       \
    }                                                                                              \
    static void report_##name##_study(struct report *report, const struct results *results)

/* These two go both into the summary and to the top of report.html. */
void report_answer(struct report *report, const char *topic, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void report_warning(struct report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* These go into report.html, in the order of the calls. They free the table or the chart. */
void report_section(struct report *report, const char *title);
void report_paragraph(struct report *report, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void report_chart(struct report *report, struct chart *chart);
void report_table(struct report *report, struct table *table);

/* As report_table, and the summary shows the table too. */
void report_summary_table(struct report *report, struct table *table);

#endif
