/* Which exponents can be tested. */
#ifndef TYTO_MERSENNE_EXPONENT_H
#define TYTO_MERSENNE_EXPONENT_H

#include <tyto/mersenne.h>

/* Fails, saying why, unless the exponent is a prime up to TYTO_MAX_EXPONENT. */
bool exponent_check(uint32_t exponent, tyto_error *err);

#endif
