#include "mersenne/trial/engine.h"

#include <stdlib.h>

static size_t report_bytes(const tf_engine *engine)
{
    return sizeof(tf_reports) + engine->capacity * sizeof(tf_report);
}

static uint32_t divide_up(uint32_t count, uint32_t size)
{
    return count / size + (count % size != 0);
}

static bool compile(tf_engine *engine, tyto_error *err)
{
    tf_defines defines;
    gpu_source sources[] = {tf_roots_source(gpu_capabilities(engine->gpu)),
                            tf_search_source(&engine->variant, &defines)};
    gpu_kernel *kernels[2] = {0};
    if (!gpu_compile(engine->gpu, sources, 2, kernels, err))
        return false;
    engine->roots = kernels[0];
    engine->search = kernels[1];
    return true;
}

bool tf_engine_open(tf_engine *engine, tyto_error *err)
{
    gpu *g = engine->gpu;
    engine->primes = tf_primes_list(1U << engine->variant.depth_bits, engine->exponent, err);
    if (!engine->primes.table || !compile(engine, err))
        return false;
    size_t count = engine->primes.count;
    size_t stride = count + tf_roots_source(gpu_capabilities(g)).threads;
    engine->runs = gpu_alloc(g, TF_MAX_RUNS * sizeof(tf_run), err);
    engine->table = gpu_alloc(g, count * sizeof(tf_prime), err);
    engine->phases = gpu_alloc(g, TF_MAX_RUNS * stride * sizeof(uint32_t), err);
    engine->reports = gpu_alloc(g, report_bytes(engine), err);
    if (!engine->runs || !engine->table || !engine->phases || !engine->reports)
        return false;
    gpu_write(g, engine->table, 0, engine->primes.table, count * sizeof(tf_prime));
    return true;
}

void tf_engine_close(tf_engine *engine)
{
    if (!engine->gpu)
        return;
    gpu_kernel_free(engine->gpu, engine->roots);
    gpu_kernel_free(engine->gpu, engine->search);
    gpu_free(engine->gpu, engine->runs);
    gpu_free(engine->gpu, engine->table);
    gpu_free(engine->gpu, engine->phases);
    gpu_free(engine->gpu, engine->reports);
    free(engine->primes.table);
    *engine = (tf_engine){0};
}

gpu_download *tf_engine_launch(tf_engine *engine, tf_run *runs, uint32_t count, tyto_error *err)
{
    gpu *g = engine->gpu;
    uint32_t blocks = 0;
    uint32_t most_primes = 0;
    for (tf_run *run = runs; run < runs + count; run++) {
        run->first_block = blocks;
        blocks += divide_up(run->count, tf_variant_segment_bits(&engine->variant));
        most_primes = run->primes > most_primes ? run->primes : most_primes;
    }
    uint32_t threads = tf_roots_source(gpu_capabilities(g)).threads;
    uint32_t stride = divide_up(most_primes, threads) * threads;
    gpu_write(g, engine->runs, 0, runs, count * sizeof *runs);
    gpu_zero(g, engine->reports);
    const gpu_arg roots[] = {GPU_BUFFER(engine->runs), GPU_BUFFER(engine->table),
                             GPU_BUFFER(engine->phases), GPU_VALUE(stride)};
    gpu_run(g, engine->roots,
            &(gpu_launch){.blocks = stride / threads * count,
                          .args = roots,
                          .arg_count = sizeof roots / sizeof *roots});
    const gpu_arg search[] = {GPU_BUFFER(engine->runs),   GPU_VALUE(count),
                              GPU_BUFFER(engine->table),  GPU_BUFFER(engine->phases),
                              GPU_VALUE(stride),          GPU_BUFFER(engine->reports),
                              GPU_VALUE(engine->capacity)};
    gpu_run(g, engine->search,
            &(gpu_launch){
                .blocks = blocks, .args = search, .arg_count = sizeof search / sizeof *search});
    return gpu_download_begin(g, engine->reports, report_bytes(engine), err);
}
