/* Choosing the arithmetic, sieve depth and block shape for a device. */
#ifndef TYTO_TRIAL_PLAN_H
#define TYTO_TRIAL_PLAN_H

#include "mersenne/trial/variant.h"

#include <tyto/mersenne.h>

/* Checks a variant on candidates of `bits` bits, and times it: seconds for 10^9 before the sieve.
 */
bool tf_variant_try(gpu *g, const tf_variant *variant, uint32_t bits, double *seconds,
                    tyto_error *err);
/* Sets the fastest correct variant for the task, with up to `budget` seconds of new trials. */
bool tf_plan(gpu *g, const tyto_task *task, const tyto_observer *observer, double budget,
             tf_variant *best, tyto_error *err);

#endif
