/* The figures of one cell, and the ratio of two. */
#include "results/log.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Reads one field from sample after sample. */
struct reader {
    uint32_t field;
    size_t place; /* among the last sample's entries; the next sample's is nearly always the same */
};

static double read_number(struct reader *reader, const struct logged_sample *sample)
{
    bool is_in_place = reader->place < sample->entry_count &&
                       sample->entries[reader->place].field == reader->field;
    const struct entry *entry =
        is_in_place ? &sample->entries[reader->place] : sample_entry(sample, reader->field);
    if (!entry || entry->is_text)
        return NAN;
    reader->place = (size_t)(entry - sample->entries);
    return entry->number;
}

struct quotient {
    struct reader top, bottom;
    bool has_bottom;
};

static struct quotient quotient_of(const struct cell *cell, const char *field)
{
    const struct sample_log *log = cell->results->log;
    const char *slash = strchrnul(field, '/');
    return (struct quotient){
        .top.field = log_field(log, field, (size_t)(slash - field)),
        .bottom.field = *slash ? log_field(log, slash + 1, strlen(slash + 1)) : 0,
        .has_bottom = *slash,
    };
}

static double read_quotient(struct quotient *quotient, const struct logged_sample *sample)
{
    if (sample->status != CELL_OK && sample->status != CELL_STARVED)
        return NAN;
    double value = read_number(&quotient->top, sample);
    if (quotient->has_bottom)
        value /= read_number(&quotient->bottom, sample);
    return isfinite(value) ? value : NAN;
}

double cell_sample_value(const struct cell *cell, size_t index, const char *field)
{
    struct quotient quotient = quotient_of(cell, field);
    return read_quotient(&quotient, &cell->samples[index]);
}

int cell_sample_rep(const struct cell *cell, size_t index)
{
    return cell->samples[index].rep;
}

struct values cell_values(const struct cell *cell, const char *field)
{
    struct values values = {xcalloc(cell ? cell->count : 1, sizeof *values.at), 0};
    if (!cell)
        return values;
    struct quotient quotient = quotient_of(cell, field);
    for (size_t i = 0; i < cell->count; i++) {
        double value = read_quotient(&quotient, &cell->samples[i]);
        if (!isnan(value))
            values.at[values.count++] = value;
    }
    values_sort(values);
    return values;
}

struct values cell_paired_ratios(const struct cell *top, const struct cell *bottom,
                                 const char *field)
{
    struct values ratios = {xcalloc(top ? top->count : 1, sizeof *ratios.at), 0};
    for (size_t i = 0, j = 0; top && bottom && i < top->count; i++) {
        while (j + 1 < bottom->count && bottom->samples[j].rep < top->samples[i].rep)
            j++;
        double ratio = cell_sample_value(top, i, field) / cell_sample_value(bottom, j, field);
        if (bottom->samples[j].rep == top->samples[i].rep && isfinite(ratio))
            ratios.at[ratios.count++] = ratio;
    }
    values_sort(ratios);
    return ratios;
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

static size_t measured_count(const struct cell *cell)
{
    return cell->with[CELL_OK] + cell->with[CELL_STARVED];
}

bool cell_measured(const struct cell *cell)
{
    return cell && measured_count(cell) > 0;
}

struct ratio cell_ratio(const struct cell *top, const struct cell *bottom, const char *field)
{
    if (!cell_measured(top) || !cell_measured(bottom))
        return (struct ratio){RATIO_MISSING, NAN, NAN, NAN};
    if (cell_starved(top) || cell_starved(bottom)) {
        double value = cell_starved(top) ? 0 : INFINITY;
        bool enough = measured_count(top) >= MIN_REPS_FOR_VERDICT &&
                      measured_count(bottom) >= MIN_REPS_FOR_VERDICT;
        return (struct ratio){enough ? RATIO_STARVED : RATIO_STARVED_TOO_FEW,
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
