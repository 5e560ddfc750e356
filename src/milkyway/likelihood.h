#ifndef TYTO_MILKYWAY_LIKELIHOOD_H
#define TYTO_MILKYWAY_LIKELIHOOD_H

#include "milkyway/integrals.h"

/* tyto_mw_evaluate for sets that need no checking. With `gradients`, which may be NULL, the
 * likelihoods of the components alone are left at 0. */
bool mw_likelihood(tyto_mw *mw, const tyto_mw_set *sets, size_t count, mw_effort effort,
                   tyto_mw_result *results, tyto_mw_set *gradients, tyto_error *err);
/* The cost of one set's sum over the stars. */
double mw_star_cost(const tyto_mw *mw, mw_effort effort);

#endif
