/* The densities summed along one line of sight. This file is also compiled as C, where SUMMING
 * lets the compiler spread a loop over vector lanes.
 *
 * `star` and `gradient` are constants at each call, so each use gets a loop without the parts that
 * it does not need. */

#ifndef SUMMING
#define SUMMING(a, b, c) _Pragma("unroll 4")
#endif

#define LOG2_E 1.44269504088896340736

typedef struct mw_nodes {
    GLOBAL const double *x, *y, *weight;
    u32 count;
} mw_nodes;

INLINE mw_nodes nodes_of(GLOBAL const double *table, u32 size, mw_span span)
{
    GLOBAL const double *x = table + span.first;
    mw_nodes nodes = {x, x + size, x + size + size, span.count};
    return nodes;
}

INLINE void sum_background(mw_background shape, u32 kind, mw_sight line, mw_nodes nodes, bool star,
                           bool gradient, double *row)
{
    double halo_sum = 0;
    double disk_sum = 0;
    double slope_sum = 0;
    double flat = line.u[1] * line.u[1] + 1e-280; /* root cannot take 0 */
    double tall = line.u[2] * line.u[2];
    double squashed = tall * shape.inverse_q2;
    double fall = 1.428571429 * LOG2_E * fabs(line.u[2]);
    double outer = 3 - shape.inner + shape.outer;
    SUMMING(halo_sum, disk_sum, slope_sum)
    for (size_t k = 0; k < nodes.count; k++) {
        double r = star ? line.r * nodes.x[k] : nodes.x[k];
        double weight = nodes.weight[k] * (star ? short_decay(-line.steepness * nodes.y[k]) : 1);
        double x = r * line.u[0] - 8.5;
        double plane2 = x * x + r * r * flat;
        double s = root(plane2 + r * r * squashed);
        if (kind == MW_BROKEN_POWER) {
            halo_sum += weight * pow(8.5 / s, s < 12 ? shape.inner : shape.outer);
            continue;
        }
        double t = s + 12;
        double halo = kind == MW_HERNQUIST ? reciprocal(s * t * (t * t))
                                           : 1 / (pow(s, shape.inner) * pow(t, outer));
        halo_sum += weight * halo;
        disk_sum += weight * decay(-0.285714286 * LOG2_E * root(plane2) - r * fall);
        if (gradient) {
            double over_st = kind == MW_HERNQUIST ? halo * (t * t) : 1 / (s * t);
            double over_s2t = over_st * over_st * t;
            slope_sum += weight * halo * (r * r) * (shape.inner * t + outer * s) * over_s2t;
        }
    }
    row[MW_HALO] = halo_sum;
    row[MW_DISK] = disk_sum;
    row[MW_HALO_SLOPE] = -0.5 * tall * slope_sum;
}

INLINE void sum_any_background(mw_background shape, u32 kind, mw_sight line, mw_nodes nodes,
                               bool star, bool gradient, double *row)
{
    if (kind != MW_HERNQUIST)
        sum_background(shape, kind, line, nodes, star, true, row);
    else if (gradient)
        sum_background(shape, MW_HERNQUIST, line, nodes, star, true, row);
    else
        sum_background(shape, MW_HERNQUIST, line, nodes, star, false, row);
}

/* Seen along a stream's axis, a line of sight runs in the direction (cosine, sine) and misses the
 * axis by `miss`, so that x^2 + y^2 = (speed r - nearest)^2 + miss^2. */
typedef struct mw_crossing {
    double cosine, sine, speed, nearest, miss, along;
} mw_crossing;

INLINE double project(GLOBAL const double *v, mw_sight line)
{
    return v[0] * line.u[0] + v[1] * line.u[1] + v[2] * line.u[2];
}

INLINE mw_crossing cross_stream(GLOBAL const mw_stream *stream, mw_sight line)
{
    double x = project(stream->across[0], line);
    double y = project(stream->across[1], line);
    mw_crossing c;
    c.speed = sqrt(x * x + y * y);
    double inverse = c.speed > 0 ? 1 / c.speed : 0;
    c.cosine = c.speed > 0 ? x * inverse : 1;
    c.sine = y * inverse;
    c.nearest = stream->centre[0] * c.cosine + stream->centre[1] * c.sine;
    c.miss = stream->centre[0] * c.sine - stream->centre[1] * c.cosine;
    c.along = project(stream->axis, line);
    return c;
}

/* A grid's nodes must all be within reach. */
INLINE void sum_stream(mw_crossing c, mw_sight line, mw_nodes nodes, bool star, bool gradient,
                       double *row)
{
    double sum = 0;
    double first = 0; /* the moments of r */
    double second = 0;
    double unit = star ? line.r : 1;
    double speed = c.speed * unit;
    double peak = -c.miss * c.miss;
    SUMMING(sum, first, second)
    for (size_t k = 0; k < nodes.count; k++) {
        double r = nodes.x[k];
        double offset = speed * r - c.nearest;
        double power = (star ? peak - line.steepness * nodes.y[k] : peak) - offset * offset;
        double term = nodes.weight[k] * (star ? decay(power) : short_decay(power));
        sum += term;
        if (gradient) {
            first += term * r;
            second += term * r * r;
        }
    }
    row[MW_DENSITY] = sum;
    if (!gradient)
        return;
    first *= unit;
    second *= unit * unit;
    double offsets = c.speed * first - c.nearest * sum;
    double r_offsets = c.speed * second - c.nearest * first;
    row[MW_X] = offsets * c.cosine - c.miss * sum * c.sine;
    row[MW_Y] = offsets * c.sine + c.miss * sum * c.cosine;
    row[MW_ALONG_X] = c.along * (r_offsets * c.cosine - c.miss * first * c.sine);
    row[MW_ALONG_Y] = c.along * (r_offsets * c.sine + c.miss * first * c.cosine);
    row[MW_SQUARE] = c.speed * r_offsets - c.nearest * offsets - peak * sum;
}

INLINE void sum_any_stream(mw_crossing c, mw_sight line, mw_nodes nodes, bool star, bool gradient,
                           double *row)
{
    if (gradient)
        sum_stream(c, line, nodes, star, true, row);
    else
        sum_stream(c, line, nodes, star, false, row);
}
