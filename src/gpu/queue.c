/* Launching kernels, and waiting for them. */
#include "gpu/backend.h"

#include <assert.h>
#include <inttypes.h>

/* NVIDIA's drivers spin inside a launch once about a thousand are waiting. With a fence after this
 * many, and a sleep until the fence before it, there are never more than twice as many. */
enum { LAUNCHES_PER_FENCE = 256 };

bool gpu_report(const gpu *g, tyto_error *err)
{
    return gpu_is_sound(g) || fail(err, g->error.kind, "%s", g->error.message);
}

void gpu_drop_fence(gpu *g, gpu_fence **fence)
{
    if (*fence)
        g->route.backend->fence_free(g, *fence);
    *fence = NULL;
}

void gpu_drain(gpu *g)
{
    gpu_fence *fence = g->route.backend->fence(g, &g->error);
    if (fence)
        g->route.backend->await(g, fence, 0, &g->error);
    gpu_drop_fence(g, &fence);
    gpu_drop_fence(g, &g->batches.fence);
    gpu_drop_fence(g, &g->throttle.fence);
    g->launches = 0;
}

static void pace(gpu *g, gpu_pacer *pacer)
{
    gpu_fence *previous = pacer->fence;
    pacer->fence = g->route.backend->fence(g, &g->error);
    /* A whole batch is queued behind the awaited one, so waking a little late costs nothing. */
    if (previous)
        g->route.backend->await(g, previous, pacer->period / 4, &g->error);
    double now = os_now();
    pacer->period = previous ? now - pacer->started : 0;
    pacer->started = now;
    gpu_drop_fence(g, &previous);
}

bool gpu_pace(gpu *g, tyto_error *err)
{
    assert(!g->recording);
    if (gpu_is_sound(g))
        pace(g, &g->batches);
    return gpu_report(g, err);
}

bool gpu_wait(gpu *g, tyto_error *err)
{
    assert(!g->recording);
    if (gpu_is_sound(g))
        gpu_drain(g);
    return gpu_report(g, err);
}

void gpu_count_launches(gpu *g, uint32_t count)
{
    g->launches += count;
    if (g->launches >= LAUNCHES_PER_FENCE) {
        g->launches = 0;
        pace(g, &g->throttle);
    }
}

uint32_t gpu_resident_blocks(const gpu *g, const gpu_kernel *kernel)
{
    return g->route.caps.resident ? kernel->usage.blocks_per_unit * g->route.caps.units : 0;
}

static bool check_launch(gpu *g, const gpu_kernel *kernel, const gpu_launch *launch)
{
    /* Kernels count threads in 32 bits. */
    uint32_t most = launch->resident ? gpu_resident_blocks(g, kernel) : INT32_MAX / kernel->threads;
    if (launch->blocks == 0 || launch->blocks > most)
        return fail(&g->error, TYTO_DEVICE_FAULT,
                    "Kernel %s was launched with %" PRIu32 "%s blocks, but %s can run %" PRIu32 ".",
                    kernel->entry, launch->blocks, launch->resident ? " resident" : "",
                    g->route.caps.name, most);
    return launch->arg_count <= GPU_MAX_ARGS ||
           fail(&g->error, TYTO_DEVICE_FAULT, "Kernel %s has more than %d arguments.",
                kernel->entry, GPU_MAX_ARGS);
}

void gpu_run(gpu *g, gpu_kernel *kernel, const gpu_launch *launch)
{
    if (!gpu_is_sound(g) || !check_launch(g, kernel, launch))
        return;
    if (g->recording)
        gpu_record(g, kernel, launch);
    else if (g->route.backend->launch(g, kernel, launch, &g->error))
        gpu_count_launches(g, 1);
}
