/* Draws each setting evenly on a logarithmic scale, from a hundredth to a hundred times its default
 * and within its limits. Choices stay as they are, and so does a default of 0. */
#include "experiments/shapes.h"

#include "experiments/experiment.h"
#include "sample/timing.h"
#include "util/alloc.h"

#include <math.h>
#include <string.h>
#include <sys/resource.h>

#define SPREAD 100.0
#define LONGEST_SAMPLE_NS (400 * SL_MS)
#define TYPICAL_ROUNDS_PER_NS 0.5 /* not this machine's, so that a seed means the same anywhere */

enum { TYPICAL_CPUS = 2, MOST_TRIES = 1000 };
enum { MOST_LEAVES = 1000000, MOST_PARKED_GS = 200000, MOST_FILES = 50000 };
enum { MOST_OPEN_FILES = 4096 }; /* Linux's default hard limit */
enum { OTHER_DESCRIPTORS = 64 }; /* ample for the poller, the listener and the harness */

/* The size of a data file stays too, since each new one would be written to the disk. */
static bool is_drawn(const struct sl_workload *workload, const struct sl_setting_value *setting)
{
    const struct sl_setting *about = &setting->about;
    return about->kind != SL_CHOICE && about->initial > 0 &&
           !(workload->file_size && strcmp(about->name, "size") == 0);
}

static int64_t draw_value(const struct sl_setting *about, uint64_t *random)
{
    double least = fmax((double)about->initial / SPREAD, (double)about->min);
    double most = fmin((double)about->initial * SPREAD, (double)about->max);
    *random = sl_round(*random);
    double value = least * pow(most / least, (double)(*random >> 11) / 0x1p53);
    /* Two digits keep a name short. Some sizes must be powers of 2, and `leaves` one of 10. */
    double unit = about->kind == SL_SIZE               ? exp2(round(log2(value)))
                  : strcmp(about->name, "leaves") == 0 ? pow(10, round(log10(value)))
                                                       : pow(10, fmax(0, floor(log10(value)) - 1));
    return llround(round(value / unit) * unit);
}

/* A whole job does not say how long it takes. One of `files` also fails, under any policy, if its
 * workers outnumber the descriptors. */
static bool job_is_practical(const char *name, const struct sl_settings *settings)
{
    if (strcmp(name, "skynet") == 0)
        return sl_setting(settings, "leaves") <= MOST_LEAVES;
    if (strcmp(name, "parked") == 0)
        return sl_setting(settings, "tasks") <= MOST_PARKED_GS;
    if (strcmp(name, "files") != 0)
        return true;
    int64_t pool = sl_setting(settings, "pool"), tasks = sl_setting(settings, "tasks");
    int64_t limit = sl_setting(settings, "limit");
    return pool > 0 && 2 * pool <= limit && limit <= MOST_OPEN_FILES && tasks <= MOST_FILES &&
           (tasks / pool + 1) * (sl_setting(settings, "hold") + SL_MS) <= LONGEST_SAMPLE_NS;
}

static int64_t descriptors_needed(const char *name, const struct sl_settings *settings)
{
    if (strcmp(name, "net") == 0) /* both ends of each connection are in the sample's process */
        return 2 * sl_setting(settings, "connections") + OTHER_DESCRIPTORS;
    return strcmp(name, "files") == 0 ? sl_setting(settings, "limit") : 0;
}

/* Beyond this machine's limit every policy would fail. */
static bool descriptors_fit(const struct sl_workload_choice *shape)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    return (rlim_t)descriptors_needed(shape->workload->name, &shape->settings) <= limit.rlim_max;
}

static bool is_practical(const struct sl_workload_choice *shape)
{
    if (!descriptors_fit(shape))
        return false;
    if (shape->workload->flags & SL_WHOLE_JOB)
        return job_is_practical(shape->workload->name, &shape->settings);
    const struct sl_sample sample = {.settings = &shape->settings,
                                     .window_ns = 100 * SL_MS,
                                     .capacity = TYPICAL_CPUS,
                                     .rounds_per_ns = TYPICAL_ROUNDS_PER_NS};
    struct timing timing = timing_plan(shape->workload, &sample, TYPICAL_CPUS, false);
    return timing_expected_ns(&timing) <= LONGEST_SAMPLE_NS && timing.turn_ns <= LONGEST_SAMPLE_NS;
}

static bool has_word(const struct word_list *list, const char *word)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->words[i], word) == 0)
            return true;
    return false;
}

/* Draws again until the workload accepts the settings, and a sample of them is short. */
static bool add_shape(struct word_list *shapes, const char *kind, uint64_t random,
                      struct sl_error *error)
{
    struct sl_workload_choice given, shape;
    if (!sl_workload_choose(kind, &given, error))
        return false;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        struct sl_settings drawn = given.settings;
        for (size_t i = 0; i < drawn.count; i++)
            if (is_drawn(given.workload, &drawn.items[i]))
                drawn.items[i].value = draw_value(&drawn.items[i].about, &random);
        char spec[SL_MAX_SPEC];
        struct sl_error refused;
        sl_settings_apply(&drawn, kind, &refused);
        sl_spec_canonical(given.workload->name, &drawn, spec);
        if (sl_workload_choose(spec, &shape, &refused) && is_practical(&shape) &&
            !has_word(shapes, spec)) {
            word_list_add(shapes, spec);
            break;
        }
    }
    return true;
}

bool shapes_draw(struct word_list *shapes, const struct word_list *kinds, int count, uint64_t seed,
                 struct sl_error *error)
{
    AUTO_WORDS struct word_list all = {0};
    workloads_add(&all, NULL);
    word_list_add(&all, "mix,mix,mix"); /* it stands for many workloads */
    kinds = kinds->count > 0 ? kinds : &all;
    for (size_t turn = 0; shapes->count < (size_t)count && turn < count * kinds->count; turn++)
        if (!add_shape(shapes, kinds->words[turn % kinds->count], sl_random_start(seed, turn),
                       error))
            return false;
    return shapes->count > 0 ||
           sl_fail(error, "no shape of %s can be measured in a sample of at most %d ms",
                   kinds->words[0], (int)(LONGEST_SAMPLE_NS / SL_MS));
}
