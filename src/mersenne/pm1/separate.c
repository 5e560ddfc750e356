/* Backs up: runs P-1 again on the host, modulo the divisor alone, with a GCD after every prime. */
#include "mersenne/pm1/separate.h"

#include "mersenne/pm1/primes.h"
#include "mersenne/trial/divisors.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 64, SIEVE_SPAN = 1 << 16, LAST_BASE = 13 };

typedef struct retrace {
    driver *driver;
    uint32_t b1, b2;
    mpz_srcptr n;
    mpz_t base, x, power, gcd;
    tyto_error *err;
} retrace;

/* Whether a factor of n shows in x^r. With `keep`, that becomes x. */
static bool shows(retrace *t, uint32_t r, bool keep)
{
    mpz_powm_ui(t->power, t->x, r, t->n);
    mpz_sub_ui(t->gcd, t->power, 1);
    mpz_gcd(t->gcd, t->gcd, t->n);
    if (keep)
        mpz_swap(t->x, t->power);
    return mpz_cmp_ui(t->gcd, 1) != 0;
}

static bool shows_with_prime(retrace *t, uint32_t r)
{
    if (r > t->b1)
        return shows(t, r, false);
    for (uint64_t power = r; power <= t->b1; power *= r)
        if (shows(t, r, true))
            return true;
    return false;
}

/* The step at which a factor first shows: 1 if in the base itself, and 0 if never. */
static uint32_t first_showing(retrace *t)
{
    uint32_t p = t->driver->options.exponent;
    mpz_set(t->x, t->base);
    if (shows(t, 1, true))
        return 1;
    if (shows(t, p, true))
        return p;
    if (shows(t, 2, true) || shows_with_prime(t, 2))
        return 2;
    uint32_t found = 0;
    for (uint32_t from = 2, to; !found && from < t->b2 && driver_poll(t->driver); from = to) {
        to = t->b2 - from > SIEVE_SPAN ? from + SIEVE_SPAN : t->b2;
        pm1_primes primes = pm1_primes_sieve(from, to, t->err);
        if (!primes.struck)
            break;
        for (uint32_t r = from + 1; !found && r <= to; r++)
            if (pm1_primes_has(&primes, r) && shows_with_prime(t, r))
                found = r;
        free(primes.struck);
    }
    return found;
}

/* Leaves a proper divisor of n in t->gcd. Where all factors show at one step, that step goes
 * first in the next try. Where they tie at every step, the base changes. */
static bool split(retrace *t, const mpz_t n)
{
    t->n = n;
    for (unsigned base = 3; base <= LAST_BASE; base += 2) {
        mpz_set_ui(t->base, base);
        for (uint32_t step = 0; step != 1; mpz_powm_ui(t->base, t->base, step, n)) {
            step = first_showing(t);
            if (step == 0)
                return false;
            if (mpz_cmp(t->gcd, n) != 0)
                return true;
        }
    }
    return false;
}

static int by_size(const void *a, const void *b)
{
    return mpz_cmp(a, b);
}

static void print_parts(mpz_t *parts, size_t count, char list[TYTO_FACTORS_SIZE])
{
    qsort(parts, count, sizeof *parts, by_size);
    for (size_t i = 0; i < count; i++) {
        size_t used = strlen(list);
        if (used + mpz_sizeinbase(parts[i], 10) + 2 <= TYTO_FACTORS_SIZE)
            (void)gmp_snprintf(list + used, TYTO_FACTORS_SIZE - used, "%s%Zd", i ? "," : "",
                               parts[i]);
    }
}

bool pm1_separate(driver *d, const mpz_t divisor, const mpz_t whole, uint32_t b1, uint32_t b2,
                  char list[TYTO_FACTORS_SIZE], tyto_error *err)
{
    *list = '\0';
    bool is_whole = mpz_cmp(divisor, whole) == 0;
    if (mpz_cmp_ui(divisor, 1) == 0 || (is_whole && tf_is_prime(divisor)))
        return true;
    retrace t = {.driver = d, .b1 = b1, .b2 = b2, .err = err};
    mpz_inits(t.base, t.x, t.power, t.gcd, NULL);
    mpz_t parts[MOST_PARTS];
    size_t count = 1;
    mpz_init_set(parts[0], divisor);
    for (size_t i = 0; i < count; i++) {
        while (count < MOST_PARTS && !tf_is_prime(parts[i]) && split(&t, parts[i])) {
            mpz_init_set(parts[count++], t.gcd);
            mpz_divexact(parts[i], parts[i], t.gcd);
        }
    }
    if (count > 1 || !is_whole)
        print_parts(parts, count, list);
    while (count > 0)
        mpz_clear(parts[--count]);
    mpz_clears(t.base, t.x, t.power, t.gcd, NULL);
    if (!*list && !d->stopped)
        fail(err, TYTO_BAD_INPUT,
             "P-1 found several factors of M%" PRIu32
             " at once and cannot part them; change the bounds.",
             d->options.exponent);
    return err->kind == TYTO_OK;
}
