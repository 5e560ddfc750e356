/* One process on two devices: PoCL makes one of each name in POCL_DEVICES. */
#include "work/work_support.h"

#include <string.h>

/* Above the size where GMP does the work, and of one transform length. */
static const uint32_t exponents[] = {20011, 20021, 20023};

static void each_device_runs_its_own_file_and_then_the_pool(void **state)
{
    (void)state;
    test_set_variable("POCL_DEVICES", "pthread pthread");
    test_set_variable("POCL_MAX_PTHREAD_COUNT", "1");
    const char *listing = test_run(NULL, ARGS("devices", "--json")).out;
    if (!strstr(listing, "\"opencl:1\""))
        skip();
    const char *pool = folder_with("worktodo.txt", "Test=20023\n");
    const char *dir = folder_with("worktodo-0.txt", "Test=20011\n");
    put_file(dir, "worktodo-1.txt", "DoubleCheck=20021\n");
    test_outcome outcome = test_run(dir, ARGS("work", "--device", "all", "--pool", pool));
    if (outcome.status != 0)
        fail_msg("%s", outcome.err);
    assert_contains(file_in(dir, "gpuowl-0.log"), "Worker 0 on opencl:0 takes");
    assert_contains(file_in(dir, "gpuowl-1.log"), "Worker 1 on opencl:1 takes");

    assert_contains(file_in(dir, "results-0.txt"), "\"exponent\":20011");
    assert_contains(file_in(dir, "results-1.txt"), "\"exponent\":20021");
    json_t *results = json_lines(outcome.out);
    for (size_t i = 0; i < sizeof exponents / sizeof *exponents; i++)
        assert_one_result(results, "LL", exponents[i]);
    assert_string_equal(file_in(pool, "worktodo.txt"), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_device_runs_its_own_file_and_then_the_pool),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
