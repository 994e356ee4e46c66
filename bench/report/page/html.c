/* Writes report.html: one file with no script. A reader first gets the contents and the answers;
 * the sections follow, with their details folded. A link points inside a fold, since a browser
 * then opens it. */
#include "report/page/page.h"

#include "analysis/json_file.h"
#include "report/escape.h"
#include "report/machine.h"
#include "util/alloc.h"

#include <string.h>

enum {
    OPEN_ANSWERS = 3,      /* the later ones are folded, unless only one would be */
    MAX_OPEN_HEADINGS = 2, /* a section with more folds each of them */
};

#define WAY_BACK "<a class=\"back\" href=\"#top\">&uarr; Back to the contents</a>\n"

/* The blocks from `first` up to, but not including, `end`. */
struct span {
    const struct block *first, *end;
};

static void put_between(const char *before, const char *text, const char *after, FILE *out)
{
    fputs(before, out);
    put_html(text, out);
    fputs(after, out);
}

static bool is_shown(const struct block *block, enum block_kind kind)
{
    return block->kind == kind && (block->places & IN_PAGE);
}

static size_t count_of(struct span span, enum block_kind kind)
{
    size_t count = 0;
    for (const struct block *block = span.first; block < span.end; block++)
        count += is_shown(block, kind);
    return count;
}

/* What follows a section's or a heading's block, up to the next of its kind. */
static struct span span_under(const struct block *title, struct span within)
{
    const struct block *end = title + 1;
    while (end < within.end && end->kind != title->kind)
        end++;
    return (struct span){title + 1, end};
}

/* ---- The answers ---- */

/* Lists the blocks of `kind` with which the span starts, if any, and returns the next block. */
static const struct block *put_list(struct span span, enum block_kind kind, const char *before,
                                    const char *after, FILE *out)
{
    if (span.first == span.end || span.first->kind != kind)
        return span.first;
    fprintf(out, "%s<ul>\n", before);
    for (; span.first < span.end && span.first->kind == kind; span.first++)
        put_between("<li>", span.first->text, "</li>\n", out);
    fprintf(out, "</ul>%s", after);
    return span.first;
}

/* The first sentence is the verdict. */
static void put_answer(const struct block *answer, struct span all, FILE *out)
{
    const char *stop = strstr(answer->text, ". ");
    const char *rest = stop ? stop + 1 : strchr(answer->text, '\0');
    AUTO_FREE char *verdict = xasprintf("%.*s", (int)(rest - answer->text), answer->text);
    put_between("<div><dt>", answer->label, "</dt>", out);
    put_between("<dd><b>", verdict, "</b>", out);
    put_between("", rest, "</dd>", out);
    struct span next = {answer + 1, all.end};
    next.first = put_list(next, BLOCK_FIGURE, "<dd>", "</dd>", out);
    put_list(next, BLOCK_POINT, "<dd><details><summary>In detail</summary>", "</details></dd>",
             out);
    fputs("</div>\n", out);
}

static void put_answers(struct span all, FILE *out)
{
    size_t count = count_of(all, BLOCK_ANSWER);
    bool folds = count > OPEN_ANSWERS + 1;
    size_t written = 0;
    fputs("<dl id=\"answers\">\n", out);
    for (const struct block *block = all.first; block < all.end; block++) {
        if (!is_shown(block, BLOCK_ANSWER))
            continue;
        if (folds && written++ == OPEN_ANSWERS)
            fprintf(out, "</dl>\n<details><summary>%zu more answers</summary><dl>\n",
                    count - OPEN_ANSWERS);
        put_answer(block, all, out);
    }
    fputs(folds ? "</dl></details>\n" : "</dl>\n", out);
    fputs("<div id=\"warnings\">\n", out);
    for (const struct block *block = all.first; block < all.end; block++)
        if (is_shown(block, BLOCK_WARNING))
            put_between("<p class=\"warning\">", block->text, "</p>\n", out);
    fputs("</div>\n", out);
}

/* ---- The sections ---- */

static void put_block(const struct report *report, const struct block *block, FILE *out)
{
    if (!(block->places & IN_PAGE))
        return;
    if (block->fold)
        put_between("<details><summary>", block->fold, "</summary>\n", out);
    if (block->kind == BLOCK_TABLE)
        table_print_html(block->table, out);
    else if (block->kind == BLOCK_CHART)
        put_chart(report->results->folder, block, out);
    else if (block->kind == BLOCK_PARAGRAPH)
        put_between("<p>", block->text, "</p>\n", out);
    else if (block->kind == BLOCK_CODE)
        put_between("<pre>", block->text, "</pre>\n", out);
    if (block->fold)
        fputs("</details>\n", out);
}

/* Writes the blocks before the first of `kind`, and returns that one, or the span's end. */
static const struct block *put_until(const struct report *report, struct span span,
                                     enum block_kind kind, FILE *out)
{
    for (; span.first < span.end && span.first->kind != kind; span.first++)
        put_block(report, span.first, out);
    return span.first;
}

static void put_heading(const struct block *heading, bool is_open, FILE *out)
{
    AUTO_FREE char *name = block_name(heading);
    fprintf(out, "<details%s><summary><h3>", is_open ? " open" : "");
    put_between("<b>", name, "</b>", out);
    put_html(heading->text + strlen(name), out);
    if (heading->label) {
        put_between(" <span class=\"verdict ", heading->label, "\">", out);
        put_between("", heading->label, "</span>", out);
    }
    fprintf(out, "</h3></summary><div id=\"%s\">\n", heading->anchor);
}

/* A section of text and tables alone is folded, unless it is the first. */
static void put_section(const struct report *report, const struct block *title, struct span body,
                        bool is_first, FILE *out)
{
    size_t headings = count_of(body, BLOCK_HEADING);
    bool is_open = is_first || headings > 0 || count_of(body, BLOCK_CHART) > 0;
    fprintf(out, "<section><details%s>", is_open ? " open" : "");
    put_between("<summary><h2>", title->text, "</h2></summary>", out);
    fprintf(out, "<div id=\"%s\">\n", title->anchor);
    const struct block *next = put_until(report, body, BLOCK_HEADING, out);
    while (next < body.end) {
        put_heading(next, headings <= MAX_OPEN_HEADINGS, out);
        next = put_until(report, span_under(next, body), BLOCK_HEADING, out);
        fprintf(out, "<a class=\"back\" href=\"#%s\">&uarr; Back to the list</a></div></details>\n",
                title->anchor);
    }
    fputs(WAY_BACK "</div></details></section>\n", out);
}

/* ---- The top ---- */

/* The start of the title is the mark by which schedlab knows a page as its own to replace. */
static void put_title(const char *title, FILE *out)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
          out);
    put_between("<title>schedlab report: ", title, "</title>\n", out);
    put_style(out);
    put_between("</head>\n<body id=\"top\">\n<header><h1>", title, "</h1>\n", out);
}

/* A folder's claims can come from other commands than its cases, and from other machines. */
static const char *origin_of(const struct report *report)
{
    const struct results *results = report->results;
    if (!results->machine && report->claims_simulated == 0)
        return "measured";
    bool any_measured = report->claims_measured > 0 || (!results->machine && results->case_count);
    return any_measured ? "measured and simulated" : "simulated";
}

static void put_head(const struct report *report, FILE *out)
{
    if (report->page) {
        put_title(report->page->title, out);
        put_between("<p>", report->page->preface, "</p></header>\n", out);
        return;
    }
    const struct results *results = report->results;
    AUTO_FREE char *title =
        xasprintf("%s, %s", report->title ? report->title : "Schedulers", origin_of(report));
    put_title(title, out);
    if (report->about)
        put_between("<p>", report->about, "</p>\n", out);
    AUTO_FREE char *machine = machine_sentence(results);
    const char *started = json_text(results->run, "started", "");
    AUTO_FREE char *line = plain_format(
        "A schedlab report%s%.10s. %s P stands for GOMAXPROCS, and 3x (2.8 to 3.1) for three times "
        "as fast, with its 95%% interval.",
        *started ? " of " : "", started, json_object_size(results->run) ? machine : "");
    put_between("<p class=\"quiet\">", line, "</p></header>\n", out);
}

static void put_link(const struct block *block, FILE *out)
{
    AUTO_FREE char *name = block_name(block);
    fprintf(out, "<a href=\"#%s\">", block->anchor);
    put_between("", name, "</a>\n", out);
}

static void put_contents(struct span all, bool has_scenes, FILE *out)
{
    fputs("<nav aria-label=\"Contents\">\n", out);
    if (count_of(all, BLOCK_ANSWER) > 0)
        fputs("<a href=\"#answers\">Answers</a>\n", out);
    size_t warnings = count_of(all, BLOCK_WARNING);
    if (warnings > 0)
        fprintf(out, "<a href=\"#warnings\">%zu warning%s</a>\n", warnings,
                plural((double)warnings));
    for (const struct block *title = all.first; title < all.end; title++) {
        if (title->kind != BLOCK_SECTION)
            continue;
        struct span body = span_under(title, all);
        if (count_of(body, BLOCK_HEADING) == 0) {
            put_link(title, out);
            continue;
        }
        put_between("<details><summary>", title->text, "</summary>\n", out);
        for (const struct block *block = body.first; block < body.end; block++)
            if (block->kind == BLOCK_HEADING)
                put_link(block, out);
        fputs("</details>\n", out);
    }
    if (has_scenes)
        fputs("<a href=\"scenes.html\">Watch a scheduler, step by step</a>\n", out);
    fputs("</nav>\n", out);
}

void report_write_html(const struct report *report, FILE *out)
{
    struct span all = {report->blocks, report->blocks + report->count};
    put_head(report, out);
    put_contents(all, report->has_scenes, out);
    put_answers(all, out);
    const struct block *first = put_until(report, all, BLOCK_SECTION, out);
    for (const struct block *title = first; title < all.end; title = span_under(title, all).end)
        put_section(report, title, span_under(title, all), title == first, out);
    fputs("</body>\n</html>\n", out);
}
