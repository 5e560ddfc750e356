/* Times the saving of residues, and the building and checking of a proof, on random residues:
 *
 *     TYTO_TEST_PROOF=EXPONENT,POWER build/tests/test_mersenne_proof_cost
 *
 * Such a proof does not hold, but finding that out is the same work. Only the first few residues
 * are written; the others are hard links to them, so all are read from the system's cache. */
#include "base/lines.h"
#include "base/os.h"
#include "mersenne/proof/points.h"
#include "mersenne/proof/proof.h"
#include "mersenne/run/queue.h"
#include "mersenne/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#define WRITTEN 7
#define SQUARINGS_BETWEEN 2000

typedef struct saving {
    queue_item item;
    ring_read *read;
    uint32_t iteration;
    double seconds;
    tyto_error err;
} saving;

static void save_residue(void *store, queue_item *item)
{
    saving *s = (saving *)item;
    mpz_t x;
    mpz_init(x);
    if (ring_read_end(s->read, x, NULL, &s->err)) {
        double began = os_now();
        proof_store_write(store, s->iteration, x, &s->err);
        s->seconds = os_now() - began;
    }
    mpz_clear(x);
}

/* The seconds that the device takes for some squarings, with residues saved between them if there
 * is a store. */
static double time_squarings(driver *d, ring_value *v, proof_store *store)
{
    tyto_error err = {0};
    saving savings[WRITTEN] = {0};
    queue *q = queue_start(save_residue, store, &err);
    assert_ok(q && ring_wait(d->ring, &err), &err);
    double began = os_now();
    for (uint32_t i = 0, k = 0; i < WRITTEN; i++) {
        if (store) {
            savings[i].iteration = k = proof_store_next(store, k);
            savings[i].read = ring_read_begin(d->ring, v, &err);
            assert_ok(savings[i].read, &err);
            queue_add(q, &savings[i].item);
        }
        assert_true(driver_square(d, v, SQUARINGS_BETWEEN));
    }
    assert_ok(ring_wait(d->ring, &err), &err);
    double seconds = os_now() - began;
    while (queue_length(q) > 0)
        (void)queue_take(q, 1);
    queue_finish(q);
    for (int i = 0; i < WRITTEN; i++)
        assert_ok(savings[i].err.kind == TYTO_OK, &savings[i].err);
    if (store)
        print_message("writing a residue: %.1f ms in the background\n",
                      savings[WRITTEN - 1].seconds * 1e3);
    return seconds;
}

static void time_saving(driver *d, proof_store *store, mpz_t last)
{
    tyto_error err = {0};
    ring_value *v = ring_value_new(d->ring, &err);
    assert_ok(v, &err);
    driver_set_small(d, v, 3);
    assert_true(driver_square(d, v, SQUARINGS_BETWEEN));
    double plain = time_squarings(d, v, NULL);
    double each = (time_squarings(d, v, store) - plain) / WRITTEN;
    double whole = plain / (WRITTEN * SQUARINGS_BETWEEN) * d->options.exponent;
    print_message("saving a residue: %.3f ms of the device's time, or %.4f%% of a whole test\n",
                  each * 1e3, 100 * each * proof_point_count(proof_store_power(store)) / whole);
    assert_ok(ring_get(d->ring, v, last, &err), &err);
    ring_value_free(d->ring, v);
}

static void link_residues(const char *dir, uint32_t p, int power)
{
    const char *folder = test_format("%s/%" PRIu32 "/proof", dir, p);
    for (uint32_t i = WRITTEN; i < proof_point_count(power); i++)
        assert_true(
            os_hard_link(test_format("%s/%" PRIu32, folder, proof_point(p, power, 1 + i % WRITTEN)),
                         test_format("%s/%" PRIu32, folder, proof_point(p, power, 1 + i))));
}

static void a_proof_from_random_residues_is_built_and_fails(void **state)
{
    (void)state;
    const char *setting = getenv("TYTO_TEST_PROOF");
    char *rest = test_format("%s", setting ? setting : "4441,4");
    uint32_t p = (uint32_t)strtoul(cut_field(&rest, ','), NULL, 10);
    int power = rest ? (int)strtol(rest, NULL, 10) : proof_default_power(p);
    assert_in_range(power, 3, proof_highest_power(p));

    trial t = trial_new(TYTO_PRP, p);
    driver d = {.options = {.exponent = p,
                            .device = t.options.device,
                            .values = power + 1,
                            .factors = SCRATCH_FACTORS}};
    proof_store *store = proof_store_open(t.options.dir, p, power, &t.err);
    known_factors none;
    assert_ok(store && driver_open(&d, &t.err) && factors_parse(&none, NULL, ',', p, &t.err),
              &t.err);
    print_message("M%" PRIu32 ", power %d, on %s\n", p, power, ring_describe(d.ring)->description);
    mpz_t last;
    mpz_init(last);
    time_saving(&d, store, last);
    link_residues(t.options.dir, p, power);

    const char *path = trial_path(&t, "random.proof");
    double began = os_now();
    assert_ok(proof_build(&d, store, last, &none, path, &t.err) == PROOF_GOOD, &t.err);
    double built = os_now();
    proof_reader reader;
    assert_ok(proof_reader_open(&reader, path, &t.err), &t.err);
    assert_ok(proof_check(&d, &reader, last, &t.err) == PROOF_BAD, &t.err);
    print_message("building: %.1f s; checking: %.1f s\n", built - began, os_now() - built);

    proof_reader_close(&reader);
    mpz_clear(last);
    factors_clear(&none);
    proof_store_close(store);
    driver_close(&d);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_proof_from_random_residues_is_built_and_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
