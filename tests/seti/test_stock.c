/* Real workunits against the stock program's results. */
#include "seti/exact/spectra.h"
#include "seti/files/fields.h"
#include "seti/files/workunit.h"
#include "seti/search.h"
#include "seti/synthetic.h"

#include <math.h>
#include <stdlib.h>

static const char *shared_file(const char *name, const char *ending)
{
    return test_shared(test_format("seti/workunits/%s.%s", name, ending));
}

/* Record by record in order, and a hundred times closer than the validator asks. */
static void assert_same_records(const tyto_seti_result *ours, const tyto_seti_result *stock)
{
    assert_int_equal(tyto_seti_compare(ours, stock, NULL, NULL), TYTO_SETI_STRONG);
    assert_int_equal(ours->count, stock->count);
    assert_int_equal(ours->overflow, stock->overflow);
    for (size_t i = 0; i < stock->count; i++) {
        const tyto_seti_signal *a = &ours->signals[i];
        const tyto_seti_signal *b = &stock->signals[i];
        assert_string_equal(tyto_seti_signal_name(a), tyto_seti_signal_name(b));
        for (const seti_field *f = seti_fields; f->name; f++) {
            double x = seti_field_get(f, a);
            double y = seti_field_get(f, b);
            if (fabs(x - y) > fabs(y) * (fabs(y) > 1e6 ? 1e-13 : 1e-4))
                fail_msg("record %zu: %s is %.14g, not %.14g", i + 1, f->name, x, y);
        }
        /* Rounding to single precision hides the last bits, in which hosts may differ. */
        assert_true(fabs(a->peak_power - seti_single(a->peak_power)) <= 1e-13 * a->peak_power);
        assert_int_equal(a->pot_length, b->pot_length);
        for (uint32_t k = 0; k < a->pot_length; k++)
            assert_in_range(abs(a->pot[k] - b->pot[k]), 0, 1);
    }
}

static void matches_stock(void **state)
{
    tyto_seti_result stock = read_result(shared_file(*state, "result"));
    tyto_seti_result ours = read_result(search_file(shared_file(*state, "wu"), NULL));
    assert_same_records(&ours, &stock);
}

static void load(const char *name, seti_workunit *unit, seti_problem *problem)
{
    tyto_error err = {0};
    assert_ok(seti_workunit_read(shared_file(name, "wu"), unit, &err) &&
                  seti_trials_list(&unit->setup, &problem->trials, &err),
              &err);
    test_keep((char *)problem->trials.pairs);
    problem->setup = &unit->setup;
    problem->samples = unit->samples;
}

static void keep_named_pairs(seti_trials *trials, const tyto_seti_result *stock)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < trials->count; i++) {
        seti_pair p = trials->pairs[i];
        bool named = false;
        for (size_t k = 0; k < stock->count; k++)
            named |= stock->signals[k].fft_len == 1 << p.bits &&
                     fabs(stock->signals[k].chirp_rate - p.step * trials->rate_step) < 1e-9;
        if (named)
            trials->pairs[kept++] = p;
    }
    trials->count = kept;
}

/* Only rates this high show a phase that lacks precision, or a frequency that wraps. */
static void matches_at_the_pairs_that_stock_names(void **state)
{
    tyto_seti_result stock = read_result(shared_file(*state, "result"));
    seti_workunit unit = {0};
    seti_problem problem = {0};
    load(*state, &unit, &problem);
    keep_named_pairs(&problem.trials, &stock);
    tyto_error err = {0};
    seti_plan plan;
    seti_findings found;
    seti_screen *screen = NULL;
    seti_device *device = seti_device_open(search_device(), 0, &err);
    assert_ok(device && seti_smooth(&unit.setup, unit.samples, &err) &&
                  seti_choose_plan(device, &plan, &err) &&
                  seti_findings_start(&found, &unit.setup, &err) &&
                  (screen = seti_screen_new(device, &problem, &plan, &err)) &&
                  seti_search(screen, &problem, &found, NULL, &err),
              &err);
    tyto_seti_result ours = seti_findings_finish(&found);
    assert_same_records(&ours, &stock);
    tyto_seti_result_free(&ours);
    seti_screen_free(screen);
    seti_device_close(device);
    seti_workunit_free(&unit);
}

static void the_lists_of_pairs_have_stocks_sizes(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t pairs, gaussians, pulses, triplets;
    } cases[] = {{"full/arecibo_mid_a", 193473, 98802, 12348, 24688},
                 {"full/arecibo_vlar_a", 145989, 0, 47867, 64843},
                 {"full/gbt_a", 92121, 0, 20689, 33033},
                 {"medium/PG0395", 10213, 5480, 684, 1368},
                 {"medium/PG1327", 12639, 0, 122, 122}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        seti_workunit unit = {0};
        seti_problem problem = {0};
        load(cases[i].name, &unit, &problem);
        const seti_trials *t = &problem.trials;
        uint32_t counts[3] = {0};
        for (uint32_t k = 0; k < t->count; k++) {
            counts[0] += t->lengths[t->pairs[k].bits].gaussians;
            counts[1] += t->pairs[k].pulses;
            counts[2] += t->lengths[t->pairs[k].bits].triplets;
        }
        assert_int_equal(t->count, cases[i].pairs);
        assert_int_equal(counts[0], cases[i].gaussians);
        assert_int_equal(counts[1], cases[i].pulses);
        assert_int_equal(counts[2], cases[i].triplets);
        seti_workunit_free(&unit);
    }
}

#define WORKUNIT(name)                            \
    {                                             \
        name, matches_stock, NULL, NULL, (char[]) \
        {                                         \
            name                                  \
        }                                         \
    }
#define NAMED_PAIRS(name)                                                 \
    {                                                                     \
        name, matches_at_the_pairs_that_stock_names, NULL, NULL, (char[]) \
        {                                                                 \
            name                                                          \
        }                                                                 \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_lists_of_pairs_have_stocks_sizes),
        NAMED_PAIRS("full/arecibo_mid_a"),
        NAMED_PAIRS("full/arecibo_mid_b"),
        NAMED_PAIRS("full/arecibo_vlar_a"),
        NAMED_PAIRS("full/arecibo_vlar_b"),
        NAMED_PAIRS("full/gbt_a"),
        NAMED_PAIRS("full/gbt_b"),
        NAMED_PAIRS("full/gbt_c"),
        WORKUNIT("ci/ci_quiet"),
        WORKUNIT("ci/ci_overflow"),
        WORKUNIT("ci/ci_mid"),
        WORKUNIT("ci/ci_shorty"),
        WORKUNIT("ci/ci_vlar"),
        WORKUNIT("ci/ci_gbt"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
