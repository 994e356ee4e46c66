/* The known policies, and the settings that the runtime offers for each. */
#include "sched/scheduler.h"

#include <string.h>

enum { MAX_POLICIES = 80, RUNTIME_SETTINGS = 9, OWN_HANDOFF = 2 };

enum origin { BUILT_IN, ADDED, REPLACES_BUILT_IN };

static struct entry {
    const struct sl_policy *policy;
    size_t size; /* as its own headers had it */
    enum origin origin;
    const struct sl_policy *built_in; /* of this name, even once it is replaced; or NULL */
} entries[MAX_POLICIES];              /* sorted by name */
static size_t policy_count;
static struct sl_error refusal;

static struct entry *find(const char *name)
{
    for (size_t i = 0; i < policy_count; i++)
        if (strcmp(entries[i].policy->name, name) == 0)
            return &entries[i];
    return NULL;
}

/* A program may copy a built-in policy and wrap its `put` or `take`. The short cuts that came with
 * the copy would go round the wrappers, so they are dropped. */
static void drop_borrowed_short_cuts(struct sl_policy *copy, const struct sl_policy *built_in)
{
    if (copy->put == built_in->put && copy->take == built_in->take &&
        copy->worth_stealing == built_in->worth_stealing)
        return;
    if (copy->put_woken == built_in->put_woken)
        copy->put_woken = NULL;
    if (copy->swap == built_in->swap)
        copy->swap = NULL;
}

static struct sl_policy in_full(const struct entry *entry)
{
    struct sl_policy full = {0};
    memcpy(&full, entry->policy, entry->size < sizeof full ? entry->size : sizeof full);
    for (size_t i = 0; i < policy_count; i++)
        if (entries[i].built_in)
            drop_borrowed_short_cuts(&full, entries[i].built_in);
    return full;
}

static bool is_good_name(const char *name)
{
    size_t length = strlen(name);
    return length > 0 && length < SL_MAX_NAME &&
           strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == length;
}

static bool has_good_counters(const struct sl_policy *policy, struct sl_error *error)
{
    for (size_t i = 0; policy->counters && policy->counters[i]; i++) {
        const char *name = policy->counters[i];
        if (i == SL_MAX_OWN_COUNTERS)
            return sl_fail(error, "policy '%s' has more counters than the limit of %d",
                           policy->name, SL_MAX_OWN_COUNTERS);
        if (!is_good_name(name))
            return sl_fail(error, "counter name '%s' must be 1 to %d of a-z, 0-9, - and _", name,
                           SL_MAX_NAME - 1);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(policy->counters[earlier], name) == 0)
                return sl_fail(error, "policy '%s' has two counters named '%s'", policy->name,
                               name);
    }
    return true;
}

static bool is_acceptable(const struct sl_policy *policy, enum origin origin,
                          struct sl_error *error)
{
    const char *name = policy->name ? policy->name : "";
    if (!is_good_name(name))
        return sl_fail(error, "policy name '%s' must be 1 to %d of a-z, 0-9, - and _", name,
                       SL_MAX_NAME - 1);
    const struct entry *namesake = find(name);
    if (namesake && (namesake->origin != BUILT_IN || origin == BUILT_IN))
        return sl_fail(error, "duplicate name: there is already a policy named '%s'", name);
    if (!policy->summary || !policy->init || !policy->put || !policy->take || !policy->queued)
        return sl_fail(error, "policy '%s' needs summary, init, put, take and queued", name);
    if (policy->traits.one_lock && (policy->steal || policy->traits.wait_for_threads ||
                                    policy->traits.handoff == SL_HANDOFF_LEND))
        return sl_fail(error, "policy '%s' has one_lock, so it cannot steal, lend or wait", name);
    if (policy->worth_stealing && !policy->tick)
        return sl_fail(error, "policy '%s' has worth_stealing, so it needs tick", name);
    if (policy->worth_stealing && policy->stealable)
        return sl_fail(error, "policy '%s' can have worth_stealing or stealable, not both", name);
    if (!policy->steal && (policy->stealable || policy->victim))
        return sl_fail(error, "policy '%s' has stealable or victim, so it needs steal", name);
    if (policy->traits.handoff == SL_HANDOFF_LEND && !(policy->forecast_call && policy->call_took))
        return sl_fail(error, "policy '%s' lends, so it needs forecast_call and call_took", name);
    size_t own_settings = 0;
    while (policy->settings && policy->settings[own_settings].name)
        own_settings++;
    if (own_settings > SL_MAX_SETTINGS - RUNTIME_SETTINGS)
        return sl_fail(error, "policy '%s' has %zu settings; the limit is %d", name, own_settings,
                       SL_MAX_SETTINGS - RUNTIME_SETTINGS);
    if (!namesake && policy_count == MAX_POLICIES)
        return sl_fail(error, "policy '%s' is one more than the limit of %d", name, MAX_POLICIES);
    return has_good_counters(policy, error);
}

static void add(struct entry entry)
{
    struct sl_policy full = in_full(&entry);
    if (!is_acceptable(&full, entry.origin, &refusal))
        return;
    struct entry *place = find(full.name);
    if (place) {
        entry.origin = REPLACES_BUILT_IN;
        entry.built_in = place->built_in;
    } else {
        for (place = &entries[policy_count++];
             place > entries && strcmp(place[-1].policy->name, full.name) > 0; place--)
            *place = place[-1];
    }
    *place = entry;
}

void sl_policy_register_built_in(const struct sl_policy *policy)
{
    add((struct entry){policy, sizeof *policy, BUILT_IN, policy});
}

void sl_policy_register_sized(int abi_version, const struct sl_policy *policy, size_t size)
{
    if (abi_version == SL_ABI_VERSION)
        add((struct entry){policy, size, ADDED, NULL});
    else
        sl_fail(&refusal,
                "a policy was compiled for interface version %d, but this schedlab has "
                "version %d: compile it again with this schedlab's headers",
                abi_version, SL_ABI_VERSION);
}

void sl_policy_register(int abi_version, const struct sl_policy *policy)
{
    size_t size = offsetof(struct sl_policy, traced_length) + sizeof policy->traced_length;
    sl_policy_register_sized(abi_version, policy, size);
}

struct sl_policy sl_policy_in_full(const struct sl_policy *policy)
{
    for (size_t i = 0; i < policy_count; i++)
        if (entries[i].policy == policy)
            return in_full(&entries[i]);
    return (struct sl_policy){0};
}

bool sl_policy_replaces_built_in(const struct sl_policy *policy)
{
    const struct entry *entry = find(policy->name);
    return entry && entry->origin == REPLACES_BUILT_IN;
}

bool sl_policy_registrations_ok(struct sl_error *error)
{
    if (!refusal.text[0])
        return true;
    *error = refusal;
    refusal.text[0] = '\0';
    return false;
}

const struct sl_policy *sl_policy_at(size_t index)
{
    return index < policy_count ? entries[index].policy : NULL;
}

/* The choices are in the order of their enums in policy.h. Only a policy that lends, or that never
 * hands off, has that as its third choice. */
static void declare_runtime_settings(struct sl_settings *settings, const struct sl_traits *traits)
{
    const char *handoffs = traits->handoff == SL_HANDOFF_LEND   ? "monitor|eager|lend"
                           : traits->handoff == SL_HANDOFF_NONE ? "monitor|eager|none"
                                                                : "monitor|eager";
    int handoff = (int)traits->handoff < OWN_HANDOFF ? (int)traits->handoff : OWN_HANDOFF;
    const struct sl_setting table[RUNTIME_SETTINGS + 1] = {
        {"handoff", SL_CHOICE, handoff, .help = "when a blocking call gives up its P",
         .choices = handoffs},
        {"wake", SL_CHOICE, traits->wake, .help = "wake one searching M, or an M for each G",
         .choices = "spinner|each"},
        {"free_g", SL_CHOICE, traits->free_g, .help = "where dead Gs wait to be reused",
         .choices = "p|global"},
        {"cache", SL_CHOICE, traits->cache, .help = "who owns an allocator cache",
         .choices = "p|m"},
        {"preempt", SL_CHOICE, traits->preempt, .help = "whether a time slice ends",
         .choices = "on|off"},
        {"slice", SL_DURATION, 10 * SL_MS, 10 * SL_US, 10 * SL_SECOND, .help = "the time slice"},
        {"stack", SL_SIZE, 64 * SL_KIB, 16 * SL_KIB, 64 * SL_MIB,
         .help = "address space for each G's stack"},
        {"max_threads", SL_COUNT, 10000, 2, 1000000, .help = "the thread limit"},
        {"file_io", SL_CHOICE, 0, .help = "a file read blocks its thread, or goes through io_uring",
         .choices = "thread|uring"},
    };
    sl_settings_declare(settings, table);
}

/* Costs of today's Go that a setting removes. The first choice is Go's. */
static const struct sl_setting quirks[QUIRK_COUNT] = {
    [QUIRK_POLL_WAIT] = {"poll_wait", SL_CHOICE, .choices = "ms|ns",
                         .help = "the unit in which an idle runtime waits for a timer"},
    [QUIRK_BUSY_WAKE] = {"busy_wake", SL_CHOICE, .choices = "lock|skip",
                         .help = "whether a wake-up takes the scheduler lock when no P is idle"},
};

/* Go 1.0 had neither. Go's lock on a busy wake-up is left out everywhere: beside a switch as cheap
 * as ours it would halve the speed of one P, where real GM and GMP are level. */
static bool has_quirk_by_default(const struct sl_policy *policy, enum quirk quirk)
{
    return quirk == QUIRK_POLL_WAIT && !policy->traits.one_lock &&
           !prompt_suits(policy, &policy->traits);
}

static bool has_setting(const struct sl_settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->count; i++)
        if (strcmp(settings->items[i].about.name, name) == 0)
            return true;
    return false;
}

/* A policy may use all the room that RUNTIME_SETTINGS leaves, and any other name. So these settings
 * follow the policy's own, and give way to them. */
static void declare_quirks(struct sl_settings *settings, const struct sl_policy *policy)
{
    for (int i = 0; i < QUIRK_COUNT && settings->count < SL_MAX_SETTINGS; i++) {
        struct sl_setting table[] = {quirks[i], {0}};
        table->initial = !has_quirk_by_default(policy, i);
        if (!has_setting(settings, quirks[i].name))
            sl_settings_declare(settings, table);
    }
}

bool choice_has_quirk(const struct sl_policy_choice *choice, enum quirk quirk)
{
    for (size_t i = 0; i < choice->settings.count; i++)
        if (choice->settings.items[i].about.help == quirks[quirk].help) /* not just its name */
            return choice->settings.items[i].value == 0;
    return has_quirk_by_default(choice->policy, quirk);
}

static bool refuse_unknown(const char *name, struct sl_error *error)
{
    char known[sizeof error->text] = "";
    for (size_t i = 0; i < policy_count; i++) {
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", entries[i].policy->name);
    }
    return sl_fail(error, "unknown policy '%s'; the policies are %s", name, known);
}

bool sl_policy_choose(const char *spec, struct sl_policy_choice *choice, struct sl_error *error)
{
    char name[SL_MAX_NAME];
    if (!sl_spec_name(spec ? spec : "", name, error))
        return false;
    const struct entry *entry = find(name);
    if (!entry)
        return refuse_unknown(name, error);
    const struct sl_policy *policy = entry->policy;
    *choice = (struct sl_policy_choice){.policy = policy, .traits = policy->traits};
    struct sl_settings *settings = &choice->settings;
    declare_runtime_settings(settings, &policy->traits);
    sl_settings_declare(settings, policy->settings);
    declare_quirks(settings, policy);
    int64_t usual_slice = sl_setting(settings, "slice");
    if (!sl_settings_apply(settings, spec, error))
        return false;

    if (sl_setting(settings, "handoff") != OWN_HANDOFF)
        choice->traits.handoff = (enum sl_handoff)sl_setting(settings, "handoff");
    choice->traits.wake = (enum sl_wake)sl_setting(settings, "wake");
    choice->traits.free_g = (enum sl_free_g)sl_setting(settings, "free_g");
    choice->traits.cache = (enum sl_cache)sl_setting(settings, "cache");
    choice->traits.preempt = (enum sl_preempt)sl_setting(settings, "preempt");
    if (choice->traits.preempt == SL_PREEMPT_OFF && sl_setting(settings, "slice") != usual_slice)
        return sl_fail(error, "'slice' means nothing in '%s' unless preempt=on", spec);
    if (serial_suits(&choice->traits) && choice_has_quirk(choice, QUIRK_BUSY_WAKE))
        return sl_fail(error, "'busy_wake' means nothing in '%s' unless wake=spinner", spec);
    sl_spec_canonical(name, settings, choice->canonical);
    return true;
}

int sl_policy_running_limit(const struct sl_policy_choice *choice, int procs)
{
    return procs + (choice->traits.handoff == SL_HANDOFF_LEND ? SL_MAX_LOANS : 0);
}
