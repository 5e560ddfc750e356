/* Opens a ring on a thread of its own, so that a stop need not wait for a compiler. */
#ifndef TYTO_MERSENNE_OPENING_H
#define TYTO_MERSENNE_OPENING_H

#include "mersenne/ring/ring.h"

typedef ring *ring_opener(const ring_options *options, tyto_error *err);
/* Tries calls whose first use compiles kernels, so that no stop has to wait for that later. */
typedef bool ring_warmer(ring *r, tyto_error *err);

/* Asks `keep_waiting` many times a second. Once that says no, the ring has a second to open, and is
 * then left to close itself: the call returns NULL with no error. */
ring *open_unless_stopped(ring_opener *open, ring_warmer *warm_up, const ring_options *options,
                          bool (*keep_waiting)(void *), void *context, tyto_error *err);

#endif
