#include "mersenne/ring/plan.h"

#include "gpu/planner.h"
#include "mersenne/ring/sources.h"
#include "mersenne/ring/trial.h"
#include "mersenne/ring/weights.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { CANDIDATES = 24 };

typedef struct planning {
    gpu *gpu;
    const ring_options *options;
    fft_candidate candidates[CANDIDATES];
    char texts[CANDIDATES][FFT_SHAPE_TEXT];
    bool is_timed[CANDIDATES];
    size_t count;
    multiplier *open; /* the last one tried, which without tuning is the winner */
    size_t open_candidate;
} planning;

uint32_t plan_least_words(const ring_options *options, fft_type type)
{
    if (options->transform == (type == FFT_NTT ? TYTO_TRANSFORM_FP64 : TYTO_TRANSFORM_NTT))
        return 0;
    /* Lengths lie close together, and a safer one must be longer by enough to matter: 2% cuts the
     * round-off by a third. */
    uint32_t safer = options->min_length + options->min_length / 50;
    uint32_t least = weights_least_words(type, options->exponent);
    least = safer > least ? safer : least;
    return type == FFT_NTT ? UINT32_C(2) << ilogb(least - 1) : least;
}

fft_problem plan_problem(const ring_options *options)
{
    fft_problem problem = {
        .least_narrow_points =
            (weights_least_narrow_words(options->exponent, options->triples) + 1) / 2};
    for (fft_type type = 0; type < FFT_TYPES; type++)
        problem.least_points[type] = (plan_least_words(options, type) + 1) / 2;
    return problem;
}

static bool open_candidate(planning *p, size_t candidate, tyto_error *err)
{
    if (p->open && p->open_candidate == candidate)
        return true;
    multiplier_close(p->open);
    p->open = multiplier_open(p->gpu, p->options->exponent, &p->candidates[candidate].shape, err);
    p->open_candidate = candidate;
    if (p->open && p->options->gentle)
        multiplier_be_gentle(p->open);
    return p->open != NULL;
}

static bool try_candidate(void *context, size_t candidate, double *seconds, tyto_error *err)
{
    planning *p = context;
    return open_candidate(p, candidate, err) &&
           multiplier_trial(p->gpu, p->open, p->options->exponent, seconds, err);
}

static void report(void *context, size_t candidate, double seconds)
{
    planning *p = context;
    const ring_tuning *tuning = &p->options->tuning;
    p->is_timed[candidate] = true;
    if (tuning->report)
        tuning->report(tuning->context, p->texts[candidate], 2 * p->candidates[candidate].points,
                       seconds);
}

static bool should_stop(void *context)
{
    const ring_tuning *tuning = &((planning *)context)->options->tuning;
    return tuning->should_stop && tuning->should_stop(tuning->context);
}

/* A shape's time does not depend on the exponent, so lengths of one order share a record. */
static bool run_planner(planning *p, size_t *best, tyto_error *err)
{
    const char *texts[CANDIDATES];
    for (size_t i = 0; i < p->count; i++) {
        fft_shape_format(&p->candidates[i].shape, p->texts[i]);
        texts[i] = p->texts[i];
    }
    char name[64];
    (void)snprintf(name, sizeof name, "Mersenne squarings near 2^%.0f words",
                   log2(2.0 * p->candidates[0].points));
    gpu_problem problem = {
        .name = name,
        .files = ring_all_files,
        .candidates = texts,
        .count = p->count,
        .trial = try_candidate,
        .report = report,
        .should_stop = should_stop,
        .context = p,
        .budget = p->options->tuning.seconds,
        .afresh = p->options->tuning.seconds > 0,
    };
    return gpu_plan(p->gpu, &problem, best, err);
}

static bool choose(planning *p, tyto_error *err)
{
    const ring_options *options = p->options;
    const gpu_caps *caps = gpu_capabilities(p->gpu);
    fft_problem problem = plan_problem(options);
    p->count = fft_choose(&problem, caps, p->candidates, CANDIDATES);
    if (p->count == 0)
        return fail(err, TYTO_NO_DEVICE, "No transform for M%lu fits %s; use another device.",
                    (unsigned long)options->exponent, caps->name);
    size_t best = 0;
    bool ok = options->plan ? fft_shape_parse(options->plan, &p->candidates[best].shape, err)
                            : run_planner(p, &best, err);
    return ok && open_candidate(p, best, err);
}

multiplier *plan_open(gpu *g, const ring_options *options, bool *is_tuned, tyto_error *err)
{
    planning *p = allocate(sizeof *p, err);
    if (!p)
        return NULL;
    p->gpu = g;
    p->options = options;
    multiplier *m = choose(p, err) ? p->open : NULL;
    if (!m)
        multiplier_close(p->open);
    *is_tuned = true;
    for (size_t i = 0; i < p->count; i++)
        *is_tuned = *is_tuned && p->is_timed[i];
    free(p);
    return m;
}
