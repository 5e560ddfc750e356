/* Runs that tune themselves, and stops that come while the ring is being opened. */
#include "base/os.h"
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
static ring *open_when_let(const ring_options *options, tyto_error *err)
{
    held_opens++;
    while (is_held)
        os_sleep(0.01);
    held_opens--;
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tuning_happens_once_and_changes_no_result),
        cmocka_unit_test(a_stop_does_not_wait_for_the_ring),
        cmocka_unit_test(a_stop_during_tuning_keeps_the_checked_state),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
