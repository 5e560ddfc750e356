/* Chooses the shape of a ring's transform, through the planner. */
#ifndef TYTO_RING_PLAN_H
#define TYTO_RING_PLAN_H

#include "mersenne/ring/multiplier.h"
#include "mersenne/ring/ring.h"

/* The fewest words that the options allow. */
uint32_t plan_least_words(const ring_options *options);
/* Sets *is_tuned to whether every candidate has been timed. */
multiplier *plan_open(gpu *g, const ring_options *options, bool *is_tuned, tyto_error *err);

#endif
