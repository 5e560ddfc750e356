#include "mersenne/pm1/odds.h"

#include "mersenne/pm1/pairing.h"

#include <math.h>

enum { RHO_STEPS = 128, RHO_END = 12, SLICES = 16, HALF_BITS = 240, B1_STEPS = 240, B2_STEPS = 17 };

/* Dickman's function, at RHO_STEPS points for each unit. */
typedef struct dickman {
    double at[RHO_END * RHO_STEPS + 1];
} dickman;

/* u rho(u) is the integral of rho from u - 1 to u, a form that stays accurate as rho vanishes. */
static void tabulate(dickman *rho)
{
    for (int i = 0; i <= RHO_END * RHO_STEPS; i++) {
        rho->at[i] = 1;
        if (i <= RHO_STEPS)
            continue;
        double sum = rho->at[i - RHO_STEPS] / 2;
        for (int back = 1; back < RHO_STEPS; back++)
            sum += rho->at[i - back];
        rho->at[i] = sum / (i - 0.5);
    }
}

static double rho_of(const dickman *rho, double u)
{
    if (u < 0 || u >= RHO_END)
        return 0;
    int i = (int)(u * RHO_STEPS);
    return rho->at[i] + (u * RHO_STEPS - i) * (rho->at[i + 1] - rho->at[i]);
}

/* A prime r divides one number in r, and one number in ln r is such a prime. */
static double smooth_share(const dickman *rho, double log_size, double log_b1, double log_b2)
{
    double share = rho_of(rho, log_size / log_b1);
    double width = fmax(0, fmin(log_b2, log_size) - log_b1) / SLICES;
    for (int i = 0; i < SLICES; i++) {
        double log_r = log_b1 + (i + 0.5) * width;
        share += rho_of(rho, (log_size - log_r) / log_b1) * width / log_r;
    }
    return share;
}

double pm1_smooth_share(double log_size, double b1, double b2)
{
    dickman rho;
    tabulate(&rho);
    return smooth_share(&rho, log_size, log(b1), log(b2));
}

/* GIMPS goes three bits deeper for each doubling of the exponent, and to 77 near 136 million. */
double pm1_depth(const tyto_task *task)
{
    double bits = task->factored_bits > 0 ? task->factored_bits : 3 * log2(task->exponent) - 4;
    return fmax(round(bits), ceil(log2(2.0 * task->exponent)));
}

/* A Mersenne number has, on average, 1 / b factors 2kp + 1 of b bits, and P-1 finds those whose k
 * is smooth. */
static double chance_of(const dickman *rho, const tyto_task *task, double b1, double b2)
{
    double depth = pm1_depth(task);
    double log_2p = log(2.0 * task->exponent);
    double log_b1 = log(b1);
    double log_b2 = log(b2);
    double expected = 0;
    for (int i = 0; i < HALF_BITS; i += 2) {
        double bits = depth + (i + 1) / 2.0;
        if (bits < task->exponent)
            expected += smooth_share(rho, bits * log(2) - log_2p, log_b1, log_b2) / bits;
    }
    return 1 - exp(-expected);
}

double pm1_chance(const tyto_task *task, uint32_t b1, uint32_t b2)
{
    dickman rho;
    tabulate(&rho);
    return chance_of(&rho, task, b1, b2);
}

static double time_saved(const dickman *rho, const tyto_task *task, const pm1_speeds *speeds,
                         uint32_t b1, uint32_t b2)
{
    double tests = task->tests_saved > 0 ? task->tests_saved : 1;
    double squarings = chance_of(rho, task, b1, b2) * tests * task->exponent - b1 / log(2);
    if (b2 <= b1)
        return squarings * speeds->squaring;
    pm1_plan plan =
        pm1_plan_choose(b1, b2, speeds->room, speeds->segment_seconds / speeds->product);
    return squarings * speeds->squaring -
           (1 - chance_of(rho, task, b1, b1)) * plan.products * speeds->product;
}

/* To two digits, and at most `most`. */
static uint32_t tidy(double bound, double most)
{
    double unit = pow(10, floor(log10(bound)) - 1);
    return (uint32_t)fmin(round(bound / unit) * unit, most);
}

void pm1_choose_bounds(const tyto_task *task, const pm1_speeds *speeds, uint32_t *b1, uint32_t *b2)
{
    dickman rho;
    tabulate(&rho);
    const uint32_t given[2] = {*b1, *b2};
    double most_b1 = fmin(given[1] ? given[1] : UINT32_MAX, TYTO_PM1_MAX_B1);
    double best = -INFINITY;
    for (int i = 0; i < (given[0] ? 1 : B1_STEPS); i++) {
        uint32_t first = given[0] ? given[0] : tidy(PM1_LEAST_B1 * pow(1.15, i), most_b1);
        if (i > 0 && (first == most_b1 || first > task->exponent))
            break;
        for (int j = 0; j < (given[1] ? 1 : B2_STEPS); j++) {
            uint32_t second =
                given[1] ? given[1] : tidy(10.0 * first * pow(1.2, j), TYTO_PM1_MAX_B2);
            double saved = time_saved(&rho, task, speeds, first, second);
            if (saved > best) {
                best = saved;
                *b1 = first;
                *b2 = second;
            }
        }
    }
}
