/* Shorter rules for one axis of the grid.
 *
 * The likelihood's integral is defined as a sum over a product grid, and each axis of it is a list
 * of points with positive weights: a discrete measure. Such a measure has a Gauss rule, whose n
 * nodes give the same sum for every polynomial of degree under 2n. A ladder holds ever finer rules
 * of that kind: 2, 4, 8 and 16 nodes, then 16 in each of 2, 4, 8... equal panels. Its top rung is
 * the points themselves. */
#ifndef TYTO_MILKYWAY_RULES_H
#define TYTO_MILKYWAY_RULES_H

#include "milkyway/sums/layout.h"

typedef struct mw_point {
    double x, y, weight;
} mw_point;

/* The node table while it grows. Start it zeroed. */
typedef struct mw_points {
    mw_point *at;
    size_t count, capacity;
    bool failed; /* memory ran out */
} mw_points;

void mw_points_add(mw_points *points, mw_point point);

enum { MW_MOST_RUNGS = 13 };

typedef struct mw_ladder {
    mw_span rungs[MW_MOST_RUNGS];
    uint32_t top;
    double min, max; /* of x */
    double weight;   /* the sum of the weights' sizes */
} mw_ladder;

/* Sorts the points from `first` on by x, and adds the rules for them. */
mw_ladder mw_ladder_build(mw_points *points, size_t first);
/* The lowest rung that sums a Gaussian of this standard deviation, wherever it lies, to `error`. */
uint32_t mw_ladder_rung(const mw_ladder *ladder, double width, double error);

#endif
