/* Runs that tune themselves, and stops that come while the ring is being opened. */
#include "base/os.h"
#include "mersenne/ring/engine.h"
#include "mersenne/trial.h"

#include <stdatomic.h>

#define P 4441U

static double tuned_for;
static atomic_bool is_held;
static atomic_int held_opens;

static ring *open_and_note(const ring_options *options, tyto_error *err)
{
    tuned_for += options->tuning.seconds;
    return trial_open_gmp(options, err);
}

/* Stands for a slow compiler. */
static void hold(void)
{
    held_opens++;
    for (int i = 0; is_held && i < 1000; i++)
        os_sleep(0.01);
    held_opens--;
}

static ring *open_when_let(const ring_options *options, tyto_error *err)
{
    hold();
    return trial_open_gmp(options, err);
}

static ring *open_slowly_to_tune(const ring_options *options, tyto_error *err)
{
    return (options->tuning.seconds > 0 ? open_when_let : trial_open_gmp)(options, err);
}

static void run_while_held(trial *t)
{
    is_held = true;
    trial_run(t, 0);
    assert_int_equal(held_opens, 1);
    assert_false(t->result.finished);
    is_held = false;
    while (held_opens > 0)
        os_sleep(0.01);
}

static void tuning_happens_once_and_changes_no_result(void **state)
{
    (void)state;
    trial plain = trial_new(TYTO_PRP, P);
    trial_run(&plain, 0);
    trial t = trial_new(TYTO_PRP, P);
    t.open = open_and_note;
    t.tuning_seconds = 7;
    trial_run(&t, 0);
    assert_true(tuned_for == 7);
    assert_int_equal(t.result.errors, 0);
    assert_int_equal(t.result.res64, reference_result(TYTO_PRP, P));
    assert_same_file(t.result.proof_path, plain.result.proof_path);
}

static void a_stop_does_not_wait_for_the_ring(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, P);
    for (uint32_t done = 0; done <= 500; done += 500) {
        t.open = open_when_let;
        t.stop = true;
        run_while_held(&t);
        assert_int_equal(t.result.iteration, done);
        assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, P, done));
        t.open = NULL;
        t.stop = false;
        trial_run(&t, 500);
        assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, P, done + 500));
    }
}

static void a_stop_during_tuning_keeps_the_checked_state(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, P);
    t.open = open_slowly_to_tune;
    t.tuning_seconds = 7;
    t.stop_on = "faster kernels";
    run_while_held(&t);
    assert_true(t.result.iteration > 0);
    assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, P, t.result.iteration));
    t.tuning_seconds = 0;
    t.stop_on = NULL;
    t.stop = false;
    trial_run(&t, 0);
    assert_int_equal(t.result.res64, reference_result(TYTO_PRP, P));
}

static const ring_engine *plain_engine;

static void square_when_let(ring *r, ring_value *v, uint32_t count, uint32_t *shift)
{
    if (shift && count > 1)
        hold();
    plain_engine->square(r, v, count, shift);
}

static ring *open_with_slow_lucas(const ring_options *options, tyto_error *err)
{
    static ring_engine engine;
    ring *r = trial_open_gmp(options, err);
    plain_engine = r->engine;
    engine = *r->engine;
    engine.square = square_when_let;
    r->engine = &engine;
    return r;
}

static void a_stop_does_not_wait_for_the_lucas_kernel(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_LL, P);
    t.open = open_with_slow_lucas;
    t.stop = true;
    run_while_held(&t);
    trial_run(&t, 0);
    assert_int_equal(t.result.res64, reference_result(TYTO_LL, P));
}

static ring *open_slowly_if_longer(const ring_options *options, tyto_error *err)
{
    ring *r = (options->min_length > 0 ? open_when_let : trial_open_gmp)(options, err);
    r->info.length = 256;
    return r;
}

static void flip_a_bit(trial *t, const run_view *view)
{
    (void)t;
    ring_corrupt(view->ring, view->x, RING_FLIP_BIT);
}

static void a_stop_does_not_wait_for_a_safer_transform(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, P);
    t.open = open_slowly_if_longer;
    t.visit = flip_a_bit;
    t.visit_at = 1000;
    t.visits = 2;
    t.stop_on = "safer transform";
    run_while_held(&t);
    assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, P, t.result.iteration));
    t.visits = 0;
    trial_run(&t, 0);
    assert_int_equal(t.result.res64, reference_result(TYTO_PRP, P));
}

static void a_stop_does_not_wait_for_the_ring_of_a_proof(void **state)
{
    (void)state;
    trial t = trial_new(TYTO_PRP, 2699);
    t.task.known_factors = "5399";
    trial_run(&t, 0);
    t.open = open_when_let;
    for (int power = 0; power >= TYTO_PROOF_NONE; power--) {
        t.options.proof_power = power;
        t.stop = true;
        run_while_held(&t);
        assert_int_equal(t.result.res64, reference_interim(TYTO_PRP, 2699, 2699));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_happens_once_and_changes_no_result),
        cmocka_unit_test(a_stop_does_not_wait_for_the_ring),
        cmocka_unit_test(a_stop_during_tuning_keeps_the_checked_state),
        cmocka_unit_test(a_stop_does_not_wait_for_the_lucas_kernel),
        cmocka_unit_test(a_stop_does_not_wait_for_a_safer_transform),
        cmocka_unit_test(a_stop_does_not_wait_for_the_ring_of_a_proof),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
