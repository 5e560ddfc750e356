/* The coordinates in which the local search moves: unbounded, and with one unit about equally
 * telling in every direction. A sine maps them into the bounds, so a best fit that lies on a bound
 * is an ordinary maximum in them. */
#ifndef TYTO_MILKYWAY_SPACE_H
#define TYTO_MILKYWAY_SPACE_H

#include <tyto/milkyway.h>

typedef enum mw_scale { MW_LINEAR, MW_LOG, MW_LOG_OF_REST } mw_scale;

typedef struct mw_coordinate {
    mw_scale scale;
    bool free; /* an angle that may leave its bounds, and is folded back */
    double lower, upper;
    double middle, radius, unit; /* on the scale */
} mw_coordinate;

typedef struct mw_space {
    size_t count;
    mw_coordinate at[TYTO_MW_MAX_PARAMETERS];
} mw_space;

/* With `free_angles`, a stream whose bounds allow every axis turns without meeting them. */
mw_space mw_space_make(const tyto_mw_model *model, bool free_angles);
double mw_space_enter(const mw_coordinate *c, double value);
/* The parameter at y, and in *slope its derivative. */
double mw_space_leave(const mw_coordinate *c, double y, double *slope);
/* The change of the parameter at `value` for one unit, were there no bounds. */
double mw_space_unit(const mw_coordinate *c, double value);
/* The value that is `share` of the way between the bounds, on the scale. */
double mw_space_between(const mw_coordinate *c, double share);
/* Brings a set within the bounds, first by other angles for the same axes. */
void mw_space_confine(const mw_space *space, tyto_mw_set *set);

#endif
