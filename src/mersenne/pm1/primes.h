/* The odd primes of a range. */
#ifndef TYTO_PM1_PRIMES_H
#define TYTO_PM1_PRIMES_H

#include "base/error.h"

#include <stdint.h>

typedef struct pm1_primes {
    uint64_t from, to; /* the range is above `from`, up to and with `to` */
    bool *struck;      /* the caller frees it; NULL after a failure */
} pm1_primes;

pm1_primes pm1_primes_sieve(uint32_t from, uint32_t to, tyto_error *err);

/* Whether n is an odd prime within the range. */
static inline bool pm1_primes_has(const pm1_primes *primes, uint64_t n)
{
    return n > primes->from && n <= primes->to && n % 2 && n > 1 &&
           !primes->struck[(n - primes->from) / 2];
}

#endif
