/* Repeated squaring of a base under Gerbicz's check, for PRP and Cert.
 *
 * With block length L, d is the product of x at the starts of all blocks so far. At the end of a
 * block, d * x = base * d^(2^L), and an error anywhere breaks that for good. */
#include "mersenne/run/run.h"

enum { FACTOR_ANY, FACTOR_BASE };

/* PRPLL takes these two lengths. The longer makes d cost about 0.25% of a run; the shorter suits
 * tests that are over in moments. */
#define LONG_BLOCK 1000
#define SHORT_BLOCK 200
#define LONG_BLOCK_FROM 500000

/* Blocks between checks. They start close together, to find a bad device or length early, and end
 * up costing 0.1%. After an error, less work is put at risk. */
static const uint32_t check_gaps[] = {2, 20, 200, 1000};
#define GAP_COUNT (sizeof check_gaps / sizeof *check_gaps)

static bool begin(const run *r, save *s, tyto_error *err)
{
    (void)r;
    (void)err;
    s->header.block = s->header.exponent < LONG_BLOCK_FROM ? SHORT_BLOCK : LONG_BLOCK;
    mpz_set_ui(s->d, 1);
    return true;
}

static void multiply(run *r, ring_value *v, const ring_value *by)
{
    ring_prepare(r->driver->ring, r->factors[FACTOR_ANY], by);
    ring_multiply(r->driver->ring, v, r->factors[FACTOR_ANY]);
}

/* x = base * d^(2^L - 1). From y = d^(2^n - 1), n doubles with y^(2^n) * y and rises by one with
 * y^2 * d, so this takes L - 1 squarings and a few multiplications. */
static bool compute_x(run *r, uint32_t block)
{
    ring *device = r->driver->ring;
    ring_value *y = r->values[VALUE_X];
    ring_copy(device, y, r->values[VALUE_D]);
    int bit = 0;
    while (block >> bit > 1)
        bit++;
    for (; bit > 0; bit--) {
        ring_prepare(device, r->factors[FACTOR_ANY], y);
        if (!driver_square(r->driver, y, block >> bit))
            return false;
        ring_multiply(device, y, r->factors[FACTOR_ANY]);
        if (block >> (bit - 1) & 1) {
            ring_square(device, y, 1);
            multiply(r, y, r->values[VALUE_D]);
        }
    }
    ring_multiply(device, y, r->factors[FACTOR_BASE]);
    return true;
}

static void set_state(run *r, const save *s)
{
    ring_set(r->driver->ring, r->values[VALUE_D], s->d);
    if (s->has_x)
        ring_set(r->driver->ring, r->values[VALUE_X], s->x);
}

/* Computing x from d and finding the header's res64 is itself a check, so doubt adds nothing. */
static verdict restore(run *r, save *s, bool doubt, tyto_error *err)
{
    (void)doubt;
    ring *device = r->driver->ring;
    set_state(r, s);
    if (s->header.iteration > 0 || !s->has_x)
        ring_set(device, r->values[VALUE_SPARE], r->base);
    else
        ring_copy(device, r->values[VALUE_SPARE], r->values[VALUE_X]);
    ring_prepare(device, r->factors[FACTOR_BASE], r->values[VALUE_SPARE]);
    if (s->has_x)
        return VERDICT_PASSED;

    if (!compute_x(r, s->header.block))
        return VERDICT_NONE;
    double roundoff = 0;
    ring_read *read = ring_read_begin(device, r->values[VALUE_X], err);
    if (!read || !ring_read_end(read, s->x, &roundoff, err))
        return VERDICT_ERROR;
    if (roundoff > RING_ROUNDOFF_LIMIT)
        return VERDICT_ROUNDOFF;
    s->has_x = mpz_sgn(s->x) != 0 && residue_low64(s->x) == s->header.res64;
    return s->has_x ? VERDICT_PASSED : VERDICT_FAILED;
}

static uint32_t step(run *r, uint32_t limit)
{
    uint32_t left = r->now.block - r->now.iteration % r->now.block;
    if (left == r->now.block)
        multiply(r, r->values[VALUE_D], r->values[VALUE_X]);
    return driver_step(r->driver, r->values[VALUE_X], limit < left ? limit : left, NULL);
}

static uint32_t next_check(const run *r)
{
    size_t widest = GAP_COUNT - 1 - (r->failed_at > 0);
    uint64_t gap = (uint64_t)r->now.block * check_gaps[r->passes < widest ? r->passes : widest];
    uint64_t next = (r->checked / gap + 1) * gap;
    return next < UINT32_MAX ? (uint32_t)next : UINT32_MAX;
}

static void begin_check(run *r, job *j)
{
    ring *device = r->driver->ring;
    ring_value *side = r->values[VALUE_SPARE];
    uint32_t block = r->now.block;
    if (j->last) {
        /* Going on from the host's copy lets the check cover the very value that is reported. */
        set_state(r, &j->state);
        if (!driver_square(r->driver, r->values[VALUE_X],
                           (block - r->now.iteration % block) % block))
            return;
    }
    ring_copy(device, side, r->values[VALUE_D]);
    if (!driver_square(r->driver, side, block))
        return;
    ring_multiply(device, side, r->factors[FACTOR_BASE]);
    job_read(r, j, READ_RIGHT, side);
    /* Read before they are used, so that damage in what gets saved fails the check. */
    if (!j->last)
        job_read_state(r, j);
    ring_copy(device, side, r->values[VALUE_D]);
    multiply(r, side, r->values[VALUE_X]);
    job_read(r, j, READ_LEFT, side);
    j->check = true;
}

static verdict judge(const run *r, job *j)
{
    (void)r;
    /* Zeroed memory makes both sides 0. */
    return mpz_sgn(j->left) != 0 && mpz_cmp(j->left, j->right) == 0 ? VERDICT_PASSED
                                                                    : VERDICT_FAILED;
}

const method gerbicz_method = {
    .check_name = "Gerbicz check",
    .values = 3,
    .factors = 2,
    .begin = begin,
    .restore = restore,
    .step = step,
    .next_check = next_check,
    .begin_check = begin_check,
    .judge = judge,
};
