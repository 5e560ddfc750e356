#include "milkyway/tables.h"

#include "base/error.h"
#include "milkyway/files/check.h"

#include <math.h>
#include <stdlib.h>

enum { SHALLOW_CONVOLVE = 32 };

static double step_of(const tyto_mw_range *range)
{
    return (range->max - range->min) / range->steps;
}

/* Each cell's distance and each node of the convolution make one radius. */
static mw_ladder add_radii(mw_points *points, const tyto_mw_model *model, const mw_blur *blur,
                           const tyto_mw_range *g, double *quadratic)
{
    size_t first = points->count;
    double step = step_of(g);
    *quadratic = 0;
    for (uint32_t t = 0; t < g->steps; t++) {
        double near = mw_distance(g->min + t * step);
        double far = mw_distance(g->min + t * step + step);
        double r = (near + far) / 2;
        double scale = (far * far * far - near * near * near) / 3 * mw_blur_scale(blur, r);
        double steepness = mw_blur_steepness(blur, r);
        *quadratic += scale * mw_blur_quadratic(blur, model, r);
        for (uint32_t k = 0; k < blur->count; k++) {
            double weight = scale * blur->weight[k] * exp2(-steepness * blur->far[k]);
            mw_points_add(points, (mw_point){.x = r * blur->ratio[k], .weight = weight});
        }
    }
    return mw_ladder_build(points, first);
}

static mw_ladder add_angles(mw_points *points, const tyto_mw_range *range, bool across)
{
    size_t first = points->count;
    double step = step_of(range);
    for (uint32_t i = 0; i < range->steps; i++) {
        double angle = (range->min + (i + 0.5) * step) * MW_DEGREE;
        /* The difference of the sines at the cell's edges, without the cancellation. */
        double weight = across ? 2 * cos(angle) * sin(step / 2 * MW_DEGREE) : step * MW_DEGREE;
        mw_points_add(points, (mw_point){.x = angle, .weight = weight});
    }
    mw_ladder ladder = mw_ladder_build(points, first);
    for (size_t i = first; i < points->count; i++) {
        mw_point *point = &points->at[i];
        *point = (mw_point){cos(point->x), sin(point->x), point->weight};
    }
    return ladder;
}

/* Along nu the side changes at most once, so the two ends tell. */
static bool crosses_plane(const mw_frame *frame, const tyto_mw_area *area)
{
    bool sides[2] = {false, false};
    for (uint32_t m = 0; m <= area->mu.steps; m++) {
        double mu = area->mu.min + m * step_of(&area->mu);
        sides[mw_stripe_direction(frame, mu, area->nu.min).z > 0] = true;
        sides[mw_stripe_direction(frame, mu, area->nu.max).z > 0] = true;
    }
    return (sides[0] && sides[1]) || area->mu.max - area->mu.min >= 180;
}

static void add_depth(mw_tables *tables, mw_points *points, mw_depth depth, const mw_blur *blur)
{
    const tyto_mw_model *model = &tables->model;
    tables->star_radii[depth] = (mw_span){(u32)points->count, blur->count};
    for (uint32_t k = 0; k < blur->count; k++)
        mw_points_add(points, (mw_point){blur->ratio[k], blur->far[k], blur->weight[k]});
    double quadratic = 0;
    for (uint32_t a = 0; a < model->area_count; a++) {
        mw_grid *grid = &tables->grids[depth][a];
        const tyto_mw_area *area = &model->areas[a];
        const tyto_mw_range *g = &area->g;
        const tyto_mw_range *last = &model->areas[a > 0 ? a - 1 : 0].g;
        if (a > 0 && g->min == last->min && g->max == last->max && g->steps == last->steps)
            grid->axes[MW_RADII] = grid[-1].axes[MW_RADII];
        else
            grid->axes[MW_RADII] = add_radii(points, model, blur, g, &quadratic);
        grid->axes[MW_MU] = add_angles(points, &area->mu, false);
        grid->axes[MW_NU] = add_angles(points, &area->nu, true);
        grid->crosses_plane = crosses_plane(&tables->frame, area);
        grid->quadratic = quadratic * grid->axes[MW_MU].weight * grid->axes[MW_NU].weight;
    }
}

static bool build_nodes(mw_tables *tables, tyto_error *err)
{
    uint32_t convolve = tables->model.convolve;
    mw_blur shallow;
    mw_blur_make(&shallow, convolve < SHALLOW_CONVOLVE ? convolve : SHALLOW_CONVOLVE,
                 tables->model.modfit);
    mw_points points = {0};
    add_depth(tables, &points, MW_FULL, &tables->blur);
    add_depth(tables, &points, MW_SHALLOW, &shallow);
    size_t count = points.count;
    tables->node_count = (uint32_t)count;
    tables->nodes = points.failed ? NULL : allocate(3 * count * sizeof(double), err);
    for (size_t i = 0; tables->nodes && i < count; i++) {
        tables->nodes[i] = points.at[i].x;
        tables->nodes[count + i] = points.at[i].y;
        tables->nodes[2 * count + i] = points.at[i].weight;
    }
    free(points.at);
    return tables->nodes || fail_memory(err);
}

mw_sight mw_tables_sight(const mw_tables *tables, mw_vector u, double r)
{
    return (mw_sight){.u = {u.x, u.y, u.z},
                      .r = r,
                      .scale = mw_blur_scale(&tables->blur, r),
                      .steepness = mw_blur_steepness(&tables->blur, r),
                      .quadratic = mw_blur_quadratic(&tables->blur, &tables->model, r)};
}

bool mw_tables_build(mw_tables *tables, const tyto_mw_model *model, const tyto_mw_stars *stars,
                     tyto_error *err)
{
    tables->model = *model;
    tables->frame = mw_wedge_frame(model->wedge);
    mw_blur_make(&tables->blur, model->convolve, model->modfit);
    tables->star_count = (uint32_t)stars->count;
    tables->stars = allocate(stars->count * sizeof *tables->stars, err);
    for (size_t i = 0; tables->stars && i < stars->count; i++) {
        const tyto_mw_star *star = &stars->at[i];
        tables->stars[i] = mw_tables_sight(tables, mw_star_direction(star), star->r);
        if (tables->stars[i].scale > 0)
            continue;
        mw_label name = mw_star_label(stars, i);
        return fail(err, TYTO_BAD_INPUT,
                    "The model can detect nothing at r = %g kpc, the distance of %s%s. Distances "
                    "are in kpc.",
                    star->r, name.text, model->modfit ? " (-f holds only to about 80 kpc)" : "");
    }
    return tables->stars && build_nodes(tables, err);
}

void mw_tables_free(mw_tables *tables)
{
    free(tables->nodes);
    free(tables->stars);
}
