/* The choice of number type, through the program. */
#include "support/support.h"

/* 21701 is a Mersenne prime's exponent. */
static void a_device_without_fp64_finds_a_prime_and_names_its_transform(void **state)
{
    (void)state;
    test_set_variable("TYTO_LIMIT", "fp64=0");
    test_outcome forced = test_run(NULL, ARGS("prp", "21701", "--transform", "fp64"));
    test_outcome chosen = test_run(NULL, ARGS("prp", "21701", "--json", "--proof", "3"));
    test_set_variable("TYTO_LIMIT", NULL);
    assert_int_equal(forced.status, 3);
    assert_contains(forced.err, "double precision");
    assert_int_equal(chosen.status, 0);
    assert_contains(chosen.err, "integer transform of 512 words");
    assert_contains(chosen.out, "\"P\"");
    assert_contains(chosen.out, "\"M31+M61\"");
    test_outcome unknown = test_run(NULL, ARGS("ll", "21701", "--transform", "fp32"));
    assert_int_equal(unknown.status, 2);
    assert_contains(unknown.err, "\"fp32\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_device_without_fp64_finds_a_prime_and_names_its_transform),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
