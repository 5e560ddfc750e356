/* Trial factoring: the search for factors of 2^p - 1 between 2^bits_low and 2^bits_high.
 * A task of kind TYTO_TF is run like any other; see mersenne.h and work.h. */
#ifndef TYTO_TRIAL_H
#define TYTO_TRIAL_H

#include <tyto/mersenne.h>

/* Fails, saying why, unless the exponent is a prime from TYTO_TF_MIN_EXPONENT up, and
 * bits_low < bits_high <= TYTO_TF_MAX_BITS. */
bool tyto_tf_check(const tyto_task *task, tyto_error *err);
/* Makes a checked task from decimal text. */
bool tyto_tf_parse(const char *exponent, const char *bits_low, const char *bits_high,
                   tyto_task *task, tyto_error *err);
/* PrimeNet's credit for the whole range, in GHz-days. */
double tyto_tf_credit(const tyto_task *task);

/* The part to search next, for a result of its own: with `stages` the first bit level, and
 * otherwise all. Whichever of the two has a checkpoint in `dir` is taken in any case. */
tyto_task tyto_tf_stage(const tyto_task *task, const char *dir, bool stages);
/* Sets what is left of the task after a finished stage. False if nothing is to be searched. */
bool tyto_tf_rest(const tyto_task *task, const tyto_task *stage, const tyto_task_result *result,
                  const tyto_tf_options *options, tyto_task *rest);

/* Runs every arithmetic that the device has on a known divisor of each size, and counts them.
 * `device` is as --device, or NULL. A miss is a TYTO_DEVICE_FAULT. */
bool tyto_tf_self_test(const char *device, uint32_t *checks, tyto_error *err);

#endif
