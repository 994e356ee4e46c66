/* Takes single samples for the tests. */
#include "sampling.h"

#include "util/alloc.h"

static struct sl_error error;

static struct sampler *open_for(const char *workload, const char *policy, int procs,
                                struct sample_options options, struct bench_case *made)
{
    if (options.window_ns == 0)
        options.window_ns = TEST_WINDOW_NS;
    if (!options.data_dir)
        options.data_dir = scratch_path("data");
    if (!case_make(workload, policy, procs, made, &error))
        return NULL;
    return sampler_open(&options, made, 1, &error);
}

json_t *sample_with(const char *workload, const char *policy, int procs,
                    struct sample_options options)
{
    struct bench_case made;
    struct sampler *sampler = open_for(workload, policy, procs, options, &made);
    ck_assert_msg(sampler, "%s", error.text);
    json_t *record = sampler_run(sampler, &made, 0);
    sampler_close(sampler);
    return record;
}

json_t *sample_with_ops(const char *workload, const char *policy, int procs,
                        struct sample_options options)
{
    if (options.window_ns == 0)
        options.window_ns = TEST_WINDOW_NS;
    for (;; options.window_ns *= WINDOW_GROWTH) {
        json_t *record = sample_with(workload, policy, procs, options);
        if (strcmp(text_at(record, "status"), "starved") != 0 || options.window_ns > STALL_NS)
            return record;
        json_decref(record);
    }
}

json_t *sample_of(const char *workload)
{
    return sample_with(workload, "gmp-runnext", 2, (struct sample_options){0});
}

const char *refusal_of(const char *workload, const char *policy, struct sample_options options)
{
    struct bench_case made;
    ck_assert_msg(!open_for(workload, policy, 1, options, &made), "%s was accepted", workload);
    return error.text;
}

static const json_t *value_at(const json_t *record, const char *path)
{
    const char *dot = strchr(path, '.');
    if (!dot)
        return json_object_get(record, path);
    return json_object_get(json_object_getn(record, path, (size_t)(dot - path)), dot + 1);
}

static void assert_about(const json_t *record, bool holds, const char *expected)
{
    AUTO_FREE char *text = json_dumps(record, 0);
    ck_assert_msg(holds, "expected %s in %.3000s", expected, text);
}

double number_at(const json_t *record, const char *path)
{
    assert_about(record, json_is_number(value_at(record, path)), path);
    return json_number_value(value_at(record, path));
}

const char *text_at(const json_t *record, const char *path)
{
    assert_about(record, json_is_string(value_at(record, path)), path);
    return json_string_value(value_at(record, path));
}

bool has_key(const json_t *record, const char *path)
{
    return value_at(record, path) != NULL;
}

void assert_outcome(const json_t *record, const char *status)
{
    assert_about(record, strcmp(text_at(record, "status"), status) == 0, status);
}
