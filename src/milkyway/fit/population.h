/* The state of the global search, and the file that keeps it between generations. */
#ifndef TYTO_MILKYWAY_POPULATION_H
#define TYTO_MILKYWAY_POPULATION_H

#include "milkyway/engine.h"

typedef struct mw_member {
    tyto_mw_set set;
    double likelihood;
} mw_member;

typedef struct mw_population {
    tyto_mw *mw;
    const tyto_mw_fit_options *options;
    tyto_mw_fit *fit;                          /* has the generations, history and evaluations */
    mw_member members[TYTO_MW_MAX_POPULATION]; /* the best first */
} mw_population;

/* Leaves the population as it is if there is no checkpoint. */
bool mw_population_load(mw_population *population, tyto_error *err);
bool mw_population_save(const mw_population *population, tyto_error *err);

#endif
