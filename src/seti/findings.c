#include "seti/findings.h"

#include "base/error.h"
#include "seti/statistics.h"

bool seti_findings_start(seti_findings *found, const seti_setup *setup, tyto_error *err)
{
    *found = (seti_findings){.limit = setup->max_signals};
    found->best[TYTO_GAUSSIAN].score = SETI_LEAST_GAUSSIAN_SCORE;
    found->best[TYTO_PULSE].score = setup->pulse_display_thresh;
    found->signals = allocate((found->limit + TYTO_SETI_KINDS) * sizeof *found->signals, err);
    return found->signals != NULL;
}

bool seti_findings_overflow(const seti_findings *found)
{
    return found->count >= found->limit;
}

void seti_findings_report(seti_findings *found, const tyto_seti_signal *signal)
{
    if (!seti_findings_overflow(found))
        found->signals[found->count++] = *signal;
}

bool seti_findings_would_lead(const seti_findings *found, const seti_candidate *place, double score)
{
    const seti_best *best = &found->best[place->kind];
    return score > best->score ||
           (score == best->score && best->found && seti_candidate_order(place, &best->place) < 0);
}

void seti_findings_lead(seti_findings *found, const seti_candidate *place, double score,
                        const tyto_seti_signal *signal)
{
    if (seti_findings_would_lead(found, place, score))
        found->best[place->kind] = (seti_best){score, true, *signal, *place};
}

tyto_seti_result seti_findings_finish(seti_findings *found)
{
    tyto_seti_result result = {found->signals, found->count, true, seti_findings_overflow(found)};
    for (tyto_seti_kind kind = 0; kind < TYTO_SETI_KINDS && !result.overflow; kind++) {
        /* The stock program writes a best Gaussian even if there is none. */
        if (!found->best[kind].found && kind != TYTO_GAUSSIAN)
            continue;
        tyto_seti_signal *signal = &result.signals[result.count++];
        *signal = found->best[kind].signal;
        signal->kind = kind;
        signal->best = true;
    }
    found->signals = NULL;
    return result;
}

int seti_candidate_order(const seti_candidate *a, const seti_candidate *b)
{
    static const uint32_t stage[] = {[TYTO_GAUSSIAN] = 1, [TYTO_PULSE] = 2, [TYTO_TRIPLET] = 2};
    static const uint32_t turn[TYTO_SETI_KINDS] = {[TYTO_AUTOCORR] = 1, [TYTO_PULSE] = 1};
    const uint32_t keys[][2] = {
        {a->pair, b->pair}, {stage[a->kind], stage[b->kind]}, {a->bin, b->bin},
        {a->time, b->time}, {turn[a->kind], turn[b->kind]},   {a->period, b->period}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    }
    return 0;
}
