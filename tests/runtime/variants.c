/* Builds the list of variants from the registry, so that a new policy or choice joins unasked. */
#include "variants.h"

#include "support.h"

#include <string.h>

static char specs[MAX_VARIANTS][SL_MAX_SPEC];
static size_t count;

/* Small enough to make rare paths common. A policy without the setting refuses it. */
static const char *const small_numbers[] = {"queue=4", "global_check=2", "slice=100us"};

static void add(const char *spec)
{
    struct sl_policy_choice choice;
    struct sl_error error;
    if (!sl_policy_choose(spec, &choice, &error))
        return;
    if (strstr(choice.canonical, "uring") && !sl_uring_available(&error))
        return;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(specs[i], choice.canonical) == 0)
            return;
    }
    REQUIRE(count < MAX_VARIANTS);
    memcpy(specs[count++], choice.canonical, SL_MAX_SPEC);
}

static void add_each_choice(const char *policy, const struct sl_setting *setting)
{
    for (const char *at = setting->choices; *at;) {
        int length = (int)strcspn(at, "|");
        char spec[SL_MAX_SPEC];
        snprintf(spec, sizeof spec, "%s:%s=%.*s", policy, setting->name, length, at);
        add(spec);
        at += length + (at[length] == '|');
    }
}

static void add_variants_of(const char *policy)
{
    struct sl_policy_choice plain;
    struct sl_error error;
    REQUIRE(sl_policy_choose(policy, &plain, &error));
    add(policy);
    for (size_t i = 0; i < plain.settings.count; i++) {
        if (plain.settings.items[i].about.kind == SL_CHOICE)
            add_each_choice(policy, &plain.settings.items[i].about);
    }
    for (size_t i = 0; i < sizeof small_numbers / sizeof *small_numbers; i++)
        add(with_settings(policy, small_numbers[i]));
}

size_t variant_count(void)
{
    if (count == 0) {
        for (size_t i = 0; sl_policy_at(i); i++)
            add_variants_of(sl_policy_at(i)->name);
    }
    return count;
}

const char *variant(size_t index)
{
    REQUIRE(index < variant_count());
    return specs[index];
}
