/* What the tests of trial factoring share. They run on the device in TYTO_TEST_DEVICE, or the
 * default one. */
#ifndef TYTO_TESTS_FACTOR_SUPPORT_H
#define TYTO_TESTS_FACTOR_SUPPORT_H

#include "mersenne/trial/scan.h"
#include "support/support.h"

gpu *factor_device(void);
/* The planner's first shape for this device, with this arithmetic. */
tf_variant variant_with(gpu *g, tf_arithmetic arithmetic);
tf_engine engine_for(gpu *g, tf_variant variant, uint32_t exponent, uint32_t capacity);
uint32_t random_exponent(uint32_t most_bits);
/* The prime factors of 2^exponent - 1 between two powers of 2, by trying every k with GMP. */
const char *factors_by_gmp(uint32_t exponent, uint32_t bits_low, uint32_t bits_high);

#endif
