/* Writes a chart as the gnuplot variables and data blocks that plot/style.gp describes. Every text
 * goes through put_gnuplot. */
#include "report/chart/model.h"

#include "report/escape.h"
#include "runners/runner.h"
#include "util/alloc.h"
#include "util/text_buffer.h"

#include <math.h>
#include <string.h>

/* In bars' heights: the space that a category's heading takes, and the gap below its bars. */
#define HEADING_ROWS 1.15
#define GAP_ROWS 0.45

#define AUTO_LOG_SPAN 30.0  /* see AXIS_AUTO_LOG */
#define ROOM_FOR_LABEL 1.06 /* above a level, as a factor */

enum { RANKED_STYLES = 8 }; /* the first of plot/style.gp, which go to policies by their rank */

/* gnuplot has no structs, so the list "key" is a count, `keys`, and an array for each member:
 * `key_name`, `key_style`. */
struct list {
    const char *name;
    size_t room, count;
    FILE *out;
};

struct member {
    const char *name;
    double number;
    const char *text; /* NULL for a number */
};

#define NUMBER(name, number)                                                                       \
    {                                                                                              \
        name, (double)(number), NULL                                                               \
    }
#define TEXT(name, text)                                                                           \
    {                                                                                              \
        name, 0, text                                                                              \
    }
#define LIST_ADD(list, ...) list_add(list, (const struct member[]){__VA_ARGS__, TEXT(NULL, NULL)})

static struct list list_start(const char *name, size_t room, FILE *out)
{
    fprintf(out, "\n%ss = 0\n", name);
    return (struct list){name, room, 0, out};
}

static void list_add(struct list *list, const struct member *members)
{
    for (const struct member *member = members; list->count == 0 && member->name; member++)
        fprintf(list->out, "array %s_%s[%zu]\n", list->name, member->name, list->room);
    fprintf(list->out, "%ss = %zu", list->name, ++list->count);
    for (const struct member *member = members; member->name; member++) {
        fprintf(list->out, "; %s_%s[%zu] = ", list->name, member->name, list->count);
        if (member->text)
            put_gnuplot(member->text, list->out);
        else
            fprintf(list->out, "%.6g", member->number);
    }
    putc('\n', list->out);
}

static void write_text(const char *name, const char *text, FILE *out)
{
    fprintf(out, "%s = ", name);
    put_gnuplot(text, out);
    putc('\n', out);
}

enum { SPARE_STYLES = CHART_STYLES - RANKED_STYLES };

/* 0 for a variant, and for a policy that states no rank. */
static int ranked_style(const char *policy)
{
    int rank = strchr(policy, ':') ? 0 : policy_info(policy).rank;
    return rank > 0 && rank <= RANKED_STYLES ? rank : 0;
}

/* Any other policy has a spare style by its place in the folder, so that it keeps it from chart to
 * chart. Words, such as a version, may follow the policy in `name`. */
static int usual_style(const struct chart *chart, const char *name)
{
    AUTO_FREE char *policy = xasprintf("%.*s", (int)strcspn(name, ", "), name);
    int spare = 0;
    for (size_t i = 0; i < chart->policies.count && !ranked_style(policy); i++) {
        if (strcmp(chart->policies.at[i].text, policy) == 0)
            return RANKED_STYLES + 1 + spare % SPARE_STYLES;
        spare += !ranked_style(chart->policies.at[i].text);
    }
    return ranked_style(policy);
}

/* Where a series has no usual style, or that is taken, it gets the first free one: a spare one if
 * possible. */
static void write_keys(const struct chart *chart, FILE *out)
{
    AUTO_FREE int *styles = xcalloc(chart->keys.count + 1, sizeof *styles);
    bool taken[CHART_STYLES + 1] = {true};
    for (size_t i = 0; i < chart->keys.count; i++) {
        int style = usual_style(chart, chart->keys.at[i].text);
        styles[i] = taken[style] ? 0 : style;
        taken[style] = true;
    }
    struct list keys = list_start("key", chart->keys.count, out);
    for (int i = 0, tried = 0; i < (int)chart->keys.count; i++) {
        while (styles[i] == 0) {
            int style = 1 + (RANKED_STYLES + tried++) % CHART_STYLES;
            styles[i] = taken[style] && tried <= CHART_STYLES ? 0 : style;
        }
        LIST_ADD(&keys, TEXT("name", chart->keys.at[i].text), NUMBER("style", styles[i]));
    }
}

static bool has_bars(const struct chart *chart)
{
    return strcmp(chart->script, CHART_BARS) == 0;
}

static struct axis value_axis(const struct chart *chart, size_t panel)
{
    struct extent extent = chart->panels[panel].intervals;
    struct extent medians = chart->panels[panel].medians;
    enum axis_flags flags = chart->panels[panel].flags;
    for (size_t i = 0; i < chart->levels.count; i++) {
        if (chart->levels.at[i].panel != panel)
            continue;
        extent_add(&extent, chart->levels.at[i].at);
        extent_add(&extent, chart->levels.at[i].at * (has_bars(chart) ? 1 : ROOM_FOR_LABEL));
    }
    if ((flags & AXIS_AUTO_LOG) && medians.least > 0 &&
        medians.most > AUTO_LOG_SPAN * medians.least)
        flags |= AXIS_LOG;
    if (has_bars(chart) && (flags & AXIS_RATIO))
        extent_add(&extent, 1);
    else if ((has_bars(chart) || chart->panels[panel].group_count > 0) && (flags & AXIS_LOG))
        extent_add(&extent, extent.least_positive / 2); /* so that the shortest bar shows */
    return axis_for_values(extent, flags);
}

/* Such a value has no point and no upright bar. A starved one has its mark under the axis. */
static bool has_unseen_zero(const struct chart *chart, size_t key)
{
    for (const struct chart_series *s = chart->series; s < chart->series + chart->series_count; s++)
        for (size_t i = 0; s->key == key && i < s->count; i++)
            if (s->items[i].value.median <= 0 && !s->items[i].starved &&
                value_axis(chart, s->panel).is_log)
                return true;
    return false;
}

void chart_mention_zeros(struct chart *chart)
{
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    for (size_t key = 0; !has_bars(chart) && key < chart->keys.count; key++)
        if (has_unseen_zero(chart, key))
            fprintf(buffer.out, ", %s", chart->keys.at[key].text);
    AUTO_FREE char *names = text_buffer_close(&buffer);
    if (names[0])
        chart_caption(chart, "A log scale cannot show zero, so such points are left out for %s.",
                      names + strlen(", "));
}

static double within(const struct axis *axis, double value)
{
    return fmax(axis->low, fmin(value, axis->high));
}

static double base_of_bars(const struct axis *axis)
{
    return within(axis, axis->is_log && (axis->flags & AXIS_RATIO) ? 1 : 0);
}

static void write_panels(const struct chart *chart, FILE *out)
{
    struct list panels = list_start("panel", chart->panel_count, out);
    fprintf(out, "array panel_axis[%zu]\narray panel_rows[%zu]\n", panels.room, panels.room);
    for (size_t p = 0; p < chart->panel_count; p++) {
        struct axis axis = value_axis(chart, p);
        AUTO_FREE char *label =
            xasprintf("%s%s", chart->panels[p].label, axis.is_log ? " (log scale)" : "");
        LIST_ADD(&panels, TEXT("title", chart->panels[p].title), TEXT("label", label),
                 NUMBER("base", base_of_bars(&axis)));
        fprintf(out, "panel_axis[%zu] = ", p + 1);
        axis_write(&axis, has_bars(chart) ? 'x' : 'y', out);
    }
    struct list levels = list_start("level", chart->levels.count, out);
    for (size_t i = 0; i < chart->levels.count; i++) {
        struct chart_label level = chart->levels.at[i];
        LIST_ADD(&levels, NUMBER("panel", level.panel + 1), NUMBER("at", level.at),
                 TEXT("label", level.text));
    }
}

static struct axis x_axis_of(const struct chart *chart)
{
    return chart->x_label ? axis_for_values(chart->x, chart->x_flags) : axis_for_procs(chart->x);
}

static void write_x_axis(const struct chart *chart, FILE *out)
{
    struct axis axis = x_axis_of(chart);
    const char *label = chart->x_label ? chart->x_label : chart->procs_label;
    write_text("\nx_label", label ? label : chart->by_cpus ? "CPUs" : "GOMAXPROCS", out);
    fputs("x_axis = ", out);
    axis_write(&axis, 'x', out);

    size_t usual = chart->x_label ? 0 : COUNT_OF(chart->procs_marks);
    struct list marks = list_start("mark", usual + chart->marks.count, out);
    for (size_t i = 0; i < marks.room; i++) {
        struct chart_label mark = i < usual ? chart->procs_marks[i] : chart->marks.at[i - usual];
        if (mark.text && mark.at == within(&axis, mark.at))
            LIST_ADD(&marks, NUMBER("at", mark.at), TEXT("label", mark.text));
    }
}

/* Marks a series' failed or its starved samples in one row under the x axis. False if it has none.
 */
static bool write_trouble(const struct chart_series *series, bool failed, int row,
                          struct list *troubles)
{
    size_t before = troubles->count;
    for (size_t i = 0; i < series->count; i++)
        if (failed ? series->items[i].failed : series->items[i].starved)
            LIST_ADD(troubles, NUMBER("panel", series->panel + 1), NUMBER("key", series->key + 1),
                     NUMBER("at", series->items[i].x), NUMBER("failed", failed),
                     NUMBER("row", row));
    return troubles->count > before;
}

static void write_points(const struct chart *chart, const struct chart_series *series, FILE *out)
{
    struct axis axis = value_axis(chart, series->panel);
    struct axis x_axis = x_axis_of(chart);
    size_t drawn = 0;
    for (size_t i = 0; i < series->count; i++)
        drawn += !isnan(series->items[i].value.median);
    for (size_t i = 0; i < series->count; i++) {
        struct estimate y = series->items[i].value;
        /* A blank line breaks the line between two points. */
        fprintf(out, "%s%.6g ", i > 0 && drawn < MIN_CURVE_POINTS ? "\n" : "", series->items[i].x);
        if (isnan(y.median) || (axis.is_log && y.median <= 0))
            fputs("NaN NaN NaN\n", out);
        else
            fprintf(out, "%.6g %.6g %.6g \"%s\" %.6g\n", y.median, within(&axis, y.low),
                    within(&axis, y.high), axis_value_words(axis.flags, y.median).text,
                    marker_x(chart, series, &series->items[i], &x_axis, &axis));
    }
    fputs(series->count > 0 ? "\n\n" : "1 NaN NaN NaN\n\n\n", out);
}

static void write_groups(const struct chart *chart, FILE *out)
{
    struct list groups = list_start("group", chart->panel_count * MAX_TICKS, out);
    for (size_t p = 0; p < chart->panel_count; p++)
        for (size_t i = 0; i < chart->panels[p].group_count; i++)
            LIST_ADD(&groups, NUMBER("panel", p + 1), NUMBER("at", i + 1),
                     NUMBER("procs", chart->panels[p].group_procs[i]),
                     NUMBER("bar_width", chart->panels[p].bar_width));
}

static void write_lines(const struct chart *chart, FILE *out)
{
    write_x_axis(chart, out);
    write_groups(chart, out);
    struct list lines = list_start("line", chart->series_count, out);
    struct list troubles = list_start("trouble", 2 * chart->item_count, out);
    for (size_t p = 0, s = 0; p < chart->panel_count; p++) {
        int rows = 0;
        for (; s < chart->series_count && chart->series[s].panel == p; s++) {
            LIST_ADD(&lines, NUMBER("panel", p + 1), NUMBER("key", chart->series[s].key + 1));
            rows += write_trouble(&chart->series[s], false, rows, &troubles);
            rows += write_trouble(&chart->series[s], true, rows, &troubles);
        }
        fprintf(out, "panel_rows[%zu] = %d\n", p + 1, rows);
    }
    fputs("\n# One block for each line: x, median, low, high, label, the marker's x\n$points << "
          "END\n",
          out);
    for (size_t s = 0; s < chart->series_count; s++)
        write_points(chart, &chart->series[s], out);
    fputs("END\n", out);
}

/* Writes a category's bars from `row` down, and returns the row below them. */
static double write_category(const struct chart *chart, size_t category, double row,
                             struct list *bars)
{
    struct axis axis = value_axis(chart, chart->categories.at[category].panel);
    for (const struct chart_series *s = chart->series; s < chart->series + chart->series_count;
         s++) {
        for (size_t i = 0; i < s->count; i++) {
            struct chart_item bar = s->items[i];
            if (bar.category != category)
                continue;
            struct words figure = axis_value_words(axis.flags, bar.value.median);
            if (isnan(bar.value.median))
                bar.value = estimate_of_value(base_of_bars(&axis));
            LIST_ADD(bars, NUMBER("panel", s->panel + 1), NUMBER("key", s->key + 1),
                     NUMBER("row", row + 0.5), NUMBER("value", within(&axis, bar.value.median)),
                     NUMBER("low", within(&axis, bar.value.low)),
                     NUMBER("high", within(&axis, bar.value.high)),
                     TEXT("text", bar.note ? bar.note : figure.text));
            row++;
        }
    }
    return row;
}

static void write_bars(const struct chart *chart, FILE *out)
{
    struct list headings = list_start("heading", chart->categories.count, out);
    struct list bars = list_start("bar", chart->item_count, out);
    for (size_t p = 0, c = 0; p < chart->panel_count; p++) {
        double row = 0; /* from the top of the panel */
        for (; c < chart->categories.count && chart->categories.at[c].panel == p; c++) {
            const char *text = chart->categories.at[c].text;
            LIST_ADD(&headings, NUMBER("panel", p + 1), NUMBER("row", row + HEADING_ROWS / 2),
                     TEXT("text", text));
            row += *text ? HEADING_ROWS : GAP_ROWS;
            row = write_category(chart, c, row, &bars) + GAP_ROWS;
        }
        fprintf(out, "panel_rows[%zu] = %.6g\n", p + 1, fmax(row, 1));
    }
}

void chart_write_data(const struct chart *chart, FILE *out)
{
    fprintf(out, "# To draw this: gnuplot -c plot/%s FOLDER %s > %s.svg\n", chart->script,
            chart->name, chart->name);
    write_text("script", chart->script, out);
    write_text("title", chart->title, out);
    write_text("subtitle", chart->passages[CHART_SUBTITLE], out);
    write_text("caption", chart->passages[CHART_CAPTION], out);
    fprintf(out, "any_starved = %d\nany_failed = %d\n", chart->any_starved, chart->any_failed);
    write_keys(chart, out);
    write_panels(chart, out);
    (has_bars(chart) ? write_bars : write_lines)(chart, out);
}
