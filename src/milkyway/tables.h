/* All that the sums need and that no parameter changes, built once. */
#ifndef TYTO_MILKYWAY_TABLES_H
#define TYTO_MILKYWAY_TABLES_H

#include "milkyway/rules.h"
#include "milkyway/sky.h"

/* The model's own convolution, and one with fewer nodes for the search of a fit. */
typedef enum mw_depth { MW_FULL, MW_SHALLOW, MW_DEPTHS } mw_depth;

enum { MW_RADII, MW_MU, MW_NU, MW_AXES };

typedef struct mw_grid {
    mw_ladder axes[MW_AXES];
    double quadratic;   /* the integral of the model's quadratic in magnitude */
    bool crosses_plane; /* it has directions on both sides of the Galactic plane */
} mw_grid;

typedef struct mw_tables {
    tyto_mw_model model;
    mw_frame frame;
    mw_blur blur;
    mw_span star_radii[MW_DEPTHS];
    mw_grid grids[MW_DEPTHS][TYTO_MW_MAX_AREAS];
    double *nodes; /* laid out as mw_span says */
    uint32_t node_count;
    mw_sight *stars;
    uint32_t star_count;
} mw_tables;

/* `tables` starts zeroed. Free it after a failure too. */
bool mw_tables_build(mw_tables *tables, const tyto_mw_model *model, const tyto_mw_stars *stars,
                     tyto_error *err);
void mw_tables_free(mw_tables *tables);
/* The line of sight of a star listed at distance r. */
mw_sight mw_tables_sight(const mw_tables *tables, mw_vector u, double r);

#endif
