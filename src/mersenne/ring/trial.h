/* Tries out a multiplier, for the planner. */
#ifndef TYTO_RING_TRIAL_H
#define TYTO_RING_TRIAL_H

#include "mersenne/ring/multiplier.h"

/* Checks its answers, failing with TYTO_DEVICE_FAULT on a wrong one, and times its squarings. */
bool multiplier_trial(gpu *g, multiplier *m, uint32_t exponent, double *seconds, tyto_error *err);

#endif
