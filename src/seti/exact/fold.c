#include "seti/exact/fold.h"

seti_fold seti_fold_first(const double *series, seti_period p, double *sums)
{
    for (uint32_t i = 0; i < p.length; i++)
        sums[i] = series[i];
    for (uint32_t e = 1; e < p.terms; e++) {
        const double *stretch = series + (2 * e * p.span + p.terms - 1) / (2 * (p.terms - 1));
        for (uint32_t i = 0; i < p.length; i++)
            sums[i] += stretch[i];
    }
    return (seti_fold){sums, p.length, p.terms, (double)p.span / (p.terms - 1)};
}

void seti_fold_halve(seti_fold *f)
{
    for (uint32_t i = 0; i < f->length / 2; i++)
        f->sums[i] += f->sums[i + (f->length + 1) / 2];
    *f = (seti_fold){f->sums, f->length / 2, f->terms * 2, f->period / 2};
}
