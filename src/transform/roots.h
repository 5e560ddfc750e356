/* Roots of unity, in each number type. */
#ifndef TYTO_TRANSFORM_ROOTS_H
#define TYTO_TRANSFORM_ROOTS_H

#include "transform/shape.h"

/* Writes the k-th power of the root of that order as a point of the type. With FFT_NTT the order
 * must be a power of 2. */
void fft_root(fft_type type, uint64_t order, int64_t k, void *point);
/* Defines SMALL_ROOTS for dft.cl. FFT_FP64 serves single precision too. */
void fft_define_roots(fft_type type, text *out);

#endif
