/* What a chart holds, for the files that build it (model.c), scale its axes (axis.c), write it for
 * gnuplot (data.c) and have it drawn (draw.c). */
#ifndef BENCH_CHART_MODEL_H
#define BENCH_CHART_MODEL_H

#include "analysis/words.h"
#include "report/chart.h"

#include <stdio.h>

/* The values that an axis must show. */
struct extent {
    double least, least_positive, most;
};

#define NO_EXTENT ((struct extent){INFINITY, INFINITY, -INFINITY})

enum { MAX_TICKS = 16 };

struct chart_item {
    double x;        /* of a point */
    size_t category; /* of a bar: an index into the chart's categories */
    struct estimate value;
    const char *note; /* of a bar, or NULL */
    bool starved, failed;
};

struct chart_series {
    size_t panel, key; /* indexes into the chart's panels and keys */
    struct chart_item *items;
    size_t count;
};

struct chart_labels {
    struct chart_label {
        const char *text;
        size_t panel; /* of a level or a category */
        double at;    /* of a level or a mark */
    } * at;
    size_t count;
};

struct chart_panel {
    const char *title, *label;
    enum axis_flags flags;
    struct extent medians, intervals;
    /* Of a panel of upright bars. Its groups stand at x = 1, 2 and so on. */
    double group_procs[MAX_TICKS], bar_width;
    size_t group_count;
};

struct chart {
    const char *script, *name, *title, *passages[CHART_PASSAGES];
    const char *x_label; /* NULL for GOMAXPROCS, or for CPUs */
    bool by_cpus;
    struct chart_labels policies; /* the folder's, from chart_machine */
    enum axis_flags x_flags;
    const char *procs_label; /* what such an axis is called instead, or NULL */
    struct extent x;
    bool svg_only, any_starved, any_failed;
    struct chart_labels keys; /* the names of the series, each once */
    struct chart_labels categories, levels, marks;
    struct chart_label procs_marks[2]; /* of chart_machine; with no text where there is none */
    struct chart_panel *panels;
    struct chart_series *series;
    char **texts; /* owns every text above */
    size_t panel_count, series_count, item_count, text_count;
};

void chart_free(struct chart *chart);

/* Once, when the chart is complete. It moves the items of such panels to their bars' places. */
void chart_group_sparse_panels(struct chart *chart);

/* Likewise. The caption then names each series that has a zero on a logarithmic axis. */
void chart_mention_zeros(struct chart *chart);

/* chart_draw in two halves, between which the caller can work on and `folder` must last. */
struct drawing *drawing_start(struct chart *chart, const char *folder);
char *drawing_finish(struct drawing *drawing, struct sl_error *error);

/* Ignores a value that is not finite. */
void extent_add(struct extent *extent, double value);

struct axis {
    double low, high;
    bool is_log;
    enum axis_flags flags;
    double ticks[MAX_TICKS];
    size_t tick_count;
};

struct axis axis_for_values(struct extent extent, enum axis_flags flags);
struct axis axis_for_procs(struct extent extent);

/* The gnuplot commands that set the axis up, as a string and a line's end. `name` is 'x' or 'y'. */
void axis_write(const struct axis *axis, char name, FILE *out);

/* A value in the axis's unit, to three digits. */
struct words axis_value_words(enum axis_flags flags, double value);

/* Where to draw the marker of an item of CHART_LINES: at its x, or a little to one side. */
double marker_x(const struct chart *chart, const struct chart_series *series,
                const struct chart_item *item, const struct axis *x_axis,
                const struct axis *y_axis);

/* Writes the data file that the scripts in plot/ load. */
void chart_write_data(const struct chart *chart, FILE *out);

#endif
