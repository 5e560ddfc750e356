/* The runs of one launch, with the checks that travel among them.
 *
 * Every launch has two. A known divisor of another Mersenne number, as large as the candidates, is
 * a run of its own. And one prime candidate of the search itself, at a random place, is planted:
 * the kernel is told its residue, and must report it as it would a factor. Whatever is reported,
 * GMP works out again. */
#ifndef TYTO_TRIAL_BATCH_H
#define TYTO_TRIAL_BATCH_H

#include "mersenne/trial/divisors.h"
#include "mersenne/trial/engine.h"

/* Leaves room in 32 bits to add a sieving prime to an index. */
#define TF_LONGEST_RUN 0xff000000U

/* Start it zeroed but for `engine`. */
typedef struct tf_batch {
    tf_engine *engine;
    uint32_t count;
    uint64_t candidates;
    tf_run runs[TF_MAX_RUNS];
    uint32_t exponents[TF_MAX_RUNS];
    uint32_t expected_count;
    tf_report expected[2];
    gpu_download *download;
} tf_batch;

bool tf_batch_is_full(const tf_batch *batch);
/* Adds `count` candidates of one class, from `first` on. */
void tf_batch_add(tf_batch *batch, const mpz_t first, uint32_t count);
/* Adds the checks to a batch that has a run. `random` picks the planted candidate. */
void tf_batch_plant(tf_batch *batch, uint64_t random);
bool tf_batch_launch(tf_batch *batch, tyto_error *err);
/* Waits for the launch, and adds what it found. A failed check is a TYTO_DEVICE_FAULT. */
bool tf_batch_collect(tf_batch *batch, tf_factors *factors, tyto_error *err);
/* Gives up a launch, if there is one. */
void tf_batch_drop(tf_batch *batch);

#endif
