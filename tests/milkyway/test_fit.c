/* Fits of stars that were drawn from a known model. A statistical check fails now and then by
 * chance, so the stars' seed is fixed; TYTO_TEST_STARS gives another. */
#include "base/os.h"
#include "milkyway/counts.h"
#include "milkyway/mw_support.h"

#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { STARS = 5000 };

static tyto_error err;
static tyto_mw_model truth;
static tyto_mw_stars stars;

static int make_stars(void **state)
{
    (void)state;
    const char *seed = getenv("TYTO_TEST_STARS");
    truth = model_from(small_model);
    /* In a real wedge, so few stars could hardly tell a stream's tilt from its mirror image. */
    truth.areas[0].nu = (tyto_mw_range){-10, 10, 16};
    stars = simulate_stars(&truth, STARS, seed ? (uint32_t)strtoul(seed, NULL, 10) : 1);
    return 0;
}

static tyto_mw_fit fit_model(const tyto_mw_model *model, uint32_t population, uint32_t generations)
{
    tyto_mw_fit fit;
    tyto_mw_fit_options options = {1, population, generations, generations, NULL};
    tyto_mw *mw = tyto_mw_open(model, &stars, "cpu", NULL, &err);
    assert_ok(mw && tyto_mw_fit_run(mw, &options, &fit, &err), &err);
    tyto_mw_close(mw);
    assert_true(fit.finished);
    return fit;
}

static void known_streams_are_recovered(void **state)
{
    (void)state;
    tyto_mw_model model = truth;
    model.values = random_set(&model, 1);
    tyto_mw_fit fit = fit_model(&model, 6, 3);
    bool swapped = fit.best.at[TYTO_MW_STREAM(0) + TYTO_MW_MU] > 178;
    double squares = 0;
    for (size_t i = 0; i < TYTO_MW_STREAM(2); i++) {
        size_t found = i;
        if (swapped && i >= TYTO_MW_STREAM(0))
            found = i < TYTO_MW_STREAM(1) ? i + TYTO_MW_PER_STREAM : i - TYTO_MW_PER_STREAM;
        double uncertainty = fit.uncertainty.at[found];
        assert_near(fit.best.at[found], truth.values.at[i], 3.5 * uncertainty);
        squares += pow((fit.best.at[found] - truth.values.at[i]) / uncertainty, 2);
    }
    /* Uncertainties that were too wide would pass the test above. */
    print_message("The squares of the 14 errors, in uncertainties, add up to %.1f\n", squares);
    assert_true(squares > 3 && squares < 40);
    double likelihood = reference_likelihood(&truth, &fit.best, &stars);
    assert_near(fit.result.likelihood, likelihood, 1e-11);
    assert_true(likelihood > reference_likelihood(&truth, &truth.values, &stars));
    assert_near(fit.bic, 14 * log(STARS) - 2 * STARS * log(10) * likelihood, 1e-5);

    for (uint32_t streams = 1; streams <= 3; streams += 2) {
        model = truth;
        tyto_mw_model_set_streams(&model, streams);
        assert_true(fit_model(&model, 3, 1).bic > fit.bic);
    }
}

static void bounds_hold(void **state)
{
    (void)state;
    tyto_mw_model model = truth;
    tyto_mw_model_set_streams(&model, 1);
    size_t sigma = TYTO_MW_STREAM(0) + TYTO_MW_SIGMA;
    model.lower.at[TYTO_MW_Q] = model.upper.at[TYTO_MW_Q] = 0.7;
    model.upper.at[sigma] = 1;
    tyto_mw_fit fit = fit_model(&model, 3, 1);
    assert_true(fit.best.at[TYTO_MW_Q] == 0.7 && fit.best.at[sigma] <= 1);
    assert_true(fit.at_bound[sigma] && isnan(fit.uncertainty.at[sigma]));
    assert_true(fit.uncertainty.at[TYTO_MW_WEIGHT] > 0);
    assert_near(fit.bic, 7 * log(STARS) - 2 * STARS * log(10) * fit.result.likelihood, 1e-6);
}

static void refuse(const tyto_mw_model *model, const char *why)
{
    tyto_mw *mw = tyto_mw_open(model, &stars, "cpu", NULL, &err);
    tyto_error refusal = {0};
    tyto_mw_fit fit;
    assert_false(tyto_mw_fit_run(mw, &(tyto_mw_fit_options){1, 2, 1, 1, NULL}, &fit, &refusal));
    assert_contains(refusal.message, why);
    tyto_mw_close(mw);
}

static void a_fit_that_would_mislead_is_refused(void **state)
{
    (void)state;
    tyto_mw_model models[] = {truth, truth, truth, truth};
    models[0].lower.at[TYTO_MW_STREAM(0) + TYTO_MW_SIGMA] = 30;
    refuse(&models[0], "bounds on sigma of stream 1 are 30 and 25");
    const char *file = test_path(test_folder(), "bounds.txt");
    models[0].legacy = true;
    assert_ok(tyto_mw_model_write(file, &models[0], &err) &&
                  tyto_mw_model_read(file, &models[0], &err),
              &err);
    refuse(&models[0], "stream 1, from line 20, are 30 and 25");
    models[1].power_law = true;
    refuse(&models[1], "power law cannot be fitted");
    models[2].wedge++;
    refuse(&models[2], "outside the wedge or inside a cut");
    models[3].areas[1].mu.min = 190;
    refuse(&models[3], "outside the wedge or inside a cut");
}

static void the_report_counts_what_the_model_predicts(void **state)
{
    (void)state;
    static mw_counts counts;
    tyto_mw_result result;
    tyto_mw *mw = tyto_mw_open(&truth, &stars, "cpu", NULL, &err);
    assert_ok(mw && tyto_mw_evaluate(mw, &truth.values, 1, TYTO_MW_REDUCED, &result, &err), &err);
    mw_count(mw, &truth.values, &result, &counts);
    tyto_mw_close(mw);
    double predicted = 0;
    double squares = 0;
    for (int bin = 0; bin < MW_BINS; bin++) {
        predicted += counts.predicted[bin];
        squares += pow(counts.seen[bin] - counts.predicted[bin], 2) / counts.predicted[bin];
    }
    assert_near(predicted, STARS, 0.005 * STARS);
    assert_near(squares / MW_BINS, 1, 0.2);
    assert_int_equal(counts.outside, 0);
}

static const char *work_folder(void)
{
    const char *folder = test_folder();
    assert_ok(tyto_mw_model_write(test_path(folder, "astronomy_parameters.txt"), &truth, &err),
              &err);
    write_stars(test_path(folder, "stars.txt"), &(tyto_mw_stars){stars.at, 1500});
    return folder;
}

#define FIT "milkyway", "fit", "--device", "cpu", "--population", "3", "--generations", "14"
#define OUTPUT "fit-23-streams2-seed1.lua"

static void a_stopped_fit_resumes_to_the_same_answer(void **state)
{
    (void)state;
    const char *folder = work_folder();
    test_outcome whole = test_run(folder, ARGS(FIT, "--json", "--report", "fit.html"));
    assert_int_equal(whole.status, 0);
    assert_contains(test_read(test_path(folder, "fit.html"), NULL), "Convergence");
    assert_false(os_exists(test_path(folder, OUTPUT ".checkpoint")));
    assert_contains(test_run(folder, ARGS(FIT)).err, "holds an earlier fit");
    json_t *root = json_loads(whole.out, 0, NULL);
    double likelihood = 0;
    assert_int_equal(json_unpack(root, "{s{sf}}", "result", "search_likelihood", &likelihood), 0);
    json_decref(root);
    assert_contains(test_run(folder, ARGS("milkyway", "-a", OUTPUT, "--direct")).err,
                    test_format("<search_likelihood> %.15f ", likelihood));

    folder = work_folder();
    test_process process = test_spawn(folder, ARGS(FIT));
    test_await_output(&process, "Generation 1:");
    test_signal(&process, SIGINT);
    assert_contains(test_finish(&process).err, "Stopped after generation");
    assert_contains(test_run(folder, ARGS(FIT, "-e", "2", "-o", OUTPUT)).err,
                    "other stars, bounds");
    test_outcome resumed = test_run(folder, ARGS(FIT, "--json"));
    assert_contains(resumed.err, "Resuming after generation");
    assert_string_equal(resumed.out, whole.out);

    test_write(test_path(folder, "other.checkpoint"), "{\"format\":");
    assert_contains(test_run(folder, ARGS(FIT, "-o", "other")).err, "is damaged");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_streams_are_recovered),
        cmocka_unit_test(bounds_hold),
        cmocka_unit_test(a_fit_that_would_mislead_is_refused),
        cmocka_unit_test(the_report_counts_what_the_model_predicts),
        cmocka_unit_test(a_stopped_fit_resumes_to_the_same_answer),
    };
    return cmocka_run_group_tests(tests, make_stars, NULL);
}
