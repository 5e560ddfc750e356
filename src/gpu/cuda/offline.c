#include "gpu/offline.h"

#include "gpu/cuda/nvrtc.h"
#include "gpu/rates.h"
#include "gpu/source.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

gpu_caps gpu_offline_caps(uint32_t architecture)
{
    uint32_t shared = nvidia_shared_per_unit(architecture);
    gpu_route route = {.caps = {
                           .backend = "cuda",
                           .fp64 = true,
                           .ptx = true,
                           .resident = architecture >= 60,
                           .bulk_copy = architecture >= 90,
                           .units = architecture == 90 ? 132 : 64,
                           .max_threads = 1024,
                           .shared_per_block = architecture < 70   ? 48 << 10
                                               : architecture < 80 ? shared
                                                                   : shared - 1024,
                           .shared_per_unit = shared,
                           .memory = (uint64_t)(architecture == 90 ? 79 : 8) << 30,
                           .cache = (uint64_t)(architecture == 90 ? 50 : 4) << 20,
                       }};
    route.caps.max_buffer = route.caps.memory;
    text_add_clause(route.caps.name, sizeof route.caps.name, "sm_%" PRIu32, architecture);
    route_set_rates(&route, nvidia_lanes(architecture), 1.98e9);
    return route.caps;
}

/* The number before `label`, such as " registers". */
static uint32_t number_before(const char *report, const char *label)
{
    const char *at = strstr(report, label);
    while (at && at > report && isdigit((unsigned char)at[-1]))
        at--;
    return at ? (uint32_t)strtoul(at, NULL, 10) : 0;
}

/* A text may hold several kernels, and the assembler reports on each. */
static bool read_report(const gpu_source *source, gpu_offline *result, tyto_error *err)
{
    char heading[256];
    (void)snprintf(heading, sizeof heading, "Compiling entry function '%s'", source->entry);
    const char *report = result->log.data ? strstr(result->log.data, heading) : NULL;
    if (!report)
        return fail(err, TYTO_DEVICE_FAULT, "There is no kernel called %s.", source->entry);
    result->registers = number_before(report, " registers");
    result->stack_bytes = number_before(report, " bytes stack frame");
    result->spilled_bytes = number_before(report, " bytes spill stores");
    return true;
}

bool gpu_offline_compile(const gpu_source *source, uint32_t architecture, const gpu_caps *caps,
                         gpu_offline *result, tyto_error *err)
{
    *result = (gpu_offline){0};
    char why[256] = "";
    const nvrtc *compiler = nvrtc_find(architecture, INT_MAX, why, sizeof why);
    if (!compiler)
        return fail(err, TYTO_NO_DEVICE, "Cannot compile for CUDA: %s.", why);
    text line = {0};
    nvrtc_options(compiler, architecture, &line);
    text_printf(&line, " --ptxas-options=-v");
    char *options = text_finish(&line, err);
    char *whole = source_assemble(source, caps, err);
    bool ok = options && whole &&
              nvrtc_compile(compiler, &(gpu_build){source, whole, options}, &result->cubin,
                            &result->log, err) &&
              read_report(source, result, err);
    free(whole);
    free(options);
    return ok;
}

void gpu_offline_free(gpu_offline *result)
{
    text_free(&result->cubin);
    text_free(&result->log);
}
