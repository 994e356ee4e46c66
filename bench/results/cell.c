/* The figures of one cell, and the ratio of two. */
#include "results/log.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double number_of(const struct logged_sample *sample, uint32_t field)
{
    const struct entry *entry = sample_entry(sample, field);
    return entry && !entry->is_text ? entry->number : NAN;
}

double cell_sample_value(const struct cell *cell, size_t index, const char *field)
{
    const struct sample_log *log = cell->results->log;
    const struct logged_sample *sample = &cell->samples[index];
    if (sample->status != CELL_OK && sample->status != CELL_STARVED)
        return NAN;
    const char *slash = strchrnul(field, '/');
    double value = number_of(sample, log_field(log, field, (size_t)(slash - field)));
    if (*slash)
        value /= number_of(sample, log_field(log, slash + 1, strlen(slash + 1)));
    return isfinite(value) ? value : NAN;
}

int cell_sample_rep(const struct cell *cell, size_t index)
{
    return cell->samples[index].rep;
}

struct values cell_values(const struct cell *cell, const char *field)
{
    size_t sample_count = cell ? cell->count : 0;
    struct values values = {xcalloc(sample_count + 1, sizeof *values.at), 0};
    for (size_t i = 0; i < sample_count; i++) {
        double value = cell_sample_value(cell, i, field);
        if (!isnan(value))
            values.at[values.count++] = value;
    }
    values_sort(values);
    return values;
}

struct estimate cell_estimate(const struct cell *cell, const char *field)
{
    struct values values = cell_values(cell, field);
    struct estimate estimate = stats_median(values);
    free(values.at);
    return estimate;
}

bool cell_starved(const struct cell *cell)
{
    return cell && cell->with[CELL_STARVED] > 0 && cell->with[CELL_STARVED] >= cell->with[CELL_OK];
}

bool cell_measured(const struct cell *cell)
{
    return cell && cell->with[CELL_OK] + cell->with[CELL_STARVED] > 0;
}

struct ratio cell_ratio(const struct cell *top, const struct cell *bottom, const char *field)
{
    if (!cell_measured(top) || !cell_measured(bottom))
        return (struct ratio){RATIO_MISSING, NAN, NAN, NAN};
    if (cell_starved(top) || cell_starved(bottom)) {
        double value = cell_starved(top) ? 0 : INFINITY;
        return (struct ratio){RATIO_STARVED,
                              cell_starved(top) == cell_starved(bottom) ? NAN : value, NAN, NAN};
    }
    struct values a = cell_values(top, field);
    struct values b = cell_values(bottom, field);
    struct ratio ratio =
        stats_ratio(a, b, fmax(top->results->noise_floor, bottom->results->noise_floor));
    free(a.at);
    free(b.at);
    return ratio;
}

const char *cell_sample_text(const struct cell *cell, size_t index, const char *field)
{
    uint32_t wanted = log_field(cell->results->log, field, strlen(field));
    const struct entry *entry = sample_entry(&cell->samples[index], wanted);
    return entry && entry->is_text ? entry->text : NULL;
}

const char *cell_text(const struct cell *cell, const char *field)
{
    const char *text = NULL;
    for (size_t i = 0; cell && !text && i < cell->count; i++)
        text = cell_sample_text(cell, i, field);
    return text;
}

bool cell_judged_by_p99(const struct cell *cell)
{
    const char *judged_by = cell_text(cell, "judged_by");
    return judged_by ? strcmp(judged_by, "p99") == 0 : cell && spec_is(cell->workload, "server");
}

struct ratio cell_advantage(const struct cell *cell, const struct cell *other)
{
    if (!cell_judged_by_p99(cell) || cell_starved(cell) || cell_starved(other))
        return cell_ratio(cell, other, FIELD_THROUGHPUT);
    return cell_ratio(other, cell, FIELD_P99);
}

static bool entries_differ(const struct entry *a, const struct entry *b)
{
    if (!a || !b || a->is_text != b->is_text)
        return a && b;
    return a->is_text ? strcmp(a->text, b->text) != 0 : a->number != b->number;
}

const char *cell_other_setting(const struct cell *cell, const struct cell *other)
{
    const char *path;
    const json_t *field;
    json_object_foreach(cell->results->log->fields, path, field)
    {
        if (!strstr(path, "settings.") && strcmp(path, "version") != 0)
            continue;
        uint32_t theirs = log_field(other->results->log, path, strlen(path));
        if (entries_differ(sample_entry(cell->samples, (uint32_t)json_integer_value(field)),
                           sample_entry(other->samples, theirs)))
            return path;
    }
    return NULL;
}
