/* PRP, LL, cofactor and Cert results, against GMP and against published values. */
#include "base/lines.h"
#include "base/os.h"
#include "mersenne/trial.h"

#include <stdlib.h>
#include <string.h>

static const tyto_task_kind both[] = {TYTO_PRP, TYTO_LL};

static void exponents_are_read_or_refused_by_name(void **state)
{
    (void)state;
    static const char *const refused[][2] = {{"77936867", "1447 x 53861"},
                                             {"4", "2 x 2"},
                                             {"0", "0 is out of range"},
                                             {"1", "1 is out of range"},
                                             {"-7", "-7 is neg"},
                                             {"12x", "'12x'"},
                                             {"", "''"},
                                             {"1e9", "'1e9'"},
                                             {"7.0", "'7.0'"},
                                             {"M", "'M'"},
                                             {"4294967299", "4294967299 is too large"},
                                             {"18446744073709551619", "too large"}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        tyto_error err = {0};
        uint32_t p = 0;
        assert_false(tyto_parse_exponent(refused[i][0], &p, &err));
        assert_int_equal(err.kind, TYTO_BAD_INPUT);
        assert_contains(err.message, refused[i][1]);
    }
    uint32_t p = 0;
    assert_true(tyto_parse_exponent("M1295192531", &p, &(tyto_error){0}));
    assert_int_equal(p, 1295192531);

    trial t = trial_new(TYTO_PRP, 91);
    assert_false(trial_try(&t, 0));
    assert_contains(t.err.message, "7 x 13");
}

static void every_small_exponent_agrees_with_gmp(void **state)
{
    (void)state;
    mpz_t p;
    for (mpz_init_set_ui(p, 2); mpz_cmp_ui(p, 420) < 0; mpz_nextprime(p, p)) {
        uint32_t exponent = (uint32_t)mpz_get_ui(p);
        mpz_t n;
        mpz_init(n);
        mpz_setbit(n, exponent);
        mpz_sub_ui(n, n, 1);
        for (int i = 0; i < 2; i++) {
            trial t = trial_new(both[i], exponent);
            t.task.random_shift = true;
            trial_run(&t, 0);
            assert_true(t.result.finished);
            assert_int_equal(t.result.errors, 0);
            assert_int_equal(t.result.is_prime, mpz_probab_prime_p(n, 20) > 0);
            if (exponent > 2)
                assert_int_equal(t.result.res64, reference_result(both[i], exponent));
        }
        mpz_clear(n);
    }
    mpz_clear(p);
}

static void known_primes_are_prime(void **state)
{
    (void)state;
    char *lines = test_read(test_shared("mersenne/known_primes.tsv"), NULL);
    int tested = 0;
    for ((void)cut_field(&lines, '\n'); lines && *lines;) {
        unsigned long exponent = strtoul(cut_field(&lines, '\n'), NULL, 10);
        for (int i = 0; i < 2 && exponent < 20000; i++, tested++) {
            trial t = trial_new(both[i], (uint32_t)exponent);
            trial_run(&t, 0);
            assert_true(t.result.is_prime);
            assert_int_equal(t.result.res64, both[i] == TYTO_PRP);
        }
    }
    assert_true(tested > 20);
}

static void m10007_has_the_published_residues(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, 10007);
    trial_run(&t, 0);
    assert_false(t.result.is_prime);
    assert_int_equal(t.result.res64, 0x81fda3e5f3d030ef);
    assert_int_equal(strlen(t.result.res2048), 512);
    assert_string_equal(t.result.res2048 + 496, "81fda3e5f3d030ef");
    t.task.kind = TYTO_LL;
    trial_run(&t, 0);
    assert_int_equal(t.result.res64, 0x2cc5456d685892e3);
}

static void any_stops_lead_to_the_same_residues(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        trial t = trial_new(both[i], 2207);
        t.task.random_shift = true;
        uint32_t shift = 0;
        for (uint32_t k = 0; k < 1700;) {
            uint32_t more =
                test_random_below(3) ? 1 + (uint32_t)test_random_below(450) : 200 - k % 200;
            trial_run(&t, more);
            k += more;
            assert_false(t.result.finished);
            assert_true(t.result.checked);
            assert_int_equal(t.result.iteration, k);
            assert_int_equal(t.result.res64, reference_interim(both[i], 2207, k));
            shift = shift ? shift : t.result.shift;
        }
        trial_run(&t, 5000);
        assert_true(t.result.finished);
        assert_int_equal(t.result.res64, reference_result(both[i], 2207));
        assert_int_equal(t.result.shift, shift);
        assert_int_equal(shift > 0, both[i] == TYTO_LL);
    }
}

static void a_finished_task_stays_finished_until_it_is_cleaned(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        trial t = trial_new(both[i], 2207);
        t.task.random_shift = true;
        trial_run(&t, 0);
        tyto_task_result first = t.result;
        trial_run(&t, 1);
        assert_null(strstr(t.log, "at iteration"));
        assert_memory_equal(&first, &t.result, sizeof first);

        tyto_task_state seen;
        assert_ok(tyto_task_inspect(&t.task, t.options.dir, &seen, &t.err), &t.err);
        assert_false(seen.running);
        assert_int_equal(seen.progress.iteration, first.iteration);
        assert_int_equal(seen.progress.total, first.iteration);

        for (int again = 0; again < 2; again++)
            assert_ok(tyto_task_clean(&t.task, &t.options, &t.err), &t.err);
        assert_false(os_exists(trial_path(&t, i ? "ll-2207" : "2207")));
        assert_true(i || os_exists(first.proof_path));
    }
}

static void cofactors_are_judged(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, 2699);
    t.task.known_factors = "5399,307687,1187561,7570504839257";
    trial_run(&t, 0);
    assert_false(t.result.is_prime);
    t.task.known_factors = "5399, 307687, 1187561, 7570504839257, 01987104667810711";
    trial_run(&t, 0);
    assert_true(t.result.is_prime);
    assert_int_equal(t.result.res64, reference_result(TYTO_PRP, 2699));
    assert_contains(test_read(t.result.proof_path, NULL),
                    "NUMBER=M2699/5399/307687/1187561/7570504839257/1987104667810711\n");
    tyto_proof_verdict verdict;
    assert_ok(tyto_proof_verify(t.result.proof_path, &t.options, &verdict, &t.err), &t.err);
    assert_true(verdict.valid && verdict.cofactor && verdict.is_prime);

    t = trial_new(TYTO_PRP, 11);
    t.task.known_factors = "23";
    trial_run(&t, 0);
    assert_true(t.result.is_prime);

    t = trial_new(TYTO_PRP, 46601);
    t.with_gmp = true;
    t.task.known_factors = "279607,372809,51727111";
    trial_run(&t, 0);
    assert_false(t.result.is_prime);
    assert_int_equal(t.result.res64, 0x3e61cfb244b02110);
}

static void wrong_factors_are_refused(void **state)
{
    (void)state;
    static const char *const refused[][2] = {{"47", "47 is not a factor"},
                                             {"1", "1 is not a factor"},
                                             {"0", "0 is not a factor"},
                                             {"23,23", "repeats"},
                                             {"23,89", "no cofactor"},
                                             {"2047", "no cofactor"},
                                             {"23,", "''"},
                                             {"-23", "'-23'"},
                                             {"2 3", "'2 3'"}};
    trial t = trial_new(TYTO_PRP, 11);
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        t.task.known_factors = refused[i][0];
        assert_false(trial_try(&t, 0));
        assert_int_equal(t.err.kind, TYTO_BAD_INPUT);
        assert_contains(t.err.message, refused[i][1]);
    }
    t.task.known_factors = test_format("%020000d", 23);
    assert_false(trial_try(&t, 0));
    assert_contains(t.err.message, "too long");
}

static void flip_x(trial *t, const run_view *view)
{
    (void)t;
    ring_corrupt(view->ring, view->x, RING_FLIP_BIT);
}

static void certs_hash_the_last_value(void **state)
{
    (void)state;
    static const char hash[] = "5f2b8e42236a6a80ac7ed18e54376cc62f6425c30bbe40a96e03a79bd8838cff";
    trial t = trial_new(TYTO_CERT, 10007);
    const char *path = trial_path(&t, "M10007.cert");
    t.task.squarings = 3000;
    assert_false(trial_try(&t, 0));
    assert_contains(t.err.message, "M10007.cert is missing");
    write_bytes(path, (uint8_t[1250]){3}, 1250);
    assert_false(trial_try(&t, 0));
    assert_contains(t.err.message, "1251 bytes");

    /* A save from another start must not be taken up. */
    write_bytes(path, (uint8_t[1251]){5}, 1251);
    trial_run(&t, 500);
    write_bytes(path, (uint8_t[1251]){3}, 1251);
    trial_run(&t, 1234);
    assert_int_equal(t.result.iteration, 1234);
    trial_run(&t, 0);
    assert_contains(t.log, "from iteration 1234");
    assert_string_equal(t.result.sha3, hash);
    assert_ok(tyto_task_clean(&t.task, &t.options, &t.err), &t.err);
    assert_false(os_exists(path));

    /* The same end from a large start, and through an error. */
    mpz_t start;
    reference_value(start, TYTO_PRP, 10007, 111);
    write_bytes(path, reference_bytes(start, 1251), 1251);
    mpz_clear(start);
    t.task.squarings = 3000 - 111;
    t.visit = flip_x;
    t.visit_at = 2000;
    t.visits = 1;
    trial_run(&t, 0);
    assert_int_equal(t.result.errors, 1);
    assert_string_equal(t.result.sha3, hash);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exponents_are_read_or_refused_by_name),
        cmocka_unit_test(every_small_exponent_agrees_with_gmp),
        cmocka_unit_test(known_primes_are_prime),
        cmocka_unit_test(m10007_has_the_published_residues),
        cmocka_unit_test(any_stops_lead_to_the_same_residues),
        cmocka_unit_test(a_finished_task_stays_finished_until_it_is_cleaned),
        cmocka_unit_test(cofactors_are_judged),
        cmocka_unit_test(wrong_factors_are_refused),
        cmocka_unit_test(certs_hash_the_last_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
