/* Writes a chart as the gnuplot variables and data blocks that plot/style.gp describes. Every text
 * goes through put_gnuplot. */
#include "report/chart/model.h"

#include "report/escape.h"
#include "util/alloc.h"

#include <math.h>
#include <string.h>

/* In bars' heights: the space that a category's heading takes, and the gap below its bars. */
#define HEADING_ROWS 1.15
#define GAP_ROWS 0.45

#define AUTO_LOG_SPAN 30.0  /* see AXIS_AUTO_LOG */
#define ROOM_FOR_LABEL 1.06 /* above a level, as a factor */

/* gnuplot has no empty array, so each gets a spare place. */
static void declare(const char *list, size_t count, const char *members, FILE *out)
{
    fprintf(out, "\n%ss = %zu\n", list, count);
    for (const char *member = members; *member;) {
        int length = (int)strcspn(member, " ");
        fprintf(out, "array %s_%.*s[%zu]\n", list, length, member, count + 1);
        member += length + (member[length] == ' ');
    }
}

static void set_text(const char *array, size_t index, const char *text, FILE *out)
{
    fprintf(out, "%s[%zu] = ", array, index + 1);
    put_gnuplot(text, out);
    putc('\n', out);
}

static void set_number(const char *array, size_t index, double number, FILE *out)
{
    fprintf(out, "%s[%zu] = %.6g\n", array, index + 1, number);
}

static void set_axis(size_t index, const struct axis *axis, char name, FILE *out)
{
    fprintf(out, "panel_axis[%zu] = ", index + 1);
    axis_write(axis, name, out);
    putc('\n', out);
}

static void write_text(const char *name, const char *text, FILE *out)
{
    fprintf(out, "%s = ", name);
    put_gnuplot(text, out);
    putc('\n', out);
}

static const char *const styled_names[] = {"gm", "gmp",         "gmp-runnext", "adaptive",
                                           "go", "boost-fiber", "threads"};

/* The place of the name's own style, or -1. Words may follow the name: "go 1.19". */
static int own_style(const char *name)
{
    size_t length = strcspn(name, " ");
    for (size_t i = 0; i < COUNT_OF(styled_names); i++)
        if (strlen(styled_names[i]) == length && strncmp(name, styled_names[i], length) == 0)
            return (int)i;
    return -1;
}

static void write_keys(const struct chart *chart, FILE *out)
{
    declare("key", chart->keys.count, "name style", out);
    bool taken[COUNT_OF(styled_names)] = {false};
    size_t others = 0;
    for (size_t i = 0; i < chart->keys.count; i++) {
        int style = own_style(chart->keys.at[i]);
        if (style >= 0 && !taken[style])
            taken[style] = true;
        else
            style = (int)(COUNT_OF(taken) + others++ % (CHART_STYLES - COUNT_OF(taken)));
        set_text("key_name", i, chart->keys.at[i], out);
        set_number("key_style", i, style + 1, out);
    }
}

static struct axis value_axis(const struct chart_panel *panel, bool is_bars)
{
    struct extent extent = NO_EXTENT;
    struct extent medians = NO_EXTENT;
    for (size_t s = 0; s < panel->count; s++) {
        for (size_t i = 0; i < panel->series[s].count; i++) {
            struct estimate value = panel->series[s].items[i].value;
            extent_add(&medians, value.median);
            extent_add(&extent, value.median);
            extent_add(&extent, value.high);
            if (value.low != 0)
                extent_add(&extent, value.low);
        }
    }
    for (size_t i = 0; i < panel->levels.count; i++) {
        extent_add(&extent, panel->levels.at[i].at);
        if (!is_bars)
            extent_add(&extent, panel->levels.at[i].at * ROOM_FOR_LABEL);
    }
    enum axis_flags flags = panel->flags;
    if ((flags & AXIS_AUTO_LOG) && medians.least > 0 &&
        medians.most > AUTO_LOG_SPAN * medians.least)
        flags |= AXIS_LOG;
    if (is_bars && (flags & AXIS_RATIO))
        extent_add(&extent, 1);
    else if (is_bars && (flags & AXIS_LOG))
        extent_add(&extent, extent.least_positive / 2); /* so that the shortest bar shows */
    return axis_for_values(extent, flags);
}

static double within(const struct axis *axis, double value)
{
    return fmax(axis->low, fmin(value, axis->high));
}

static void write_panels(const struct chart *chart, bool is_bars, FILE *out)
{
    size_t level_count = 0;
    declare("panel", chart->count, "title label axis base rows", out);
    for (size_t p = 0; p < chart->count; p++) {
        const struct chart_panel *panel = &chart->panels[p];
        struct axis axis = value_axis(panel, is_bars);
        AUTO_FREE char *label = xasprintf("%s%s", panel->label, axis.is_log ? " (log scale)" : "");
        set_text("panel_title", p, panel->title, out);
        set_text("panel_label", p, label, out);
        set_axis(p, &axis, is_bars ? 'x' : 'y', out);
        level_count += panel->levels.count;
    }
    declare("level", level_count, "panel at label", out);
    for (size_t p = 0, index = 0; p < chart->count; p++) {
        for (size_t i = 0; i < chart->panels[p].levels.count; i++, index++) {
            set_number("level_panel", index, (double)p + 1, out);
            set_number("level_at", index, chart->panels[p].levels.at[i].at, out);
            set_text("level_label", index, chart->panels[p].levels.at[i].label, out);
        }
    }
}

struct item_counts {
    size_t series, items, starved, failed;
    struct extent x;
};

static struct item_counts count_items(const struct chart *chart)
{
    struct item_counts counts = {.x = NO_EXTENT};
    for (const struct chart_panel *p = chart->panels; p < chart->panels + chart->count; p++) {
        counts.series += p->count;
        for (size_t s = 0; s < p->count; s++) {
            counts.items += p->series[s].count;
            for (size_t i = 0; i < p->series[s].count; i++) {
                counts.starved += p->series[s].items[i].starved;
                counts.failed += p->series[s].items[i].failed;
                extent_add(&counts.x, p->series[s].items[i].x);
            }
        }
    }
    return counts;
}

static void write_x_axis(const struct chart *chart, struct extent extent, FILE *out)
{
    for (size_t i = 0; i < chart->marks.count; i++)
        extent_add(&extent, chart->marks.at[i].at);
    struct axis axis =
        chart->x_label ? axis_for_values(extent, chart->x_flags) : axis_for_procs(extent);
    write_text("\nx_label", chart->x_label ? chart->x_label : "GOMAXPROCS", out);
    fputs("x_axis = ", out);
    axis_write(&axis, 'x', out);

    int procs = chart->x_label ? 0 : chart->default_procs;
    AUTO_FREE char *label = chart->default_is_cpus
                                ? xasprintf("%d CPU%s", procs, procs == 1 ? "" : "s")
                                : xasprintf("default: %d", procs);
    const struct chart_rule usual[] = {{procs, label}, {MARKED_PROCS, "dgraph's 128"}};
    size_t usual_count = procs == 0 ? 0 : 2 - (procs == MARKED_PROCS);
    size_t shown = 0;
    declare("mark", chart->marks.count + usual_count, "at label", out);
    for (size_t i = 0; i < chart->marks.count + usual_count; i++) {
        const struct chart_rule *mark =
            i < usual_count ? &usual[i] : &chart->marks.at[i - usual_count];
        if (mark->at != within(&axis, mark->at))
            continue;
        set_number("mark_at", shown, mark->at, out);
        set_text("mark_label", shown++, mark->label, out);
    }
    fprintf(out, "marks = %zu\n", shown);
}

static void write_line(const struct chart_series *series, const struct axis *axis, FILE *out)
{
    for (size_t i = 0; i < series->count; i++) {
        struct estimate y = series->items[i].value;
        fprintf(out, "%.6g ", series->items[i].x);
        if (isnan(y.median) || (axis->is_log && y.median <= 0))
            fputs("NaN NaN NaN\n", out);
        else
            fprintf(out, "%.6g %.6g %.6g\n", y.median, within(axis, y.low), within(axis, y.high));
    }
    fputs(series->count > 0 ? "\n\n" : "1 NaN NaN NaN\n\n\n", out);
}

/* The marks of failed or of starved samples, under the x axis. Each series has a row for each. */
static void write_trouble(const struct chart_panel *panel, size_t panel_index, size_t *written,
                          FILE *out)
{
    int rows = 0;
    for (size_t pass = 0; pass < 2 * panel->count; pass++) {
        const struct chart_series *series = &panel->series[pass / 2];
        bool failed = pass % 2;
        size_t before = *written;
        for (size_t i = 0; i < series->count; i++) {
            if (!(failed ? series->items[i].failed : series->items[i].starved))
                continue;
            set_number("trouble_panel", *written, (double)panel_index + 1, out);
            set_number("trouble_key", *written, (double)series->key + 1, out);
            set_number("trouble_at", *written, series->items[i].x, out);
            set_number("trouble_failed", *written, failed, out);
            set_number("trouble_row", (*written)++, rows, out);
        }
        rows += *written > before;
    }
    set_number("panel_rows", panel_index, rows, out);
}

static void write_lines(const struct chart *chart, struct item_counts counts, FILE *out)
{
    write_x_axis(chart, counts.x, out);
    declare("line", counts.series, "panel key", out);
    for (size_t p = 0, index = 0; p < chart->count; p++) {
        for (size_t s = 0; s < chart->panels[p].count; s++, index++) {
            set_number("line_panel", index, (double)p + 1, out);
            set_number("line_key", index, (double)chart->panels[p].series[s].key + 1, out);
        }
    }
    declare("trouble", counts.starved + counts.failed, "panel key at failed row", out);
    for (size_t p = 0, written = 0; p < chart->count; p++)
        write_trouble(&chart->panels[p], p, &written, out);
    fputs("\n# One block for each line: x, median, low, high\n$points << END\n", out);
    for (size_t p = 0; p < chart->count; p++) {
        struct axis axis = value_axis(&chart->panels[p], false);
        for (size_t s = 0; s < chart->panels[p].count; s++)
            write_line(&chart->panels[p].series[s], &axis, out);
    }
    fputs("END\n", out);
}

struct bar_cursor {
    size_t panel, bar, heading;
    double row; /* from the top of the panel */
    double base;
    struct axis axis;
};

static void write_bar(const struct chart_item *item, size_t key, struct bar_cursor *at, FILE *out)
{
    struct estimate value = item->value;
    AUTO_FREE char *figure = axis_value_text(at->axis.flags, value.median);
    set_text("bar_text", at->bar, item->note ? item->note : figure, out);
    if (isnan(value.median))
        value = estimate_of_value(at->base);
    size_t n = ++at->bar;
    fprintf(out, "bar_panel[%zu] = %zu; bar_key[%zu] = %zu; bar_row[%zu] = %g\n", n, at->panel + 1,
            n, key + 1, n, at->row + 0.5);
    fprintf(out, "bar_value[%zu] = %.6g; bar_low[%zu] = %.6g; bar_high[%zu] = %.6g\n", n,
            within(&at->axis, value.median), n, within(&at->axis, value.low), n,
            within(&at->axis, value.high));
    at->row++;
}

static void write_category(const struct chart_panel *panel, size_t category, struct bar_cursor *at,
                           FILE *out)
{
    set_number("heading_panel", at->heading, (double)at->panel + 1, out);
    set_number("heading_row", at->heading, at->row + HEADING_ROWS / 2, out);
    set_text("heading_text", at->heading++, panel->categories.at[category], out);
    at->row += *panel->categories.at[category] ? HEADING_ROWS : GAP_ROWS;
    for (size_t s = 0; s < panel->count; s++)
        for (size_t i = 0; i < panel->series[s].count; i++)
            if (panel->series[s].items[i].category == category)
                write_bar(&panel->series[s].items[i], panel->series[s].key, at, out);
    at->row += GAP_ROWS;
}

static void write_bars(const struct chart *chart, struct item_counts counts, FILE *out)
{
    size_t heading_count = 0;
    for (size_t p = 0; p < chart->count; p++)
        heading_count += chart->panels[p].categories.count;
    declare("heading", heading_count, "panel row text", out);
    declare("bar", counts.items, "panel key row value low high text", out);
    struct bar_cursor at = {0};
    for (; at.panel < chart->count; at.panel++) {
        const struct chart_panel *panel = &chart->panels[at.panel];
        at.axis = value_axis(panel, true);
        at.base = within(&at.axis, at.axis.is_log && (panel->flags & AXIS_RATIO) ? 1 : 0);
        at.row = 0;
        for (size_t category = 0; category < panel->categories.count; category++)
            write_category(panel, category, &at, out);
        set_number("panel_base", at.panel, at.base, out);
        set_number("panel_rows", at.panel, fmax(at.row, 1), out);
    }
}

void chart_write_data(const struct chart *chart, FILE *out)
{
    bool is_bars = strcmp(chart->script, CHART_BARS) == 0;
    struct item_counts counts = count_items(chart);
    fprintf(out, "# To draw this: gnuplot -c plot/%s FOLDER %s > %s.svg\n", chart->script,
            chart->name, chart->name);
    write_text("script", chart->script, out);
    write_text("title", chart->title, out);
    write_text("subtitle", chart->subtitle, out);
    write_text("caption", chart->caption, out);
    fprintf(out, "any_starved = %d\nany_failed = %d\n", counts.starved > 0, counts.failed > 0);
    write_keys(chart, out);
    write_panels(chart, is_bars, out);
    if (is_bars)
        write_bars(chart, counts, out);
    else
        write_lines(chart, counts, out);
}
