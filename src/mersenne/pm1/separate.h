/* From a GCD, which may hold several factors or be the whole number, to its primes. */
#ifndef TYTO_PM1_SEPARATE_H
#define TYTO_PM1_SEPARATE_H

#include "mersenne/driver.h"

/* Lists the factors of a divisor of 2^p - 1 that P-1 found with these bounds: in decimal, rising,
 * with commas between, and as many as fit. A part that will not split is listed whole, unless it is
 * `whole`, the number being factored. After a stop, the list means nothing. */
bool pm1_separate(driver *d, const mpz_t divisor, const mpz_t whole, uint32_t b1, uint32_t b2,
                  char list[TYTO_FACTORS_SIZE], tyto_error *err);

#endif
