/* Arithmetic lanes in one unit of a GPU, for ranking devices. No driver reports them. */
#ifndef TYTO_GPU_RATES_H
#define TYTO_GPU_RATES_H

#include "gpu/survey.h"

/* Fused multiply-adds that one unit starts in a cycle. */
typedef struct gpu_lanes {
    double fp32, fp64;
} gpu_lanes;

gpu_lanes nvidia_lanes(uint32_t architecture);
/* `chip` is the OpenCL device name, such as "gfx906:sramecc+" or "Tahiti". */
gpu_lanes amd_lanes(const char *chip);
/* Needs the route's units and fp64. */
void route_set_rates(gpu_route *route, gpu_lanes lanes, double hertz);
/* Bytes of shared memory, which OpenCL does not report. */
uint32_t nvidia_shared_per_unit(uint32_t architecture);

#endif
