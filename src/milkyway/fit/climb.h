/* Local searches by L-BFGS, many at once. */
#ifndef TYTO_MILKYWAY_CLIMB_H
#define TYTO_MILKYWAY_CLIMB_H

#include "milkyway/fit/space.h"
#include "milkyway/likelihood.h"

typedef struct mw_climb {
    tyto_mw *mw;
    const mw_space *space;
    mw_effort effort;
    uint32_t most_steps; /* evaluations for each set, roughly */
    double least_gain;   /* in the natural log of the whole likelihood, over ten iterations */
    uint64_t *evaluations;
} mw_climb;

/* Moves each set uphill, within the bounds. */
bool mw_climb_run(mw_climb *climb, tyto_mw_set *sets, size_t count, tyto_error *err);

#endif
