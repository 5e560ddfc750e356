#include "base/os.h"
#include "base/text.h"
#include "mersenne/ring/ring.h"

#include <math.h>
#include <tyto/bench.h>
#include <tyto/device.h>

/* As in a long PRP test. */
enum { GERBICZ_BLOCK = 1000 };

typedef struct bench {
    ring *ring;
    ring_value *x, *product;
    ring_factor *factor;
    char meter[sizeof((tyto_device *)0)->selector];
} bench;

static ring *open_ring(uint32_t exponent, const tyto_bench_options *options, bool tunes,
                       tyto_bench_result *result, tyto_error *err)
{
    ring_options wanted = {.exponent = exponent,
                           .device = options->device,
                           .transform = options->transform,
                           .gentle = options->gentle,
                           .plan = options->plan,
                           .values = 2,
                           .factors = 1};
    if (tunes)
        wanted.tuning = (ring_tuning){options->seconds, options->report, options->should_stop,
                                      options->context};
    ring *r = ring_open(&wanted, err);
    if (r) {
        const ring_info *info = ring_describe(r);
        *result = (tyto_bench_result){.length = info->length};
        text_copy(result->description, sizeof result->description, info->description);
        text_copy(result->plan, sizeof result->plan, info->plan);
    }
    return r;
}

bool tyto_tune(uint32_t exponent, const tyto_bench_options *options, tyto_bench_result *result,
               tyto_error *err)
{
    ring *r = open_ring(exponent, options, true, result, err);
    ring_close(r);
    return r != NULL;
}

static void find_meter(bench *b, const char *device)
{
    tyto_error ignored = {0};
    tyto_devices *devices = ring_describe(b->ring)->length ? tyto_devices_list(&ignored) : NULL;
    const tyto_device *found = devices ? tyto_devices_find(devices, device, &ignored) : NULL;
    if (found)
        text_copy(b->meter, sizeof b->meter, found->selector);
    tyto_devices_free(devices);
}

static double read_joules(const bench *b)
{
    tyto_power power;
    return *b->meter && tyto_device_power(b->meter, &power) ? power.joules : 0;
}

static bool measure(bench *b, uint32_t count, tyto_bench_result *result, tyto_error *err)
{
    double joules = read_joules(b);
    double start = os_now();
    for (uint32_t block = 0; block < count / GERBICZ_BLOCK; block++) {
        ring_prepare(b->ring, b->factor, b->x);
        ring_multiply(b->ring, b->product, b->factor);
        ring_square(b->ring, b->x, GERBICZ_BLOCK);
    }
    ring_square(b->ring, b->x, count % GERBICZ_BLOCK);
    if (!ring_wait(b->ring, err))
        return false;
    result->seconds_per_iteration = (os_now() - start) / count;
    result->joules_per_iteration = (read_joules(b) - joules) / count;
    return true;
}

/* A small start would time zeros, which draw less power than a real residue. */
static bool run(bench *b, double seconds, mpz_t x, tyto_bench_result *result, tyto_error *err)
{
    gmp_randstate_t random;
    gmp_randinit_mt(random);
    mpz_urandomb(x, random, ring_describe(b->ring)->exponent);
    gmp_randclear(random);
    ring_set(b->ring, b->x, x);
    ring_copy(b->ring, b->product, b->x);
    uint32_t count = 1;
    do {
        count *= 2;
        if (!measure(b, count, result, err))
            return false;
    } while (result->seconds_per_iteration * count < seconds / 8 && count < UINT32_MAX / 16);
    count = (uint32_t)fmin(ceil(seconds / result->seconds_per_iteration), UINT32_MAX);
    ring_read *read = measure(b, count, result, err) ? ring_read_begin(b->ring, b->x, err) : NULL;
    return read && ring_read_end(read, x, &result->roundoff, err);
}

bool tyto_bench(uint32_t exponent, const tyto_bench_options *options, tyto_bench_result *result,
                tyto_error *err)
{
    bench b = {.ring = open_ring(exponent, options, false, result, err)};
    if (!b.ring)
        return false;
    find_meter(&b, options->device);
    b.x = ring_value_new(b.ring, err);
    b.product = ring_value_new(b.ring, err);
    b.factor = ring_factor_new(b.ring, err);
    mpz_t x;
    mpz_init(x);
    bool ok = b.x && b.product && b.factor && run(&b, fmax(options->seconds, 1e-3), x, result, err);
    mpz_clear(x);
    ring_close(b.ring);
    return ok;
}
