/* The CUDA back end. Every gpu on a card shares its primary context and has a stream of its own. */
#include "gpu/cuda/nvrtc.h"
#include "gpu/cuda/survey.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct cuda_state {
    int device;
    cuda_context context;
    cuda_stream stream;
} cuda_state;

static bool check(const gpu *g, cuda_result result, const char *action, tyto_error *err)
{
    return result == 0 ||
           gpu_fail_driver(g, err, result == RESULT_OUT_OF_MEMORY, action, cuda_error_name(result));
}

/* The driver keeps a current context for each thread, and any thread may be the caller. */
static cuda_stream enter(const gpu *g)
{
    const cuda_state *state = g->state;
    cu.CtxSetCurrent(state->context);
    return state->stream;
}

static bool open_device(gpu *g, tyto_error *err)
{
    cuda_state *state = g->state = allocate(sizeof *state, err);
    if (!state || !check(g, cu.DeviceGet(&state->device, (int)g->route.number), "start", err))
        return false;
    /* This is for the waits inside calls that free things; fences sleep whatever it does. */
    cu.DevicePrimaryCtxSetFlags(state->device, CONTEXT_SLEEPS);
    cuda_context context = NULL;
    if (!check(g, cu.DevicePrimaryCtxRetain(&context, state->device), "start", err))
        return false;
    state->context = context;
    enter(g);
    size_t available = 0;
    size_t total = 0;
    /* Where memory is the CPU's, the figure leaves out all that the system's caches would yield. */
    if (!g->route.shares_memory && cu.MemGetInfo(&available, &total) == 0)
        g->free_memory = available;
    return check(g, cu.StreamCreate(&state->stream, STREAM_INDEPENDENT), "start", err);
}

static void close_device(gpu *g)
{
    cuda_state *state = g->state;
    if (state && state->context) {
        if (enter(g))
            cu.StreamDestroy(state->stream);
        cu.CtxSetCurrent(NULL);
        cu.DevicePrimaryCtxRelease(state->device);
    }
    free(state);
}

static bool alloc_pinned(gpu *g, gpu_memory *memory, tyto_error *err)
{
    enter(g);
    void *host = NULL;
    unsigned flags = g->route.shares_memory ? HOST_MAPPED : 0;
    if (!check(g, cu.MemHostAlloc(&host, memory->bytes, flags), "pin host memory", err))
        return false;
    memory->host = host;
    return true;
}

static bool alloc(gpu *g, gpu_memory *memory, tyto_error *err)
{
    enter(g);
    if (g->route.shares_memory && !alloc_pinned(g, memory, err))
        return false;
    cuda_address address = 0;
    cuda_result result = memory->host ? cu.MemHostGetDevicePointer(&address, memory->host, 0)
                                      : cu.MemAlloc(&address, memory->bytes);
    memory->address = result == 0 ? address : 0;
    return check(g, result, "make a buffer", err);
}

static void release(gpu *g, gpu_memory *memory)
{
    enter(g);
    if (memory->host)
        cu.MemFreeHost(memory->host);
    else if (memory->address)
        cu.MemFree(memory->address);
}

static bool zero(gpu *g, const gpu_memory *memory, tyto_error *err)
{
    return check(g, cu.MemsetD8Async(memory->address, 0, memory->bytes, enter(g)), "clear a buffer",
                 err);
}

static bool copy(gpu *g, const gpu_memory *to, const gpu_memory *from, size_t bytes,
                 tyto_error *err)
{
    return check(g, cu.MemcpyDtoDAsync(to->address, from->address, bytes, enter(g)),
                 "copy a buffer", err);
}

static bool upload(gpu *g, const gpu_memory *to, size_t offset, const void *from, size_t bytes,
                   tyto_error *err)
{
    return check(g, cu.MemcpyHtoDAsync(to->address + offset, from, bytes, enter(g)),
                 "write a buffer", err);
}

static bool download(gpu *g, void *to, const gpu_memory *from, size_t offset, size_t bytes,
                     tyto_error *err)
{
    return check(g, cu.MemcpyDtoHAsync(to, from->address + offset, bytes, enter(g)),
                 "read a buffer", err);
}

static void *map(gpu *g, const gpu_memory *memory, size_t offset, size_t bytes, bool to_write,
                 tyto_error *err)
{
    (void)g, (void)bytes, (void)to_write, (void)err;
    return (char *)memory->host + offset;
}

static bool map_tiles(gpu *g, const gpu_tiles *tiles, gpu_tile_map *result, tyto_error *err)
{
    enter(g);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this call takes a device address as a pointer */
    void *address = (void *)(uintptr_t)tiles->buffer->memory.address;
    const uint64_t strides[] = {8 * tiles->size[0], 8 * tiles->size[0] * tiles->size[1]};
    const uint32_t steps[] = {1, 1, 1};
    /* The zeros: no interleave, no swizzle, and zeros outside the array. */
    return check(g,
                 cu.TensorMapEncodeTiled((struct CUtensorMap_st *)result, TENSOR_OF_DOUBLES, 3,
                                         address, tiles->size, strides, tiles->box, steps, 0, 0,
                                         tiles->fetch_around ? TENSOR_FETCHES_256 : 0, 0),
                 "describe tiles", err);
}

static bool launch_kernel(gpu *g, const gpu_kernel *kernel, const gpu_launch *launch,
                          tyto_error *err)
{
    cuda_address addresses[GPU_MAX_ARGS];
    void *args[GPU_MAX_ARGS] = {0};
    for (size_t i = 0; i < launch->arg_count; i++) {
        const gpu_arg *arg = &launch->args[i];
        addresses[i] = arg->buffer ? arg->buffer->memory.address : 0;
        args[i] = arg->value ? (void *)arg->value : &addresses[i];
    }
    cuda_stream stream = enter(g);
    cuda_result result =
        launch->resident
            ? cu.LaunchCooperativeKernel(kernel->function, launch->blocks, 1, 1, kernel->threads, 1,
                                         1, kernel->shared, stream, args)
            : cu.LaunchKernel(kernel->function, launch->blocks, 1, 1, kernel->threads, 1, 1,
                              kernel->shared, stream, args, NULL);
    return check(g, result, "launch a kernel", err);
}

static gpu_fence *make_fence(gpu *g, tyto_error *err)
{
    cuda_stream stream = enter(g);
    cuda_event event = NULL;
    if (!check(g, cu.EventCreate(&event, EVENT_SLEEPS | EVENT_UNTIMED), "run its queue", err))
        return NULL;
    if (check(g, cu.EventRecord(event, stream), "run its queue", err))
        return (gpu_fence *)event;
    cu.EventDestroy(event);
    return NULL;
}

static bool await(gpu *g, gpu_fence *fence, double slack, tyto_error *err)
{
    (void)slack;
    enter(g);
    return check(g, cu.EventSynchronize((cuda_event)fence), "finish its work", err);
}

static void fence_free(gpu *g, gpu_fence *fence)
{
    enter(g);
    cu.EventDestroy((cuda_event)fence);
}

static void compiler_options(const gpu *g, const gpu_source *source, text *options)
{
    (void)source;
    nvrtc_options(g->route.handle, g->route.architecture, options);
}

static bool measure(const gpu *g, gpu_kernel *kernel, tyto_error *err)
{
    int registers = 0;
    int stack = 0;
    int blocks = 0;
    cu.FuncGetAttribute(&registers, FUNCTION_REGISTERS, kernel->function);
    cu.FuncGetAttribute(&stack, FUNCTION_STACK, kernel->function);
    cuda_result result = cu.OccupancyMaxActiveBlocksPerMultiprocessor(
        &blocks, kernel->function, (int)kernel->threads, kernel->shared);
    /* The driver knows nothing of TYTO_LIMIT. */
    if (kernel->shared && (uint32_t)blocks > g->route.caps.shared_per_unit / kernel->shared)
        blocks = (int)(g->route.caps.shared_per_unit / kernel->shared);
    kernel->usage = (gpu_kernel_usage){(uint32_t)registers, (uint32_t)stack, (uint32_t)blocks};
    return check(g, result, "load a kernel", err) &&
           (blocks > 0 || fail(err, TYTO_NO_DEVICE, "A block of kernel %s does not fit on %s.",
                               kernel->entry, g->route.caps.name));
}

static bool load(gpu *g, const gpu_build *build, const text *binary, gpu_kernel *kernel,
                 tyto_error *err)
{
    (void)build;
    enter(g);
    cuda_module module = NULL;
    cuda_function function = NULL;
    if (!check(g, cu.ModuleLoadData(&module, binary->data), "load a kernel", err))
        return false;
    kernel->program = module;
    if (!check(g, cu.ModuleGetFunction(&function, module, kernel->entry), "find a kernel", err))
        return false;
    kernel->function = function;
    /* A kernel may have more than 48 KiB only by asking. */
    return (kernel->shared == 0 ||
            check(g, cu.FuncSetAttribute(function, FUNCTION_DYNAMIC_SHARED, (int)kernel->shared),
                  "give a kernel its shared memory", err)) &&
           measure(g, kernel, err);
}

static bool compile(gpu *g, const gpu_build *build, gpu_kernel *kernel, text *binary,
                    tyto_error *err)
{
    text log = {0};
    bool ok = nvrtc_compile(g->route.handle, build, binary, &log, err);
    text_free(&log);
    return ok && load(g, build, binary, kernel, err);
}

static void unload(gpu *g, gpu_kernel *kernel)
{
    enter(g);
    if (kernel->program)
        cu.ModuleUnload(kernel->program);
    kernel->program = kernel->function = NULL;
}

/* Nothing runs during a capture, so after any failure the steps can still be launched singly. */
static void *make_graph(gpu *g, const gpu_sequence *sequence)
{
    cuda_stream stream = enter(g);
    if (cu.StreamBeginCapture(stream, CAPTURE_RELAXED))
        return NULL;
    tyto_error ignored = {0};
    bool ok = true;
    for (const gpu_step *step = sequence->first; ok && step; step = step->next)
        ok = launch_kernel(g, step->kernel, &step->launch, &ignored);
    cuda_graph graph = NULL;
    cuda_graph_exec executable = NULL;
    ok = cu.StreamEndCapture(stream, &graph) == 0 && ok &&
         cu.GraphInstantiateWithFlags(&executable, graph, 0) == 0;
    if (graph)
        cu.GraphDestroy(graph);
    return ok ? executable : NULL;
}

static bool launch_graph(gpu *g, void *graph, tyto_error *err)
{
    return check(g, cu.GraphLaunch(graph, enter(g)), "launch a sequence of kernels", err);
}

static void free_graph(gpu *g, void *graph)
{
    enter(g);
    cu.GraphExecDestroy(graph);
}

const gpu_backend cuda_backend = {
    .name = "cuda",
    .survey = cuda_survey,
    .open = open_device,
    .close = close_device,
    .alloc = alloc,
    .alloc_pinned = alloc_pinned,
    .release = release,
    .zero = zero,
    .copy = copy,
    .upload = upload,
    .download = download,
    .launch = launch_kernel,
    .map = map,
    .map_tiles = map_tiles,
    .fence = make_fence,
    .await = await,
    .fence_free = fence_free,
    .compiler_options = compiler_options,
    .compile = compile,
    .load = load,
    .unload = unload,
    .make_graph = make_graph,
    .launch_graph = launch_graph,
    .free_graph = free_graph,
};
