/* schedlab scene NAME: a tiny program on a simulated machine, step by step. */
#include "cli/options.h"

#include "analysis/json_file.h"
#include "report/escape.h"
#include "report/scenes_page.h"
#include "runners/scenes/record.h"
#include "util/alloc.h"
#include "util/files.h"
#include "util/text.h"

#include <strings.h>

static struct scene_request wanted = {.machine = SCENE_MACHINE};
static int64_t seed = 1;
static const char *page;
static bool json;

static void print_steps(const json_t *recording, const json_t *all)
{
    AUTO_FREE char *heading = plain_format(
        "%s, on a simulated %s", json_text(recording, "ran_as", ""), json_text(all, "machine", ""));
    printf("\n%s\nstep         us  locks\n", heading);
    size_t index;
    json_t *step;
    json_array_foreach(json_object_get(recording, "steps"), index, step)
        printf("%4zu %10.2f %6.0f  %s\n", index + 1,
               json_number_value(json_object_get(step, "ns")) / SL_US,
               json_number_value(json_object_get(step, "locks")), json_text(step, "sentence", ""));
}

/* Returns whether every recording is complete. */
static bool go_through(const json_t *all, bool prints)
{
    bool are_complete = true;
    size_t i, j;
    json_t *scene, *recording;
    json_array_foreach(json_object_get(all, "scenes"), i, scene)
    {
        if (prints)
            printf("%s\n", json_text(scene, "about", ""));
        json_array_foreach(json_object_get(scene, "recordings"), j, recording)
        {
            if (prints)
                print_steps(recording, all);
            if (!json_text(recording, "trouble", NULL))
                continue;
            AUTO_FREE char *trouble = plain_format(
                "the scene %s under %s stops short: %s", json_text(scene, "name", ""),
                json_text(recording, "policy", ""), json_text(recording, "trouble", ""));
            fflush(stdout);
            complain("%s", trouble);
            are_complete = false;
        }
    }
    return are_complete;
}

static enum exit_status list_scenes(void)
{
    for (size_t i = 0; scene_at(i); i++)
        printf("%-9s %s\n", scene_at(i)->name, scene_at(i)->title);
    return EXIT_OK;
}

static bool find_scene(const char *name, struct sl_error *error)
{
    char names[256] = "";
    for (size_t i = 0; (wanted.scene = scene_at(i)); i++) {
        if (strcasecmp(wanted.scene->name, name) == 0)
            return true;
        TEXT_APPEND(names, "%s%s", i ? ", " : "", wanted.scene->name);
    }
    return sl_fail(error, "unknown scene '%s'; there are %s", name, names);
}

static enum exit_status run(char **arguments)
{
    struct sl_error error;
    if (!arguments[0] && !page && !json)
        return wanted.policies.count ? refuse_usage("name a scene, such as steal, or give --html")
                                     : list_scenes();
    if (arguments[0] && arguments[1])
        return refuse_usage("one scene at a time, but '%s' follows '%s'", arguments[1],
                            arguments[0]);
    if ((arguments[0] && !find_scene(arguments[0], &error)) ||
        (page && !file_can_be_ours(page, SCENES_MARK, &error)))
        return refuse("%s", error.text);
    if (wanted.scene && !page && wanted.policies.count == 0)
        word_list_add(&wanted.policies, wanted.scene->policies[0]);
    wanted.seed = (uint64_t)seed;
    json_auto_t *all = scenes_record(&wanted, &error);
    if (!all || (page && !scenes_page_write(all, page, &error)))
        return refuse("%s", error.text);
    if (json) {
        json_dumpf(all, stdout, JSON_COMPACT);
        putchar('\n');
    } else if (page) {
        printf("Open %s in a browser.\n", page);
    }
    return go_through(all, !json && !page) ? EXIT_OK : EXIT_FAILED_SAMPLE;
}

static const struct command_option options[] = {
    {"policies", "LIST", "Under these (default: the scene's own; for a page or all scenes, all)",
     parse_names, .target = &wanted.policies},
    {"policy", "NAME", NULL, parse_names, .target = &wanted.policies},
    {"html", "FILE", "Write a page that draws each step, with two policies side by side",
     parse_path, .target = &page},
    {"json", NULL, "Print the steps as JSON", parse_flag, .target = &json},
    {"machine", "NAME", "The simulated machine (default: " SCENE_MACHINE ")", parse_text,
     .target = &wanted.machine},
    {"seed", "N", "One seed is one schedule (default: 1)", parse_int64, &seed,
     .limits = {.kind = SL_COUNT, .max = INT64_MAX}},
    {0},
};

static const struct command scene = {
    .name = "scene",
    .summary = "a tiny program on a simulated machine, step by step",
    .arguments = "[NAME]",
    .help = "Run a tiny program on a simulated machine, and tell each step of the scheduler.\v"
            "With no name it lists the scenes, or with --html or --json records them all. For a "
            "policy of your own: schedlab scene --load ./mine.so --html scenes.html",
    .options = {options},
    .run = run,
};
COMMAND(scene);
