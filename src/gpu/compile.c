/* From sources to kernels, on several threads and through the cache. */
#include "gpu/backend.h"
#include "gpu/cache.h"
#include "gpu/source.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A compile can take a few hundred megabytes, which bounds the threads as much as the cores do. */
enum { MOST_THREADS = 8, CACHE_BYTES = 256 << 20 };

typedef struct batch {
    gpu *g;
    const gpu_source *sources;
    gpu_kernel **kernels;
    tyto_error *errors; /* one for each source */
    size_t count;
    char *folder;
    atomic_size_t next;
    atomic_bool stored;
} batch;

static bool load_or_compile(batch *b, const gpu_build *build, gpu_kernel *kernel, tyto_error *err)
{
    const gpu_route *route = &b->g->route;
    cache_key key = cache_make_key((const char *const[]){
        route->caps.backend, route->caps.name, route->driver, build->options, build->text, NULL});
    text binary = {0};
    bool ok = cache_load(b->folder, &key, &binary) &&
              route->backend->load(b->g, build, &binary, kernel, &(tyto_error){0});
    text_free(&binary);
    if (ok)
        return true;
    route->backend->unload(b->g, kernel);
    ok = route->backend->compile(b->g, build, kernel, &binary, err);
    if (ok && binary.length && !binary.failed) {
        cache_store(b->folder, &key, &binary);
        atomic_store(&b->stored, true);
    }
    text_free(&binary);
    return ok;
}

static gpu_kernel *make_kernel(batch *b, const gpu_source *source, tyto_error *err)
{
    size_t name_size = strlen(source->entry) + 1;
    gpu_kernel *kernel = allocate(sizeof *kernel + name_size, err);
    if (!kernel)
        return NULL;
    memcpy(kernel->entry, source->entry, name_size);
    kernel->threads = source->threads;
    kernel->shared = source->shared;

    text option_text = {0};
    b->g->route.backend->compiler_options(b->g, source, &option_text);
    char *options = text_finish(&option_text, err);
    char *whole = source_assemble(source, &b->g->route.caps, err);
    if (!options || !whole ||
        !load_or_compile(b, &(gpu_build){source, whole, options}, kernel, err)) {
        b->g->route.backend->unload(b->g, kernel);
        free(kernel);
        kernel = NULL;
    }
    free(whole);
    free(options);
    return kernel;
}

static void work(void *argument)
{
    batch *b = argument;
    for (size_t i = 0; (i = atomic_fetch_add(&b->next, 1)) < b->count;)
        b->kernels[i] = make_kernel(b, &b->sources[i], &b->errors[i]);
}

static void run_batch(batch *b)
{
    os_thread *helpers[MOST_THREADS] = {0};
    /* A thread that does not start only leaves more for the others. */
    for (size_t i = 1; i < MOST_THREADS && i < b->count && i < os_cpu_count(); i++)
        helpers[i] = os_thread_start(work, b, &(tyto_error){0});
    work(b);
    for (size_t i = 1; i < MOST_THREADS; i++)
        os_thread_join(helpers[i]);
}

bool gpu_compile(gpu *g, const gpu_source *sources, size_t count, gpu_kernel **kernels,
                 tyto_error *err)
{
    for (size_t i = 0; i < count; i++)
        kernels[i] = NULL;
    batch b = {.g = g, .sources = sources, .kernels = kernels, .count = count};
    b.errors = gpu_report(g, err) ? allocate((count + 1) * sizeof *b.errors, err) : NULL;
    if (!b.errors)
        return false;
    b.folder = cache_folder();
    run_batch(&b);
    if (atomic_load(&b.stored))
        cache_trim(b.folder, CACHE_BYTES);

    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        if (kernels[i]) {
            kernels[i]->next = g->kernels;
            g->kernels = kernels[i];
        } else {
            ok = fail(err, b.errors[i].kind, "%s", b.errors[i].message);
        }
    }
    for (size_t i = 0; !ok && i < count; i++) {
        gpu_kernel_free(g, kernels[i]);
        kernels[i] = NULL;
    }
    free(b.folder);
    free(b.errors);
    return ok;
}

void gpu_kernel_free(gpu *g, gpu_kernel *kernel)
{
    if (!kernel)
        return;
    gpu_drain(g);
    UNLINK(gpu_kernel, g->kernels, kernel);
    g->route.backend->unload(g, kernel);
    free(kernel);
}

gpu_kernel_usage gpu_usage(const gpu_kernel *kernel)
{
    return kernel->usage;
}
