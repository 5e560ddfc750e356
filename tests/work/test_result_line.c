#include "mersenne/work/result_line.h"
#include "work/work_support.h"

#include <string.h>

static json_t *format(const tyto_task *task, const tyto_task_result *result,
                      const tyto_report *report)
{
    tyto_error err = {0};
    char *line = tyto_result_line(task, result, report, &err);
    assert_ok(line, &err);
    return json_array_get(json_lines(test_format("%s\n", test_keep(line))), 0);
}

static void has_every_field_of_prplls_own_lines(void **state)
{
    (void)state;
    json_t *samples =
        json_lines(test_read(test_shared("mersenne/samples/prpll-results.txt"), NULL));
    assert_int_equal(json_array_size(samples), 3);
    for (size_t i = 0; i < json_array_size(samples); i++) {
        json_t *theirs = json_array_get(samples, i);
        work_line line;
        tyto_task_result result;
        assert_true(result_line_parse(test_keep(json_dumps(theirs, 0)), &line, &result));
        json_t *ours =
            format(&line.task, &result, &(tyto_report){.user = "sample", .aid = line.aid});
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach(theirs, key, value)
        {
            assert_non_null(json_object_get(ours, key));
            if (!strstr("program timestamp fft-type", key) &&
                !json_equal(value, json_object_get(ours, key)))
                fail_msg("line %zu differs in %s", i + 1, key);
        }
        assert_int_equal(strlen(string_field(ours, "timestamp")), strlen("2027-01-02 09:25:06"));
    }
}

static void names_tyto_and_the_format_only_when_asked(void **state)
{
    (void)state;
    tyto_task task = {.kind = TYTO_LL, .exponent = 11};
    tyto_task_result result = {.finished = true, .res64 = 1736, .shift = 7, .fft_type = "GMP"};
    json_t *plain = format(&task, &result, &(tyto_report){.user = ""});
    assert_null(strstr(test_keep(json_dumps(plain, 0)), "prpll"));
    assert_null(json_object_get(plain, "user"));
    assert_string_equal(string_field(plain, "res64"), "00000000000006c8");
    assert_int_equal(number_field(plain, "shift-count"), 7);
    json_t *named = format(&task, &result, &(tyto_report){.name_format = true});
    assert_string_equal(string_field(named, "format"), "prpll");
    assert_string_equal(string_field(json_object_get(named, "program"), "name"), "tyto");
    assert_string_equal(string_field(json_object_get(named, "program"), "version"), TYTO_VERSION);
}

static void users_text_stays_text(void **state)
{
    (void)state;
    tyto_task task = {.kind = TYTO_PRP, .exponent = 127};
    tyto_task_result result = {.finished = true};
    const char *name = "\xc3\xa9\",\"status\":\"P\"\n\\";
    json_t *line = format(&task, &result, &(tyto_report){.user = name});
    assert_string_equal(string_field(line, "user"), name);
    assert_string_equal(string_field(line, "status"), "C");
    tyto_error err = {0};
    assert_null(tyto_result_line(&task, &result, &(tyto_report){.user = "\xe9"}, &err));
    assert_contains(err.message, "UTF-8");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_every_field_of_prplls_own_lines),
        cmocka_unit_test(names_tyto_and_the_format_only_when_asked),
        cmocka_unit_test(users_text_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
