/* A GCD with 2^p - 1 on a thread of its own. It takes most of a minute at record sizes. */
#ifndef TYTO_PM1_GCD_H
#define TYTO_PM1_GCD_H

#include "base/error.h"

#include <gmp.h>
#include <stdint.h>

typedef struct pm1_gcd pm1_gcd;

/* Copies x. */
pm1_gcd *pm1_gcd_begin(const mpz_t x, uint32_t exponent, tyto_error *err);
/* NULL until it is known. It lasts until the end. */
mpz_srcptr pm1_gcd_result(const pm1_gcd *g);
/* Does not wait: GMP cannot be interrupted, so its thread ends in its own time. Accepts NULL. */
void pm1_gcd_end(pm1_gcd *g);

#endif
