/* The integrals that normalise each component: the wedge's grid less those of the cuts. */
#ifndef TYTO_MILKYWAY_INTEGRALS_H
#define TYTO_MILKYWAY_INTEGRALS_H

#include "milkyway/engine.h"

typedef enum mw_effort {
    MW_ROUGH,   /* about 1e-7, unchecked, with the shallow convolution */
    MW_CHECKED, /* TYTO_MW_REDUCED */
    MW_EXACT    /* TYTO_MW_DIRECT */
} mw_effort;

typedef struct mw_integral {
    mw_row row;
    double value; /* NaN where MW_ROUGH can tell that it is not enough */
    double error; /* relative */
    bool direct;
} mw_integral;

mw_depth mw_depth_of(mw_effort effort);

/* Fills in 1 + streams integrals for each set. */
bool mw_integrate(tyto_mw *mw, const tyto_mw_set *sets, size_t count, mw_effort effort,
                  bool gradient, mw_integral *integrals, tyto_error *err);

#endif
