#include "mersenne/trial/range.h"

#include <math.h>

void tf_range_init(tf_range *range, uint32_t exponent, const mpz_t low, const mpz_t high)
{
    range->exponent = exponent;
    mpz_inits(range->first_k, range->last_k, NULL);
    mpz_sub_ui(range->first_k, low, 1);
    mpz_fdiv_q_ui(range->first_k, range->first_k, exponent);
    mpz_fdiv_q_2exp(range->first_k, range->first_k, 1);
    mpz_add_ui(range->first_k, range->first_k, 1);
    mpz_sub_ui(range->last_k, high, 2);
    mpz_fdiv_q_ui(range->last_k, range->last_k, exponent);
    mpz_fdiv_q_2exp(range->last_k, range->last_k, 1);
}

void tf_range_init_bits(tf_range *range, uint32_t exponent, uint32_t bits_low, uint32_t bits_high)
{
    mpz_t low;
    mpz_t high;
    mpz_inits(low, high, NULL);
    mpz_setbit(low, bits_low);
    mpz_setbit(high, bits_high);
    tf_range_init(range, exponent, low, high);
    mpz_clears(low, high, NULL);
}

void tf_range_clear(tf_range *range)
{
    mpz_clears(range->first_k, range->last_k, NULL);
}

double tf_range_class_size(const tf_range *range)
{
    return fmax(1, (mpz_get_d(range->last_k) - mpz_get_d(range->first_k)) / TF_CLASSES);
}

static bool is_live(uint32_t exponent, uint32_t class_number)
{
    uint64_t q = 2 * (uint64_t)class_number * exponent + 1;
    return (q % 8 == 1 || q % 8 == 7) && q % 3 && q % 5 && q % 7 && q % 11;
}

double tf_range_classes_done(const tf_range *range, tf_position position)
{
    double done = fmin(1, (double)position.done / tf_range_class_size(range));
    for (uint32_t number = 0; number < position.class_number; number++)
        done += is_live(range->exponent, number);
    return fmin(done, TF_LIVE_CLASSES);
}

/* Sets the k at the position, and how many the class has from there on, which may be negative. */
static void locate(const tf_range *range, const tf_position *position, mpz_t k, mpz_t left)
{
    unsigned long first_class = mpz_fdiv_ui(range->first_k, TF_CLASSES);
    tf_set_u64(left, position->done);
    mpz_add_ui(k, range->first_k, (position->class_number + TF_CLASSES - first_class) % TF_CLASSES);
    mpz_addmul_ui(k, left, TF_CLASSES);
    mpz_sub(left, range->last_k, k);
    mpz_fdiv_q_ui(left, left, TF_CLASSES);
    mpz_add_ui(left, left, 1);
}

void tf_range_fill(const tf_range *range, tf_position *position, uint32_t most, tf_batch *batch)
{
    mpz_t k;
    mpz_t left;
    mpz_inits(k, left, NULL);
    while (position->class_number < TF_CLASSES) {
        locate(range, position, k, left);
        if (mpz_sgn(left) <= 0 || !is_live(range->exponent, position->class_number)) {
            *position = (tf_position){position->class_number + 1, 0};
            continue;
        }
        if (most == 0 || tf_batch_is_full(batch))
            break;
        uint32_t count = mpz_cmp_ui(left, most) < 0 ? (uint32_t)mpz_get_ui(left) : most;
        mpz_mul_ui(k, k, range->exponent);
        mpz_mul_2exp(k, k, 1);
        mpz_add_ui(k, k, 1);
        tf_batch_add(batch, k, count);
        position->done += count;
        most -= count;
    }
    mpz_clears(k, left, NULL);
}
