/* Where a search stands, in two files of one line each. M<p>_<lo>-<hi>.tf is tyto's own, and holds
 * the place inside a class. M<p>_<lo>-<hi>_4620.ckp is in mfaktc's form, which AutoPrimeNet reads.
 */
#ifndef TYTO_TRIAL_CHECKPOINT_H
#define TYTO_TRIAL_CHECKPOINT_H

#include "mersenne/trial/range.h"

typedef struct tf_checkpoint {
    tf_position position;
    tf_factors factors;
    double seconds; /* spent so far */
} tf_checkpoint;

/* Takes the further of the two files, or the start if there is none. A damaged one is passed over
 * and told to the observer. One from a later tyto is an error. */
bool tf_checkpoint_load(const char *dir, const tyto_task *task, const tyto_observer *observer,
                        tf_checkpoint *checkpoint, tyto_error *err);
bool tf_checkpoint_save(const char *dir, const tyto_task *task, const tf_checkpoint *checkpoint,
                        tyto_error *err);
bool tf_checkpoint_exists(const char *dir, const tyto_task *task);
bool tf_checkpoint_remove(const char *dir, const tyto_task *task, tyto_error *err);

#endif
