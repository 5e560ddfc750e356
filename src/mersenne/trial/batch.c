#include "mersenne/trial/batch.h"

#include "base/error.h"
#include "mersenne/residue.h"
#include "mersenne/trial/known.h"

#include <assert.h>
#include <math.h>

enum { SHALLOWEST_SIEVE = 62, PLANTING_TRIES = 256 };

/* Plans 2^p: its leading bits give the start, which must be below half of every candidate. */
static uint32_t plan_power(tf_run *run, uint32_t exponent, uint32_t candidate_bits)
{
    for (; exponent > candidate_bits - 2; exponent /= 2)
        run->doublings = run->doublings >> 1 | exponent << 31;
    return exponent;
}

/* Plans 2^-p. With R = 2^shift, a step takes 2^(shift - d) to 2^(shift - 2d), or twice that. */
static uint32_t plan_inverse_power(tf_run *run, uint32_t exponent, uint32_t shift)
{
    uint64_t d = (uint64_t)exponent + shift;
    for (; d > shift; d = (d + 1) / 2)
        run->doublings = run->doublings >> 1 | (uint32_t)d << 31;
    return shift - (uint32_t)d;
}

/* A prime must not be a candidate itself, nor a known divisor's exponent or factor. And one far
 * above the run's length costs more to set up than it saves. */
static uint32_t count_primes(const tf_engine *engine, uint32_t exponent, const mpz_t first,
                             uint32_t count)
{
    double limit = fmin(sqrt(mpz_get_d(first)), count / 4.0);
    if (exponent != engine->exponent)
        limit = fmin(limit, exponent);
    return tf_primes_below(&engine->primes, (uint32_t)fmax(limit, SHALLOWEST_SIEVE));
}

static uint64_t step_of(uint32_t exponent)
{
    return 2 * (uint64_t)exponent * TF_CLASSES;
}

static void add_run(tf_batch *batch, uint32_t exponent, const mpz_t first, uint32_t count)
{
    assert(batch->count < TF_MAX_RUNS && count > 0 && count <= TF_LONGEST_RUN);
    batch->exponents[batch->count] = exponent;
    tf_run *run = &batch->runs[batch->count++];
    *run = (tf_run){.step = {(uint32_t)step_of(exponent), (uint32_t)(step_of(exponent) >> 32)},
                    .count = count,
                    .primes = count_primes(batch->engine, exponent, first, count),
                    .doublings = 1U << 31,
                    .planted = 1,
                    .mask = UINT32_MAX};
    tf_to_words(run->first, first);
    uint32_t shift = tf_arithmetic_shift(batch->engine->variant.arithmetic);
    uint32_t start = shift ? plan_inverse_power(run, exponent, shift)
                           : plan_power(run, exponent, (uint32_t)mpz_sizeinbase(first, 2));
    run->start[start / 32] = 1U << start % 32;
}

bool tf_batch_is_full(const tf_batch *batch)
{
    return batch->count + 1 == TF_MAX_RUNS;
}

void tf_batch_add(tf_batch *batch, const mpz_t first, uint32_t count)
{
    add_run(batch, batch->engine->exponent, first, count);
    batch->candidates += count;
}

static void candidate_at(const tf_batch *batch, uint32_t run, uint32_t index, mpz_t q)
{
    mpz_t step;
    mpz_init(step);
    tf_set_u64(step, step_of(batch->exponents[run]));
    tf_from_words(q, batch->runs[run].first);
    mpz_addmul_ui(q, step, index);
    mpz_clear(step);
}

/* What the kernel should make of a candidate. */
static uint32_t low_word(const tf_batch *batch, uint32_t run, const mpz_t q)
{
    mpz_t residue;
    mpz_init_set_ui(residue, 2);
    if (tf_arithmetic_shift(batch->engine->variant.arithmetic))
        mpz_cdiv_q_2exp(residue, q, 1);
    mpz_powm_ui(residue, residue, batch->exponents[run], q);
    uint32_t low = (uint32_t)mpz_get_ui(residue);
    mpz_clear(residue);
    return low;
}

/* A short run may have no prime, and then only the known divisor checks the launch. */
static void plant_prime(tf_batch *batch, uint64_t random, mpz_t q)
{
    uint32_t run = (uint32_t)(random >> 32) % batch->count;
    uint32_t count = batch->runs[run].count;
    uint32_t index = (uint32_t)random % count;
    for (uint32_t i = 0; i < count && i < PLANTING_TRIES; i++, index = (index + 1) % count) {
        candidate_at(batch, run, index, q);
        if (tf_is_prime(q)) {
            batch->runs[run].planted = low_word(batch, run, q);
            batch->expected[batch->expected_count++] =
                (tf_report){run, index, batch->runs[run].planted};
            return;
        }
    }
}

void tf_batch_plant(tf_batch *batch, uint64_t random)
{
    mpz_t q;
    mpz_init(q);
    plant_prime(batch, random, q);
    candidate_at(batch, 0, batch->runs[0].count - 1, q);
    uint32_t exponent = tf_known_divisor((uint32_t)mpz_sizeinbase(q, 2), q);
    batch->expected[batch->expected_count++] = (tf_report){batch->count, 0, 1};
    add_run(batch, exponent, q, 1);
    mpz_clear(q);
}

bool tf_batch_launch(tf_batch *batch, tyto_error *err)
{
    batch->download = tf_engine_launch(batch->engine, batch->runs, batch->count, err);
    return batch->download != NULL;
}

static bool fail_check(const tf_batch *batch, const char *what, tyto_error *err)
{
    return fail(err, TYTO_DEVICE_FAULT,
                "%s %s, so it could miss factors. Check its cooling, clocks and driver.",
                gpu_capabilities(batch->engine->gpu)->name, what);
}

static bool check_expected(const tf_batch *batch, const tf_reports *reports, tyto_error *err)
{
    if (reports->count > batch->engine->capacity)
        return fail_check(batch, "reported an impossible number of factors", err);
    for (const tf_report *e = batch->expected; e < batch->expected + batch->expected_count; e++) {
        bool seen = false;
        for (uint32_t i = 0; i < reports->count; i++)
            seen |= reports->at[i].run == e->run && reports->at[i].index == e->index;
        if (!seen)
            return fail_check(batch, "did not find a planted factor", err);
    }
    return true;
}

/* One residue in 2^31 is reported for its low word alone. */
static bool take_report(const tf_batch *batch, const tf_report *report, tf_factors *factors,
                        tyto_error *err)
{
    if (report->run >= batch->count || report->index >= batch->runs[report->run].count)
        return fail_check(batch, "reported a candidate that it was not given", err);
    mpz_t q;
    mpz_init(q);
    candidate_at(batch, report->run, report->index, q);
    bool ok = low_word(batch, report->run, q) == report->low ||
              fail_check(batch, "computed a wrong residue", err);
    /* The known divisor's run is the last, and may have the same exponent by chance. */
    uint32_t exponent = batch->engine->exponent;
    if (ok && report->run + 1 < batch->count && divides_mersenne(exponent, q))
        ok = tf_factors_add(factors, exponent, q, err);
    mpz_clear(q);
    return ok;
}

bool tf_batch_collect(tf_batch *batch, tf_factors *factors, tyto_error *err)
{
    const tf_reports *reports = gpu_download_wait(batch->download, err);
    bool ok = reports && check_expected(batch, reports, err);
    for (uint32_t i = 0; ok && i < reports->count; i++)
        ok = take_report(batch, &reports->at[i], factors, err);
    tf_batch_drop(batch);
    return ok;
}

void tf_batch_drop(tf_batch *batch)
{
    gpu_download_end(batch->download);
    batch->download = NULL;
}
