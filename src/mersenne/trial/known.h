/* Known divisors of Mersenne numbers, one of each size, with which the kernels are checked. */
#ifndef TYTO_TRIAL_KNOWN_H
#define TYTO_TRIAL_KNOWN_H

#include "mersenne/trial/divisors.h"

enum { TF_KNOWN_FEWEST_BITS = 12 };

/* Sets one of `bits` bits, or of the fewest if that is more, and returns its exponent. */
uint32_t tf_known_divisor(uint32_t bits, mpz_t divisor);

#endif
