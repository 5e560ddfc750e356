/* The wedge's stars, counted and predicted, in bins of mu and magnitude. */
#ifndef TYTO_MILKYWAY_COUNTS_H
#define TYTO_MILKYWAY_COUNTS_H

#include "milkyway/engine.h"

enum { MW_MU_BINS = 48, MW_G_BINS = 26, MW_BINS = MW_MU_BINS * MW_G_BINS };

/* Row by row, with mu fastest. */
typedef struct mw_counts {
    float seen[MW_BINS];
    float predicted[MW_BINS];
    float parts[1 + MW_MOST_STREAMS][MW_BINS];
    size_t outside; /* stars that are in no bin */
} mw_counts;

void mw_count(const tyto_mw *mw, const tyto_mw_set *set, const tyto_mw_result *result,
              mw_counts *counts);
/* Fails if a star lies where the integrals do not reach. A stream could then gain without limit by
 * moving there. */
bool mw_check_stars_inside(const tyto_mw *mw, tyto_error *err);
/* Where a star is drawn. */
void mw_star_place(const tyto_mw *mw, size_t star, double *mu, double *g);

#endif
