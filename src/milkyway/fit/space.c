#include "milkyway/fit/space.h"

#include "milkyway/sky.h"

#include <math.h>

/* The disk is 500 times denser than the halo, so the weight matters as the log of 1 - w. */
#define LEAST_REST 1e-5
/* A start on a bound would have no gradient to leave it by. */
#define NEAREST_START 0.9999
/* Files write pi as 3.14. */
#define HALF_TURN 3.139

static double to_scale(mw_scale scale, double value)
{
    if (scale == MW_LOG_OF_REST)
        return -log(1 + LEAST_REST - value);
    return scale == MW_LOG ? log(value) : value;
}

static double from_scale(mw_scale scale, double t)
{
    if (scale == MW_LOG_OF_REST)
        return 1 + LEAST_REST - exp(-t);
    return scale == MW_LOG ? exp(t) : t;
}

static bool allows_every_axis(const tyto_mw_model *model, size_t stream)
{
    const double *lower = &model->lower.at[stream];
    const double *upper = &model->upper.at[stream];
    return upper[TYTO_MW_THETA] - lower[TYTO_MW_THETA] > HALF_TURN &&
           upper[TYTO_MW_PHI] - lower[TYTO_MW_PHI] > HALF_TURN;
}

mw_space mw_space_make(const tyto_mw_model *model, bool free_angles)
{
    /* A few times each parameter's usual uncertainty in an SDSS stripe. */
    static const double units[] = {0.15, 0.03, 0.5, 5, 0.12, 0.3, 0.3, 0.25};
    mw_space space = {.count = TYTO_MW_STREAM(model->streams)};
    for (size_t i = 0; i < space.count; i++) {
        bool stream = i >= TYTO_MW_PER_BACKGROUND;
        size_t kind = stream ? (i - TYTO_MW_PER_BACKGROUND) % TYTO_MW_PER_STREAM : i;
        mw_coordinate *c = &space.at[i];
        *c = (mw_coordinate){.lower = model->lower.at[i],
                             .upper = model->upper.at[i],
                             .unit = units[stream ? TYTO_MW_PER_BACKGROUND + kind : kind]};
        if (i == TYTO_MW_WEIGHT)
            c->scale = MW_LOG_OF_REST;
        if (stream && (kind == TYTO_MW_R || kind == TYTO_MW_SIGMA) && c->lower > 0)
            c->scale = MW_LOG;
        c->free = free_angles && stream && (kind == TYTO_MW_THETA || kind == TYTO_MW_PHI) &&
                  allows_every_axis(model, i - kind);
        c->middle = (to_scale(c->scale, c->upper) + to_scale(c->scale, c->lower)) / 2;
        c->radius = (to_scale(c->scale, c->upper) - to_scale(c->scale, c->lower)) / 2;
    }
    return space;
}

static double clamp(double value, double lower, double upper)
{
    return fmin(fmax(value, lower), upper);
}

double mw_space_enter(const mw_coordinate *c, double value)
{
    if (c->free)
        return value / c->unit;
    if (c->radius == 0)
        return 0;
    double sine = (to_scale(c->scale, value) - c->middle) / c->radius;
    return asin(clamp(sine, -NEAREST_START, NEAREST_START)) * c->radius / c->unit;
}

double mw_space_unit(const mw_coordinate *c, double value)
{
    if (c->scale == MW_LOG_OF_REST)
        return c->unit * (1 + LEAST_REST - value);
    return c->unit * (c->scale == MW_LOG ? value : 1);
}

double mw_space_between(const mw_coordinate *c, double share)
{
    return clamp(from_scale(c->scale, c->middle + c->radius * (2 * share - 1)), c->lower, c->upper);
}

double mw_space_leave(const mw_coordinate *c, double y, double *slope)
{
    if (c->free || c->radius == 0) {
        *slope = c->free ? c->unit : 0;
        return c->free ? y * c->unit : c->lower;
    }
    double angle = y * c->unit / c->radius;
    double value = mw_space_between(c, (1 + sin(angle)) / 2);
    *slope = mw_space_unit(c, value) * cos(angle);
    return value;
}

/* Turns the angle by whole turns toward its bounds, and returns how far outside it stays. */
static double turn_toward(const mw_coordinate *c, double *angle)
{
    if (*angle < c->lower || *angle > c->upper)
        *angle = c->middle + remainder(*angle - c->middle, 2 * MW_PI);
    return fabs(*angle - clamp(*angle, c->lower, c->upper));
}

static void fold_axis(const mw_coordinate *c, double *p)
{
    double theta = p[TYTO_MW_THETA];
    double phi = p[TYTO_MW_PHI];
    double same[][2] = {
        {theta, phi}, {MW_PI - theta, phi + MW_PI}, {-theta, phi + MW_PI}, {theta + MW_PI, phi}};
    double least = INFINITY;
    for (int i = 0; i < 4; i++) {
        double outside =
            turn_toward(&c[TYTO_MW_THETA], &same[i][0]) + turn_toward(&c[TYTO_MW_PHI], &same[i][1]);
        if (outside < least) {
            least = outside;
            p[TYTO_MW_THETA] = same[i][0];
            p[TYTO_MW_PHI] = same[i][1];
        }
    }
}

void mw_space_confine(const mw_space *space, tyto_mw_set *set)
{
    for (size_t i = TYTO_MW_STREAM(0); i < space->count; i += TYTO_MW_PER_STREAM)
        fold_axis(&space->at[i], &set->at[i]);
    for (size_t i = 0; i < space->count; i++)
        set->at[i] = clamp(set->at[i], space->at[i].lower, space->at[i].upper);
}
