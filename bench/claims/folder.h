/* The claims of a results folder:
 *
 *     claims/ID/             the claim's sweep, or else a file that says why it could not run
 *     claims.json            a list of {id, claim, verdict, evidence, criterion, chart}
 *     charts/claim-ID.svg    and .png
 *
 * The last two follow from the first alone. */
#ifndef BENCH_CLAIMS_FOLDER_H
#define BENCH_CLAIMS_FOLDER_H

#include "claims/claim.h"

/* The caller frees the path. */
char *claim_folder(const char *folder, const struct claim *claim);

/* Whether the folder has samples of the claim, or the reason why it has none. */
bool claim_was_tried(const char *folder, const struct claim *claim);

/* Records why the experiment cannot run here; NULL takes that back. */
bool claim_set_obstacle(const char *folder, const struct claim *claim, const char *reason,
                        struct sl_error *error);

/* Judges every claim that was tried, draws the charts and writes claims.json. Returns that list,
 * or NULL. `*failed_samples` counts those that failed and were not meant to. */
json_t *claims_judge(const char *folder, size_t *failed_samples, struct sl_error *error);

#endif
