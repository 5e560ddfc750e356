#include "milkyway/rules.h"

#include <gsl/gsl_eigen.h>
#include <math.h>
#include <stdlib.h>

enum { ORDER = 16, ORDER_RUNG = 3 /* the one with ORDER nodes */ };

void mw_points_add(mw_points *points, mw_point point)
{
    if (points->count == points->capacity) {
        size_t capacity = 2 * points->capacity + 1024;
        mw_point *larger = realloc(points->at, capacity * sizeof *larger);
        if (!larger) {
            points->failed = true;
            return;
        }
        points->at = larger;
        points->capacity = capacity;
    }
    points->at[points->count++] = point;
}

static uint32_t order_of(uint32_t rung)
{
    return rung < ORDER_RUNG ? 2U << rung : ORDER;
}

static uint32_t panels_of(uint32_t rung)
{
    return rung < ORDER_RUNG ? 1 : 1U << (rung - ORDER_RUNG);
}

typedef struct measure {
    const mw_point *points;
    size_t count;
    double middle, radius, weight;
} measure;

/* The recurrence of the measure's orthogonal polynomials, by Lanczos's process. Its vectors lose
 * their orthogonality, but the matrix keeps the moments (Druskin and Knizhnerman 1991), and only
 * those matter here. Returns the matrix's size, which is lower if the points run out. */
static uint32_t jacobi_matrix(const measure *m, uint32_t order, double *scratch,
                              double matrix[ORDER][ORDER])
{
    double *now = scratch;
    double *before = scratch + m->count;
    for (size_t i = 0; i < m->count; i++) {
        now[i] = sqrt(m->points[i].weight / m->weight);
        before[i] = 0;
    }
    double link = 0;
    double inverse = 1 / m->radius;
    for (uint32_t n = 0;; n++) {
        double diagonal = 0;
        for (size_t i = 0; i < m->count; i++) {
            before[i] = (m->points[i].x - m->middle) * inverse * now[i] - link * before[i];
            diagonal += before[i] * now[i];
        }
        matrix[n][n] = diagonal;
        double square = 0;
        for (size_t i = 0; i < m->count; i++) {
            before[i] -= diagonal * now[i];
            square += before[i] * before[i];
        }
        link = sqrt(square);
        if (n + 1 == order || link < 1e-10)
            return n + 1;
        matrix[n][n + 1] = matrix[n + 1][n] = link;
        double *next = before;
        before = now;
        now = next;
        double shrink = 1 / link;
        for (size_t i = 0; i < m->count; i++)
            now[i] *= shrink;
    }
}

/* Golub and Welsch: the nodes are the matrix's eigenvalues, and the first numbers of its
 * eigenvectors give the weights. */
static void add_gauss_rule(mw_points *points, const measure *m, uint32_t order, double *scratch)
{
    double matrix[ORDER][ORDER] = {{0}};
    double vectors[ORDER][ORDER];
    double values[ORDER];
    uint32_t size = jacobi_matrix(m, order, scratch, matrix);
    gsl_matrix_view a = gsl_matrix_view_array_with_tda(matrix[0], size, size, ORDER);
    gsl_matrix_view v = gsl_matrix_view_array_with_tda(vectors[0], size, size, ORDER);
    gsl_vector_view x = gsl_vector_view_array(values, size);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(size);
    if (!workspace) {
        points->failed = true;
        return;
    }
    gsl_eigen_symmv(&a.matrix, &x.vector, &v.matrix, workspace);
    gsl_eigen_symmv_sort(&x.vector, &v.matrix, GSL_EIGEN_SORT_VAL_ASC);
    gsl_eigen_symmv_free(workspace);
    for (uint32_t i = 0; i < size; i++)
        mw_points_add(points, (mw_point){.x = m->middle + m->radius * values[i],
                                         .weight = m->weight * vectors[0][i] * vectors[0][i]});
}

static void add_panel(mw_points *points, size_t from, size_t to, uint32_t order, double *scratch)
{
    if (to - from <= order) {
        for (size_t i = from; i < to; i++)
            mw_points_add(points, points->at[i]);
        return;
    }
    const mw_point *at = points->at;
    measure m = {at + from, to - from, (at[to - 1].x + at[from].x) / 2,
                 fmax((at[to - 1].x - at[from].x) / 2, 1e-300), 0};
    for (size_t i = from; i < to; i++)
        m.weight += at[i].weight;
    add_gauss_rule(points, &m, order, scratch);
}

/* Where a panel's points end, given where they start. */
static size_t panel_end(const mw_point *at, size_t from, size_t end, const mw_ladder *ladder,
                        uint32_t panel, uint32_t panels)
{
    double edge = ladder->min + (ladder->max - ladder->min) * panel / panels;
    while (from < end && (panel == panels || at[from].x < edge))
        from++;
    return from;
}

/* Whether some panel has many points, and all in one half. The rung above would give them the very
 * same nodes, so the two would agree however wrong they were. */
static bool has_cluster(const mw_point *at, size_t count, const mw_ladder *ladder)
{
    for (uint32_t rung = ORDER_RUNG + 1; rung < ladder->top; rung++) {
        size_t from = 0;
        for (uint32_t panel = 1; panel < panels_of(rung); panel += 2) {
            size_t middle = panel_end(at, from, count, ladder, panel, panels_of(rung));
            size_t to = panel_end(at, middle, count, ladder, panel + 1, panels_of(rung));
            if (to - from > ORDER && (middle == from || middle == to))
                return true;
            from = to;
        }
    }
    return false;
}

/* A rung is made from the one above, which has the same moments in each panel and is shorter than
 * the points. */
static void add_rung(mw_points *points, mw_ladder *ladder, uint32_t rung, double *scratch)
{
    mw_span above = ladder->rungs[rung + 1];
    size_t first = points->count;
    size_t from = above.first;
    size_t end = from + above.count;
    uint32_t panels = panels_of(rung);
    for (uint32_t panel = 1; panel <= panels; panel++) {
        size_t to = panel_end(points->at, from, end, ladder, panel, panels);
        add_panel(points, from, to, order_of(rung), scratch);
        from = to;
    }
    ladder->rungs[rung] = (mw_span){(u32)first, (u32)(points->count - first)};
}

static int by_x(const void *a, const void *b)
{
    double difference = ((const mw_point *)a)->x - ((const mw_point *)b)->x;
    return (difference > 0) - (difference < 0);
}

mw_ladder mw_ladder_build(mw_points *points, size_t first)
{
    size_t count = points->count - first;
    double *scratch = points->failed ? NULL : malloc(2 * count * sizeof *scratch);
    if (!scratch) {
        points->failed = true;
        return (mw_ladder){0};
    }
    mw_point *at = points->at + first;
    qsort(at, count, sizeof *at, by_x);
    mw_ladder ladder = {.min = at[0].x, .max = at[count - 1].x};
    bool positive = true;
    for (size_t i = 0; i < count; i++) {
        ladder.weight += fabs(at[i].weight);
        positive = positive && at[i].weight > 0;
    }
    /* A rule earns its place if it saves a third of the points. */
    while (positive && ladder.top + 1 < MW_MOST_RUNGS && (3U << ladder.top) <= count)
        ladder.top++;
    if (has_cluster(at, count, &ladder))
        ladder.top = 0;
    ladder.rungs[ladder.top] = (mw_span){(u32)first, (u32)count};
    for (uint32_t rung = ladder.top; rung > 0 && !points->failed; rung--)
        add_rung(points, &ladder, rung - 1, scratch);
    free(scratch);
    return ladder;
}

/* The n-th derivative of a unit Gaussian is at most about sqrt(n!), so on a panel of half-width h a
 * polynomial of degree under n is within about (h/2)^n / sqrt(n!) of it. Here n = 2 * order. */
uint32_t mw_ladder_rung(const mw_ladder *ladder, double width, double error)
{
    static const double root_factorial[] = {4.9, 200, 4.57e6, 5.13e17}; /* of 4, 8, 16, 32 */
    uint32_t rung = 0;
    for (; rung < ladder->top; rung++) {
        double half = (ladder->max - ladder->min) / (2 * panels_of(rung) * width);
        if (pow(half / 2, 2 * order_of(rung)) <=
            error * root_factorial[rung < ORDER_RUNG ? rung : ORDER_RUNG])
            break;
    }
    return rung;
}
