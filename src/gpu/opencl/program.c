/* Compiling and loading OpenCL kernels. */
#include "gpu/opencl/api.h"
#include "gpu/source.h"

#include <inttypes.h>
#include <stdlib.h>

void opencl_compiler_options(const gpu *g, const gpu_source *source, text *options)
{
    /* Some drivers print warnings on the program's stderr. */
    text_printf(options, "-cl-std=CL1.2 -w");
    if (g->route.architecture && source->blocks_per_unit && source->threads) {
        /* An NVIDIA multiprocessor has 65536 registers, dealt out to threads in eights. */
        uint32_t registers = 65536 / source->threads / source->blocks_per_unit / 8 * 8;
        if (registers < 255)
            text_printf(options, " -cl-nv-maxrregcount=%" PRIu32, registers);
    }
}

static bool fail_build(const gpu *g, const gpu_build *build, cl_program program, tyto_error *err)
{
    size_t size = 0;
    cl.GetProgramBuildInfo(program, g->route.handle, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1, err);
    if (!log)
        return false;
    cl.GetProgramBuildInfo(program, g->route.handle, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    source_fail_compile(build->source, g->route.driver, log, err);
    free(log);
    return false;
}

static bool finish_kernel(gpu *g, const gpu_build *build, gpu_kernel *kernel, tyto_error *err)
{
    cl_device_id device = g->route.handle;
    cl_int status = cl.BuildProgram(kernel->program, 1, &device, build->options, NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        return fail_build(g, build, kernel->program, err);
    if (!opencl_check(g, status, "compile a kernel", err))
        return false;
    kernel->function = cl.CreateKernel(kernel->program, kernel->entry, &status);
    if (status == CL_INVALID_KERNEL_NAME)
        return fail(err, TYTO_DEVICE_FAULT, "There is no kernel called %s.", kernel->entry);
    if (!opencl_check(g, status, "load a kernel", err))
        return false;
    cl_ulong stack = 0;
    cl.GetKernelWorkGroupInfo(kernel->function, device, CL_KERNEL_PRIVATE_MEM_SIZE, sizeof stack,
                              &stack, NULL);
    kernel->usage.stack_bytes = (uint32_t)stack;
    return true;
}

static void get_binary(cl_program program, text *binary)
{
    size_t size = 0;
    if (cl.GetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) ==
            CL_SUCCESS &&
        text_reserve(binary, size) &&
        cl.GetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary->data, &binary->data, NULL) ==
            CL_SUCCESS)
        binary->length = size;
}

bool opencl_compile(gpu *g, const gpu_build *build, gpu_kernel *kernel, text *binary,
                    tyto_error *err)
{
    const opencl_state *state = g->state;
    const char *source = build->text;
    cl_int status = CL_SUCCESS;
    kernel->program = cl.CreateProgramWithSource(state->context, 1, &source, NULL, &status);
    if (!opencl_check(g, status, "take a kernel", err) || !finish_kernel(g, build, kernel, err))
        return false;
    if (!getenv("NOBIN"))
        get_binary(kernel->program, binary);
    return true;
}

bool opencl_load(gpu *g, const gpu_build *build, const text *binary, gpu_kernel *kernel,
                 tyto_error *err)
{
    const opencl_state *state = g->state;
    cl_device_id device = g->route.handle;
    const unsigned char *bytes = (const unsigned char *)binary->data;
    cl_int status = CL_SUCCESS;
    kernel->program = cl.CreateProgramWithBinary(state->context, 1, &device, &binary->length,
                                                 &bytes, NULL, &status);
    return opencl_check(g, status, "load a kernel", err) && finish_kernel(g, build, kernel, err);
}

void opencl_unload(gpu *g, gpu_kernel *kernel)
{
    (void)g;
    if (kernel->function)
        cl.ReleaseKernel(kernel->function);
    if (kernel->program)
        cl.ReleaseProgram(kernel->program);
    kernel->function = kernel->program = NULL;
}
