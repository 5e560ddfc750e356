#ifndef TYTO_MILKYWAY_SEPARATE_H
#define TYTO_MILKYWAY_SEPARATE_H

#include "milkyway/engine.h"

/* Draws a component for each star, and fills in all of `separation` but the rotation. The caller
 * frees the labels. */
uint8_t *mw_draw_labels(const tyto_mw *mw, const tyto_mw_set *set, const tyto_mw_result *result,
                        uint32_t seed, tyto_mw_separation *separation, tyto_error *err);

#endif
