/* The text that a compiler gets for a kernel. */
#ifndef TYTO_GPU_SOURCE_H
#define TYTO_GPU_SOURCE_H

#include "gpu/gpu.h"

/* Checks that the kernel fits the device, and joins its text, which the caller frees. */
char *source_assemble(const gpu_source *source, const gpu_caps *caps, tyto_error *err);
/* Fails with the part of a compiler's log that starts at its first error. */
bool source_fail_compile(const gpu_source *source, const char *compiler, const char *log,
                         tyto_error *err);

#endif
