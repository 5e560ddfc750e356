/* The Lucas-Lehmer test, s = s^2 - 2 from 4, under the Jacobi check: (s - 2 | 2^p - 1) is -1 at
 * every iteration but the first, and an error turns it for good with a chance of one half. */
#include "mersenne/run/lucas.h"

#include "base/os.h"
#include "mersenne/run/jacobi.h"

/* A Jacobi symbol takes up to 0.4 microseconds for each bit of p, so checks this far apart use
 * under 2% of a core. */
#define CHECK_SECONDS_PER_BIT 2.5e-5
#define LEAST_CHECK_SECONDS 10.0
/* Below this the symbol takes under a second, so a run that ends on its count of iterations waits
 * for one. */
#define QUICK_JACOBI_BITS 5000000

uint32_t lucas_shift(const save_header *state)
{
    uint64_t shift = state->shift;
    uint64_t power = 2;
    for (uint32_t k = state->iteration; k > 0; k /= 2) {
        if (k % 2)
            shift = shift * power % state->exponent;
        power = power * power % state->exponent;
    }
    return (uint32_t)shift;
}

/* A run of steps has a kernel of its own. */
static bool warm_up(ring *device, tyto_error *err)
{
    ring_value *v = ring_value_new(device, err);
    if (!v)
        return false;
    uint32_t shift = 0;
    ring_lucas(device, v, 2, &shift);
    bool ok = ring_wait(device, err);
    ring_value_free(device, v);
    return ok;
}

static bool begin(const run *r, save *s, tyto_error *err)
{
    if (!r->random_shift || s->header.shift != 0)
        return true;
    uint64_t random = 0;
    if (!os_random(&random, sizeof random, err))
        return false;
    s->header.shift = 1 + (uint32_t)(random % (s->header.exponent - 1));
    return true;
}

/* Zeroed memory goes 0, -2, 2, 2, and the symbol would let the first two pass. */
static bool is_degenerate(const mpz_t s, uint32_t exponent)
{
    bool minus_two = mpz_scan0(s, 0) == 1 && mpz_scan0(s, 2) == exponent;
    return mpz_sgn(s) == 0 || mpz_cmp_ui(s, 2) == 0 || minus_two;
}

static verdict check_symbol(const save *s, bool (*keep_waiting)(void *), void *context,
                            tyto_error *err)
{
    if (is_degenerate(s->x, s->header.exponent))
        return VERDICT_FAILED;
    int symbol = 0;
    if (!jacobi_of_step(s->x, s->header.exponent, keep_waiting, context, &symbol, err))
        return err->kind == TYTO_OK ? VERDICT_NONE : VERDICT_ERROR;
    /* It is 0 once the sequence has met a factor of 2^p - 1, which is rare but no error. */
    return symbol == 1 ? VERDICT_FAILED : VERDICT_PASSED;
}

static bool until_stopped(void *context)
{
    return driver_poll(context);
}

static verdict restore(run *r, save *s, bool doubt, tyto_error *err)
{
    verdict found = doubt ? check_symbol(s, until_stopped, r->driver, err) : VERDICT_PASSED;
    if (found != VERDICT_PASSED)
        return found;
    mpz_t shifted;
    mpz_init_set(shifted, s->x);
    residue_rotate(shifted, lucas_shift(&s->header), s->header.exponent);
    ring_set(r->driver->ring, r->values[VALUE_X], shifted);
    mpz_clear(shifted);
    return VERDICT_PASSED;
}

static uint32_t step(run *r, uint32_t limit)
{
    uint32_t before_last = saves_total(&r->now) - 1 - r->now.iteration;
    if (before_last == 0)
        ring_copy(r->driver->ring, r->values[VALUE_SPARE], r->values[VALUE_X]);
    else if (limit > before_last)
        limit = before_last;
    uint32_t shift = lucas_shift(&r->now);
    return driver_step(r->driver, r->values[VALUE_X], limit, &shift);
}

static uint32_t next_check(const run *r)
{
    double gap = LEAST_CHECK_SECONDS + r->now.exponent * CHECK_SECONDS_PER_BIT;
    bool due = os_now() - r->clock - r->checked_seconds >= gap && queue_length(r->queue) == 0;
    return due ? r->now.iteration : UINT32_MAX;
}

static bool claims_a_prime(const save *s)
{
    return s->header.iteration == saves_total(&s->header) && mpz_sgn(s->x) == 0;
}

static void begin_check(run *r, job *j)
{
    const save_header *h = &j->state.header;
    if (!j->last)
        job_read_state(r, j);
    else if (claims_a_prime(&j->state))
        job_read(r, j, READ_LEFT, r->values[VALUE_SPARE]);
    j->check = !j->last || h->iteration == saves_total(h) || h->exponent < QUICK_JACOBI_BITS;
}

/* Zeroed memory must not pass for a prime. A true 0 comes from a square root of 2, and modulo a
 * prime those are plus and minus 2^((p + 1) / 2). */
static bool is_root_of_two(mpz_t shifted, save_header before)
{
    uint32_t p = before.exponent;
    before.iteration--;
    residue_rotate(shifted, p - (lucas_shift(&before) + (p + 1) / 2) % p, p);
    return mpz_cmp_ui(shifted, 1) == 0 || (mpz_even_p(shifted) && mpz_scan0(shifted, 1) == p);
}

static bool until_hurried(void *context)
{
    return !((const run *)context)->hurry;
}

static verdict judge(const run *r, job *j)
{
    if (claims_a_prime(&j->state))
        return is_root_of_two(j->left, j->state.header) ? VERDICT_PASSED : VERDICT_FAILED;
    return check_symbol(&j->state, until_hurried, (void *)r, &j->error);
}

const method lucas_method = {
    .check_name = "Jacobi check",
    .values = 2,
    .warm_up = warm_up,
    .begin = begin,
    .restore = restore,
    .step = step,
    .next_check = next_check,
    .begin_check = begin_check,
    .judge = judge,
};
