#include "mersenne/pm1/primes.h"

pm1_primes pm1_primes_sieve(uint32_t from, uint32_t to, tyto_error *err)
{
    pm1_primes primes = {from, to, allocate((to - from) / 2 + 1, err)};
    for (uint64_t q = 3; primes.struck && q * q <= to; q += 2) {
        /* Other composites strike nothing new either, but cost little. */
        if (q > 7 && (q % 3 == 0 || q % 5 == 0 || q % 7 == 0))
            continue;
        uint64_t times = (from / q + 1) | 1;
        for (uint64_t n = q * (times > q ? times : q); n <= to; n += 2 * q)
            primes.struck[(n - from) / 2] = true;
    }
    return primes;
}
