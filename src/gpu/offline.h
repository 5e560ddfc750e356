/* Compiling a kernel for an NVIDIA card that is not there: for tests, and to study its code. */
#ifndef TYTO_GPU_OFFLINE_H
#define TYTO_GPU_OFFLINE_H

#include "base/text.h"
#include "gpu/gpu.h"

/* The capabilities of a typical card of an architecture, such as 90 for an H100. */
gpu_caps gpu_offline_caps(uint32_t architecture);

typedef struct gpu_offline {
    text cubin;
    text log; /* with the assembler's report */
    uint32_t registers;
    uint32_t stack_bytes;
    uint32_t spilled_bytes; /* stored, a thread */
} gpu_offline;

/* Compiles as gpu_compile would on a device with these capabilities. Fails with TYTO_NO_DEVICE if
 * no NVRTC for the architecture is installed. Free the result after a failure too. */
bool gpu_offline_compile(const gpu_source *source, uint32_t architecture, const gpu_caps *caps,
                         gpu_offline *result, tyto_error *err);
void gpu_offline_free(gpu_offline *result);

#endif
