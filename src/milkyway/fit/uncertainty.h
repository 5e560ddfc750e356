#ifndef TYTO_MILKYWAY_UNCERTAINTY_H
#define TYTO_MILKYWAY_UNCERTAINTY_H

#include "milkyway/engine.h"

/* Fills in fit->uncertainty and fit->at_bound for fit->best. */
bool mw_find_uncertainty(tyto_mw *mw, tyto_mw_fit *fit, tyto_error *err);

#endif
