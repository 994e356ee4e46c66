#include "experiments/fidelity/fidelity.h"

#include "analysis/disturbance.h"
#include "analysis/json_file.h"
#include "sweep/record.h"
#include "util/interrupt.h"

#include <math.h>

static double real_samples, lost_shares;

json_t *sample_once(struct named_case named, struct sample_options options, int rep,
                    struct sl_error *error)
{
    struct bench_case chosen;
    if (!case_make(named.workload, named.policy, named.procs, &chosen, error))
        return NULL;
    struct sampler *sampler = sampler_open(&options, &chosen, 1, error);
    if (!sampler)
        return NULL;
    interrupts_catch();
    json_auto_t *record = sampler_run(sampler, &chosen, rep);
    sampler_close(sampler);
    interrupts_release();
    interrupt_pass_on();
    if (!is_simulated(&options)) {
        real_samples++;
        lost_shares += fmax(0, json_figure(record, "other_load_share")) +
                       fmax(0, json_figure(record, "withheld_share"));
    }
    if (record_has_status(record, "ok"))
        return json_incref(record);
    sl_fail(error, "%s: %s", json_text(record, "status", "failed"),
            json_text(record, "message", "no op finished"));
    return NULL;
}

double ns_per_op(const json_t *record)
{
    return SL_SECOND / json_figure(record, "ops_per_second");
}

struct words lost_time_words(void)
{
    if (lost_shares <= LOST_SHARE * real_samples)
        return (struct words){0};
    return words_of(
        "other work or the hypervisor took %s of the CPU time; measure again on a quiet machine",
        share_words(lost_shares / real_samples).text);
}
