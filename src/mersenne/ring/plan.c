#include "mersenne/ring/plan.h"

#include "mersenne/ring/weights.h"
#include "transform/choose.h"

uint32_t plan_least_words(const ring_options *options)
{
    /* Lengths lie close together, and a safer one must be longer by enough to matter: 2% cuts the
     * round-off by a third. */
    uint32_t safer = options->min_length + options->min_length / 50;
    uint32_t least = weights_least_words(options->exponent);
    return safer > least ? safer : least;
}

multiplier *plan_open(gpu *g, const ring_options *options, tyto_error *err)
{
    fft_candidate best;
    fft_problem problem = {(plan_least_words(options) + 1) / 2, (weights_least_narrow_words(options->exponent) + 1) / 2};
    if (!fft_choose(&problem, gpu_capabilities(g), &best, 1)) {
        fail(err, TYTO_NO_DEVICE, "No transform for M%lu fits %s.",
             (unsigned long)options->exponent, gpu_capabilities(g)->name);
        return NULL;
    }
    if (options->plan && !fft_shape_parse(options->plan, &best.shape, err))
        return NULL;
    return multiplier_open(g, options->exponent, &best.shape, err);
}
