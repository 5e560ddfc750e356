#include "mersenne/ring/weights.h"

#include "mersenne/ring/ring.h"

#include <math.h>
#include <stdlib.h>

/* Round-off grows fourfold with each bit a word, and a little faster than the square root of the
 * length. The constants are fitted to measurements; docs/transform.md has the method. */
static double safe_bits(uint32_t words)
{
    return 24.0 - 0.258 * log2(words);
}

uint32_t weights_largest_exponent(uint32_t words)
{
    return (uint32_t)fmin(words * safe_bits(words), UINT32_MAX);
}

static uint32_t least_words_that(bool (*suffice)(uint32_t exponent, uint32_t words),
                                 uint32_t exponent)
{
    uint32_t too_few = exponent / 32;
    uint32_t enough = exponent / 8 + 2;
    while (enough - too_few > 1) {
        uint32_t middle = too_few + (enough - too_few) / 2;
        *(suffice(exponent, middle) ? &enough : &too_few) = middle;
    }
    return enough;
}

static bool round_safely(uint32_t exponent, uint32_t words)
{
    return weights_largest_exponent(words) >= exponent;
}

uint32_t weights_least_words(uint32_t exponent)
{
    return least_words_that(round_safely, exponent);
}

/* The standard deviation of the largest carries, as a power of 2: a word of a square sums N / 2
 * doubled products of two weighted digits, and carries all but one word's bits of that. */
static double carry_bits(double bits, uint32_t words)
{
    return bits + log2(sqrt(2.0 * words) * 2.16 / 12);
}

/* Beyond 9.5 standard deviations lies less than one carry in 10^20. */
static bool carry_narrowly(uint32_t exponent, uint32_t words)
{
    return carry_bits((double)exponent / words, words) + log2(9.5) <= 31;
}

uint32_t weights_least_narrow_words(uint32_t exponent)
{
    return least_words_that(carry_narrowly, exponent);
}

const char *weights_misfit(uint32_t exponent, uint32_t words, bool wide_carry)
{
    double bits = (double)exponent / words;
    if (bits > safe_bits(words) + 1)
        return "the transform is too short";
    if (!wide_carry && !carry_narrowly(exponent, words))
        return "its carries need wide=1";
    /* What a carry leaves in a point's second word must be small beside a digit. */
    return carry_bits(bits, words) - bits > bits - 3 ? "the transform is too long" : NULL;
}

/* A word's weight and its inverse, the latter divided by `scale`. */
static fft_point weight_of(uint32_t exponent, uint32_t words, uint64_t word, uint32_t scale)
{
    uint64_t excess = (words - word * exponent % words) % words;
    long double weight = exp2l((long double)excess / words);
    return (fft_point){(double)weight, (double)(1 / (weight * scale))};
}

/* numerator / denominator * 2^64, rounded up, for numerator < denominator. */
static uint64_t fixed_point(uint32_t numerator, uint32_t denominator)
{
    uint64_t high = (uint64_t)numerator << 32;
    uint64_t low = high % denominator << 32;
    return (high / denominator << 32) + (low + denominator - 1) / denominator;
}

ring_job weights_job(uint32_t exponent, const fft_layout *layout)
{
    uint32_t words = 2 * layout->points;
    uint32_t radix = layout->shape.radices[FFT_COLUMNS][0];
    uint32_t extra_bits = exponent % words;
    long double extra = (long double)extra_bits / words;
    ring_job job = {
        .fraction_step = fixed_point((words - extra_bits) % words, words),
        .next_weight = ldexp((double)exp2l(-extra), -(int)(exponent / words)),
        .next_unweight = ldexp((double)exp2l(extra), (int)(exponent / words)),
        .extra_bits = (uint32_t)(((uint64_t)extra_bits << 31) / words),
        .small_bits = exponent / words,
        .exponent = exponent,
        .shift = JOB_NO_SHIFT,
    };
    for (uint32_t j = 0; j < radix; j++) {
        uint32_t word = j * (words / radix);
        fft_point weight = weight_of(exponent, words, word, 1);
        job.weight[j] = weight.x;
        job.unweight[j] = weight.y;
        job.fraction[j] = JOB_FRACTION(&job, word);
    }
    return job;
}

void weights_fill_tables(uint32_t exponent, const fft_layout *layout, fft_point *tables)
{
    const fft_axis *a = &layout->axes[FFT_COLUMNS];
    uint32_t words = 2 * layout->points;
    for (uint64_t column = 0; column < layout->width; column++)
        tables[a->lines_at + column * a->line_size] =
            weight_of(exponent, words, 2 * column, layout->points);
    for (uint64_t position = 0; position < layout->app_positions; position++)
        tables[a->table_at + position] =
            weight_of(exponent, words, 2 * position * layout->width, 1);
}

static void add_signed(mpz_t x, int64_t value)
{
    uint64_t magnitude = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    mpz_t term;
    mpz_init(term);
    mpz_import(term, 1, -1, sizeof magnitude, 0, 0, &magnitude);
    (value < 0 ? mpz_sub : mpz_add)(x, x, term);
    mpz_clear(term);
}

bool weights_gather(uint32_t exponent, const int64_t *pairs, uint32_t count, mpz_t x,
                    tyto_error *err)
{
    size_t size = exponent / 64 + 1;
    uint64_t *packed = malloc(size * sizeof *packed);
    if (!packed)
        return fail_memory(err);
    uint64_t *out = packed;
    uint64_t pending = 0;
    uint32_t filled = 0;
    uint32_t excess = 0; /* how far the pair starts past i p / count, times count */
    int64_t carry = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_big = excess < exponent % count;
        uint32_t bits = exponent / count + is_big;
        excess += (is_big ? count : 0) - exponent % count;
        carry += pairs[i];
        uint64_t digit = (uint64_t)carry & ((UINT64_C(1) << bits) - 1);
        carry >>= bits;
        pending |= digit << filled;
        filled += bits;
        if (filled >= 64) {
            *out++ = pending;
            filled -= 64;
            pending = digit >> (bits - filled);
        }
    }
    *out = pending;
    mpz_import(x, size, -1, sizeof *packed, 0, 0, packed);
    free(packed);
    add_signed(x, carry);
    ring_reduce(x, exponent);
    return true;
}
