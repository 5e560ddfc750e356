/* What makes a value acceptable, wherever it came from. A "problem" is NULL, or a clause that
 * follows the value's name, such as "must not be 0". */
#ifndef TYTO_MILKYWAY_CHECK_H
#define TYTO_MILKYWAY_CHECK_H

#include <tyto/milkyway.h>

enum { MW_MOST_STARS = 10000000 };

const char *mw_parameter_problem(size_t index, double value);
const char *mw_wedge_problem(double value);
const char *mw_convolve_problem(double value);
/* `axis` is 0, 1 or 2 for an area's g, mu or nu; `values` are the min, the max and the steps. */
const char *mw_range_problem(int axis, const double values[3]);
/* This clause includes the name. */
const char *mw_star_problem(const tyto_mw_star *star);

typedef struct mw_label {
    char text[48];
} mw_label;

/* Names a star by its line, or else by its place in the list. */
mw_label mw_star_label(const tyto_mw_stars *stars, size_t index);

/* `number` names the set, from 1. */
bool mw_check_set(const tyto_mw_set *set, uint32_t streams, size_t number, tyto_error *err);
bool mw_check_inputs(const tyto_mw_model *model, const tyto_mw_stars *stars, tyto_error *err);
bool mw_check_bounds(const tyto_mw_model *model, tyto_error *err);

#endif
