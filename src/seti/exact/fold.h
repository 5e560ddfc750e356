/* Folding a series at a period, on the host. */
#ifndef TYTO_SETI_FOLD_H
#define TYTO_SETI_FOLD_H

#include "seti/trials.h"

typedef struct seti_fold {
    double *sums;
    uint32_t length, terms;
    double period; /* in powers */
} seti_fold;

/* `sums` has room for p.length. */
seti_fold seti_fold_first(const double *series, seti_period p, double *sums);
/* The next level. The middle point of an odd length is dropped. */
void seti_fold_halve(seti_fold *f);

#endif
