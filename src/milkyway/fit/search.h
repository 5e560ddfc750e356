#ifndef TYTO_MILKYWAY_SEARCH_H
#define TYTO_MILKYWAY_SEARCH_H

#include "milkyway/fit/population.h"

/* About how many sets a generation evaluates for each member. */
enum { MW_GENERATION_STEPS = 120 };

/* Runs the next generation and adds it to the history. */
bool mw_search_generation(mw_population *population, tyto_error *err);

#endif
