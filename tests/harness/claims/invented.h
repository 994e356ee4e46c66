/* Invented samples for a claim, as from a machine with two cores. */
#ifndef TESTS_CLAIMS_INVENTED_H
#define TESTS_CLAIMS_INVENTED_H

#include "claims/inquiry.h"

enum { ANY = -2, ALL_SAMPLES = 1000, MAX_FACTS = 8 };

/* Sets one field in the samples of an arm and a P count, either of which may be ANY. The field
 * "ok", "failed", "skipped" or "starved" gives `value` of them that status, with `message`. */
struct fact {
    int arm, procs;
    const char *field;
    double value;
    const char *message;
};

/* Writes `reps` samples of each case into FOLDER/claims/ID/: facts under which the claim holds,
 * then `changes`, which end with a row of zeros or may be NULL. */
void invent_samples(const char *folder, const char *id, int reps, const struct fact *changes);

/* Invents samples in the scratch folder and judges them. Only the verdict and texts stay valid. */
struct inquiry judge_invented(const char *id, int reps, const struct fact *changes);

#endif
