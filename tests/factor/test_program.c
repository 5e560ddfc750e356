/* `tyto tf`, and Factor= lines in a folder that mfaktc has used. */
#include "work/work_support.h"

#include "base/text.h"

#include <signal.h>
#include <string.h>
#include <zlib.h>

static const char *factors_of(const json_t *result)
{
    const char *list = "";
    const json_t *factors = json_object_get(result, "factors");
    for (size_t i = 0; i < json_array_size(factors); i++)
        list = test_format("%s%s%s", list, i ? "," : "",
                           json_string_value(json_array_get(factors, i)));
    return list;
}

/* Such as "17-18 F 200087; 18-19 NF ; ". Checks each line's checksum on the way. */
static const char *summary_of(const char *lines)
{
    const char *summary = "";
    json_t *results = json_lines(lines);
    for (size_t i = 0; i < json_array_size(results); i++) {
        const json_t *r = json_array_get(results, i);
        const json_t *program = json_object_get(r, "program");
        const json_t *os = json_object_get(r, "os");
        assert_string_equal(string_field(program, "name"), "tyto");
        const char *summed = test_format(
            "%lld;%s;%s;;%lld;%lld;%d;;;tyto;%s;%s;%s;%s;%s;%s", number_field(r, "exponent"),
            string_field(r, "worktype"), factors_of(r), number_field(r, "bitlo"),
            number_field(r, "bithi"), json_is_true(json_object_get(r, "rangecomplete")),
            string_field(program, "version"), string_field(program, "kernel"),
            string_field(program, "details"), string_field(os, "os"),
            string_field(os, "architecture"), string_field(r, "timestamp"));
        assert_string_equal(
            string_field(json_object_get(r, "checksum"), "checksum"),
            test_format("%08lX", crc32(0, (const Bytef *)summed, (uInt)strlen(summed))));
        summary = test_format("%s%lld-%lld %s %s; ", summary, number_field(r, "bitlo"),
                              number_field(r, "bithi"), string_field(r, "status"), factors_of(r));
    }
    return summary;
}

static void tf_prints_and_records_its_results(void **state)
{
    (void)state;
    const char *dir = test_folder();
    test_outcome outcome = test_run(dir, ARGS("tf", "M100043", "--bits", "18:25"));
    assert_int_equal(outcome.status, 0);
    assert_string_equal(outcome.out, "M100043 has a factor: 9604129\n");
    assert_string_equal(test_run(dir, ARGS("-tf", "100043", "24", "25")).out,
                        "no factor for M100043 from 2^24 to 2^25\n");
    assert_string_equal(summary_of(file_in(dir, "results.txt")), "18-25 F 9604129; 24-25 NF ; ");
    assert_int_equal(count_files(dir, ".", ".ckp") + count_files(dir, ".", ".tf"), 0);
    outcome = test_run(NULL, ARGS("tf", "100043", "--bits=22:30", "--stages", "--json"));
    assert_string_equal(summary_of(outcome.out), "22-23 NF ; 23-24 F 9604129; ");
}

static void bad_requests_name_their_cause(void **state)
{
    (void)state;
    static const char *const bad[][3] = {
        {"997", "1:20", "from 1000"},        {"1001", "1:20", "composite"},
        {"4294967311", "1:20", "too large"}, {"1009", "20:20", "empty"},
        {"1009", "90:96", "95 bits"},        {"1009", "60", "LO:HI"},
        {"1009", "6x:70", "'6x'"},           {"1009", "60:70:80", "'70:80'"},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        test_outcome outcome = test_run(NULL, ARGS("tf", bad[i][0], "--bits", bad[i][1]));
        assert_int_equal(outcome.status, 2);
        assert_contains(outcome.err, bad[i][2]);
    }
    assert_contains(test_run(NULL, ARGS("-tf", "1009", "60")).err, "two numbers of bits");
    const char *dir = folder_with("worktodo.txt", "Factor=1009,60\n");
    assert_contains(test_run(dir, ARGS("work")).err, "two numbers of bits");
    put_file(dir, "mfaktc.ini", "\nStopAfterFactor=3\n");
    assert_contains(test_run(dir, ARGS("work")).err, "mfaktc.ini line 2");
}

static void mfaktcs_folder_runs_with_its_settings(void **state)
{
    (void)state;
    const char *dir = folder_with("mfaktc.ini", "\xef\xbb\xbf# Stages=0\r\n stages = 1 \r\n"
                                                "StopAfterFactor=0\r\nV5UserID=a \"b\"\r\n"
                                                "ComputerID=attic\r\nGPUSieveSize=2047\r\n");
    put_file(dir, "worktodo.txt", "factor = " AID_1 ", 100043, 1, 19 // mine\r\n");
    put_file(dir, "worktodo.add",
             "\xef\xbb\xbf"
             "Factor=N/A,3321928703,39,40");
    test_outcome outcome = test_run(dir, ARGS("-d", "0", "--autoprimenet"));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "Ignoring the sieve settings");
    assert_string_equal(outcome.out, file_in(dir, "results.json.txt"));
    assert_string_equal(summary_of(outcome.out), "1-18 F 200087; 18-19 NF ; 39-40 NF ; ");
    const json_t *second = json_array_get(json_lines(outcome.out), 1);
    assert_string_equal(string_field(second, "aid"), AID_1);
    assert_string_equal(string_field(second, "user"), "a \"b\"");
    assert_string_equal(string_field(second, "computer"), "attic");
    assert_string_equal(string_field(second, "format"), "mfaktc");
    assert_string_equal(file_in(dir, "worktodo.txt"), "");
    assert_false(exists_in(dir, "worktodo.add"));
}

static void a_line_shows_in_status_and_survives_a_stop(void **state)
{
    (void)state;
    const char *lines = "Factor=136279879,75,76\nFactor=N/A,136279879,60,61\n";
    const char *dir = folder_with("worktodo.txt", lines);
    test_process process = test_spawn(dir, ARGS("work", "--device", "0"));
    await_text(dir, "tyto-data/TF-136279879.live", "\"bits_high\":76");
    const char *listed = "";
    while (!strstr(listed, "running") && test_is_running(&process))
        listed = test_run(dir, ARGS("status")).out;
    test_signal(&process, SIGINT);
    assert_int_equal(test_finish(&process).status, 0);
    assert_contains(listed, "line 1: running TF M136279879 from 2^75 to 2^76");
    assert_contains(listed, "line 2: queued TF M136279879 from 2^60 to 2^61");
    assert_string_equal(file_in(dir, "worktodo.txt"), lines);
    assert_contains(file_in(dir, "M136279879_75-76.tf"), "tyto-1: ");

    json_t *status = json_array_get(json_lines(test_run(dir, ARGS("status", "--json")).out), 0);
    json_t *first = json_array_get(json_object_get(status, "queue"), 0);
    json_t *second = json_array_get(json_object_get(status, "queue"), 1);
    assert_int_equal(number_field(second, "bithi"), 61);
    assert_true(json_real_value(json_object_get(first, "ghz_days_per_day")) > 0);
    assert_true(json_real_value(json_object_get(first, "eta_seconds")) >
                1e4 * json_real_value(json_object_get(second, "eta_seconds")));
}

static void the_self_test_covers_each_size_twice(void **state)
{
    (void)state;
    test_outcome outcome = test_run(NULL, ARGS("-st"));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "166 checks");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tf_prints_and_records_its_results),
        cmocka_unit_test(bad_requests_name_their_cause),
        cmocka_unit_test(mfaktcs_folder_runs_with_its_settings),
        cmocka_unit_test(a_line_shows_in_status_and_survives_a_stop),
        cmocka_unit_test(the_self_test_covers_each_size_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
