/* A ring on a device: a multiplier with the best shape, and its values as device buffers. */
#include "mersenne/ring/engine.h"
#include "mersenne/ring/multiplier.h"
#include "mersenne/ring/plan.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct device_ring {
    ring base;
    gpu *gpu;
    multiplier *multiplier;
    tyto_error failure; /* of a call that returns nothing */
} device_ring;

typedef struct device_read {
    ring_read base;
    multiplier_read read;
} device_read;

static device_ring *own(ring *r)
{
    return (device_ring *)r;
}

static bool is_sound(const device_ring *self, tyto_error *err)
{
    return self->failure.kind == TYTO_OK ||
           fail(err, self->failure.kind, "%s", self->failure.message);
}

static void device_close(ring *r)
{
    multiplier_close(own(r)->multiplier);
    gpu_close(own(r)->gpu);
    free(r);
}

static ring_value *device_value_new(ring *r, tyto_error *err)
{
    return (ring_value *)gpu_alloc(own(r)->gpu, multiplier_value_bytes(own(r)->multiplier), err);
}

static void device_value_free(ring *r, ring_value *v)
{
    gpu_free(own(r)->gpu, (gpu_buffer *)v);
}

static ring_factor *device_factor_new(ring *r, tyto_error *err)
{
    return (ring_factor *)gpu_alloc(own(r)->gpu, multiplier_factor_bytes(own(r)->multiplier), err);
}

static void device_factor_free(ring *r, ring_factor *f)
{
    gpu_free(own(r)->gpu, (gpu_buffer *)f);
}

static void device_set(ring *r, ring_value *v, const mpz_t x)
{
    multiplier_set(own(r)->multiplier, (gpu_buffer *)v, x);
}

static void device_copy(ring *r, ring_value *to, const ring_value *from)
{
    gpu_copy(own(r)->gpu, (gpu_buffer *)to, (const gpu_buffer *)from,
             multiplier_value_bytes(own(r)->multiplier));
}

static void device_square(ring *r, ring_value *v, uint32_t count, uint32_t *shift)
{
    multiplier_square(own(r)->multiplier, (gpu_buffer *)v, count, shift, &own(r)->failure);
}

static void device_square_triple(ring *r, ring_value *v, uint32_t count, const mpz_t bits)
{
    multiplier_square_triple(own(r)->multiplier, (gpu_buffer *)v, count, bits, &own(r)->failure);
}

static void device_prepare(ring *r, ring_factor *f, const ring_value *v)
{
    multiplier_prepare(own(r)->multiplier, (gpu_buffer *)f, (const gpu_buffer *)v,
                       &own(r)->failure);
}

static void device_multiply(ring *r, ring_value *v, const ring_factor *f, const ring_factor *g)
{
    multiplier_multiply(own(r)->multiplier, (gpu_buffer *)v, (const gpu_buffer *)f,
                        (const gpu_buffer *)g, &own(r)->failure);
}

static ring_read *device_read_begin(ring *r, const ring_value *v, tyto_error *err)
{
    device_read *read = is_sound(own(r), err) ? allocate(sizeof *read, err) : NULL;
    if (!read ||
        !multiplier_read_begin(own(r)->multiplier, (const gpu_buffer *)v, &read->read, err)) {
        free(read);
        return NULL;
    }
    read->base.engine = r->engine;
    return &read->base;
}

static bool device_read_end(ring_read *read, mpz_t x, double *roundoff, tyto_error *err)
{
    bool ok = multiplier_read_end(&((device_read *)read)->read, x, roundoff, err);
    free(read);
    return ok;
}

static bool device_wait(ring *r, tyto_error *err)
{
    return is_sound(own(r), err) && gpu_wait(own(r)->gpu, err);
}

static void device_corrupt(ring *r, ring_value *v, ring_damage damage)
{
    gpu *g = own(r)->gpu;
    size_t offset = r->info.length / 2 * sizeof(int32_t);
    unsigned char byte = 0;
    if (damage == RING_ALL_ZEROS) {
        gpu_zero(g, (gpu_buffer *)v);
    } else if (gpu_read(g, (gpu_buffer *)v, offset, &byte, 1, &own(r)->failure)) {
        byte ^= 1;
        gpu_write(g, (gpu_buffer *)v, offset, &byte, 1);
    }
}

static const ring_engine device_engine = {
    .close = device_close,
    .value_new = device_value_new,
    .value_free = device_value_free,
    .factor_new = device_factor_new,
    .factor_free = device_factor_free,
    .set = device_set,
    .copy = device_copy,
    .square = device_square,
    .square_triple = device_square_triple,
    .prepare = device_prepare,
    .multiply = device_multiply,
    .read_begin = device_read_begin,
    .read_end = device_read_end,
    .wait = device_wait,
    .corrupt = device_corrupt,
};

static ring_info describe(const device_ring *self, uint32_t exponent)
{
    const fft_layout *layout = multiplier_layout(self->multiplier);
    const gpu_caps *caps = gpu_capabilities(self->gpu);
    ring_info info = {.exponent = exponent,
                      .length = 2 * layout->points,
                      .is_integer = layout->shape.type == FFT_NTT};
    (void)snprintf(info.description, sizeof info.description,
                   "%s (%s), %s transform of %lu words, %.2f bits a word", caps->name,
                   caps->backend, info.is_integer ? "integer" : "FP64", (unsigned long)info.length,
                   (double)exponent / info.length);
    fft_shape_format(&layout->shape, info.plan);
    text_copy(info.note, sizeof info.note, caps->note);
    return info;
}

/* An eighth of the memory stays for the driver and the screen. */
static uint32_t factor_room(const device_ring *self)
{
    const gpu_caps *caps = gpu_capabilities(self->gpu);
    uint64_t bytes = caps->memory / 8 * 7;
    if (caps->is_cpu && bytes > RING_HOST_ROOM)
        bytes = RING_HOST_ROOM;
    return (uint32_t)(bytes / multiplier_factor_bytes(self->multiplier));
}

ring *ring_open_device(gpu *g, const ring_options *options, tyto_error *err)
{
    device_ring *self = allocate(sizeof *self, err);
    if (!self) {
        gpu_close(g);
        return NULL;
    }
    self->base.engine = &device_engine;
    self->gpu = g;
    bool is_tuned = false;
    self->multiplier = plan_open(g, options, &is_tuned, err);
    if (!self->multiplier) {
        device_close(&self->base);
        return NULL;
    }
    self->base.info = describe(self, options->exponent);
    self->base.info.is_tuned = is_tuned;
    self->base.factor_room = factor_room(self);
    return &self->base;
}
