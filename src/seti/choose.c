/* Plans differ in how they do the long transforms, so a trial is a search of those alone: for a
 * drifting tone in noise, in about the mix of lengths of a workunit. */
#include "base/error.h"
#include "base/os.h"
#include "gpu/planner.h"
#include "seti/search.h"

#include <gsl/gsl_math.h>
#include <stdlib.h>

#define TONE (1.0 / 16) /* turns a sample */
#define RATE_STEP 1e-7

static const char *const gpu_plans[] = {"16384:96", "8192:96", "16384:16", "8192:16"};
static const char *const cpu_plans[] = {"1:8"};

typedef struct contest {
    seti_device *device;
    const char *const *plans;
    bool is_cpu;
    seti_setup setup;
    seti_pointing pointing;
    seti_sample *samples;
    seti_problem problem;
} contest;

static bool make_problem(contest *c, tyto_error *err)
{
    uint32_t count = c->is_cpu ? 4 : 512;
    c->setup = (seti_setup){.nsamples = c->is_cpu ? 1 << 18 : 1 << 20,
                            .coords = &c->pointing,
                            .coord_count = 1,
                            .ifft_len = 1,
                            .sample_rate = 1,
                            .spike_thresh = 1e9,
                            .autocorr_thresh = 1e9,
                            .spikes_per_spectrum = 1,
                            .autocorr_per_spectrum = 1,
                            .max_signals = 1};
    c->samples = allocate(c->setup.nsamples * sizeof *c->samples, err);
    seti_trials *t = &c->problem.trials;
    *t = (seti_trials){.rate_step = RATE_STEP, .count = count};
    if (!c->samples || !(t->pairs = allocate(count * sizeof *t->pairs, err)))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        uint8_t bits = i % 2 ? SETI_MAX_BITS : SETI_MOST_WHOLE_BITS;
        t->pairs[i] = (seti_pair){.step = (int32_t)(i / 2), .bits = bits};
        t->lengths[bits] = (seti_length){1U << bits, c->setup.nsamples >> bits, .spikes = true,
                                         .autocorrs = bits == SETI_MAX_BITS};
    }
    uint64_t chirp = seti_chirp_phase(&c->setup, RATE_STEP);
    uint64_t random = 1;
    for (uint64_t n = 0; n < c->setup.nsamples; n++) {
        double angle = -2 * M_PI * ((double)(chirp * n * n) * 0x1p-64 + TONE * (double)(n % 16));
        random = random * 6364136223846793005U + 1442695040888963407U;
        c->samples[n] = (seti_sample){(float)(cos(angle) / 16 + (random >> 63 ? 1 : -1)),
                                      (float)(sin(angle) / 16 + (random >> 62 & 1 ? 1 : -1))};
    }
    c->problem.setup = &c->setup;
    c->problem.samples = c->samples;
    return true;
}

/* The judge checks the power of whatever the device finds; this checks that it found the tone. */
static bool check(const contest *c, seti_screen *screen, seti_findings *found, tyto_error *err)
{
    const tyto_seti_signal *spike = &found->best[TYTO_SPIKE].signal;
    return seti_search(screen, &c->problem, found, NULL, err) &&
           ((spike->freq == TONE && spike->chirp_rate == RATE_STEP &&
             spike->fft_len == 1 << SETI_MAX_BITS && found->best[TYTO_AUTOCORR].found) ||
            fail(err, TYTO_DEVICE_FAULT,
                 "The device missed a test signal; check its driver, or use another device."));
}

static bool time_screen(const contest *c, seti_screen *screen, const seti_findings *found,
                        double *seconds, tyto_error *err)
{
    seti_batch batch = {.end = c->problem.trials.count};
    double start = os_now();
    bool ok =
        seti_screen_begin(screen, found, &batch, err) && gpu_wait(seti_device_gpu(c->device), err);
    *seconds = os_now() - start;
    seti_screen_cancel(&batch);
    return ok;
}

static bool trial(void *context, size_t candidate, double *seconds, tyto_error *err)
{
    contest *c = context;
    seti_plan plan;
    seti_findings found = {0};
    seti_screen *screen = NULL;
    bool ok = (c->problem.samples || (!c->samples && make_problem(c, err))) &&
              seti_plan_parse(c->plans[candidate], &plan, err) &&
              seti_findings_start(&found, &c->setup, err) &&
              (screen = seti_screen_new(c->device, &c->problem, &plan, err)) &&
              check(c, screen, &found, err) && time_screen(c, screen, &found, seconds, err);
    seti_screen_free(screen);
    free(found.signals);
    return ok;
}

bool seti_choose_plan(seti_device *device, seti_plan *plan, tyto_error *err)
{
    gpu *g = seti_device_gpu(device);
    bool is_cpu = gpu_capabilities(g)->is_cpu;
    contest c = {.device = device, .plans = is_cpu ? cpu_plans : gpu_plans, .is_cpu = is_cpu};
    const gpu_problem problem = {.name = "SETI@home transforms",
                                 .files = seti_kernel_files,
                                 .candidates = c.plans,
                                 .count = is_cpu ? 1 : sizeof gpu_plans / sizeof *gpu_plans,
                                 .trial = trial,
                                 .context = &c,
                                 .budget = 5};
    size_t best = 0;
    bool ok = gpu_plan(g, &problem, &best, err) && seti_plan_parse(c.plans[best], plan, err);
    free(c.samples);
    free(c.problem.trials.pairs);
    return ok;
}
