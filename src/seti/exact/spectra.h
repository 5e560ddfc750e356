/* Spectra on the host, in double precision: the one path by which every reported number is made,
 * whatever the device and the plan. Transforms to frequency have the positive exponent. */
#ifndef TYTO_SETI_SPECTRA_H
#define TYTO_SETI_SPECTRA_H

#include "seti/setup.h"

#include <stdbool.h>
#include <tyto/error.h>

/* Flattens the samples' spectrum, in place. */
bool seti_smooth(const seti_setup *setup, seti_sample *samples, tyto_error *err);

/* Room and tables for transforms. */
typedef struct seti_fourier seti_fourier;
seti_fourier *seti_fourier_new(tyto_error *err);
void seti_fourier_free(seti_fourier *f);

/* Samples as seen at one chirp rate, in blocks of 2^bits. */
typedef struct seti_view {
    const seti_sample *samples;
    uint64_t chirp; /* from seti_chirp_phase */
    uint32_t bits;
} seti_view;

/* The power in every bin of one block. */
bool seti_spectrum(seti_fourier *f, const seti_view *view, uint32_t block, double *power,
                   tyto_error *err);
/* Replaces the first half of a spectrum with the squares of its cosine transform. */
bool seti_autocorrelate(seti_fourier *f, uint32_t bits, double *power, tyto_error *err);
/* The power in one bin of `count` blocks. */
void seti_series(const seti_view *view, uint32_t bin, uint32_t first, uint32_t count,
                 double *power);

#endif
