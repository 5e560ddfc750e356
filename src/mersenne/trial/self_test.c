#include "base/error.h"
#include "mersenne/trial/known.h"
#include "mersenne/trial/scan.h"

#include <tyto/trial.h>

/* Small enough to have candidates of every size. */
enum { EXPONENT = 1013, CANDIDATES = 4096 };

/* The first launch of a search of this size, which brings its own checks. */
static bool check_size(tf_engine *engine, uint32_t bits, tyto_error *err)
{
    tf_range range;
    tf_range_init_bits(&range, EXPONENT, bits - 1, bits);
    tf_batch batch = {.engine = engine};
    tf_range_fill(&range, &(tf_position){0}, CANDIDATES, &batch);
    tf_range_clear(&range);
    tf_batch_plant(&batch, 0);
    return tf_batch_launch(&batch, err) && tf_batch_collect(&batch, &(tf_factors){0}, err);
}

static bool is_same_engine(const tf_engine *engine, const tf_variant *variant)
{
    return engine->gpu && engine->variant.arithmetic == variant->arithmetic;
}

/* `rank` picks among the arithmetics that the planner would have for each size. */
static bool check_rank(gpu *g, size_t rank, uint32_t *checks, tyto_error *err)
{
    tf_engine engine = {0};
    bool ok = true;
    for (uint32_t bits = TF_KNOWN_FEWEST_BITS + 1; ok && bits <= TYTO_TF_MAX_BITS; bits++) {
        tf_variant variants[TF_MAX_VARIANTS];
        size_t count = tf_variants_list(gpu_capabilities(g), bits - 1, bits, variants);
        if (rank >= count || (rank > 0 && variants[rank].arithmetic == variants[0].arithmetic))
            continue;
        if (!is_same_engine(&engine, &variants[rank])) {
            tf_engine_close(&engine);
            engine = (tf_engine){.gpu = g,
                                 .variant = variants[rank],
                                 .exponent = EXPONENT,
                                 .capacity = TF_USUAL_CAPACITY};
            ok = tf_engine_open(&engine, err);
        }
        ok = ok && check_size(&engine, bits, err);
        *checks += ok;
    }
    tf_engine_close(&engine);
    return ok;
}

bool tyto_tf_self_test(const char *device, uint32_t *checks, tyto_error *err)
{
    *checks = 0;
    gpu *g = gpu_open(device, &(gpu_needs){.job = "the self-test"}, err);
    bool ok = g && check_rank(g, 0, checks, err) && check_rank(g, 1, checks, err) &&
              (*checks > 0 || fail(err, TYTO_NO_DEVICE, "No kernel for trial factoring fits %s.",
                                   gpu_capabilities(g)->name));
    gpu_close(g);
    return ok;
}
