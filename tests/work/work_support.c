#include "work/work_support.h"

#include "base/file.h"
#include "base/os.h"
#include "base/text.h"

#include <gmp.h>
#include <stdlib.h>
#include <string.h>

const char *folder_with(const char *name, const char *contents)
{
    const char *folder = test_folder();
    put_file(folder, name, contents);
    return folder;
}

void put_file(const char *folder, const char *name, const char *contents)
{
    tyto_error err = {0};
    assert_ok(file_write(test_path(folder, name), contents, strlen(contents), &err), &err);
}

bool exists_in(const char *folder, const char *name)
{
    return os_exists(test_path(folder, name));
}

const char *file_in(const char *folder, const char *name)
{
    return exists_in(folder, name) ? test_read(test_path(folder, name), NULL) : "";
}

size_t count_files(const char *folder, const char *subfolder, const char *suffix)
{
    tyto_error err = {0};
    os_names list = {0};
    assert_ok(os_list_folder(test_path(folder, subfolder), &list, &err), &err);
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += text_ends_with(list.names[i], suffix);
    os_names_free(&list);
    return count;
}

size_t count_of(const char *string, const char *part)
{
    size_t count = 0;
    for (const char *at = string; (at = strstr(at, part)); at += strlen(part))
        count++;
    return count;
}

void await_text(const char *folder, const char *name, const char *part)
{
    for (double end = os_now() + 300; !strstr(file_in(folder, name), part); os_sleep(0.02))
        if (os_now() > end)
            fail_msg("%s never held \"%s\"", name, part);
}

void put_cert(const char *folder, uint32_t exponent)
{
    size_t size = (exponent + 7) / 8;
    char *bytes = test_keep(calloc(size, 1));
    bytes[0] = 3;
    tyto_error err = {0};
    const char *path = test_path(folder, test_format("M%lu.cert", (unsigned long)exponent));
    assert_ok(file_write(path, bytes, size, &err), &err);
}

json_t *json_lines(const char *lines)
{
    static json_t *kept;
    if (!kept)
        kept = json_array();
    json_t *parsed = json_array();
    json_array_append_new(kept, parsed);
    while (*lines) {
        size_t length = strcspn(lines, "\n");
        json_t *line = json_loadb(lines, length, JSON_REJECT_DUPLICATES, NULL);
        if (!line || !lines[length])
            fail_msg("not a whole JSON line: %.200s", lines);
        json_array_append_new(parsed, line);
        lines += length + 1;
    }
    return parsed;
}

const char *string_field(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}

long long number_field(const json_t *object, const char *key)
{
    assert_true(json_is_integer(json_object_get(object, key)));
    return json_integer_value(json_object_get(object, key));
}

static const char *reference_res64(bool lucas_lehmer, uint32_t exponent)
{
    mpz_t n;
    mpz_t x;
    mpz_t power;
    mpz_inits(n, x, power, NULL);
    mpz_setbit(n, exponent);
    mpz_sub_ui(n, n, 1);
    mpz_set_ui(x, lucas_lehmer ? 4 : 3);
    for (uint32_t k = 2; lucas_lehmer && k < exponent; k++) {
        mpz_mul(x, x, x);
        mpz_sub_ui(x, x, 2);
        mpz_mod(x, x, n);
    }
    if (!lucas_lehmer) {
        mpz_sub_ui(power, n, 1);
        mpz_powm(x, x, power, n);
    }
    mpz_fdiv_r_2exp(x, x, 64);
    char hex[17];
    gmp_snprintf(hex, sizeof hex, "%016Zx", x);
    mpz_clears(n, x, power, NULL);
    return test_format("%s", hex);
}

json_t *assert_one_result(const json_t *results, const char *worktype, uint32_t exponent)
{
    json_t *found = NULL;
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        if (strcmp(string_field(result, "worktype"), worktype) != 0 ||
            number_field(result, "exponent") != exponent)
            continue;
        if (found)
            fail_msg("%s of M%lu is reported twice", worktype, (unsigned long)exponent);
        found = result;
    }
    if (!found)
        fail_msg("%s of M%lu is not reported", worktype, (unsigned long)exponent);
    if (strcmp(worktype, "Cert") != 0)
        assert_string_equal(string_field(found, "res64"),
                            reference_res64(strcmp(worktype, "LL") == 0, exponent));
    return found;
}
