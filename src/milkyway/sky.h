/* Coordinates, and how a star's magnitude blurs its distance. The constants are rounded as the
 * project rounded them, because its results depend on that. */
#ifndef TYTO_MILKYWAY_SKY_H
#define TYTO_MILKYWAY_SKY_H

#include <tyto/milkyway.h>

#define MW_PI 3.14159265358979323846
#define MW_DEGREE (MW_PI / 180)
#define MW_LN2 0.69314718055994530942
#define MW_LN10 2.30258509299404568402

enum { MW_MAX_CONVOLVE = 256 };

typedef struct mw_vector {
    double x, y, z;
} mw_vector;

double mw_dot(mw_vector a, mw_vector b);
mw_vector mw_scaled(mw_vector a, double factor);

/* The Galactic directions of (mu, nu) = (0, 0), (90, 0) and the stripe's pole. */
typedef struct mw_frame {
    mw_vector axes[3];
} mw_frame;

mw_frame mw_wedge_frame(uint32_t wedge);
mw_vector mw_stripe_direction(const mw_frame *frame, double mu, double nu);
mw_vector mw_star_direction(const tyto_mw_star *star);
/* The mu of a direction, within 180 degrees of `near`. */
double mw_mu_of(const mw_frame *frame, mw_vector u, double near);

double mw_distance(double g);
double mw_magnitude(double r);

/* The convolution. A star listed at r has a share
 *     scale * weight[k] * 2^(-steepness * far[k])
 * of its light from the distance r * ratio[k], where scale and steepness depend on r alone. */
typedef struct mw_blur {
    bool modfit;
    uint32_t count;
    double offset[MW_MAX_CONVOLVE]; /* in magnitude */
    double ratio[MW_MAX_CONVOLVE];
    double weight[MW_MAX_CONVOLVE];
    double far[MW_MAX_CONVOLVE];
} mw_blur;

void mw_blur_make(mw_blur *blur, uint32_t count, bool modfit);
double mw_blur_scale(const mw_blur *blur, double r);
double mw_blur_steepness(const mw_blur *blur, double r);
/* The model's optional quadratic in magnitude, convolved for a star at r, without the scale. */
double mw_blur_quadratic(const mw_blur *blur, const tyto_mw_model *model, double r);

#endif
