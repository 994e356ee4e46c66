/* schedlab check POLICY: the contract suite, against any policy, here or on a simulated machine. */
#include "cli/options.h"

#include "analysis/words.h"
#include "runners/machines.h"
#include "runners/plugin.h"
#include "runners/simulated_trial.h"
#include "runners/simulator.h"
#include "util/alloc.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#define MAX_SEED (INT64_MAX - MAX_SEEDS)
enum { MAX_SEEDS = 1000000, NO_SEED = -1 };

static const char *machine_name;
static struct simulated_trial simulated;
static int64_t seed = NO_SEED;
static int seeds;
static bool keep_going;

static void print_word(const char *before, const char *word)
{
    AUTO_FREE char *quoted = shell_word(word);
    printf("%s%s", before, quoted);
}

static void print_how_to_repeat(const struct contract_result *result)
{
    printf("That was seed %" PRIu64 " on a simulated %s with %d CPU%s", simulated.seed,
           simulated.machine.name, simulated.cpus, plural(simulated.cpus));
    if (result->after_ns)
        printf(", after %" PRId64 " ns", result->after_ns);
    print_word(". To repeat it:\n\n    ", program_invocation_name);
    print_word(" check ", simulated.policy);
    if (simulated.library[0])
        print_word(" --load ", simulated.library);
    print_word(" --machine ", machine_name);
    printf(" --cpus %d --seed %" PRIu64 "%s\n", simulated.cpus, simulated.seed,
           keep_going ? " --keep-going" : "");
}

/* Up to the first seed under which the promise is broken or does not apply. */
static struct contract_result try_each_seed(size_t promise)
{
    struct contract_result result = {.verdict = CONTRACT_KEPT};
    simulated.promise = promise;
    for (int i = 0;
         i < seeds && (result.verdict == CONTRACT_KEPT || result.verdict == CONTRACT_WAIVED); i++) {
        simulated.seed = (uint64_t)seed + (uint64_t)i;
        result = simulated_trial_try(&simulated);
    }
    return result;
}

static bool prepare_machine(const struct sl_policy_choice *choice, struct sl_error *error)
{
    if (!machine_find(machine_name, &simulated.machine, error) ||
        !simulator_check_options(&(struct sample_options){.cpus = simulated.cpus}, error))
        return false;
    simulated.cpus = simulated.cpus ? simulated.cpus : (int)simulated.machine.cpus;
    seed = seed == NO_SEED ? 1 : seed;
    seeds = seeds ? seeds : 1;
    snprintf(simulated.policy, sizeof simulated.policy, "%s", choice->canonical);
    copy_library_of(choice->policy, simulated.library);
    return true;
}

static void explain_breach(const char *policy, size_t promise, const struct contract_result *result)
{
    printf("\n%s breaks the contract: %s.\nIn a run with %d P%s, %s\n", policy,
           contract_verdict_words(result->verdict), result->procs, plural(result->procs),
           result->detail);
    const char *waiver = contract_waiver_for(promise, result->verdict);
    if (waiver)
        printf("If that is by design, add %s to the policy's `waives`.\n", waiver);
    if (!keep_going && contract_promise(promise + 1))
        puts("The later promises were not tried; --keep-going tries them all.");
    if (machine_name)
        print_how_to_repeat(result);
}

struct tally {
    int kept, waived, skipped, broken;
};

static void list_result(size_t promise, const struct contract_result *result, struct tally *tally)
{
    if (contract_is_broken(result->verdict)) {
        tally->broken++;
        printf("BROKEN   %s\n", contract_promise(promise));
    } else if (result->verdict == CONTRACT_WAIVED) {
        tally->waived++;
        printf("waived   %s (%s)\n", contract_promise(promise), result->detail);
    } else if (result->verdict == CONTRACT_NOT_PROMISED) {
        tally->skipped++;
        printf("skipped  %s (%s)\n", contract_promise(promise), result->detail);
    } else {
        tally->kept++;
        printf("ok       %s\n", contract_promise(promise));
    }
}

static void sum_up(const char *policy, const struct tally *tally)
{
    printf("\n%s %s the contract", policy, tally->broken ? "breaks" : "keeps");
    if (machine_name)
        printf(" on a simulated %s with %d CPU%s, under %d seed%s from %" PRId64,
               simulated.machine.name, simulated.cpus, plural(simulated.cpus), seeds, plural(seeds),
               seed);
    if (tally->broken)
        printf(": %d broken, %d kept, %d waived, %d skipped", tally->broken, tally->kept,
               tally->waived, tally->skipped);
    else if (tally->waived)
        printf(", except for %d promise%s that it waives", tally->waived, plural(tally->waived));
    puts(".");
}

static enum exit_status try_promises(const char *policy)
{
    struct tally tally = {0};
    for (size_t i = 0; contract_promise(i); i++) {
        struct contract_result result = machine_name ? try_each_seed(i) : contract_try(i, policy);
        list_result(i, &result, &tally);
        if (!contract_is_broken(result.verdict))
            continue;
        explain_breach(policy, i, &result);
        if (!keep_going)
            return EXIT_FAILED_SAMPLE;
        if (contract_promise(i + 1))
            putchar('\n');
    }
    sum_up(policy, &tally);
    return tally.broken ? EXIT_FAILED_SAMPLE : EXIT_OK;
}

static enum exit_status run(char **arguments)
{
    const char *policy = arguments[0];
    if (!policy)
        return refuse_usage("name a policy, such as gmp or gmp:handoff=eager");
    if (arguments[1])
        return refuse_usage("one policy at a time, but '%s' follows '%s'", arguments[1], policy);
    if (!machine_name && (simulated.cpus || seeds || seed != NO_SEED))
        return refuse_usage("--cpus, --seed and --seeds need --machine, such as graviton3");
    struct sl_policy_choice choice;
    struct sl_error error;
    if (!sl_policy_choose(policy, &choice, &error) ||
        !plugin_is_compiled_for(choice.policy, machine_name, &error) ||
        (machine_name && !plugin_can_be_simulated(choice.policy, &error)) ||
        (machine_name && !prepare_machine(&choice, &error)))
        return refuse("%s", error.text);
    return try_promises(choice.canonical);
}

static const struct command_option options[] = {
    {"keep-going", NULL, "Try every promise, also after a broken one", parse_flag,
     .target = &keep_going},
    {"machine", "NAME", "Run on this simulated machine, with threads held up at random", parse_text,
     .target = &machine_name},
    {"cpus", "N", "Its CPUs (default: those of its profile)", parse_int, &simulated.cpus,
     COUNT_FROM_1_TO(MACHINE_MAX_CPUS)},
    {"seed", "N", "The first seed; one seed is one schedule (default: 1)", parse_int64, &seed,
     .limits = {.kind = SL_COUNT, .max = MAX_SEED}},
    {"seeds", "COUNT", "How many seeds to try (default: 1)", parse_int, &seeds,
     COUNT_FROM_1_TO(MAX_SEEDS)},
    {0},
};

static const struct command check = {
    .name = "check",
    .summary = "the contract suite, against any policy",
    .arguments = "POLICY",
    .help = "Run the contract suite against a policy, and say what broke.\v"
            "It stops at the first broken promise, unless told to keep going. The exit status is 1 "
            "if any was broken; one that the policy waives does not count. For a policy of "
            "your own: schedlab check --load ./mine.so mine",
    .options = {options},
    .run = run,
};
COMMAND(check);
