#include "mersenne/ring/sources.h"

#include <stdlib.h>

#define PASS_FILES                                                                   \
    "gpu/primitives.cl", "gpu/resident.cl", "gpu/bulk_copy.cl", "transform/fp64.cl", \
        "transform/dft.cl", "transform/stage.cl", "mersenne/ring/job.cl",            \
        "mersenne/ring/value.cl", "mersenne/ring/carry.cl", "transform/passes.cl"

static const char *const plain_files[] = {PASS_FILES, "mersenne/ring/kernels.cl", NULL};
static const char *const resident_files[] = {
    PASS_FILES, "transform/relay.cl", "transform/pipeline.cl", "mersenne/ring/kernels.cl", NULL};
static const char *const queued_files[] = {PASS_FILES, "transform/queued.cl",
                                           "mersenne/ring/kernels.cl", NULL};
static const char *const convert_files[] = {"gpu/primitives.cl", "mersenne/ring/value.cl",
                                            "mersenne/ring/convert.cl", NULL};

const char *const ring_all_files[] = {PASS_FILES,
                                      "transform/relay.cl",
                                      "transform/pipeline.cl",
                                      "transform/queued.cl",
                                      "mersenne/ring/kernels.cl",
                                      "mersenne/ring/convert.cl",
                                      NULL};

static bool is_resident(ring_kernel kernel)
{
    return kernel == RING_ITERATE || kernel == RING_ITERATE_LUCAS;
}

static bool is_outer(ring_kernel kernel)
{
    return kernel >= RING_OUTER && kernel < RING_ITERATE_LUCAS;
}

static bool describe(const fft_layout *layout, ring_kernel kernel, gpu_source *source,
                     tyto_error *err)
{
    static const char *const entries[RING_KERNELS] = {
        [RING_ITERATE] = "ring_iterate", [RING_ITERATE_LUCAS] = "ring_iterate",
        [RING_LOAD] = "ring_load",       [RING_ROWS] = "ring_rows",
        [RING_STORE] = "ring_store",     [RING_IMPORT] = "ring_import",
        [RING_EXPORT] = "ring_export",   [RING_OUTER] = "ring_outer"};
    const fft_shape *shape = &layout->shape;
    bool resident = is_resident(kernel);
    const char *entry = is_outer(kernel) ? "ring_outer" : entries[kernel % RING_KERNELS];
    if (kernel == RING_IMPORT || kernel == RING_EXPORT) {
        *source =
            (gpu_source){.entry = entry, .files = convert_files, .threads = RING_CONVERT_THREADS};
        return true;
    }
    text defines = {0};
    fft_define(layout, resident, &defines);
    text_printf(&defines, "#define KERNEL_%s\n#define LUCAS %d\n", entry,
                kernel == RING_ITERATE_LUCAS);
    if (is_outer(kernel))
        text_printf(&defines, "#define OUTER_STAGE %d\n#define OUTER_DIRECTION %s\n",
                    (int)(kernel - RING_OUTER) / 2,
                    (kernel - RING_OUTER) % 2 ? "INVERSE" : "FORWARD");
    *source = (gpu_source){
        .entry = entry,
        .files = !resident                   ? plain_files
                 : shape->mode == FFT_QUEUED ? queued_files
                                             : resident_files,
        .defines = text_finish(&defines, err),
        .threads = shape->threads * (resident ? shape->groups : 1),
        .shared = resident           ? layout->resident_shared
                  : is_outer(kernel) ? 0
                                     : layout->plain_shared,
        .blocks_per_unit = shape->blocks * (resident ? 1 : shape->groups),
    };
    return source->defines != NULL;
}

bool ring_sources_list(const fft_layout *layout, ring_kernel first, ring_kernel end,
                       ring_sources *list, tyto_error *err)
{
    list->count = 0;
    for (ring_kernel kernel = first; kernel < end; kernel++) {
        if ((is_resident(kernel) && layout->shape.mode == FFT_LAUNCHES) ||
            (is_outer(kernel) && kernel >= RING_OUTER + 2 * layout->outer_stages))
            continue;
        if (!describe(layout, kernel, &list->sources[list->count], err)) {
            ring_sources_free(list);
            return false;
        }
        list->kernels[list->count++] = kernel;
    }
    return true;
}

void ring_sources_free(ring_sources *list)
{
    while (list->count > 0)
        free((void *)list->sources[--list->count].defines);
}
