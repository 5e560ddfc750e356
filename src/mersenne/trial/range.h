/* The candidates 2 k p + 1 between two bounds, in the order of the search: by the class of k modulo
 * 4620, then by size. Classes whose candidates are 3 or 5 modulo 8, or multiples of 3, 5, 7 or 11,
 * are left out. */
#ifndef TYTO_TRIAL_RANGE_H
#define TYTO_TRIAL_RANGE_H

#include "mersenne/trial/batch.h"

enum { TF_LIVE_CLASSES = 960 };

typedef struct tf_range {
    uint32_t exponent;
    mpz_t first_k, last_k;
} tf_range;

/* The search starts at {0, 0}, and is over when it reaches class TF_CLASSES. */
typedef struct tf_position {
    uint32_t class_number;
    uint64_t done; /* candidates of that class */
} tf_position;

/* The candidates above `low` and below `high`, with 0 < low < high <= 2^95. */
void tf_range_init(tf_range *range, uint32_t exponent, const mpz_t low, const mpz_t high);
void tf_range_init_bits(tf_range *range, uint32_t exponent, uint32_t bits_low, uint32_t bits_high);
void tf_range_clear(tf_range *range);
/* About how many candidates a class has, before the sieve. */
double tf_range_class_size(const tf_range *range);
/* From 0 to TF_LIVE_CLASSES. */
double tf_range_classes_done(const tf_range *range, tf_position position);
/* Moves up to `most` candidates from the position on into the batch. */
void tf_range_fill(const tf_range *range, tf_position *position, uint32_t most, tf_batch *batch);

#endif
