/* One variant of the kernels on a device, for one exponent. */
#ifndef TYTO_TRIAL_ENGINE_H
#define TYTO_TRIAL_ENGINE_H

#include "mersenne/trial/primes.h"
#include "mersenne/trial/variant.h"

enum { TF_MAX_RUNS = 32, TF_USUAL_CAPACITY = 256 };

/* A stretch of one class. The kernels' copy, in run.cl, describes the members. */
typedef struct tf_run {
    uint32_t first[3];
    uint32_t step[2];
    uint32_t count;
    uint32_t first_block;
    uint32_t primes;
    uint32_t start[3];
    uint32_t doublings;
    uint32_t planted;
    uint32_t mask;
} tf_run;

typedef struct tf_report {
    uint32_t run, index;
    uint32_t low; /* word of the candidate's residue */
} tf_report;

typedef struct tf_reports {
    uint32_t count; /* those beyond the engine's capacity are lost */
    tf_report at[];
} tf_reports;

typedef struct tf_engine {
    gpu *gpu;
    tf_variant variant;
    uint32_t exponent;
    uint32_t capacity; /* reports from one launch */
    tf_primes primes;
    gpu_kernel *roots, *search;
    gpu_buffer *runs, *table, *phases, *reports;
} tf_engine;

/* Set the first four members, and zero the rest. Close it even after a failure. */
bool tf_engine_open(tf_engine *engine, tyto_error *err);
void tf_engine_close(tf_engine *engine);
/* Queues the runs, and sets their first blocks. The download is a tf_reports. */
gpu_download *tf_engine_launch(tf_engine *engine, tf_run *runs, uint32_t count, tyto_error *err);

#endif
