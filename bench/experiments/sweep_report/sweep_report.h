/* What a sweep's report compares, whichever plan or choice of cases it came from. */
#ifndef BENCH_EXPERIMENTS_SWEEP_REPORT_H
#define BENCH_EXPERIMENTS_SWEEP_REPORT_H

#include "analysis/pairs.h"
#include "report/report.h"

/* Where either text is NULL, it is made from the folder's cases. */
void sweep_report_title(struct report *report, const char *title, const char *about);

/* The two parts of a struct report_parts. */
void sweep_report_answers(struct report *report, const struct results *results);
void sweep_report_details(struct report *report, const struct results *results);

/* The answers and tables of --baseline, if the folder has one. They fit any experiment's report. */
void sweep_report_baseline(struct report *report);

/* The comparisons of the summary: those against the baseline, if the folder has one. The caller
 * frees the list. */
struct case_pair *sweep_comparisons(const struct results *results, size_t *count);

#endif
