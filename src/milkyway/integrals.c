/* Two things keep a reduced integral right.
 *
 * Beforehand, each axis starts on a rung that resolves the stream's width at the farthest radius,
 * so no stream can pass between the nodes unseen. Afterwards, the sum is repeated one rung higher
 * on each axis in turn. The three changes are the error estimate, and are added to the result. An
 * axis whose change is too large climbs, and the ladders end at the direct sum. */
#include "milkyway/integrals.h"

#include "milkyway/shapes.h"

#include <math.h>
#include <stdlib.h>

/* For each change, relative to the integral. The likelihood moves by under half the sum of them. */
#define TOLERANCE 5e-12
#define ROUGH_ERROR 1e-7
/* Points where a stream's density is under 2^-reach are left out, for as long as all of them
 * together cannot come to this share of its integral. */
#define NEGLIGIBLE 1e-15
#define FIRST_REACH 70.0
#define ROUGH_REACH 50.0
#define WHOLE_REACH 1020.0
/* The stock program takes the integral of a stream this thin to be 0. */
#define THINNEST 1e-4
/* The background varies no faster than a Gaussian of these widths, in most wedges. */
#define BACKGROUND_KPC 2.0
#define BACKGROUND_RADIANS 0.1

/* One component over one area. */
typedef struct piece {
    const mw_grid *grid;
    uint32_t rungs[MW_AXES];
    bool due;
    mw_row row;
    double changes[MW_AXES];
} piece;

typedef struct component {
    mw_integral_job job;
    double reach;
    piece *pieces;
    mw_integral *out;
} component;

typedef struct plan {
    mw_effort effort;
    uint32_t areas;
    component *components;
    size_t count;
    mw_integral_job *jobs;
    mw_row *rows;
} plan;

mw_depth mw_depth_of(mw_effort effort)
{
    return effort == MW_ROUGH ? MW_SHALLOW : MW_FULL;
}

static bool can_climb(const piece *p, int axis)
{
    return p->rungs[axis] < p->grid->axes[axis].top;
}

static void go_direct(piece *p)
{
    for (int axis = 0; axis < MW_AXES; axis++)
        p->rungs[axis] = p->grid->axes[axis].top;
}

/* A rule and its three checks are worth having only if they cost under half the direct sum. */
static void go_direct_if_cheaper(piece *p)
{
    double share = 1;
    double runs = 1;
    for (int axis = 0; axis < MW_AXES; axis++) {
        const mw_ladder *ladder = &p->grid->axes[axis];
        double nodes = ladder->rungs[p->rungs[axis]].count;
        share *= nodes / ladder->rungs[ladder->top].count;
        runs += can_climb(p, axis) ? ladder->rungs[p->rungs[axis] + 1].count / nodes : 0;
    }
    if (share * runs > 0.5)
        go_direct(p);
}

static piece first_piece(const mw_grid *grid, u32 kind, double sigma, mw_effort effort)
{
    piece p = {.grid = grid, .due = kind != MW_STREAM || sigma > THINNEST};
    const mw_ladder *axes = grid->axes;
    double kpc = kind == MW_STREAM ? sigma : BACKGROUND_KPC;
    double radians = kind == MW_STREAM ? sigma / axes[MW_RADII].max : BACKGROUND_RADIANS;
    /* Little of the weight is as far out as the angles allow for. */
    p.rungs[MW_MU] = mw_ladder_rung(&axes[MW_MU], radians, ROUGH_ERROR);
    p.rungs[MW_NU] = mw_ladder_rung(&axes[MW_NU], radians, ROUGH_ERROR);
    p.rungs[MW_RADII] =
        mw_ladder_rung(&axes[MW_RADII], kpc, effort == MW_ROUGH ? ROUGH_ERROR : TOLERANCE);
    /* The disk has a crease in the Galactic plane. If that lies beyond a panel's last node, the
     * next rung may miss it too, and the two would agree on a wrong sum. */
    if (effort == MW_CHECKED && kind != MW_STREAM && grid->crosses_plane) {
        p.rungs[MW_MU] = axes[MW_MU].top;
        p.rungs[MW_NU] = axes[MW_NU].top;
    }
    /* No polynomial follows the broken power law's jump. */
    if (effort == MW_EXACT || kind == MW_BROKEN_POWER)
        go_direct(&p);
    if (effort == MW_CHECKED)
        go_direct_if_cheaper(&p);
    return p;
}

static size_t add_jobs(const component *c, piece p, bool check, mw_integral_job *jobs)
{
    size_t count = 0;
    jobs[count] = c->job;
    mw_integral_job_place(&jobs[count++], p.grid, p.rungs, c->reach);
    for (int axis = 0; check && axis < MW_AXES; axis++) {
        if (!can_climb(&p, axis))
            continue;
        p.rungs[axis]++;
        jobs[count] = c->job;
        mw_integral_job_place(&jobs[count++], p.grid, p.rungs, c->reach);
        p.rungs[axis]--;
    }
    return count;
}

/* Takes the rows of the jobs that add_jobs made. */
static size_t take_rows(const component *c, piece *p, bool check, const mw_row *rows)
{
    size_t count = 1;
    p->row = rows[0];
    p->due = false;
    for (int axis = 0; axis < MW_AXES; axis++) {
        p->changes[axis] = 0;
        if (!check || !can_climb(p, axis))
            continue;
        mw_row change;
        for (int v = 0; v < MW_ROW; v++) {
            change.at[v] = rows[count].at[v] - rows[0].at[v];
            p->row.at[v] += change.at[v];
        }
        p->changes[axis] = fabs(mw_row_density(&c->job, &change));
        count++;
    }
    if (c->job.kind != MW_STREAM)
        p->row.at[MW_HALO] += p->grid->quadratic;
    return count;
}

static void add_pieces(const component *c, uint32_t areas)
{
    mw_integral *out = c->out;
    *out = (mw_integral){.direct = true};
    for (uint32_t a = 0; a < areas; a++) {
        const piece *p = &c->pieces[a];
        for (int v = 0; v < MW_ROW; v++)
            out->row.at[v] += a == 0 ? p->row.at[v] : -p->row.at[v];
        for (int axis = 0; axis < MW_AXES; axis++) {
            out->error += p->changes[axis];
            out->direct = out->direct && !can_climb(p, axis);
        }
    }
    out->value = mw_row_density(&c->job, &out->row);
    out->error = out->error > 0 ? out->error / fabs(out->value) : 0;
}

/* The reach at which what is left out of a stream is under `share` of its integral. */
static double needed_reach(const component *c, uint32_t areas, double share)
{
    double weight = 0;
    for (uint32_t a = 0; c->job.kind == MW_STREAM && a < areas; a++) {
        const mw_ladder *axes = c->pieces[a].grid->axes;
        weight += axes[MW_RADII].weight * axes[MW_MU].weight * axes[MW_NU].weight;
    }
    return weight > 0 ? fmin(WHOLE_REACH, log2(weight / (share * fabs(c->out->value)))) : 0;
}

/* Marks the pieces that must be summed again. */
static void review(component *c, const plan *all)
{
    add_pieces(c, all->areas);
    if (all->effort == MW_ROUGH) {
        if (!(c->out->value > 0) || needed_reach(c, all->areas, ROUGH_ERROR) > c->reach)
            c->out->value = NAN;
        return;
    }
    double reach = needed_reach(c, all->areas, NEGLIGIBLE);
    bool widen = reach > c->reach;
    if (widen)
        c->reach = fmin(WHOLE_REACH, reach + 4);
    for (uint32_t a = 0; a < all->areas; a++) {
        piece *p = &c->pieces[a];
        p->due = widen;
        for (int axis = 0; axis < MW_AXES; axis++) {
            if (p->changes[axis] > TOLERANCE * fabs(c->out->value)) {
                p->rungs[axis]++;
                p->due = true;
            }
        }
        if (p->due)
            go_direct_if_cheaper(p);
    }
}

/* Returns the count of jobs. */
static size_t list_jobs(const plan *all)
{
    size_t count = 0;
    for (const component *c = all->components; c < all->components + all->count; c++) {
        for (const piece *p = c->pieces; p < c->pieces + all->areas; p++)
            count += p->due ? add_jobs(c, *p, all->effort == MW_CHECKED, all->jobs + count) : 0;
    }
    return count;
}

static void take_round(const plan *all)
{
    const mw_row *rows = all->rows;
    for (component *c = all->components; c < all->components + all->count; c++) {
        const mw_row *first = rows;
        for (piece *p = c->pieces; p < c->pieces + all->areas; p++)
            rows += p->due ? take_rows(c, p, all->effort == MW_CHECKED, rows) : 0;
        if (rows > first)
            review(c, all);
    }
}

bool mw_integrate(tyto_mw *mw, const tyto_mw_set *sets, size_t count, mw_effort effort,
                  bool gradient, mw_integral *integrals, tyto_error *err)
{
    const mw_tables *tables = &mw->tables;
    uint32_t width = 1 + tables->model.streams;
    plan all = {.effort = effort, .areas = tables->model.area_count, .count = count * width};
    size_t most_jobs = all.count * all.areas * (effort == MW_CHECKED ? 1 + MW_AXES : 1);
    all.components = allocate(all.count * sizeof *all.components, err);
    all.jobs = allocate(most_jobs * sizeof *all.jobs, err);
    all.rows = allocate(most_jobs * sizeof *all.rows, err);
    piece *pieces = allocate(all.count * all.areas * sizeof *pieces, err);
    bool ok = all.components && all.jobs && all.rows && pieces;
    for (size_t i = 0; ok && i < all.count; i++) {
        const tyto_mw_set *set = &sets[i / width];
        uint32_t index = (uint32_t)(i % width);
        double sigma = index > 0 ? fabs(set->at[TYTO_MW_STREAM(index - 1) + TYTO_MW_SIGMA]) : 0;
        component *c = &all.components[i];
        *c = (component){mw_integral_job_make(tables, set, index, gradient),
                         effort == MW_ROUGH ? ROUGH_REACH : FIRST_REACH, pieces + i * all.areas,
                         &integrals[i]};
        integrals[i] = (mw_integral){0};
        for (uint32_t a = 0; a < all.areas; a++)
            c->pieces[a] =
                first_piece(&tables->grids[mw_depth_of(effort)][a], c->job.kind, sigma, effort);
    }
    mw_batch batch = {tables, .integrals = all.jobs, .totals = all.rows};
    while (ok && (batch.count = list_jobs(&all)) > 0 && (ok = mw_run(mw, &batch, err)))
        take_round(&all);
    free(pieces);
    free(all.rows);
    free(all.jobs);
    free(all.components);
    return ok;
}
