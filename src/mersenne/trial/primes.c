#include "mersenne/trial/primes.h"

#include "base/error.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_PRIME = 13 };

/* There are fewer than x / (ln x - 1.5) primes up to x (Rosser and Schoenfeld, 1962). */
uint32_t tf_primes_bound(uint32_t limit)
{
    return (uint32_t)(limit / (log(limit) - 1.5)) + 1;
}

tf_primes tf_primes_list(uint32_t limit, uint32_t exponent, tyto_error *err)
{
    bool *struck = allocate(limit / 2, err);
    tf_primes primes = {struck ? allocate(tf_primes_bound(limit) * sizeof(tf_prime), err) : NULL,
                        0};
    for (uint32_t n = 3; primes.table && n < limit; n += 2) {
        if (struck[n / 2])
            continue;
        for (uint64_t multiple = (uint64_t)n * n; multiple < limit; multiple += 2 * n)
            struck[multiple / 2] = true;
        if (n >= FIRST_PRIME && n != exponent)
            primes.table[primes.count++] = (tf_prime){n, UINT32_MAX / n};
    }
    free(struck);
    return primes;
}

uint32_t tf_primes_below(const tf_primes *primes, uint32_t limit)
{
    uint32_t low = 0;
    for (uint32_t high = primes->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (primes->table[middle].prime < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
