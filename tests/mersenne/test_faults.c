/* Hardware that errs: the checks must notice, and the answer must still be right. */
#include "mersenne/residue.h"
#include "mersenne/ring/engine.h"
#include "mersenne/run/jacobi.h"
#include "mersenne/trial.h"

#include <string.h>

#define P 4441U
/* Large enough to run on the device's kernels. */
#define DEVICE_P 22679U

typedef void damage(trial *t, const run_view *view);

static void flip_x(trial *t, const run_view *view)
{
    (void)t;
    ring_corrupt(view->ring, view->x, RING_FLIP_BIT);
}

static void zero_x(trial *t, const run_view *view)
{
    (void)t;
    ring_corrupt(view->ring, view->x, RING_ALL_ZEROS);
}

static void flip_d(trial *t, const run_view *view)
{
    (void)t;
    ring_corrupt(view->ring, view->d, RING_FLIP_BIT);
}

static void zero_both(trial *t, const run_view *view)
{
    zero_x(t, view);
    ring_corrupt(view->ring, view->d, RING_ALL_ZEROS);
}

static void flip_and_stop(trial *t, const run_view *view)
{
    flip_x(t, view);
    t->stop = true;
}

static damage *const damages[] = {flip_x, zero_x, flip_d, zero_both};
#define DAMAGE_COUNT (sizeof damages / sizeof *damages)

static trial damaged(tyto_task_kind kind, uint32_t exponent, damage *how, uint32_t at, int times)
{
    trial t = trial_new(kind, exponent);
    t.visit = how;
    t.visit_at = at;
    t.visits = times;
    return t;
}

static void prp_survives_damage_anywhere(void **state)
{
    (void)state;
    trial clean = trial_new(TYTO_PRP, P);
    trial_run(&clean, 0);
    assert_int_equal(clean.result.res64, reference_result(TYTO_PRP, P));
    /* The start, a check, a point of the proof, the last block and the final residue. */
    const uint32_t places[] = {1, 400, 2221, P - 1, P, 1 + (uint32_t)test_random_below(P)};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        for (size_t how = 0; how < DAMAGE_COUNT; how++) {
            trial t = damaged(TYTO_PRP, P, damages[how], places[i], 1);
            trial_run(&t, 0);
            assert_int_equal(t.result.errors, 1);
            assert_string_equal(t.result.res2048, clean.result.res2048);
            assert_null(strstr(t.log, "built again"));
            assert_same_file(t.result.proof_path, clean.result.proof_path);
        }
    }
}

static void damage_on_the_device_is_survived(void **state)
{
    (void)state;
    uint64_t right = reference_interim(TYTO_PRP, DEVICE_P, 777);
    for (size_t how = 0; how < DAMAGE_COUNT; how++) {
        trial t = damaged(TYTO_PRP, DEVICE_P, damages[how], how % 2 ? 777 : 555, 1);
        trial_run(&t, 777);
        assert_int_equal(t.result.errors, 1);
        assert_int_equal(t.result.res64, right);
    }
    trial t = damaged(TYTO_LL, DEVICE_P, zero_x, 555, 1);
    t.task.random_shift = true;
    trial_run(&t, 777);
    assert_int_equal(t.result.errors, 1);
    assert_int_equal(t.result.res64, reference_interim(TYTO_LL, DEVICE_P, 777));
}

static void a_repeat_moves_to_a_longer_transform(void **state)
{
    (void)state;
    trial clean = trial_new(TYTO_PRP, DEVICE_P);
    trial_run(&clean, 600);
    if (clean.result.fft_length == 0)
        skip();
    trial t = damaged(TYTO_PRP, DEVICE_P, flip_x, 555, 2);
    trial_run(&t, 600);
    assert_true(t.result.fft_length > clean.result.fft_length);
    assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, DEVICE_P, 600));
}

static const ring_engine *true_engine;

static bool read_with_roundoff(ring_read *read, mpz_t x, double *roundoff, tyto_error *err)
{
    bool ok = true_engine->read_end(read, x, roundoff, err);
    *roundoff = 0.49;
    return ok;
}

/* Lasts until the ring is opened anew. */
static void raise_roundoff(trial *t, const run_view *view)
{
    (void)t;
    static ring_engine engine;
    true_engine = view->ring->engine;
    engine = *true_engine;
    engine.read_end = read_with_roundoff;
    view->ring->engine = &engine;
}

static void high_roundoff_is_a_failure(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++) {
        tyto_task_kind kind = i ? TYTO_LL : TYTO_PRP;
        trial t = damaged(kind, P, raise_roundoff, 1000, 1);
        trial_run(&t, 0);
        assert_contains(t.log, "round-off reached 0.490");
        assert_int_equal(t.result.errors, 1);
        assert_int_equal(t.result.res64, reference_result(kind, P));
    }
}

static void hardware_that_keeps_failing_stops_the_run(void **state)
{
    (void)state;
    trial t = damaged(TYTO_PRP, P, flip_x, 1100, 1000);
    assert_false(trial_try(&t, 0));
    assert_int_equal(t.err.kind, TYTO_DEVICE_FAULT);
    assert_contains(t.err.message, "hardware");
    t.visits = 0;
    trial_run(&t, 0);
    assert_contains(t.log, "goes on from iteration 800");
    assert_true(t.result.errors > 0);
    assert_int_equal(t.result.res64, reference_result(TYTO_PRP, P));
    assert_int_equal(t.result.proof_power, 3);
}

static void damage_saved_at_a_stop_is_found_after_the_restart(void **state)
{
    (void)state;
    trial t = damaged(TYTO_PRP, P, flip_and_stop, 1234, 1);
    trial_run(&t, 0);
    assert_int_equal(t.result.iteration, 1234);
    assert_false(t.result.checked);
    trial_run(&t, 0);
    assert_contains(t.log, "from iteration 1234");
    assert_contains(t.log, "from iteration 400");
    assert_int_equal(t.result.errors, 1);
    assert_int_equal(t.result.res64, reference_result(TYTO_PRP, P));
    assert_int_equal(t.result.proof_power, 3);
}

/* Makes one of the errors, about half of all, that the Jacobi check can see. */
static void turn_symbol(trial *t, const run_view *view)
{
    uint32_t p = t->task.exponent;
    mpz_t s;
    mpz_t n;
    mpz_t next;
    mpz_inits(n, next, NULL);
    residue_modulus(n, p);
    reference_value(s, TYTO_LL, p, view->iteration);
    do {
        mpz_add_ui(s, s, 1);
        mpz_mul(next, s, s);
        mpz_sub_ui(next, next, 4);
    } while (mpz_jacobi(next, n) != 1);
    residue_rotate(s, view->shift, p);
    ring_set(view->ring, view->x, s);
    mpz_clears(s, n, next, NULL);
}

static void ll_rolls_back_and_keeps_its_shift(void **state)
{
    (void)state;
    trial t = damaged(TYTO_LL, P, turn_symbol, 3000, 1);
    t.task.random_shift = true;
    trial_run(&t, 1000);
    uint32_t shift = t.result.shift;
    trial_run(&t, 0);
    assert_contains(t.log, "Jacobi check failed");
    assert_int_equal(t.result.errors, 1);
    assert_int_equal(t.result.shift, shift);
    assert_int_equal(t.result.res64, reference_result(TYTO_LL, P));
}

static void zeroed_memory_is_never_a_prime(void **state)
{
    (void)state;
    const uint32_t places[] = {100, P - 5, P - 4, P - 3, P - 2};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        trial t = damaged(TYTO_LL, P, zero_x, places[i], 1);
        t.task.random_shift = i % 2;
        trial_run(&t, 0);
        assert_false(t.result.is_prime);
        assert_int_equal(t.result.errors, 1);
        assert_int_equal(t.result.res64, reference_result(TYTO_LL, P));
    }
}

static bool wait_twice(void *context)
{
    return ++*(int *)context <= 2;
}

static void a_stop_does_not_wait_for_the_jacobi_symbol(void **state)
{
    (void)state;
    mpz_t s;
    mpz_init(s);
    mpz_ui_pow_ui(s, 3, 2000000);
    int asked = 0;
    int symbol = 0;
    tyto_error err = {0};
    assert_false(jacobi_of_step(s, 3321937, wait_twice, &asked, &symbol, &err));
    assert_int_equal(err.kind, TYTO_OK);
    mpz_clear(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stop_does_not_wait_for_the_jacobi_symbol),
        cmocka_unit_test(prp_survives_damage_anywhere),
        cmocka_unit_test(damage_on_the_device_is_survived),
        cmocka_unit_test(a_repeat_moves_to_a_longer_transform),
        cmocka_unit_test(high_roundoff_is_a_failure),
        cmocka_unit_test(hardware_that_keeps_failing_stops_the_run),
        cmocka_unit_test(damage_saved_at_a_stop_is_found_after_the_restart),
        cmocka_unit_test(ll_rolls_back_and_keeps_its_shift),
        cmocka_unit_test(zeroed_memory_is_never_a_prime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
