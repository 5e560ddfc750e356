#include "seti/statistics.h"

#include <gsl/gsl_sf_gamma.h>
#include <math.h>

double seti_log_q(double a, double x)
{
    if (x < a)
        return log(gsl_sf_gamma_inc_Q(a, x));
    /* Q itself underflows for a strong signal. This is its continued fraction, by Lentz's rule. */
    double b = x + 1 - a;
    double c = INFINITY;
    double d = 1 / b;
    double fraction = d;
    for (int i = 1; i < 10000 && !(fabs(c * d - 1) < 1e-14); i++) {
        double numerator = i * (a - i);
        b += 2;
        d = 1 / (b + numerator * d);
        c = b + numerator / c;
        fraction *= c * d;
    }
    return a * log(x) - x - gsl_sf_lngamma(a) + log(fraction);
}

/* The stock program's start, steps and early end: an exact root would differ by up to 1e-4. */
double seti_fold_limit(const seti_setup *setup, uint32_t length, uint32_t terms)
{
    double n = terms;
    double goal = -setup->pulse_thresh - log(length);
    double x = n + 0.75 - goal * sqrt(n);
    double miss = seti_log_q(n, x) - goal;
    for (int step = 0; step < 100; step++) {
        x -= miss * 0.2 / (seti_log_q(n, x + 0.1) - seti_log_q(n, x - 0.1));
        miss = seti_log_q(n, x) - goal;
        if (fabs(miss) < 1e-4 * -goal)
            break;
    }
    return x;
}

double seti_gaussian_score(const seti_setup *setup, double chisqr, double null_chisqr)
{
    return seti_log_q(31, fmax(32 * chisqr, 32)) - seti_log_q(31.5, fmax(32 * null_chisqr, 32.5)) +
           seti_log_q(31.5, 32 * setup->gauss_null_chi_sq_thresh) -
           seti_log_q(31, 32 * setup->gauss_chi_sq_thresh);
}
