#include "milkyway/sky.h"

#include <math.h>

#define PLAIN_WIDTH 0.6
#define NEAR_WIDTH 0.36

double mw_dot(mw_vector a, mw_vector b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

mw_vector mw_scaled(mw_vector a, double factor)
{
    return (mw_vector){a.x * factor, a.y * factor, a.z * factor};
}

/* From a frame whose x axis is the survey's node, at right ascension 95 degrees. */
static mw_vector to_galactic(double inclination, mw_vector v)
{
    static const mw_vector rows[3] = {{-0.054875539726, -0.873437108010, -0.483834985808},
                                      {0.494109453312, -0.444829589425, 0.746982251810},
                                      {-0.867666135858, -0.198076386122, 0.455983795705}};
    double node = 95 * MW_DEGREE;
    double y = v.y * cos(inclination) - v.z * sin(inclination);
    mw_vector e = {v.x * cos(node) - y * sin(node), v.x * sin(node) + y * cos(node),
                   v.y * sin(inclination) + v.z * cos(inclination)};
    return (mw_vector){mw_dot(rows[0], e), mw_dot(rows[1], e), mw_dot(rows[2], e)};
}

mw_frame mw_wedge_frame(uint32_t wedge)
{
    double inclination = (2.5 * wedge - 25 - (wedge > 46 ? 180 : 0)) * MW_DEGREE;
    double node = 95 * MW_DEGREE;
    return (mw_frame){{to_galactic(inclination, (mw_vector){cos(node), -sin(node), 0}),
                       to_galactic(inclination, (mw_vector){sin(node), cos(node), 0}),
                       to_galactic(inclination, (mw_vector){0, 0, 1})}};
}

static mw_vector from_angles(double longitude, double latitude)
{
    double flat = cos(latitude * MW_DEGREE);
    return (mw_vector){cos(longitude * MW_DEGREE) * flat, sin(longitude * MW_DEGREE) * flat,
                       sin(latitude * MW_DEGREE)};
}

mw_vector mw_stripe_direction(const mw_frame *frame, double mu, double nu)
{
    const mw_vector *a = frame->axes;
    mw_vector v = from_angles(mu, nu);
    mw_vector u = {v.x * a[0].x + v.y * a[1].x + v.z * a[2].x,
                   v.x * a[0].y + v.y * a[1].y + v.z * a[2].y,
                   v.x * a[0].z + v.y * a[1].z + v.z * a[2].z};
    /* The rounded matrix is orthogonal only to 1e-12. */
    return mw_scaled(u, 1 / sqrt(mw_dot(u, u)));
}

mw_vector mw_star_direction(const tyto_mw_star *star)
{
    return from_angles(star->l, star->b);
}

double mw_mu_of(const mw_frame *frame, mw_vector u, double near)
{
    double mu = atan2(mw_dot(frame->axes[1], u), mw_dot(frame->axes[0], u)) / MW_DEGREE;
    return near + remainder(mu - near, 360);
}

double mw_distance(double g)
{
    return pow(10, (g - 14.2) / 5);
}

double mw_magnitude(double r)
{
    return 5 * log10(r) + 14.2;
}

/* A Gauss-Legendre node, found as the stock program finds it. Its weight uses the slope from before
 * the last Newton step, and exact weights would move the integrals by 1e-11. */
static double legendre_node(uint32_t count, uint32_t index, double *weight)
{
    double z = cos(MW_PI * (index + 0.75) / (count + 0.5));
    double slope = 0;
    double step = 0;
    do {
        double value = 1;
        double before = 0;
        for (uint32_t n = 1; n <= count; n++) {
            double next = ((2.0 * n - 1) * z * value - (n - 1.0) * before) / n;
            before = value;
            value = next;
        }
        slope = count * (z * value - before) / (z * z - 1);
        step = value / slope;
        z -= step;
    } while (fabs(step) > 3e-11);
    *weight = 2 / ((1 - z * z) * slope * slope);
    return z;
}

static void set_node(mw_blur *blur, uint32_t k, double z, double weight)
{
    double offset = 1.8 * z;
    double ratio = pow(10, -offset / 5);
    double width = blur->modfit ? NEAR_WIDTH : PLAIN_WIDTH;
    bool varies = blur->modfit && offset > 0;
    blur->offset[k] = offset;
    blur->ratio[k] = ratio;
    blur->far[k] = varies ? offset * offset : 0;
    blur->weight[k] =
        weight * ratio * ratio * ratio * (varies ? 1 : exp(-offset * offset / (2 * width * width)));
}

void mw_blur_make(mw_blur *blur, uint32_t count, bool modfit)
{
    blur->count = count;
    blur->modfit = modfit;
    for (uint32_t i = 0; i < count / 2; i++) {
        double weight = 0;
        double z = legendre_node(count, i, &weight);
        set_node(blur, i, z, weight);
        set_node(blur, count - 1 - i, -z, weight);
    }
}

static double far_width(double r)
{
    return 0.76 + 0.52 / (1 + exp(12 - r));
}

/* The share of turnoff stars that stay within the colour cut (Newby et al. 2011). */
static double completeness(double r)
{
    static const double a[8] = {561.945007, -16.7343282, 0.109325822, 1.34993610e-3,
                                -1.42044161e-5};
    static const double b[8] = {8.55878159,    -10.4891551,    3.51630757,    -0.229741062,
                                6.72278105e-3, -1.01910181e-4, 7.82787167e-7, -2.41452056e-9};
    double sum = 0;
    for (int n = 7; n >= 0; n--)
        sum = sum * r + (a[n] + b[n]);
    return sum / 532;
}

double mw_blur_scale(const mw_blur *blur, double r)
{
    double efficiency = 0.9402 / (1 + exp(1.6171 * (mw_magnitude(r) - 23.5877)));
    double width = blur->modfit ? (NEAR_WIDTH + far_width(r)) / 2 : PLAIN_WIDTH;
    return efficiency * (blur->modfit ? completeness(r) : 1) / (width * sqrt(2 * MW_PI));
}

double mw_blur_steepness(const mw_blur *blur, double r)
{
    double width = far_width(r);
    return blur->modfit ? 1 / (2 * MW_LN2 * width * width) : 0;
}

double mw_blur_quadratic(const mw_blur *blur, const tyto_mw_model *model, double r)
{
    const double *c = model->quadratic;
    if (model->power_law || (c[0] == 0 && c[1] == 0 && c[2] == 0))
        return 0;
    double g = mw_magnitude(r);
    double steepness = mw_blur_steepness(blur, r);
    double sum = 0;
    for (uint32_t k = 0; k < blur->count; k++) {
        double t = g + blur->offset[k];
        sum += blur->weight[k] * exp2(-steepness * blur->far[k]) * ((c[0] * t + c[1]) * t + c[2]);
    }
    return sum;
}
