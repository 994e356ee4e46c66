/* Has gnuplot draw a chart in each of its formats, all at once. */
#include "report/chart/model.h"

#include "util/alloc.h"
#include "util/files.h"
#include "util/prefix.h"
#include "util/process.h"

#include <stdlib.h>
#include <string.h>

static const struct format {
    const char *name, *folder, *suffix;
} formats[] = {
    {"svg", "charts", "svg"},
    {"narrow", "charts/narrow", "svg"}, /* for phones */
    {"png", "charts", "png"},           /* last, since a chart may go without it */
};

static bool write_data(const struct chart *chart, const char *folder, struct sl_error *error)
{
    AUTO_FREE char *data = path_join(folder, "charts/data");
    AUTO_FREE char *narrow = path_join(folder, "charts/narrow");
    AUTO_FREE char *path = xasprintf("%s/%s.dat", data, chart->name);
    struct atomic_file file;
    if (!folder_make(data, error) || !folder_make(narrow, error) ||
        !file_is_ours(path, "# To draw this: gnuplot", error) ||
        !atomic_file_open(&file, path, error))
        return false;
    chart_write_data(chart, file.stream);
    return atomic_file_commit(&file, error);
}

/* gnuplot can take a file name for a command, so it sees none that a user chose: it runs in the
 * results folder and draws on its standard output. */
static bool start_gnuplot(const struct chart *chart, const char *folder, const char *script,
                          const struct format *format, struct process *process,
                          struct sl_error *error)
{
    struct program program = {
        .argv = (const char *const[]){"gnuplot", "-d", "-c", script, ".", chart->name, format->name,
                                      NULL},
        .folder = folder,
        .env = (const char *const[]){"LC_ALL=C.UTF-8", NULL},
    };
    return program_start(&program, process, error);
}

/* Half of gnuplot's SVG is white space, empty groups and attributes that every element repeats.
 * Those attributes move to the outermost group, from which the others inherit them. */
#define STROKE " fill=\"none\" color=\"black\" stroke=\"currentColor\""
#define FONT " font-family=\"sans-serif\""
static const struct {
    const char *from, *to;
} savings[] = {
    {"<g id=\"gnuplot_canvas\">", "<g" STROKE FONT ">"},
    {"<rect x=\"0\" y=\"0\"", "<rect stroke=\"none\""},
    {STROKE, ""},
    {"stroke-width='0.222'", "stroke-width='0.45'"}, /* and open markers are too faint */
    {FONT, ""},
    {" stroke-width=\"1.00\"", ""},
    {" stroke-linecap=\"butt\" stroke-linejoin=\"miter\"", ""},
    {" text-anchor=\"start\"", ""},
    {"<title>Gnuplot</title>", ""},
    {"\t", ""},
};

static void put_lean_svg(const char *svg, FILE *out)
{
    static const char end_of_empty[] = ">\n</g>\n";
    while (*svg) {
        const char *tag_end = starts_with(svg, "<g ") ? strchr(svg, '>') : NULL;
        size_t i = 0;
        while (i < COUNT_OF(savings) && !starts_with(svg, savings[i].from))
            i++;
        if (i < COUNT_OF(savings)) {
            fputs(savings[i].to, out);
            svg += strlen(savings[i].from);
        } else if (tag_end && starts_with(tag_end, end_of_empty)) {
            svg = tag_end + strlen(end_of_empty);
        } else if (!starts_with(svg++, "  ")) {
            putc(svg[-1], out);
        }
    }
}

static bool save(const struct program_result *result, const char *path, bool is_svg,
                 struct sl_error *error)
{
    if (result->status != 0 || result->out_size == 0) {
        size_t length = strlen(result->err);
        while (length > 0 && result->err[length - 1] == '\n')
            length--;
        const char *last_line = memrchr(result->err, '\n', length);
        last_line = last_line ? last_line + 1 : result->err;
        return sl_fail(error, "gnuplot ended with status %d: %.*s", result->status,
                       (int)strcspn(last_line, "\n"), last_line);
    }
    struct atomic_file file;
    if (!file_is_ours(path, is_svg ? "Produced by GNUPLOT" : "\x89PNG", error) ||
        !atomic_file_open(&file, path, error))
        return false;
    if (is_svg)
        put_lean_svg(result->out, file.stream);
    else
        fwrite(result->out, 1, result->out_size, file.stream);
    return atomic_file_commit(&file, error);
}

struct drawing {
    struct chart *chart;
    const char *folder;
    struct process processes[COUNT_OF(formats)];
    size_t wanted, started;
    struct sl_error error; /* why fewer were started than wanted */
};

struct drawing *drawing_start(struct chart *chart, const char *folder)
{
    if (chart->panel_count == 0)
        chart_panel(chart, "", "", 0);
    chart_group_sparse_panels(chart);
    chart_mention_zeros(chart);
    struct drawing *drawing = xcalloc(1, sizeof *drawing);
    *drawing = (struct drawing){chart, .folder = folder};
    drawing->wanted = COUNT_OF(formats) - chart->svg_only;
    AUTO_FREE char *name = path_join("plot", chart->script);
    AUTO_FREE char *script = shipped_path(name);
    if (!script)
        sl_fail(&drawing->error, "cannot find schedlab's own %s", name);
    else if (write_data(chart, folder, &drawing->error))
        while (drawing->started < drawing->wanted &&
               start_gnuplot(chart, folder, script, &formats[drawing->started],
                             &drawing->processes[drawing->started], &drawing->error))
            drawing->started++;
    return drawing;
}

char *drawing_finish(struct drawing *drawing, struct sl_error *error)
{
    bool drawn = drawing->started == drawing->wanted || sl_fail(error, "%s", drawing->error.text);
    for (size_t i = 0; i < drawing->started; i++) {
        struct program_result result = program_wait(&drawing->processes[i]);
        AUTO_FREE char *path = xasprintf("%s/%s/%s.%s", drawing->folder, formats[i].folder,
                                         drawing->chart->name, formats[i].suffix);
        drawn = drawn && save(&result, path, strcmp(formats[i].suffix, "svg") == 0, error);
        program_result_free(&result);
    }
    char *svg = drawn ? xasprintf("charts/%s.svg", drawing->chart->name) : NULL;
    chart_free(drawing->chart);
    free(drawing);
    return svg;
}

char *chart_draw(struct chart *chart, const char *folder, struct sl_error *error)
{
    return drawing_finish(drawing_start(chart, folder), error);
}
