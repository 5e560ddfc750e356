#include "base/text.h"
#include "support/support.h"

#include <gmp.h>
#include <inttypes.h>
#include <string.h>

static void numbers_are_digits_and_nothing_else(void **state)
{
    (void)state;
    uint64_t value = 42;
    const char *wrong[] = {
        "", " 1", "1 ", "+1", "-0", "1e3", "0x10", "1.0", "18446744073709551616"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_false(parse_unsigned(wrong[i], UINT64_MAX, &value));
    assert_false(parse_unsigned("7", 5, &value));
    assert_int_equal(value, 42);
    assert_true(parse_unsigned("018446744073709551615", UINT64_MAX, &value));
    assert_int_equal(value, UINT64_MAX);
}

static void numbers_near_their_limit_agree_with_gmp(void **state)
{
    (void)state;
    mpz_t number;
    mpz_init(number);
    for (int round = 0; round < 2000; round++) {
        uint64_t max = (round % 8 ? test_random() : UINT64_MAX) >> test_random_below(64);
        unsigned up = (unsigned)test_random_below(20);
        unsigned down = (unsigned)test_random_below(20);
        mpz_set_str(number, test_format("%" PRIu64, max), 10);
        mpz_add_ui(number, number, up);
        mpz_sub_ui(number, number, down);
        char digits[32];
        uint64_t value = 0;
        bool valid = up <= down && mpz_sgn(number) >= 0;
        assert_int_equal(parse_unsigned(mpz_get_str(digits, 10, number), max, &value), valid);
        assert_int_equal(value, valid ? max + up - down : 0);
    }
    mpz_clear(number);
}

static void text_grows(void **state)
{
    (void)state;
    text t = {0};
    tyto_error err = {0};
    assert_string_equal(test_keep(text_finish(&t, &err)), "");
    for (int i = 0; i < 1000; i++) {
        text_printf(&t, "%03d", i);
        text_append(&t, ",;", 1);
    }
    const char *all = test_keep(text_finish(&t, &err));
    assert_int_equal(strlen(all), 4000);
    assert_true(text_starts_with(all, "000,001,") && text_ends_with(all, "998,999,"));

    text_append(&t, "x", SIZE_MAX);
    text_printf(&t, "more");
    assert_null(text_finish(&t, &err));
    assert_int_equal(err.kind, TYTO_NO_MEMORY);
}

static void fixed_strings_are_cut_to_fit(void **state)
{
    (void)state;
    char small[8] = "";
    text_add_clause(small, sizeof small, "%d", 1);
    text_add_clause(small, sizeof small, "%s", "second");
    text_add_clause(small, sizeof small, "third");
    assert_string_equal(small, "1; seco");
    text_copy(small, sizeof small, "abcdefgh");
    assert_true(text_same(small, "ABCdefG"));
    assert_false(text_same(small, "abcdefgh") || text_same(small, "abcdef"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_digits_and_nothing_else),
        cmocka_unit_test(numbers_near_their_limit_agree_with_gmp),
        cmocka_unit_test(text_grows),
        cmocka_unit_test(fixed_strings_are_cut_to_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
