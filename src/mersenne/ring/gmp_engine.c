/* A ring on the host, for exponents too small for a transform and for machines with no device. */
#include "base/error.h"
#include "mersenne/ring/engine.h"

#include <stdlib.h>

/* A value or a factor. The ring keeps a list of them, to free at its close. */
typedef struct number {
    mpz_t x;
    struct number *next;
} number;

typedef struct gmp_ring {
    ring base;
    number *numbers;
} gmp_ring;

typedef struct gmp_read {
    ring_read base;
    mpz_t x;
} gmp_read;

static void *number_new(ring *r, tyto_error *err)
{
    gmp_ring *self = (gmp_ring *)r;
    number *n = allocate(sizeof *n, err);
    if (!n)
        return NULL;
    mpz_init(n->x);
    n->next = self->numbers;
    self->numbers = n;
    return n;
}

static void number_free(ring *r, number *n)
{
    number **link = &((gmp_ring *)r)->numbers;
    while (*link != n)
        link = &(*link)->next;
    *link = n->next;
    mpz_clear(n->x);
    free(n);
}

static void gmp_close(ring *r)
{
    gmp_ring *self = (gmp_ring *)r;
    while (self->numbers)
        number_free(r, self->numbers);
    free(self);
}

static ring_value *gmp_value_new(ring *r, tyto_error *err)
{
    return number_new(r, err);
}

static void gmp_value_free(ring *r, ring_value *v)
{
    number_free(r, (number *)v);
}

static ring_factor *gmp_factor_new(ring *r, tyto_error *err)
{
    return number_new(r, err);
}

static void gmp_factor_free(ring *r, ring_factor *f)
{
    number_free(r, (number *)f);
}

static void gmp_set(ring *r, ring_value *v, const mpz_t x)
{
    mpz_set(((number *)v)->x, x);
    ring_reduce(((number *)v)->x, r->info.exponent);
}

static void gmp_copy(ring *r, ring_value *to, const ring_value *from)
{
    gmp_set(r, to, ((const number *)from)->x);
}

static void gmp_square(ring *r, ring_value *v, uint32_t count, uint32_t *shift)
{
    uint32_t p = r->info.exponent;
    mpz_ptr x = ((number *)v)->x;
    mpz_t two;
    mpz_init(two);
    for (uint32_t i = 0; i < count; i++) {
        mpz_mul(x, x, x);
        if (shift) {
            *shift = *shift * 2 % p;
            mpz_set_ui(two, 0);
            mpz_setbit(two, *shift + 1);
            mpz_sub(x, x, two);
        }
        ring_reduce(x, p);
    }
    mpz_clear(two);
}

static void gmp_square_triple(ring *r, ring_value *v, uint32_t count, const mpz_t bits)
{
    mpz_ptr x = ((number *)v)->x;
    while (count-- > 0) {
        mpz_mul(x, x, x);
        if (mpz_tstbit(bits, count))
            mpz_mul_ui(x, x, 3);
        ring_reduce(x, r->info.exponent);
    }
}

static void gmp_prepare(ring *r, ring_factor *f, const ring_value *v)
{
    gmp_copy(r, (ring_value *)f, v);
}

static void gmp_multiply(ring *r, ring_value *v, const ring_factor *f, const ring_factor *g)
{
    mpz_ptr x = ((number *)v)->x;
    mpz_t by;
    mpz_init_set(by, ((const number *)f)->x);
    if (g)
        mpz_sub(by, by, ((const number *)g)->x);
    mpz_mul(x, x, by);
    mpz_clear(by);
    ring_reduce(x, r->info.exponent);
}

static ring_read *gmp_read_begin(ring *r, const ring_value *v, tyto_error *err)
{
    gmp_read *read = allocate(sizeof *read, err);
    if (!read)
        return NULL;
    read->base.engine = r->engine;
    mpz_init_set(read->x, ((const number *)v)->x);
    return &read->base;
}

static bool gmp_read_end(ring_read *read, mpz_t x, double *roundoff, tyto_error *err)
{
    (void)err;
    gmp_read *self = (gmp_read *)read;
    mpz_swap(x, self->x);
    mpz_clear(self->x);
    free(self);
    *roundoff = 0;
    return true;
}

static bool gmp_wait(ring *r, tyto_error *err)
{
    (void)r;
    (void)err;
    return true;
}

static void gmp_corrupt(ring *r, ring_value *v, ring_damage damage)
{
    if (damage == RING_FLIP_BIT)
        mpz_combit(((number *)v)->x, r->info.exponent / 2);
    else
        mpz_set_ui(((number *)v)->x, 0);
}

static const ring_engine gmp_engine = {
    .close = gmp_close,
    .value_new = gmp_value_new,
    .value_free = gmp_value_free,
    .factor_new = gmp_factor_new,
    .factor_free = gmp_factor_free,
    .set = gmp_set,
    .copy = gmp_copy,
    .square = gmp_square,
    .square_triple = gmp_square_triple,
    .prepare = gmp_prepare,
    .multiply = gmp_multiply,
    .read_begin = gmp_read_begin,
    .read_end = gmp_read_end,
    .wait = gmp_wait,
    .corrupt = gmp_corrupt,
};

ring *ring_open_gmp(uint32_t exponent, tyto_error *err)
{
    gmp_ring *self = allocate(sizeof *self, err);
    if (!self)
        return NULL;
    self->base.engine = &gmp_engine;
    self->base.factor_room = RING_HOST_ROOM / (exponent / 8 + 64);
    self->base.info =
        (ring_info){.exponent = exponent, .is_tuned = true, .description = "GMP on the CPU"};
    return &self->base;
}
