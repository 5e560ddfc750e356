#include "mersenne/trial/divisors.h"

#include "base/error.h"
#include "mersenne/trial/variant.h"

#include <assert.h>
#include <string.h>

static_assert(TF_MAX_FACTORS * 30 < TYTO_FACTORS_SIZE, "a factor has up to 29 digits");

void tf_set_u64(mpz_t x, uint64_t value)
{
    mpz_import(x, 1, -1, sizeof value, 0, 0, &value);
}

void tf_from_words(mpz_t x, const uint32_t words[3])
{
    mpz_import(x, 3, -1, sizeof *words, 0, 0, words);
}

void tf_to_words(uint32_t words[3], const mpz_t x)
{
    assert(mpz_sgn(x) >= 0 && mpz_sizeinbase(x, 2) <= 96);
    memset(words, 0, 3 * sizeof *words);
    (void)mpz_export(words, NULL, -1, sizeof *words, 0, 0, x);
}

/* Every divisor of a Mersenne number passes a base-2 test, but GMP adds a Lucas test. */
bool tf_is_prime(const mpz_t x)
{
    return mpz_probab_prime_p(x, 25) > 0;
}

static void rho_step(mpz_t x, uint32_t exponent, unsigned long shift, const mpz_t n)
{
    mpz_powm_ui(x, x, exponent, n);
    mpz_mul(x, x, x);
    mpz_add_ui(x, x, shift);
}

/* Pollard's rho method with the map x^(2p) + c, which has only k + 1 values modulo a prime 2kp + 1
 * and so repeats after about sqrt(k) steps. */
static void find_part(mpz_t part, uint32_t exponent, const mpz_t composite)
{
    mpz_t slow;
    mpz_t fast;
    mpz_inits(slow, fast, NULL);
    mpz_set(part, composite);
    for (unsigned long shift = 1; mpz_cmp(part, composite) == 0; shift++) {
        mpz_set_ui(slow, 3);
        mpz_set_ui(fast, 3);
        do {
            rho_step(slow, exponent, shift, composite);
            rho_step(fast, exponent, shift, composite);
            rho_step(fast, exponent, shift, composite);
            mpz_sub(part, slow, fast);
            mpz_gcd(part, part, composite);
        } while (mpz_cmp_ui(part, 1) == 0);
    }
    mpz_clears(slow, fast, NULL);
}

static bool insert(tf_factors *factors, const mpz_t prime, tyto_error *err)
{
    mpz_t listed;
    mpz_init(listed);
    size_t at = 0;
    for (; at < factors->count; at++) {
        tf_from_words(listed, factors->words[at]);
        if (mpz_cmp(listed, prime) >= 0)
            break;
    }
    bool is_new = mpz_cmp(listed, prime) != 0;
    mpz_clear(listed);
    if (!is_new)
        return true;
    if (factors->count == TF_MAX_FACTORS)
        return fail(err, TYTO_BAD_INPUT, "The range has over %d factors; search it in parts.",
                    TF_MAX_FACTORS);
    memmove(factors->words + at + 1, factors->words + at,
            (factors->count++ - at) * sizeof *factors->words);
    tf_to_words(factors->words[at], prime);
    return true;
}

static bool split(tf_factors *primes, uint32_t exponent, const mpz_t divisor, tyto_error *err)
{
    mpz_t rest;
    mpz_t prime;
    mpz_t part;
    mpz_init_set(rest, divisor);
    mpz_inits(prime, part, NULL);
    bool ok = true;
    while (ok && mpz_cmp_ui(rest, 1) > 0) {
        for (mpz_set(prime, rest); !tf_is_prime(prime); mpz_set(prime, part))
            find_part(part, exponent, prime);
        ok = insert(primes, prime, err);
        mpz_divexact(rest, rest, prime);
    }
    mpz_clears(rest, prime, part, NULL);
    return ok;
}

bool tf_factors_add(tf_factors *factors, uint32_t exponent, const mpz_t divisor, tyto_error *err)
{
    tf_factors primes = {0};
    bool ok = split(&primes, exponent, divisor, err);
    mpz_t prime;
    mpz_init(prime);
    tf_from_words(prime, primes.words[0]);
    bool counts = mpz_cmp(prime, divisor) == 0 || mpz_sizeinbase(prime, 2) > TF_MAX_DEPTH_BITS;
    for (size_t i = 0; ok && counts && i < primes.count; i++) {
        tf_from_words(prime, primes.words[i]);
        ok = insert(factors, prime, err);
    }
    mpz_clear(prime);
    return ok;
}

void tf_factors_print(const tf_factors *factors, char text[TYTO_FACTORS_SIZE])
{
    mpz_t prime;
    mpz_init(prime);
    *text = '\0';
    for (size_t i = 0; i < factors->count; i++) {
        size_t used = strlen(text);
        tf_from_words(prime, factors->words[i]);
        (void)gmp_snprintf(text + used, TYTO_FACTORS_SIZE - used, "%s%Zd", i ? "," : "", prime);
    }
    mpz_clear(prime);
}
