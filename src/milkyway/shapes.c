#include "milkyway/shapes.h"

#include <math.h>
#include <string.h>

typedef struct cylinder {
    double scale;     /* from kpc to the units in which the density is 2^(-x^2 - y^2) */
    mw_vector toward; /* the direction of its centre from the Sun */
    mw_vector axis;   /* and the two directions in which theta and phi turn it */
    mw_vector across[2];
} cylinder;

static cylinder cylinder_of(const mw_frame *frame, const double *p)
{
    double theta = p[TYTO_MW_THETA];
    double phi = p[TYTO_MW_PHI];
    return (cylinder){.scale = 1 / (p[TYTO_MW_SIGMA] * sqrt(2 * MW_LN2)),
                      .toward = mw_stripe_direction(frame, p[TYTO_MW_MU], 0),
                      .axis = {sin(theta) * cos(phi), sin(theta) * sin(phi), cos(theta)},
                      .across = {{cos(theta) * cos(phi), cos(theta) * sin(phi), -sin(theta)},
                                 {-sin(phi), cos(phi), 0}}};
}

static mw_stream stream_of(const mw_frame *frame, const double *p)
{
    cylinder c = cylinder_of(frame, p);
    mw_stream stream = {.axis = {c.axis.x, c.axis.y, c.axis.z}};
    for (int i = 0; i < 2; i++) {
        mw_vector v = mw_scaled(c.across[i], c.scale);
        memcpy(stream.across[i], (double[]){v.x, v.y, v.z}, sizeof stream.across[i]);
        stream.centre[i] = p[TYTO_MW_R] * mw_dot(v, c.toward);
    }
    return stream;
}

static mw_background background_of(const tyto_mw_model *model, const tyto_mw_set *set)
{
    double q = set->at[TYTO_MW_Q];
    return (mw_background){model->power_law ? 1 : set->at[TYTO_MW_WEIGHT], 1 / (q * q),
                           model->inner_power, model->outer_power};
}

static u32 background_kind(const tyto_mw_model *model)
{
    if (model->power_law)
        return MW_BROKEN_POWER;
    return model->inner_power == 1 && model->outer_power == 1 ? MW_HERNQUIST : MW_ANY_POWERS;
}

mw_integral_job mw_integral_job_make(const mw_tables *tables, const tyto_mw_set *set,
                                     uint32_t component, bool gradient)
{
    mw_integral_job job = {.kind = MW_STREAM, .gradient = gradient};
    if (component > 0) {
        job.stream = stream_of(&tables->frame, &set->at[TYTO_MW_STREAM(component - 1)]);
    } else {
        job.kind = background_kind(&tables->model);
        job.background = background_of(&tables->model, set);
    }
    return job;
}

void mw_integral_job_place(mw_integral_job *job, const mw_grid *grid, const uint32_t *rungs,
                           double reach)
{
    job->radii = grid->axes[MW_RADII].rungs[rungs[MW_RADII]];
    job->mu = grid->axes[MW_MU].rungs[rungs[MW_MU]];
    job->nu = grid->axes[MW_NU].rungs[rungs[MW_NU]];
    job->reach = reach;
}

static double background_density(double weight, const mw_row *row)
{
    return weight * row->at[MW_HALO] + (1 - weight) * row->at[MW_DISK];
}

double mw_row_density(const mw_integral_job *job, const mw_row *row)
{
    return job->kind == MW_STREAM ? row->at[MW_DENSITY]
                                  : background_density(job->background.weight, row);
}

void mw_set_weights(const tyto_mw_set *set, uint32_t streams, double *weights)
{
    double total = weights[0] = 1;
    for (uint32_t s = 0; s < streams; s++) {
        weights[1 + s] = exp(set->at[TYTO_MW_STREAM(s) + TYTO_MW_EPSILON]);
        total += weights[1 + s];
    }
    for (uint32_t c = 0; c <= streams; c++)
        weights[c] /= total;
}

mw_star_job mw_star_job_make(const mw_tables *tables, const tyto_mw_set *set,
                             const double *integrals, mw_depth depth, bool gradient)
{
    const tyto_mw_model *model = &tables->model;
    mw_star_job job = {.radii = tables->star_radii[depth],
                       .kind = background_kind(model),
                       .gradient = gradient,
                       .streams = model->streams,
                       .factors = {1 / integrals[0]},
                       .background = background_of(model, set)};
    double total = 1;
    for (uint32_t s = 0; s < model->streams; s++) {
        const double *p = &set->at[TYTO_MW_STREAM(s)];
        job.stream[s] = stream_of(&tables->frame, p);
        job.factors[1 + s] = exp(p[TYTO_MW_EPSILON]) / integrals[1 + s];
        total += exp(p[TYTO_MW_EPSILON]);
    }
    job.log_total_weight = log10(total);
    return job;
}

/* The stars pull a component toward them, and its integral takes back what they would pull if they
 * were spread as it is. `share` is how many stars it holds. */
static mw_row net_pull(const mw_row *stars, const mw_row *integral, double share, double density)
{
    mw_row net;
    for (int v = 0; v < MW_ROW; v++)
        net.at[v] = stars->at[v] - share * integral->at[v] / density;
    return net;
}

/* With d the offset from the centre, x^2 + y^2 = scale^2 (|d|^2 - (axis . d)^2). Moving the centre
 * or turning the axis therefore changes the density by a multiple of x and y. */
static void stream_gradient(const mw_frame *frame, const double *p, const mw_row *net, double *out)
{
    cylinder c = cylinder_of(frame, p);
    double factor = 2 * MW_LN2 * c.scale;
    double x = factor * net->at[MW_X];
    double y = factor * net->at[MW_Y];
    mw_vector ahead = mw_stripe_direction(frame, p[TYTO_MW_MU] + 90, 0);
    double along = p[TYTO_MW_R] * mw_dot(c.axis, c.toward);
    out[TYTO_MW_MU] = p[TYTO_MW_R] * MW_DEGREE *
                      (x * mw_dot(c.across[0], ahead) + y * mw_dot(c.across[1], ahead));
    out[TYTO_MW_R] = x * mw_dot(c.across[0], c.toward) + y * mw_dot(c.across[1], c.toward);
    out[TYTO_MW_THETA] = factor * net->at[MW_ALONG_X] - along * x;
    out[TYTO_MW_PHI] = sin(p[TYTO_MW_THETA]) * (factor * net->at[MW_ALONG_Y] - along * y);
    out[TYTO_MW_SIGMA] = 2 * MW_LN2 * net->at[MW_SQUARE] / p[TYTO_MW_SIGMA];
}

tyto_mw_set mw_gradient(const mw_tables *tables, const tyto_mw_set *set, const mw_row *integrals,
                        const mw_row *stars)
{
    uint32_t streams = tables->model.streams;
    double w = set->at[TYTO_MW_WEIGHT];
    double q = set->at[TYTO_MW_Q];
    mw_row net =
        net_pull(stars, integrals, background_density(w, stars), background_density(w, integrals));
    tyto_mw_set gradient = {
        {net.at[MW_HALO] - net.at[MW_DISK], -2 * w * net.at[MW_HALO_SLOPE] / (q * q * q)}};
    double weights[1 + MW_MOST_STREAMS];
    mw_set_weights(set, streams, weights);
    for (uint32_t c = 1; c <= streams; c++) {
        double *out = &gradient.at[TYTO_MW_STREAM(c - 1)];
        double share = stars[c].at[MW_DENSITY];
        net = net_pull(&stars[c], &integrals[c], share, integrals[c].at[MW_DENSITY]);
        stream_gradient(&tables->frame, &set->at[TYTO_MW_STREAM(c - 1)], &net, out);
        out[TYTO_MW_EPSILON] = share - tables->star_count * weights[c];
    }
    for (size_t i = 0; i < TYTO_MW_STREAM(streams); i++)
        gradient.at[i] /= tables->star_count * MW_LN10;
    return gradient;
}
