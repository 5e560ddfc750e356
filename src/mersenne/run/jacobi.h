/* A Jacobi symbol that can be walked away from. */
#ifndef TYTO_MERSENNE_JACOBI_H
#define TYTO_MERSENNE_JACOBI_H

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>
#include <tyto/error.h>

/* Computes (s - 2 | 2^exponent - 1), and asks keep_waiting many times a second. If that says no,
 * it returns false and leaves err empty. GMP cannot be interrupted, so the thread that it runs on
 * then ends in its own time. */
bool jacobi_of_step(const mpz_t s, uint32_t exponent, bool (*keep_waiting)(void *), void *context,
                    int *symbol, tyto_error *err);

#endif
