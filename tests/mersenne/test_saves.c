/* Save files: PRPLL's and gpuOwL's, damaged ones, and whose they are. */
#include "base/os.h"
#include "mersenne/files/save_format.h"
#include "mersenne/trial.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

#define P 2203U
#define WORD_BYTES 276

/* A state as another program would store it. */
typedef struct foreign {
    const uint8_t *words;
    uint32_t crc;
    uint64_t res64;
} foreign;

static foreign foreign_state(tyto_task_kind kind, uint32_t k, uint32_t block)
{
    mpz_t value;
    reference_value(value, kind, P, k);
    if (kind == TYTO_PRP) {
        mpz_t n;
        mpz_init(n);
        residue_modulus(n, P);
        mpz_set_ui(value, 1);
        for (uint32_t i = 0; i < k; i += block) {
            mpz_t x;
            reference_value(x, TYTO_PRP, P, i);
            mpz_mul(value, value, x);
            mpz_mod(value, value, n);
            mpz_clear(x);
        }
        mpz_clear(n);
    }
    foreign f = {reference_bytes(value, WORD_BYTES), 0, reference_interim(kind, P, k)};
    f.crc = (uint32_t)crc32(0, f.words, WORD_BYTES);
    mpz_clear(value);
    return f;
}

static void write_foreign(const char *path, const char *header, const foreign *f, bool crc_first)
{
    uint8_t data[512];
    size_t size = (size_t)snprintf((char *)data, 200, "%s\n", header);
    for (int i = 0; crc_first && i < 4; i++)
        data[size++] = (uint8_t)(f->crc >> 8 * i);
    memcpy(data + size, f->words, WORD_BYTES);
    write_bytes(path, data, size + WORD_BYTES);
}

static void write_prpll(const char *path, uint32_t k, uint32_t block)
{
    foreign f = foreign_state(TYTO_PRP, k, block);
    write_foreign(path,
                  test_format("OWL PRP 13 N=1*2^2203-1 k=%" PRIu32 " block=%" PRIu32
                              " res64=%016" PRIx64 " err=0 time=1.500000",
                              k, block, f.res64),
                  &f, true);
}

/* The test must go on from the file, leave it as it was, and pass it over once it is damaged. */
static void assert_imported(tyto_task_kind kind, const char *name, const char *header,
                            const foreign *f, bool crc_first)
{
    trial t = trial_new(kind, P);
    t.task.random_shift = true;
    const char *path = trial_path(&t, name);
    const char *copy = trial_path(&t, "copy");
    write_foreign(path, header, f, crc_first);
    write_foreign(copy, header, f, crc_first);
    trial_run(&t, 0);
    assert_contains(t.log, test_format(", in %s", path));
    assert_true(t.result.is_prime);
    assert_int_equal(t.result.shift, 0);
    assert_int_equal(t.result.errors, kind == TYTO_PRP ? 2 : 0);
    assert_ok(tyto_task_clean(&t.task, &t.options, &t.err), &t.err);
    assert_same_file(path, copy);

    damage_file(path, strlen(header) + 100);
    trial_run(&t, 0);
    assert_contains(t.log, test_format("Passing over %s", path));
    assert_true(t.result.is_prime);
    assert_int_equal(t.result.errors, 0);
}

static void every_prp_format_is_imported(void **state)
{
    (void)state;
    foreign f = foreign_state(TYTO_PRP, 1200, 400);
    const char *fields = test_format("2203 1200 400 %016" PRIx64 " 2", f.res64);
    const char *v13 = test_format("OWL PRP 13 N=1*2^2203-1 k=1200 block=400 res64=%016" PRIx64
                                  " err=2 time=3.250000",
                                  f.res64);
    assert_imported(TYTO_PRP, "2203/2203-000001200.prp", v13, &f, true);
    assert_imported(TYTO_PRP, "2203/2203-unverified.prp", v13, &f, true);
    assert_imported(TYTO_PRP, "2203/2203-000001200.prp",
                    test_format("OWL PRP 12 %s %" PRIu32, fields, f.crc), &f, false);
    assert_imported(TYTO_PRP, "2203/2203.owl",
                    test_format("OWL PRP 11 %s 1000000 1442134 0 0 0", fields), &f, false);
    assert_imported(TYTO_PRP, "2203/2203-old.owl", test_format("OWL PRP 10 %s", fields), &f, false);
}

static void every_ll_format_is_imported(void **state)
{
    (void)state;
    foreign f = foreign_state(TYTO_LL, 700, 0);
    assert_imported(TYTO_LL, "ll-2203/2203-000000700.ll", "OWL LL 13 N=1*2^2203-1 k=700 time=0.5",
                    &f, true);
    assert_imported(TYTO_LL, "2203/2203-000000700.ll",
                    test_format("OWL LL 1 E=2203 k=700 CRC=%" PRIu32, f.crc), &f, false);
    /* The hash is from Python's hashlib.blake2b. */
    assert_imported(TYTO_LL, "2203/2203.ll.owl", "OWL LL 1 2203 700 0 efdf1a0b18318dc0", &f, false);
}

static void an_ll_file_with_a_wrong_value_is_given_up(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_LL, P);
    /* The value 2, which zeroed memory leads to, under a right checksum. */
    foreign f = {(uint8_t[WORD_BYTES]){2}, 0, 0};
    f.crc = (uint32_t)crc32(0, f.words, WORD_BYTES);
    write_foreign(trial_path(&t, "ll-2203/2203-000000700.ll"),
                  "OWL LL 13 N=1*2^2203-1 k=700 time=1", &f, true);
    trial_run(&t, 0);
    assert_contains(t.log, "which fails the Jacobi check");
    assert_true(t.result.is_prime);
}

static void checked_saves_are_prplls_format(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        trial t = trial_new(i ? TYTO_LL : TYTO_PRP, P);
        t.task.random_shift = true;
        trial_run(&t, 600);
        foreign f = foreign_state(t.task.kind, 600, 200);
        size_t size = 0;
        const char *data = test_read(
            trial_path(&t, i ? "ll-2203/2203-000000600.ll" : "2203/2203-000000600.prp"), &size);
        const char *start =
            i ? "OWL LL 13 N=1*2^2203-1 k=600 time="
              : test_format("OWL PRP 13 N=1*2^2203-1 k=600 block=200 res64=%016" PRIx64
                            " err=0 time=",
                            f.res64);
        assert_memory_equal(data, start, strlen(start));
        const char *body = strchr(data, '\n') + 1;
        assert_int_equal(size, body - data + 4 + WORD_BYTES);
        assert_memory_equal(body, &f.crc, 4);
        assert_memory_equal(body + 4, f.words, WORD_BYTES);
    }
}

static void prplls_samples_are_written_back_unchanged(void **state)
{
    (void)state;
    static const char *const names[] = {"900001-000020000.prp", "900001-000020000.ll"};
    for (int i = 0; i < 2; i++) {
        const char *sample = test_shared(test_path("mersenne/samples", names[i]));
        const char *dir = test_folder();
        tyto_error err = {0};
        save s;
        save_init(&s);
        folder *f = folder_open(dir, &err);
        assert_ok(f && save_read(sample, &s, &err) &&
                      save_write(f, names[i], &s, SAVE_SHARED, &err),
                  &err);
        folder_close(f);
        save_clear(&s);
        assert_same_file(test_path(dir, names[i]), sample);
    }
}

static void prplls_samples_are_taken_up(void **state)
{
    (void)state;
    size_t size = 0;
    const char *data = test_read(test_shared("mersenne/samples/900001-000020000.prp"), &size);
    trial t = trial_new(TYTO_PRP, 900001);
    t.with_gmp = true;
    write_bytes(trial_path(&t, "900001/900001-000020000.prp"), data, size);
    t.stop_on = "goes on from iteration 20000";
    trial_run(&t, 1);
    assert_int_equal(t.result.iteration, 20000);
    assert_int_equal(t.result.res64, 0xd59b575beaf968dd);

    data = test_read(test_shared("mersenne/samples/900001-000020000.ll"), &size);
    write_bytes(trial_path(&t, "ll-900001/900001-000020000.ll"), data, size);
    t.task.kind = TYTO_LL;
    trial_run(&t, 10);
    assert_int_equal(t.result.iteration, 20010);
    assert_true(t.result.checked);
    assert_int_equal(t.result.errors, 0);
}

static void damage_at_any_byte_of_a_save_is_harmless(void **state)
{
    (void)state;
    static const char *const names[] = {"2203/2203-000000600.prp", "2203/tyto-unverified.save"};
    for (int round = 0; round < 40; round++) {
        trial t = trial_new(TYTO_PRP, P);
        t.options.proof_power = TYTO_PROOF_NONE;
        trial_run(&t, 600 + round % 2);
        const char *path = trial_path(&t, names[round % 2]);
        size_t size = 0;
        const char *data = test_read(path, &size);
        if (round < 6)
            write_bytes(path, data, test_random_below(size));
        else
            damage_file(path, test_random_below(round < 30 ? 80 : size));
        trial_run(&t, 0);
        assert_contains(t.log, "goes on from");
        assert_true(t.result.is_prime);
    }
}

static void a_wrong_iteration_in_a_header_is_noticed(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, P);
    trial_run(&t, 600);
    const char *path = trial_path(&t, "2203/2203-000000600.prp");
    size_t size = 0;
    char *data = test_read(path, &size);
    strstr(data, "k=600")[2] = '8';
    write_bytes(path, data, size);
    trial_run(&t, 0);
    assert_contains(t.log, "goes on from iteration 400");
    assert_true(t.result.is_prime);
}

static size_t count_files(const char *path, const char *part)
{
    os_names list = {0};
    assert_true(os_list_folder(path, &list, &(tyto_error){0}));
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++)
        count += strstr(list.names[i], part) != NULL;
    os_names_free(&list);
    return count;
}

static void only_tytos_own_files_are_replaced_or_removed(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, P);
    const char *saves = trial_path(&t, "2203");
    const char *theirs = trial_path(&t, "2203/2203-000000200.prp");
    const char *torn = trial_path(&t, "2203/2203-000000400.prp");
    const char *residue = trial_path(&t, "2203/proof/1102");
    write_prpll(theirs, 200, 200);
    write_bytes(torn, "OWL", 3);
    write_bytes(residue, "unchecked", 9);
    for (int i = 0; i < 7; i++)
        trial_run(&t, 200);
    assert_int_equal(count_files(saves, ".prp"), 2 + 3);

    /* PRPLL takes over, and happens to write under a name that was tyto's. */
    const char *replaced = trial_path(&t, "2203/2203-000001600.prp");
    write_prpll(replaced, 1600, 400);
    trial_run(&t, 0);
    assert_true(t.result.is_prime);
    assert_int_equal(t.result.proof_power, 2);

    assert_ok(tyto_task_clean(&t.task, &t.options, &t.err), &t.err);
    assert_contains(test_read(theirs, NULL), "time=1.500000");
    assert_contains(test_read(replaced, NULL), "time=1.500000");
    assert_string_equal(test_read(torn, NULL), "OWL");
    assert_string_equal(test_read(residue, NULL), "unchecked");
    assert_int_equal(count_files(saves, ""), 4);
    assert_int_equal(count_files(trial_path(&t, "2203/proof"), ""), 1);
}

static void a_stop_during_a_load_changes_nothing(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, P);
    write_prpll(trial_path(&t, "2203/2203-000001000.prp"), 1000, 500);
    t.stop = true;
    trial_run(&t, 0);
    assert_int_equal(t.result.iteration, 1000);
    assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, P, 1000));
    assert_int_equal(count_files(trial_path(&t, "2203"), ""), 1);
}

static void stop_here(trial *t, const run_view *view)
{
    (void)view;
    t->stop = true;
}

static void time_in_earlier_runs_brings_on_the_jacobi_check(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_LL, P);
    t.task.random_shift = true;
    t.visit = stop_here;
    t.visit_at = 100;
    t.visits = 1;
    trial_run(&t, 0);
    uint32_t shift = t.result.shift;

    save s;
    save_init(&s);
    folder *f = folder_open(trial_path(&t, "ll-2203"), &t.err);
    assert_ok(f && save_read(trial_path(&t, "ll-2203/tyto-unverified.save"), &s, &t.err), &t.err);
    s.header.seconds = 3600;
    assert_ok(save_write(f, "tyto-unverified.save", &s, SAVE_OWN, &t.err), &t.err);
    folder_close(f);
    save_clear(&s);

    trial_run(&t, 0);
    assert_contains(t.log, "M2203 checked at iteration 101");
    assert_true(os_exists(trial_path(&t, "ll-2203/2203-000000101.ll")));
    assert_true(t.result.is_prime);
    assert_int_equal(t.result.shift, shift);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_prp_format_is_imported),
        cmocka_unit_test(every_ll_format_is_imported),
        cmocka_unit_test(an_ll_file_with_a_wrong_value_is_given_up),
        cmocka_unit_test(checked_saves_are_prplls_format),
        cmocka_unit_test(prplls_samples_are_written_back_unchanged),
        cmocka_unit_test(prplls_samples_are_taken_up),
        cmocka_unit_test(damage_at_any_byte_of_a_save_is_harmless),
        cmocka_unit_test(a_wrong_iteration_in_a_header_is_noticed),
        cmocka_unit_test(only_tytos_own_files_are_replaced_or_removed),
        cmocka_unit_test(time_in_earlier_runs_brings_on_the_jacobi_check),
        cmocka_unit_test(a_stop_during_a_load_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
