/* The table of sieving primes, which starts at 13. */
#ifndef TYTO_TRIAL_PRIMES_H
#define TYTO_TRIAL_PRIMES_H

#include <stdint.h>
#include <tyto/error.h>

typedef struct tf_prime {
    uint32_t prime;
    uint32_t reciprocal; /* 2^32 / prime */
} tf_prime;

typedef struct tf_primes {
    tf_prime *table; /* the caller frees it; NULL after a failure */
    uint32_t count;
} tf_primes;

/* Those below `limit`, less the exponent, which divides every step and no candidate. */
tf_primes tf_primes_list(uint32_t limit, uint32_t exponent, tyto_error *err);
uint32_t tf_primes_below(const tf_primes *primes, uint32_t limit);
/* An index from which on every table's primes are above `limit`, which is at least 64. */
uint32_t tf_primes_bound(uint32_t limit);

#endif
