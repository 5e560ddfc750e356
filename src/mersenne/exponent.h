/* Which exponents can be tested. */
#ifndef TYTO_MERSENNE_EXPONENT_H
#define TYTO_MERSENNE_EXPONENT_H

#include <tyto/mersenne.h>

/* Fails, saying why, unless the exponent is a prime up to TYTO_MAX_EXPONENT. */
bool exponent_check(uint32_t exponent, tyto_error *err);
/* The same, and tyto_parse_exponent, with other limits. */
bool exponent_check_within(uint32_t exponent, uint32_t least, uint32_t most, tyto_error *err);
bool exponent_parse_within(const char *text, uint32_t least, uint32_t most, uint32_t *exponent,
                           tyto_error *err);

#endif
