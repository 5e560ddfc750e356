/* The disk cache of compiled kernels. */
#define _GNU_SOURCE
#include "base/file.h"
#include "base/os.h"
#include "gpu/cache.h"
#include "support/support.h"

#include <string.h>
#include <utime.h>

static tyto_error err;

static cache_key key_of(const char *a, const char *b)
{
    return cache_make_key(ARGS(a, b));
}

static const char *entry_of(const char *folder, const char *name)
{
    cache_key key = key_of(name, "");
    const char *path = test_format("%s/", folder);
    for (size_t i = 0; i < sizeof key.digest; i++)
        path = test_format("%s%02x", path, key.digest[i]);
    return test_format("%s.kernel", path);
}

static void store(const char *folder, const char *name)
{
    cache_key key = key_of(name, "");
    text binary = {0};
    text_printf(&binary, "%-100s", name);
    cache_store(folder, &key, &binary);
    text_free(&binary);
}

static bool holds(const char *folder, const char *name)
{
    cache_key key = key_of(name, "");
    text binary = {0};
    bool hit = cache_load(folder, &key, &binary);
    if (hit)
        assert_string_equal(binary.data, test_format("%-100s", name));
    text_free(&binary);
    return hit;
}

static void keys_keep_their_parts_apart(void **state)
{
    (void)state;
    cache_key a = key_of("ab", "c");
    cache_key b = key_of("a", "bc");
    assert_memory_not_equal(&a, &b, sizeof a);
}

static void any_damage_is_a_miss(void **state)
{
    (void)state;
    const char *folder = test_path(test_folder(), "new/folder");
    assert_false(holds(folder, "a"));
    store(folder, "a");
    assert_true(holds(folder, "a"));
    assert_ok(file_copy(entry_of(folder, "a"), entry_of(folder, "b"), &err), &err);
    assert_false(holds(folder, "b"));
    for (int round = 0; round < 20; round++) {
        size_t size = 0;
        char *bytes = test_read(entry_of(folder, "a"), &size);
        if (round % 2)
            size = test_random_below(size);
        else
            bytes[test_random_below(size)] ^= (char)(1 << test_random_below(7));
        assert_ok(file_write(entry_of(folder, "a"), bytes, size, &err), &err);
        assert_false(holds(folder, "a"));
        store(folder, "a");
    }
}

static void trimming_keeps_the_recently_used_and_what_is_not_ours(void **state)
{
    (void)state;
    const char *folder = test_folder();
    const char *names[] = {"a", "b", "c", "d"};
    for (time_t i = 0; i < 4; i++) {
        store(folder, names[i]);
        assert_int_equal(utime(entry_of(folder, names[i]), &(struct utimbuf){1000 + i, 1000 + i}),
                         0);
    }
    test_write(test_path(folder, "notes.kernel"), "the user's");
    assert_true(holds(folder, "a"));
    cache_trim(folder, 300);
    assert_true(holds(folder, "a") && holds(folder, "d"));
    assert_false(holds(folder, "b") || holds(folder, "c"));
    cache_trim(folder, 0);
    assert_true(os_exists(test_path(folder, "notes.kernel")));
}

static void a_folder_that_cannot_be_used_is_only_a_miss(void **state)
{
    (void)state;
    const char *file = test_path(test_folder(), "file");
    test_write(file, "");
    const char *folders[] = {NULL, file};
    for (size_t i = 0; i < 2; i++) {
        store(folders[i], "a");
        cache_trim(folders[i], 0);
        assert_false(holds(folders[i], "a"));
    }
}

static void the_folder_follows_the_environment(void **state)
{
    (void)state;
    test_set_variable("TYTO_CACHE_DIR", "/chosen");
    test_set_variable("XDG_CACHE_HOME", "/all");
    assert_string_equal(test_keep(cache_folder()), "/chosen");
    test_set_variable("TYTO_CACHE_DIR", NULL);
    assert_string_equal(test_keep(cache_folder()), "/all/tyto");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_keep_their_parts_apart),
        cmocka_unit_test(any_damage_is_a_miss),
        cmocka_unit_test(trimming_keeps_the_recently_used_and_what_is_not_ours),
        cmocka_unit_test(a_folder_that_cannot_be_used_is_only_a_miss),
        cmocka_unit_test(the_folder_follows_the_environment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
