/* What a search has found so far: all that a checkpoint needs to hold. */
#ifndef TYTO_SETI_FINDINGS_H
#define TYTO_SETI_FINDINGS_H

#include "seti/problem.h"

typedef struct seti_best {
    double score; /* to beat */
    bool found;
    tyto_seti_signal signal;
    seti_candidate place; /* for ties; zero for a best from a checkpoint, which is earlier */
} seti_best;

typedef struct seti_findings {
    uint32_t next_pair;
    tyto_seti_signal *signals; /* with room for the best of each kind after `limit` */
    uint32_t count, limit;
    seti_best best[TYTO_SETI_KINDS];
    bool gaussian_reported;
    seti_candidate first_gaussian; /* zero if from a checkpoint */
} seti_findings;

bool seti_findings_start(seti_findings *found, const seti_setup *setup, tyto_error *err);
bool seti_findings_overflow(const seti_findings *found);
/* Does nothing after an overflow. */
void seti_findings_report(seti_findings *found, const tyto_seti_signal *signal);
/* Whether a signal with this score, at this place, would be the best of its kind. */
bool seti_findings_would_lead(const seti_findings *found, const seti_candidate *place,
                              double score);
void seti_findings_lead(seti_findings *found, const seti_candidate *place, double score,
                        const tyto_seti_signal *signal);
/* Hands the signals over to the result of a finished search. */
tyto_seti_result seti_findings_finish(seti_findings *found);

/* Negative if a's signals are reported before b's. */
int seti_candidate_order(const seti_candidate *a, const seti_candidate *b);

#endif
