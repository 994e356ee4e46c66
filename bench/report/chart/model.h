/* What a chart holds, for the files that build it (model.c), scale its axes (axis.c), write it for
 * gnuplot (data.c) and have it drawn (draw.c). */
#ifndef BENCH_CHART_MODEL_H
#define BENCH_CHART_MODEL_H

#include "report/chart.h"

#include <stdio.h>

struct chart_item {
    double x;        /* of a point */
    size_t category; /* of a bar: an index into its panel's categories */
    struct estimate value;
    char *note; /* of a bar, or NULL */
    bool starved, failed;
};

struct chart_series {
    size_t key; /* an index into the chart's keys */
    struct chart_item *items;
    size_t count;
};

/* Labelled straight lines. */
struct chart_rules {
    struct chart_rule {
        double at;
        char *label;
    } * at;
    size_t count;
};

struct chart_texts {
    char **at;
    size_t count;
};

struct chart_panel {
    char *title, *label;
    enum axis_flags flags;
    struct chart_series *series;
    size_t count;
    struct chart_rules levels;
    struct chart_texts categories;
};

struct chart {
    char *script, *name, *title, *subtitle, *caption;
    char *x_label; /* NULL for GOMAXPROCS */
    enum axis_flags x_flags;
    int default_procs; /* to be marked on a GOMAXPROCS axis; 0 for no marks */
    bool default_is_cpus;
    bool svg_only;
    struct chart_rules marks;
    struct chart_texts keys; /* the names of the series, each once */
    struct chart_panel *panels;
    size_t count;
};

void chart_free(struct chart *chart);

/* chart_draw in two halves, between which the caller can work on. */
struct drawing *drawing_start(struct chart *chart, const char *folder);
char *drawing_finish(struct drawing *drawing, struct sl_error *error);

/* The values that an axis must show. */
struct extent {
    double least, least_positive, most;
};

#define NO_EXTENT ((struct extent){INFINITY, INFINITY, -INFINITY})

/* Ignores a value that is not finite. */
void extent_add(struct extent *extent, double value);

enum { MAX_TICKS = 16 };

struct axis {
    double low, high;
    bool is_log;
    enum axis_flags flags;
    double ticks[MAX_TICKS];
    size_t tick_count;
};

struct axis axis_for_values(struct extent extent, enum axis_flags flags);
struct axis axis_for_procs(struct extent extent);

/* The gnuplot commands that set the axis up, as a string constant. `name` is 'x' or 'y'. */
void axis_write(const struct axis *axis, char name, FILE *out);

/* A value in the axis's unit, to three digits. The caller frees it. */
char *axis_value_text(enum axis_flags flags, double value);

/* Writes the data file that the scripts in plot/ load. */
void chart_write_data(const struct chart *chart, FILE *out);

#endif
