#include "factor/factor_support.h"

#include <stdlib.h>

gpu *factor_device(void)
{
    tyto_error err = {0};
    gpu *g = gpu_open(getenv("TYTO_TEST_DEVICE"), &(gpu_needs){.job = "the test"}, &err);
    assert_ok(g, &err);
    return g;
}

tf_variant variant_with(gpu *g, tf_arithmetic arithmetic)
{
    tf_variant variants[TF_MAX_VARIANTS];
    assert_true(tf_variants_list(gpu_capabilities(g), 75, 76, variants) > 0);
    variants[0].arithmetic = arithmetic;
    return variants[0];
}

tf_engine engine_for(gpu *g, tf_variant variant, uint32_t exponent, uint32_t capacity)
{
    tyto_error err = {0};
    tf_engine engine = {.gpu = g, .variant = variant, .exponent = exponent, .capacity = capacity};
    assert_ok(tf_engine_open(&engine, &err), &err);
    return engine;
}

uint32_t random_exponent(uint32_t most_bits)
{
    uint64_t least = UINT64_C(1) << (10 + test_random_below(most_bits - 10));
    mpz_t p;
    mpz_init_set_ui(p, (unsigned long)(least + test_random_below(least - 512)));
    mpz_nextprime(p, p);
    uint32_t exponent = (uint32_t)mpz_get_ui(p);
    mpz_clear(p);
    return exponent;
}

const char *factors_by_gmp(uint32_t exponent, uint32_t bits_low, uint32_t bits_high)
{
    const char *list = "";
    mpz_t q;
    mpz_t power;
    mpz_inits(q, power, NULL);
    for (uint64_t n = 2 * (uint64_t)exponent + 1; !(n >> bits_high); n += 2 * (uint64_t)exponent) {
        tf_set_u64(q, n);
        mpz_set_ui(power, 2);
        mpz_powm_ui(power, power, exponent, q);
        if (n >> bits_low && mpz_cmp_ui(power, 1) == 0 && mpz_probab_prime_p(q, 25))
            list = test_format("%s%s%llu", list, *list ? "," : "", (unsigned long long)n);
    }
    mpz_clears(q, power, NULL);
    return list;
}
