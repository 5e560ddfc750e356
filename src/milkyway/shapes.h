/* From a set of parameters to jobs for the sums, and from their rows back to a gradient.
 * Component 0 is the background, and 1 the first stream. */
#ifndef TYTO_MILKYWAY_SHAPES_H
#define TYTO_MILKYWAY_SHAPES_H

#include "milkyway/tables.h"

/* A job that still needs its place. */
mw_integral_job mw_integral_job_make(const mw_tables *tables, const tyto_mw_set *set,
                                     uint32_t component, bool gradient);
void mw_integral_job_place(mw_integral_job *job, const mw_grid *grid, const uint32_t *rungs,
                           double reach);
/* The density that a row of this job's component stands for. */
double mw_row_density(const mw_integral_job *job, const mw_row *row);

mw_star_job mw_star_job_make(const mw_tables *tables, const tyto_mw_set *set,
                             const double *integrals, mw_depth depth, bool gradient);
/* Each component's share of the stars. */
void mw_set_weights(const tyto_mw_set *set, uint32_t streams, double *weights);

/* The gradient of the likelihood, from each component's integral and its sum over the stars. */
tyto_mw_set mw_gradient(const mw_tables *tables, const tyto_mw_set *set, const mw_row *integrals,
                        const mw_row *stars);

#endif
