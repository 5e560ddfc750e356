/* Gaussians: a bin whose power rises and falls as a source would that drifts through the beam. */
#include "seti/exact/judge.h"
#include "seti/statistics.h"

#include <math.h>
#include <stdlib.h>

enum { POINTS = SETI_GAUSS_POINTS };

typedef struct curve {
    const seti_beam *beam;
    double points[POINTS]; /* in units of their mean */
    double max;
    uint32_t merged; /* powers in each point */
} curve;

typedef struct fit {
    int offset;
    double base, peak, chisqr, null_chisqr;
} fit;

static curve trace(seti_judge *j, const seti_candidate *c)
{
    uint32_t spectra = seti_judge_length(j, c)->spectra;
    seti_view view = seti_judge_view(j, c);
    seti_series(&view, c->bin, 0, spectra, j->power);
    curve g = {.beam = &j->problem->trials.beam, .merged = spectra / POINTS};
    double sum = 0;
    for (uint32_t m = 0; m < spectra; m++) {
        g.points[m / g.merged] += j->power[m];
        sum += j->power[m];
    }
    for (int i = 0; i < POINTS && sum > 0; i++) {
        g.points[i] /= sum / POINTS;
        g.max = fmax(g.max, g.points[i]);
    }
    return g;
}

static fit measure(const curve *g, int offset)
{
    int h = g->beam->half_width;
    fit f = {.offset = offset};
    int outside = 0;
    for (int i = 0; i < POINTS; i++) {
        if (abs(i - offset) > 2 * h) {
            f.base += g->points[i];
            outside++;
        }
    }
    f.base /= outside;
    for (int i = -h; i <= h; i++)
        f.peak += (g->points[offset + i] - f.base) * g->beam->weights[abs(i)];
    f.peak /= g->beam->weight_sum;
    return f;
}

/* The stock program's quick look, which loses some real fits. */
static bool is_promising(const curve *g, double least_ratio)
{
    int h = g->beam->half_width;
    int end = 0;
    double largest = 0;
    for (int i = 0; i < POINTS; i++) {
        double sum = 0;
        for (int k = i; k >= 0 && k > i - h; k--)
            sum += g->points[k];
        if (sum > largest) {
            largest = sum;
            end = i;
        }
    }
    int first = g->beam->first_offset;
    fit f = measure(g, (int)fmin(fmax(end - (h >> 1), first), POINTS - 1 - first));
    return f.peak >= f.base * least_ratio / 2;
}

static void test_fit(const curve *g, fit *f)
{
    for (int i = 0; i < POINTS; i++) {
        double seen = g->points[i] / f->base;
        double rise = f->peak / f->base * g->beam->weights[abs(i - f->offset)];
        double noise = 1 + 2 * sqrt(rise);
        f->chisqr += (seen - 1 - rise) * (seen - 1 - rise) / noise;
        f->null_chisqr += (seen - 1) * (seen - 1) / noise;
    }
    f->chisqr *= (double)g->merged / POINTS;
    f->null_chisqr *= (double)g->merged / POINTS;
}

static tyto_seti_signal describe(const seti_judge *j, const seti_candidate *c, const curve *g,
                                 const fit *f)
{
    const seti_setup *s = j->problem->setup;
    tyto_seti_signal signal = seti_judge_locate(
        j, c, c->bin, (f->offset + 0.5) / POINTS * seti_single(s->nsamples / s->sample_rate));
    signal.peak_power = seti_single(f->peak);
    signal.mean_power = seti_single(f->base);
    signal.sigma = g->beam->sigma;
    signal.chisqr = seti_single(f->chisqr);
    signal.null_chisqr = seti_single(f->null_chisqr);
    signal.max_power = seti_single(g->max);
    signal.pot_length = POINTS;
    for (int i = 0; i < POINTS; i++)
        signal.pot[i] = (uint8_t)lround(g->points[i] * 255 / g->max);
    return signal;
}

void seti_judge_gaussians(seti_judge *j, const seti_candidate *c)
{
    const seti_setup *s = j->problem->setup;
    seti_findings *found = j->found;
    double least_ratio = s->gauss_peak_power_thresh / 3;
    curve g = trace(j, c);
    if (g.max <= s->gauss_power_thresh || !is_promising(&g, least_ratio))
        return;
    for (int offset = g.beam->first_offset; offset < POINTS - g.beam->first_offset; offset++) {
        fit f = measure(&g, offset);
        if (f.base <= 0 || f.peak < f.base * least_ratio)
            continue;
        test_fit(&g, &f);
        if (f.chisqr > s->gauss_chi_sq_thresh)
            continue;
        tyto_seti_signal signal = describe(j, c, &g, &f);
        bool reported = f.peak >= f.base * s->gauss_peak_power_thresh &&
                        f.null_chisqr >= s->gauss_null_chi_sq_thresh;
        /* A fit that is not reported competes only until the first one that is. */
        if (reported || !found->gaussian_reported ||
            seti_candidate_order(c, &found->first_gaussian) < 0)
            seti_findings_lead(found, c, seti_gaussian_score(s, f.chisqr, f.null_chisqr), &signal);
        if (!reported)
            continue;
        seti_findings_report(found, &signal);
        if (!found->gaussian_reported)
            found->first_gaussian = *c;
        found->gaussian_reported = true;
    }
}
