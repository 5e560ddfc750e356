/* The roots of unity that a transform's kernels read. */
#ifndef TYTO_TRANSFORM_TABLES_H
#define TYTO_TRANSFORM_TABLES_H

#include "transform/shape.h"

typedef struct fft_point {
    double x, y;
} fft_point;

/* Fills layout->tables_size points, except those that belong to the app. */
void fft_fill_tables(const fft_layout *layout, fft_point *tables);
/* Defines SMALL_ROOTS for dft.cl. */
void fft_define_small_roots(text *out);

#endif
