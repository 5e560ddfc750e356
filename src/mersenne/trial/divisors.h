/* Confirming and splitting the divisors that a search finds. */
#ifndef TYTO_TRIAL_DIVISORS_H
#define TYTO_TRIAL_DIVISORS_H

#include <gmp.h>
#include <tyto/mersenne.h>

enum { TF_MAX_FACTORS = 32 };

/* Distinct primes in rising order, each as three words, the low one first. Start it zeroed. */
typedef struct tf_factors {
    size_t count;
    uint32_t words[TF_MAX_FACTORS][3];
} tf_factors;

/* GMP's own calls take a long, which may have 32 bits. */
void tf_set_u64(mpz_t x, uint64_t value);
void tf_from_words(mpz_t x, const uint32_t words[3]);
/* Needs 0 <= x < 2^96. */
void tf_to_words(uint32_t words[3], const mpz_t x);

bool tf_is_prime(const mpz_t x);
/* Adds the prime factors of a divisor below 2^96. A composite one with a prime factor that some
 * sieve depth would strike is passed over, so that results do not depend on the depth. */
bool tf_factors_add(tf_factors *factors, uint32_t exponent, const mpz_t divisor, tyto_error *err);
/* In decimal, with commas between. */
void tf_factors_print(const tf_factors *factors, char text[TYTO_FACTORS_SIZE]);

#endif
