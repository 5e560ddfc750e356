/* The front of a ring: chooses the engine, and passes each call on to it. */
#include "mersenne/ring/engine.h"

ring *ring_open(const ring_options *options, tyto_error *err)
{
    return ring_open_gmp(options->exponent, err);
}

void ring_close(ring *r)
{
    if (r)
        r->engine->close(r);
}

const ring_info *ring_describe(const ring *r)
{
    return &r->info;
}

ring_value *ring_value_new(ring *r, tyto_error *err)
{
    return r->engine->value_new(r, err);
}

void ring_value_free(ring *r, ring_value *v)
{
    if (v)
        r->engine->value_free(r, v);
}

ring_factor *ring_factor_new(ring *r, tyto_error *err)
{
    return r->engine->factor_new(r, err);
}

void ring_factor_free(ring *r, ring_factor *f)
{
    if (f)
        r->engine->factor_free(r, f);
}

void ring_set(ring *r, ring_value *v, const mpz_t x)
{
    r->engine->set(r, v, x);
}

void ring_copy(ring *r, ring_value *to, const ring_value *from)
{
    r->engine->copy(r, to, from);
}

void ring_square(ring *r, ring_value *v, uint32_t count)
{
    r->engine->square(r, v, count, NULL);
}

void ring_lucas(ring *r, ring_value *v, uint32_t count, uint32_t *shift)
{
    r->engine->square(r, v, count, shift);
}

void ring_prepare(ring *r, ring_factor *f, const ring_value *v)
{
    r->engine->prepare(r, f, v);
}

void ring_multiply(ring *r, ring_value *v, const ring_factor *f)
{
    r->engine->multiply(r, v, f);
}

bool ring_get(ring *r, const ring_value *v, mpz_t x, tyto_error *err)
{
    ring_read *read = ring_read_begin(r, v, err);
    return read && ring_read_end(read, x, NULL, err);
}

ring_read *ring_read_begin(ring *r, const ring_value *v, tyto_error *err)
{
    return r->engine->read_begin(r, v, err);
}

bool ring_read_end(ring_read *read, mpz_t x, double *roundoff, tyto_error *err)
{
    double unwanted = 0;
    return read->engine->read_end(read, x, roundoff ? roundoff : &unwanted, err);
}

bool ring_wait(ring *r, tyto_error *err)
{
    return r->engine->wait(r, err);
}

void ring_corrupt(ring *r, ring_value *v, ring_damage damage)
{
    r->engine->corrupt(r, v, damage);
}

void ring_reduce(mpz_t x, uint32_t exponent)
{
    mpz_t high;
    mpz_init(high);
    /* 2^p = 1, so whatever stands above bit p, a negative sign too, is added at the bottom. */
    while (mpz_sgn(x) < 0 || mpz_sizeinbase(x, 2) > exponent) {
        mpz_fdiv_q_2exp(high, x, exponent);
        mpz_fdiv_r_2exp(x, x, exponent);
        mpz_add(x, x, high);
    }
    if (mpz_scan0(x, 0) == exponent)
        mpz_set_ui(x, 0);
    mpz_clear(high);
}
