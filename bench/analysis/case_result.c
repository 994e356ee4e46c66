/* The figures of one case, and the ratio of two. */
#include "analysis/log.h"

#include "analysis/json_file.h"
#include "analysis/words.h"
#include "util/alloc.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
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

static struct quotient quotient_of(const struct case_result *result, const char *field)
{
    const struct sample_log *log = result->results->log;
    const char *slash = strchrnul(field, '/');
    return (struct quotient){
        .top.field = log_field(log, field, (size_t)(slash - field)),
        .bottom.field = *slash ? log_field(log, slash + 1, strlen(slash + 1)) : 0,
        .has_bottom = *slash,
    };
}

static double read_quotient(struct quotient *quotient, const struct logged_sample *sample)
{
    if (sample->status != SAMPLE_OK && sample->status != SAMPLE_STARVED)
        return NAN;
    double value = read_number(&quotient->top, sample);
    if (quotient->has_bottom)
        value /= read_number(&quotient->bottom, sample);
    return isfinite(value) ? value : NAN;
}

double case_sample_value(const struct case_result *result, size_t index, const char *field)
{
    struct quotient quotient = quotient_of(result, field);
    return read_quotient(&quotient, &result->samples[index]);
}

int case_sample_rep(const struct case_result *result, size_t index)
{
    return result->samples[index].rep;
}

struct values case_values(const struct case_result *result, const char *field)
{
    struct values values = {xcalloc(result ? result->count : 1, sizeof *values.at), 0,
                            result ? result->results->looks : 0};
    if (!result)
        return values;
    struct quotient quotient = quotient_of(result, field);
    for (size_t i = 0; i < result->count; i++) {
        double value = read_quotient(&quotient, &result->samples[i]);
        if (!isnan(value))
            values.at[values.count++] = value;
    }
    values_sort(values);
    return values;
}

struct values case_paired_ratios(const struct case_result *top, const struct case_result *bottom,
                                 const char *field)
{
    struct values ratios = {xcalloc(top ? top->count : 1, sizeof *ratios.at), 0,
                            top ? top->results->looks : 0};
    for (size_t i = 0, j = 0; top && bottom && i < top->count; i++) {
        while (j + 1 < bottom->count && bottom->samples[j].rep < top->samples[i].rep)
            j++;
        double ratio = case_sample_value(top, i, field) / case_sample_value(bottom, j, field);
        if (bottom->samples[j].rep == top->samples[i].rep && isfinite(ratio))
            ratios.at[ratios.count++] = ratio;
    }
    values_sort(ratios);
    return ratios;
}

struct estimate case_estimate(const struct case_result *result, const char *field)
{
    struct values values = case_values(result, field);
    struct estimate estimate = stats_median(values);
    free(values.at);
    return estimate;
}

double case_greatest(const struct case_result *result, const char *field)
{
    struct values values = case_values(result, field);
    double greatest = values.count ? values.at[values.count - 1] : NAN;
    free(values.at);
    return greatest;
}

bool case_starved(const struct case_result *result)
{
    return result && result->with[SAMPLE_STARVED] > 0 &&
           result->with[SAMPLE_STARVED] >= result->with[SAMPLE_OK];
}

size_t case_unsteady(const struct case_result *result)
{
    size_t count = 0;
    for (size_t i = 0; result && result->results->machine && i < result->count; i++)
        count += case_sample_value(result, i, "settled") == 0;
    return count;
}

static size_t measured_count(const struct case_result *result)
{
    return result->with[SAMPLE_OK] + result->with[SAMPLE_STARVED];
}

bool case_measured(const struct case_result *result)
{
    return result && measured_count(result) > 0;
}

/* The samples before repetition `reps`. */
static struct case_result case_before(const struct case_result *result, int reps)
{
    struct case_result part = *result;
    while (part.count > 0 && part.samples[part.count - 1].rep >= reps)
        part.count--;
    return part;
}

struct estimate case_estimate_beside_all(const struct case_result *result, const char *field)
{
    if (!result || result->results->looks == 1)
        return case_estimate(result, field);
    struct case_result shared = case_before(result, result->results->shared_reps);
    return case_estimate(&shared, field);
}

/* In a sweep with rounds, only those that both cases were in count, since the machine drifts.
 * Returns whether there was a second, from which on their samples were taken back to back. */
static bool keep_shared_rounds(struct case_result *a, struct case_result *b)
{
    if (a->results != b->results || a->results->looks == 1)
        return false;
    int reps = 1 + (int)fmin(a->samples[a->count - 1].rep, b->samples[b->count - 1].rep);
    *a = case_before(a, reps);
    *b = case_before(b, reps);
    return reps > json_figure(json_object_get(a->results->run, "options"), "reps");
}

double case_ratio_of_medians(struct case_result top, struct case_result bottom, const char *field)
{
    keep_shared_rounds(&top, &bottom);
    return case_estimate(&top, field).median / case_estimate(&bottom, field).median;
}

static struct ratio ratio_of_samples(struct case_result top, struct case_result bottom,
                                     const char *field)
{
    double floor =
        fmax(results_noise_floor(top.results, field), results_noise_floor(bottom.results, field));
    bool in_pairs = keep_shared_rounds(&top, &bottom);
    struct values a = case_values(&top, field);
    struct values b = case_values(&bottom, field);
    struct values pairs = case_paired_ratios(in_pairs && b.count > 0 ? &top : NULL, &bottom, field);
    bool all_paired = pairs.count == a.count && pairs.count == b.count && stats_can_pair(pairs);
    struct ratio ratio = all_paired ? stats_paired_ratio(pairs, floor) : stats_ratio(a, b, floor);
    free(a.at);
    free(b.at);
    free(pairs.at);
    return ratio;
}

/* By what tells it from the other side. */
static void name_starved_side(struct ratio *ratio, const struct case_result *side,
                              const struct case_result *other)
{
    size_t room = sizeof ratio->starved;
    if (strcmp(side->policy, other->policy) != 0)
        snprintf(ratio->starved, room, "%s", side->policy);
    else if (side->cpus && other->cpus && side->cpus != other->cpus)
        snprintf(ratio->starved, room, "P=%d on %d CPU%s", side->procs, side->cpus,
                 plural(side->cpus));
    else if (side->procs != other->procs)
        snprintf(ratio->starved, room, "P=%d", side->procs);
    else if (strcmp(side->workload, other->workload) != 0)
        snprintf(ratio->starved, room, "%s", side->workload);
    else
        snprintf(ratio->starved, room, "%s", side->results->folder);
}

struct ratio case_ratio(const struct case_result *top, const struct case_result *bottom,
                        const char *field)
{
    if (!case_measured(top) || !case_measured(bottom))
        return (struct ratio){RATIO_MISSING, NAN, NAN, NAN, ""};
    if (case_starved(top) || case_starved(bottom)) {
        double value = case_starved(top) ? 0 : INFINITY;
        bool enough = measured_count(top) >= MIN_REPS_FOR_VERDICT &&
                      measured_count(bottom) >= MIN_REPS_FOR_VERDICT;
        struct ratio ratio = {enough ? RATIO_STARVED : RATIO_STARVED_TOO_FEW, NAN, NAN, NAN, ""};
        if (case_starved(top) != case_starved(bottom)) {
            ratio.value = value;
            name_starved_side(&ratio, value == 0 ? top : bottom, value == 0 ? bottom : top);
        }
        return ratio;
    }
    return ratio_of_samples(*top, *bottom, field);
}

const char *case_sample_text(const struct case_result *result, size_t index, const char *field)
{
    uint32_t wanted = log_field(result->results->log, field, strlen(field));
    const struct entry *entry = sample_entry(&result->samples[index], wanted);
    return entry && entry->is_text ? entry->text : NULL;
}

const char *case_text(const struct case_result *result, const char *field)
{
    const char *text = NULL;
    for (size_t i = 0; result && !text && i < result->count; i++)
        text = case_sample_text(result, i, field);
    return text;
}

bool case_judged_by_p99(const struct case_result *result)
{
    const char *judged_by = case_text(result, "judged_by");
    if (judged_by || !result)
        return judged_by && strcmp(judged_by, "p99") == 0;
    const struct sl_workload *known = results_workload(result->results, result->workload);
    return known && (known->flags & SL_JUDGED_BY_LATENCY);
}

const char *case_judged_field(const struct case_result *result)
{
    return case_judged_by_p99(result) ? FIELD_P99 : FIELD_THROUGHPUT;
}

struct ratio case_advantage(const struct case_result *result, const struct case_result *other)
{
    if (!case_judged_by_p99(result) || case_starved(result) || case_starved(other))
        return case_ratio(result, other, FIELD_THROUGHPUT);
    return case_ratio(other, result, FIELD_P99);
}

static bool entries_differ(const struct entry *a, const struct entry *b)
{
    if (!a || !b || a->is_text != b->is_text)
        return a && b;
    return a->is_text ? strcmp(a->text, b->text) != 0 : a->number != b->number;
}

const char *case_other_setting(const struct case_result *result, const struct case_result *other)
{
    const char *path;
    const json_t *field;
    json_object_foreach(result->results->log->fields, path, field)
    {
        if (!strstr(path, "settings.") && strcmp(path, "version") != 0)
            continue;
        uint32_t theirs = log_field(other->results->log, path, strlen(path));
        if (entries_differ(sample_entry(result->samples, (uint32_t)json_integer_value(field)),
                           sample_entry(other->samples, theirs)))
            return path;
    }
    return NULL;
}
