/* The host's part of P-1: pairs, odds, bounds, and parting factors. */
#include "mersenne/pm1/odds.h"
#include "mersenne/pm1/pairing.h"
#include "mersenne/pm1/separate.h"
#include "support/support.h"

#include <math.h>
#include <stdlib.h>

static bool is_prime(uint64_t n)
{
    for (uint64_t q = 2; q * q <= n; q++)
        if (n % q == 0)
            return false;
    return n > 1;
}

static void cover(bool *covered, uint32_t from, uint32_t to, int64_t n)
{
    if (llabs(n) > from && llabs(n) <= to)
        covered[llabs(n) - from] = true;
}

static void check_pairs(uint32_t from, uint32_t to, uint32_t room)
{
    tyto_error err = {0};
    pm1_plan plan = pm1_plan_choose(from, to, room, 1e9);
    assert_in_range(plan.babies, 1, room);
    pm1_pairs pairs;
    assert_ok(pm1_pair(&plan, from, to, &pairs, &err), &err);
    bool *covered = allocate(to - from + 1, &err);
    assert_ok(covered, &err);
    for (uint32_t baby = 0, j = 0; baby < plan.babies; baby++) {
        for (j = baby % plan.residues ? j + 1 : 1; !pm1_is_residue(&plan, j);)
            j++;
        int64_t n = j + (int64_t)pm1_layer_offset(baby / plan.residues) * plan.step;
        for (uint32_t step = 0; step < pairs.steps; step++)
            for (int sign = -1; sign <= 1 && pm1_pairs_has(&pairs, step, baby); sign += 2)
                cover(covered, from, to, (int64_t)(pairs.first + step) * plan.step + sign * n);
    }
    uint32_t primes = 0;
    for (uint32_t n = from + 1; n <= to; n++) {
        if (!is_prime(n))
            continue;
        primes++;
        if (!covered[n - from])
            fail_msg("%lu is missed with D=%lu", (unsigned long)n, (unsigned long)plan.step);
    }
    assert_int_equal(pairs.primes, primes);
    free(covered);
    free(pairs.bits);
}

static void the_pairs_cover_every_prime(void **state)
{
    (void)state;
    check_pairs(11, 12, 1);
    check_pairs(11, 13, 1000);
    check_pairs(11, 400000, 2000);
    check_pairs(TYTO_PM1_MAX_B2 - 5000, TYTO_PM1_MAX_B2, 100);
    for (int i = 0; i < 100; i++) {
        uint32_t from = 11 + (uint32_t)test_random_below(UINT64_C(2) << test_random_below(20));
        check_pairs(from, from + 1 + (uint32_t)test_random_below(30000),
                    1 + (uint32_t)test_random_below(UINT64_C(1) << test_random_below(11)));
    }
}

/* With the residues that 80 GB hold at 136279841. A giant step takes two multiplications. */
static void a_prime_takes_under_six_tenths_of_a_multiplication(void **state)
{
    (void)state;
    const uint32_t b1 = 800000;
    const uint32_t b2 = 24000000;
    pm1_plan plan = pm1_plan_choose(b1, b2, 1150, 3e5);
    double primes = 0;
    double products = 0;
    for (uint32_t from = b1; from < b2; from += plan.span) {
        tyto_error err = {0};
        pm1_pairs pairs;
        assert_ok(pm1_pair(&plan, from, (uint32_t)fmin(from + plan.span, b2), &pairs, &err), &err);
        primes += pairs.primes;
        products += pairs.products + 2.0 * pairs.steps;
        free(pairs.bits);
    }
    print_message("D=%lu, %lu babies: %.3f a prime; the estimate with all overheads is %.3f\n",
                  (unsigned long)plan.step, (unsigned long)plan.babies, products / primes,
                  plan.products / primes);
    assert_true(products < 0.6 * primes);
}

static void the_odds_agree_with_published_values_and_a_count(void **state)
{
    (void)state;
    static const double rho[] = {1, 1, 0.3068528, 0.04860839, 0.004910926, 3.547247e-4, 1.96497e-5};
    for (int u = 1; u <= 6; u++)
        assert_true(fabs(pm1_smooth_share(u * log(1000), 1000, 1000) / rho[u] - 1) < 0.001);
    const uint64_t start = UINT64_C(1) << 34;
    int smooth = 0;
    for (uint64_t n = start; n < start + 4000; n++) {
        uint64_t rest = n;
        for (uint64_t q = 2; q <= 3000; q++)
            while (rest % q == 0)
                rest /= q;
        smooth += rest <= 90000;
    }
    /* Dickman's estimate is a limit, and about a tenth too high for numbers this small. */
    assert_true(fabs(pm1_smooth_share(log((double)start), 3000, 90000) * 4000 / smooth - 1) < 0.15);
}

static void bounds_follow_the_worth_of_a_factor_and_the_speeds(void **state)
{
    (void)state;
    tyto_task task = {.kind = TYTO_PM1, .exponent = 136279841, .factored_bits = 77};
    pm1_speeds speeds = {115e-6, 200e-6, 1150, 60};
    uint32_t b[4][2] = {{0}, {0}, {0}, {0, 5000}};
    pm1_choose_bounds(&task, &speeds, &b[0][0], &b[0][1]);
    double chance = pm1_chance(&task, b[0][0], b[0][1]);
    print_message("B1=%lu B2=%lu: %.2f%%\n", (unsigned long)b[0][0], (unsigned long)b[0][1],
                  100 * chance);
    assert_in_range(b[0][0], 200000, 1000000);
    assert_true(chance > 0.02 && chance < 0.04);
    task.tests_saved = 2;
    pm1_choose_bounds(&task, &speeds, &b[1][0], &b[1][1]);
    assert_true(b[1][0] > b[0][0] && b[1][1] > b[0][1]);
    speeds.product *= 4;
    pm1_choose_bounds(&task, &speeds, &b[2][0], &b[2][1]);
    assert_true(b[2][1] < b[1][1]);
    pm1_choose_bounds(&task, &speeds, &b[3][0], &b[3][1]);
    assert_true(b[3][0] <= 5000 && b[3][1] == 5000);
}

static void whole_numbers_come_apart(void **state)
{
    (void)state;
    static const struct {
        uint32_t exponent, b1, b2;
        const char *factors;
    } cases[] = {
        {11, 11, 11, "23,89"},
        {29, 19, 19, "233,1103,2089"},
        {31, 400, 400, ""},
        {43, 11, 2000, "431,9719,2099863"},
        {67, 3000, 9000, "193707721,761838257287"},
        {113, 1000, 1000, "3391,23279,65993,1868569,1066818132868207"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        driver d = {.options.exponent = cases[i].exponent};
        mpz_t n;
        mpz_init(n);
        mpz_setbit(n, cases[i].exponent);
        mpz_sub_ui(n, n, 1);
        char list[TYTO_FACTORS_SIZE];
        tyto_error err = {0};
        assert_ok(pm1_separate(&d, n, n, cases[i].b1, cases[i].b2, list, &err), &err);
        assert_string_equal(list, cases[i].factors);
        mpz_clear(n);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pairs_cover_every_prime),
        cmocka_unit_test(a_prime_takes_under_six_tenths_of_a_multiplication),
        cmocka_unit_test(the_odds_agree_with_published_values_and_a_count),
        cmocka_unit_test(bounds_follow_the_worth_of_a_factor_and_the_speeds),
        cmocka_unit_test(whole_numbers_come_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
