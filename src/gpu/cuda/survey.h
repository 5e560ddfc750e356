/* Finding the CUDA driver and its devices. */
#ifndef TYTO_GPU_CUDA_SURVEY_H
#define TYTO_GPU_CUDA_SURVEY_H

#include "gpu/backend.h"
#include "gpu/cuda/api.h"

/* Filled in by the first survey that finds the driver. */
extern cuda_api cu;

/* The name of an error, such as "CUDA_ERROR_ILLEGAL_ADDRESS". */
const char *cuda_error_name(cuda_result result);
/* A route's handle is its NVRTC. */
void cuda_survey(gpu_survey *survey);

#endif
