/* NVRTC, NVIDIA's run-time compiler. It needs no device or driver. */
#ifndef TYTO_GPU_CUDA_NVRTC_H
#define TYTO_GPU_CUDA_NVRTC_H

#include "gpu/backend.h"

typedef struct nvrtc nvrtc;

/* The newest installed NVRTC that knows the architecture, such as 90, and whose output a driver of
 * CUDA version `driver_major` can load. If there is none, `why` gets a clause that says so. */
nvrtc *nvrtc_find(uint32_t architecture, int driver_major, char *why, size_t size);
/* Such as "NVRTC 13.0". */
const char *nvrtc_name(const nvrtc *compiler);
/* Options for machine code for exactly this architecture, with spaces between them. */
void nvrtc_options(const nvrtc *compiler, uint32_t architecture, text *options);
bool nvrtc_compile(const nvrtc *compiler, const gpu_build *build, text *cubin, text *log,
                   tyto_error *err);

#endif
