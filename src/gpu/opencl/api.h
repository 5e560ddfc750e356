/* The OpenCL 1.2 calls that are used, bound at run time. */
#ifndef TYTO_GPU_OPENCL_API_H
#define TYTO_GPU_OPENCL_API_H

#include "gpu/backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#define OPENCL_CALLS(X)          \
    X(GetPlatformIDs)            \
    X(GetPlatformInfo)           \
    X(GetDeviceIDs)              \
    X(GetDeviceInfo)             \
    X(CreateContext)             \
    X(ReleaseContext)            \
    X(CreateCommandQueue)        \
    X(ReleaseCommandQueue)       \
    X(CreateBuffer)              \
    X(ReleaseMemObject)          \
    X(EnqueueFillBuffer)         \
    X(EnqueueCopyBuffer)         \
    X(EnqueueWriteBuffer)        \
    X(EnqueueReadBuffer)         \
    X(EnqueueMapBuffer)          \
    X(EnqueueUnmapMemObject)     \
    X(EnqueueNDRangeKernel)      \
    X(EnqueueMarkerWithWaitList) \
    X(Flush)                     \
    X(Finish)                    \
    X(GetEventInfo)              \
    X(ReleaseEvent)              \
    X(CreateProgramWithSource)   \
    X(CreateProgramWithBinary)   \
    X(BuildProgram)              \
    X(GetProgramInfo)            \
    X(GetProgramBuildInfo)       \
    X(ReleaseProgram)            \
    X(CreateKernel)              \
    X(GetKernelInfo)             \
    X(GetKernelWorkGroupInfo)    \
    X(SetKernelArg)              \
    X(ReleaseKernel)

typedef struct opencl_api {
#define DECLARE(name) __typeof__(cl##name) *(name);
    OPENCL_CALLS(DECLARE)
#undef DECLARE
} opencl_api;

/* Filled in by the first survey that finds the library. */
extern opencl_api cl;

typedef struct opencl_state {
    cl_context context;
    cl_command_queue queue;
    cl_command_queue pinning; /* always idle, so that mapping pinned memory waits for nothing */
} opencl_state;

/* True for CL_SUCCESS; else fails with "... failed to <action>". */
bool opencl_check(const gpu *g, cl_int status, const char *action, tyto_error *err);

void opencl_survey(gpu_survey *survey);
void opencl_compiler_options(const gpu *g, const gpu_source *source, text *options);
bool opencl_compile(gpu *g, const gpu_build *build, gpu_kernel *kernel, text *binary,
                    tyto_error *err);
bool opencl_load(gpu *g, const gpu_build *build, const text *binary, gpu_kernel *kernel,
                 tyto_error *err);
bool opencl_set_arguments(const gpu_kernel *kernel, const gpu_launch *launch, tyto_error *err);
void opencl_unload(gpu *g, gpu_kernel *kernel);

#endif
