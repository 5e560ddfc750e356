/* The shift of a Lucas-Lehmer test. */
#ifndef TYTO_MERSENNE_LUCAS_H
#define TYTO_MERSENNE_LUCAS_H

#include "mersenne/run/run.h"

/* At a state's iteration, the device holds x * 2^lucas_shift. It is 0 for the other tests. */
uint32_t lucas_shift(const save_header *state);

#endif
