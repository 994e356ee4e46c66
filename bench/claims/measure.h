/* A claim's experiment as a sweep. */
#ifndef BENCH_CLAIMS_MEASURE_H
#define BENCH_CLAIMS_MEASURE_H

#include "claims/claim.h"
#include "sweep/sweep.h"

/* Fills `sweep`, which the caller frees in any case. `wishes` has the user's options; the claim's
 * own stand where there are none. False, with the reason, if this machine cannot test the claim. */
bool claim_plan(const struct claim *claim, const struct sweep *wishes, struct sweep *sweep,
                struct sl_error *why_not);

/* Refuses options that no sweep would take, before anything is written. */
bool claims_check_options(const struct sweep *wishes, struct sl_error *error);

/* Runs the sweep into its place in `folder`, or records there why it cannot run. Returns EXIT_OK
 * whatever became of the samples; anything else has been reported, and the caller should stop. */
enum exit_status claim_measure(const struct claim *claim, const struct sweep *wishes,
                               const char *folder);

#endif
