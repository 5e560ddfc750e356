/* `tyto bench` and `tyto tune`, through the program. */
#include "support/support.h"

#include <jansson.h>
#include <string.h>

static json_t *bench(const char *const *args)
{
    test_outcome outcome = test_run(NULL, args);
    assert_int_equal(outcome.status, 0);
    json_t *line = json_loads(outcome.out, 0, NULL);
    assert_non_null(line);
    assert_true(json_real_value(json_object_get(line, "us-per-iteration")) > 0);
    return line;
}

static void bench_runs_the_plan_that_tune_found(void **state)
{
    (void)state;
    test_set_variable("TYTO_CACHE_DIR", test_folder());
    test_outcome tuned = test_run(NULL, ARGS("tune", "86243", "--seconds", "1", "--device", "cpu"));
    assert_int_equal(tuned.status, 0);
    const char *verdict = strstr(tuned.out, "M86243 will run on ");
    assert_true(verdict > tuned.out);

    json_t *line = bench(ARGS("bench", "86243", "--seconds", "1", "--device", "cpu", "--json"));
    const char *plan = json_string_value(json_object_get(line, "plan"));
    assert_contains(plan, "columns=");
    assert_contains(verdict, plan);
    assert_in_range(json_integer_value(json_object_get(line, "fft-length")), 4096, 5120);
    json_decref(line);
}

static void the_table_has_a_row_for_each_exponent(void **state)
{
    (void)state;
    test_outcome outcome = test_run(NULL, ARGS("bench", "127", "9941", "--seconds", "1"));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "us/iteration");
    assert_contains(outcome.out, "\n       127 ");
    assert_contains(outcome.out, "\n      9941 ");
}

static void bad_input_is_refused_before_any_timing(void **state)
{
    (void)state;
    test_outcome outcome = test_run(NULL, ARGS("bench", "127", "1001"));
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "1001");
    assert_string_equal(outcome.out, "");
    outcome = test_run(NULL, ARGS("bench", "86243", "--plan", "speed=11"));
    assert_int_equal(outcome.status, 2);
    assert_contains(outcome.err, "speed=11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bench_runs_the_plan_that_tune_found),
        cmocka_unit_test(the_table_has_a_row_for_each_exponent),
        cmocka_unit_test(bad_input_is_refused_before_any_timing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
