/* A model of the time that a shape takes. */
#ifndef TYTO_TRANSFORM_COST_H
#define TYTO_TRANSFORM_COST_H

#include "transform/shape.h"

/* Floating-point instructions a point, for a twisted transform of that radix. */
double fft_radix_instructions(uint32_t radix);
/* Estimated seconds for one iteration. */
double fft_cost(const fft_layout *layout, const gpu_caps *caps);

#endif
