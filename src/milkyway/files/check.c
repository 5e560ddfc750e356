#include "milkyway/files/check.h"

#include "base/error.h"
#include "milkyway/sky.h"

#include <math.h>
#include <stdio.h>

/* Production has 700 x 800 x 320 cells. The limits keep the tables small and indices in 32 bits. */
#define MOST_STEPS 20000.0
#define MOST_CELLS 1e10

const char *tyto_mw_parameter_name(size_t index)
{
    static const char *const stream[] = {"epsilon", "mu", "r", "theta", "phi", "sigma"};
    if (index < TYTO_MW_PER_BACKGROUND)
        return index == TYTO_MW_WEIGHT ? "epsilon" : "q";
    return stream[(index - TYTO_MW_PER_BACKGROUND) % TYTO_MW_PER_STREAM];
}

static bool is_whole(double value, double min, double max)
{
    return value >= min && value <= max && value == floor(value);
}

static bool must_be_nonzero(size_t index)
{
    return index == TYTO_MW_Q ||
           (index >= TYTO_MW_PER_BACKGROUND &&
            (index - TYTO_MW_PER_BACKGROUND) % TYTO_MW_PER_STREAM == TYTO_MW_SIGMA);
}

const char *mw_parameter_problem(size_t index, double value)
{
    if (!isfinite(value))
        return "must be a finite number";
    if (index == TYTO_MW_WEIGHT && (value < 0 || value > 1))
        return "must be from 0 to 1";
    return value == 0 && must_be_nonzero(index) ? "must not be 0" : NULL;
}

const char *mw_wedge_problem(double value)
{
    return is_whole(value, 1, 90) ? NULL : "must be a stripe's number, from 1 to 90";
}

const char *mw_convolve_problem(double value)
{
    return is_whole(value / 2, 1, MW_MAX_CONVOLVE / 2.0) ? NULL : "must be even, from 2 to 256";
}

const char *mw_range_problem(int axis, const double values[3])
{
    if (!is_whole(values[2], 1, MOST_STEPS))
        return "must have a whole number of steps, from 1 to 20000";
    if (!(values[0] < values[1]))
        return "must have its min below its max";
    if (axis == 0 && (values[0] < 0 || values[1] > 30))
        return "is in magnitudes, and must lie within 0 to 30";
    if (axis == 1 && (values[0] < -360 || values[1] > 720 || values[1] - values[0] > 360))
        return "must lie within -360 to 720 degrees, and span at most 360";
    if (axis == 2 && (values[0] < -90 || values[1] > 90))
        return "must lie within -90 to 90 degrees";
    return NULL;
}

const char *mw_star_problem(const tyto_mw_star *star)
{
    if (!(fabs(star->l) <= 360))
        return "the longitude l must be from -360 to 360 degrees";
    if (!(fabs(star->b) <= 90))
        return "the latitude b must be from -90 to 90 degrees";
    if (!(star->r > 0 && star->r < 1000))
        return "the distance r must be above 0 and under 1000 kpc";
    return NULL;
}

mw_label mw_star_label(const tyto_mw_stars *stars, size_t index)
{
    mw_label name;
    size_t line = stars->at[index].line;
    (void)snprintf(name.text, sizeof name.text, line > 0 ? "the star on line %zu" : "star %zu",
                   line > 0 ? line : index + 1);
    return name;
}

static mw_label label_of(size_t index)
{
    mw_label name = {"the background's weight"};
    if (index == TYTO_MW_Q)
        name = (mw_label){"the background's q"};
    if (index >= TYTO_MW_PER_BACKGROUND)
        (void)snprintf(name.text, sizeof name.text, "%s of stream %d",
                       tyto_mw_parameter_name(index),
                       (int)((index - TYTO_MW_PER_BACKGROUND) / TYTO_MW_PER_STREAM + 1));
    return name;
}

bool mw_check_set(const tyto_mw_set *set, uint32_t streams, size_t number, tyto_error *err)
{
    for (size_t i = 0; i < TYTO_MW_STREAM(streams); i++) {
        const char *problem = mw_parameter_problem(i, set->at[i]);
        mw_label name = label_of(i);
        if (problem)
            return fail(err, TYTO_BAD_INPUT, "In set %zu, %s is %g, but %s.", number, name.text,
                        set->at[i], problem);
    }
    return true;
}

static bool check_areas(const tyto_mw_model *model, tyto_error *err)
{
    double magnitudes = 0;
    double cells = 0;
    for (uint32_t a = 0; a < model->area_count; a++) {
        const tyto_mw_area *area = &model->areas[a];
        const tyto_mw_range ranges[] = {area->g, area->mu, area->nu};
        for (int axis = 0; axis < 3; axis++) {
            const tyto_mw_range *r = &ranges[axis];
            const char *problem = mw_range_problem(axis, (double[]){r->min, r->max, r->steps});
            if (problem)
                return fail(err, TYTO_BAD_INPUT, "A range of area %u %s.", a + 1, problem);
        }
        magnitudes += area->g.steps;
        cells += (double)area->g.steps * area->mu.steps * area->nu.steps;
    }
    return (magnitudes <= 2 * MOST_STEPS && cells <= MOST_CELLS) ||
           fail(err, TYTO_BAD_INPUT,
                "The areas have %.0f steps of r and %.3g cells in all, and the limits are %.0f and "
                "%.0e: use fewer steps.",
                magnitudes, cells, 2 * MOST_STEPS, MOST_CELLS);
}

bool mw_check_inputs(const tyto_mw_model *model, const tyto_mw_stars *stars, tyto_error *err)
{
    if (model->streams > TYTO_MW_MAX_STREAMS || model->area_count < 1 ||
        model->area_count > TYTO_MW_MAX_AREAS || mw_wedge_problem(model->wedge) ||
        mw_convolve_problem(model->convolve))
        return fail(err, TYTO_BAD_INPUT,
                    "The model's wedge, convolve, or count of streams or areas is out of range.");
    if (stars->count < 1 || stars->count > MW_MOST_STARS)
        return fail(err, TYTO_BAD_INPUT, "There must be from 1 to %d stars.", MW_MOST_STARS);
    for (size_t i = 0; i < stars->count; i++) {
        const char *problem = mw_star_problem(&stars->at[i]);
        if (problem)
            return fail(err, TYTO_BAD_INPUT, "For star %zu, %s.", i + 1, problem);
    }
    return check_areas(model, err);
}

bool mw_check_bounds(const tyto_mw_model *model, tyto_error *err)
{
    for (size_t i = 0; i < TYTO_MW_STREAM(model->streams); i++) {
        double lower = model->lower.at[i];
        double upper = model->upper.at[i];
        const char *problem = mw_parameter_problem(i, lower);
        problem = problem ? problem : mw_parameter_problem(i, upper);
        if (must_be_nonzero(i) && lower <= 0)
            problem = "must be above 0";
        if (lower > upper)
            problem = "must be in order";
        if (!problem)
            continue;
        mw_label name = label_of(i);
        mw_label place = {""};
        if (model->bound_lines[i] > 0)
            (void)snprintf(place.text, sizeof place.text, ", from line %zu,",
                           model->bound_lines[i]);
        return fail(err, TYTO_BAD_INPUT, "The bounds on %s%s are %g and %g, but %s.", name.text,
                    place.text, lower, upper, problem);
    }
    return true;
}
