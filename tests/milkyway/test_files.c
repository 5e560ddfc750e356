/* Parameter files, star lists and command lines, as people save them and get them wrong. */
#include "milkyway/mw_support.h"

#include <stdlib.h>
#include <string.h>

static const char *saved(const char *contents)
{
    const char *path = test_path(test_folder(), "input");
    test_write(path, contents);
    return path;
}

static const char *replaced(const char *source, const char *old, const char *with)
{
    assert_contains(source, old);
    const char *at = strstr(source, old);
    return test_format("%.*s%s%s", (int)(at - source), source, with, at + strlen(old));
}

static const char *written(const tyto_mw_model *model)
{
    const char *path = test_path(test_folder(), "output");
    tyto_error err = {0};
    assert_ok(tyto_mw_model_write(path, model, &err), &err);
    return test_read(path, NULL);
}

static const char *legacy_model(void)
{
    tyto_mw_model model = model_from(small_model);
    model.legacy = true;
    return written(&model);
}

static void refuse_model(const char *source, const char *old, const char *with, const char *why)
{
    tyto_mw_model model;
    tyto_error err = {0};
    assert_false(tyto_mw_model_read(saved(replaced(source, old, with)), &model, &err));
    assert_int_equal(err.kind, TYTO_BAD_INPUT);
    assert_contains(err.message, why);
}

static void both_forms_keep_every_digit(void **state)
{
    (void)state;
    for (int legacy = 0; legacy < 2; legacy++) {
        tyto_mw_model model = model_from(small_model);
        tyto_mw_model_set_streams(&model, (uint32_t)test_random_below(TYTO_MW_MAX_STREAMS - 1) + 2);
        model.legacy = legacy;
        model.values = random_set(&model, 0.1);
        model.outer_power = random_between(0, 3);
        model.quadratic[1] = legacy ? 0 : random_between(0, 1);
        model.upper.at[TYTO_MW_Q] += legacy;
        tyto_mw_model back = model_from(written(&model));
        assert_true(back.legacy == model.legacy && back.streams == model.streams);
        assert_true(back.outer_power == model.outer_power &&
                    back.quadratic[1] == model.quadratic[1]);
        for (size_t i = 0; i < TYTO_MW_STREAM(model.streams); i++)
            assert_true(back.values.at[i] == model.values.at[i] &&
                        back.lower.at[i] == model.lower.at[i] &&
                        back.upper.at[i] == model.upper.at[i]);
        assert_string_equal(written(&back), written(&model));
    }
}

static void untidy_parameter_files_read_the_same(void **state)
{
    (void)state;
    const char *legacy = legacy_model();
    const char *untidy =
        replaced(legacy, "wedge: 23\n", "aux_bg_profile: 0\r\n\r\n Wedge :23 # x\r\n");
    tyto_mw_model model =
        model_from(test_format("\xef\xbb\xbfparameters_version: 0.04\n%s", untidy));
    assert_string_equal(written(&model), legacy);
    model = model_from(test_format("\xef\xbb\xbf-- note: computed\r\n%s",
                                   replaced(small_model, "r = 30", "r = math.sqrt(900)")));
    model.legacy = true;
    assert_string_equal(written(&model), legacy);
}

static void a_bad_parameter_is_named_with_its_line(void **state)
{
    (void)state;
    const char *lua = small_model;
    refuse_model(lua, "sigma = 4", "sigma = 0", "line 6: streams[2].sigma must not be 0");
    refuse_model(lua, ", sigma = 4", "", "line 6: streams[2].sigma is missing");
    refuse_model(lua, "0.998", "1.5", "line 3: background.epsilon must be from 0 to 1");
    refuse_model(lua, "q = 0.6", "q = 0.6, innerpower = 2", "line 3: background.innerpower is not");
    refuse_model(lua, "= 24", "= 25", "line 2: convolve must be even");
    refuse_model(lua, "convolve", "Convolve", "line 2: Convolve must be spelt convolve");
    refuse_model(lua, "nu_max = 0.5", "nu_max = -2", "line 12: area[2].nu_min starts a range");
    refuse_model(lua, "r = 14", "r = 0/0", "line 5: streams[1].r must be a finite number");
    refuse_model(lua, "area =", "Area =", "area must be a table");
    refuse_model(lua, "0.6 }", "0.6 }}", "line 3: unexpected symbol");
    const char *legacy = legacy_model();
    refuse_model(legacy, "0.998", "0,998", "line 2: background_weight needs 1 number");
    refuse_model(legacy, "1, 0.6", "1, 0", "line 7: q must not be 0");
    refuse_model(legacy, "0.9, 1.8", "0.9, 0", "line 18: sigma must not be 0");
    refuse_model(legacy, "streams: 2", "streams: 3", "line 33: stream_weight should come here");
    refuse_model(legacy, "coordinates: 0", "coordinates: 1", "line 34: sgr_coordinates must be 0");
    refuse_model(legacy, "230, 64", "230, 63", "line 37: mu must have an even number");
    refuse_model(legacy, "cuts: 1", "cuts: 0", "line 40: \"r_cut\" is more than number_cuts");
    refuse_model(legacy, "cuts: 1", "cuts: 2", "ends at line 42");
    refuse_model(legacy, "0, 1, 0, 0", "0, 1, 1, 0", "sets 15 optimize flags");
}

static void lua_gets_no_system_and_limited_time_and_memory(void **state)
{
    (void)state;
    for (const char *const *name = ARGS("io", "os", "require", "dofile", "loadfile", "load",
                                        "debug", "package", "string", "pcall", "setmetatable");
         *name; name++)
        model_from(test_format("assert(%s == nil)\n%s", *name, small_model));
    refuse_model(small_model, "convolve", "while true do end x",
                 "line 2: the file was still running");
    refuse_model(small_model, "convolve", "s = 'x' while true do s = s .. s end x", "16 MiB");
    refuse_model(small_model, "wedge", "\x1bLua", "binary chunk");
}

static void star_lists_read_the_same_in_any_dress(void **state)
{
    (void)state;
    for (const char *const *list =
             ARGS("2\n41.5 72.25 5.5\n200 -3 30\n", "2 41.5 72.25 5.5 200 -3 30",
                  "\357\273\2772\r\n\r\n 41.5\t72.25  5.5 \r\n200\n-3\n3e1",
                  "l,b,r\n41.5,72.25,5.5\n200,-3,30\n",
                  "#Table1\nobjid,R,\"B\",L,note\n7,5.5,72.25,41.5,\"a, b\"\n,,,,\n8,30,-3,200,\n",
                  "Stripe 23\r\n\r\nl;b;r\r\n41,5;72,25;5,5\r\n200;-3;30\r\n",
                  "l\tb\tg\tr\ti\tdistance\n41.5\t72.25\t\t17\t17\t5.5\n200\t-3\t21\t21\t21\t30\n",
                  "l b r\n41.5 72.25 5.5\n200 -3 30\n");
         *list; list++) {
        tyto_mw_stars stars;
        tyto_error err = {0};
        assert_ok(tyto_mw_stars_read(saved(*list), &stars, &err), &err);
        assert_int_equal(stars.count, 2);
        assert_true(stars.at[0].l == 41.5 && stars.at[0].b == 72.25 && stars.at[0].r == 5.5);
        assert_true(stars.at[1].l == 200 && stars.at[1].b == -3 && stars.at[1].r == 30);
        free(stars.at);
    }
}

static void a_bad_star_is_named_with_its_line(void **state)
{
    (void)state;
    static const char *const lists[][2] = {
        {"0\n", "has no stars"},
        {"", "has no stars"},
        {"2\n1 2 3\n\n4 5 0\n", "line 4: the star is at 4 5 0, but the distance"},
        {"1\n1 95 3\n", "line 2: the star is at 1 95 3, but the latitude"},
        {"1\n1 2 nan\n", "line 2"},
        {"2\n1 2\n3 4 5 6\n", "line 2: a star is three numbers"},
        {"3\n1 2 3\n", "count of 3 stars, but lists 1"},
        {"1\n1 2 3\n1 2 3\n", "count of 1 stars, but lists 2"},
        {"99999999999\n", "over the limit"},
        {"l,b,r\n1,2,3\n1,2,\n", "line 3: r must be a number"},
        {"l,b,r\n1,5,2,5,3,5\n", "line 2: there are 6 fields under 3 names"},
        {"l,b,r\n1,2,3\n#N/A,2,3\n", "line 3: l must be a number"},
        {"l,b,r\n1,2,3\n#DIV/0!,2,3\n", "line 3: l must be a number"},
        {"l,b,r,r\n1,2,3,4\n", "two columns have the same name"},
        {"l,b,g,r,i\n1,2,20,20,20\n", "r may be a magnitude"},
        {"ra,dec,r\n1,2,3\n", "columns l, b and r"}};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        tyto_mw_stars stars;
        tyto_error err = {0};
        assert_false(tyto_mw_stars_read(saved(lists[i][0]), &stars, &err));
        assert_contains(err.message, lists[i][1]);
    }
}

/* Runs a command line with the stock file names, for a Lua model of one stream. */
static const char *run_line(const char *line, int status)
{
    const char *folder = test_folder();
    tyto_mw_model model = model_from(small_model);
    tyto_mw_model_set_streams(&model, 1);
    test_write(test_path(folder, "astronomy_parameters.txt"), written(&model));
    test_write(test_path(folder, "stars.txt"), "1\n41.8 72.4 5.6\n");
    test_write(test_path(folder, "far.txt"), "2\n41.8 72.4 5.6\n41.8 72.4 200\n");
    test_write(test_path(folder, "separation_checkpoint"), "left by another run");
    const char *args[40] = {"milkyway"};
    size_t count = 1;
    for (char *word = strtok(test_format("%s", line), " "); word; word = strtok(NULL, " "))
        args[count++] = word;
    test_outcome outcome = test_run(folder, args);
    assert_int_equal(outcome.status, status);
    return outcome.err;
}

#define SET "0.998 0.6 -1 155 14 1.9 0.9 "

static void the_stock_faults_are_not_repeated(void **state)
{
    (void)state;
    const char *plain = strstr(run_line("", 0), "<background_integral>");
    assert_contains(plain, "<search_likelihood> -");
    assert_contains(run_line("-np 8 -p " SET "1.8 --device cpu --platform 0", 0), plain);
    assert_contains(run_line("-p " SET "1.8 0.9", 2), "not a whole number of sets");
    assert_contains(run_line("-np 16 -p " SET "1.8", 2), "-np says 16 numbers, but 8 follow");
    assert_contains(run_line("-p " SET "0 " SET "1.8", 2), "In set 1, sigma of stream 1 is 0");
    assert_contains(run_line("-p " SET "5e-5", 0), "stream 1 is too thin");
    assert_contains(run_line("-p " SET "1.8x", 2), "1.8x");
    assert_contains(run_line("-f -s far.txt", 2), "200 kpc, the distance of the star on line 3");
    assert_contains(run_line("fit -s far.txt", 2), "first the star on line 3,");
    assert_contains(run_line("-o ./stars.txt", 2), "is an input");
    assert_contains(run_line("-o out --report ./out", 2), "is already an output");
    assert_contains(run_line("fit --report missing/fit.html", 2), "folder for missing/fit.html");
    assert_contains(run_line("fit -t", 2), "Unknown option -t;");
    assert_contains(run_line("--device 99", 3), "no device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_forms_keep_every_digit),
        cmocka_unit_test(untidy_parameter_files_read_the_same),
        cmocka_unit_test(a_bad_parameter_is_named_with_its_line),
        cmocka_unit_test(lua_gets_no_system_and_limited_time_and_memory),
        cmocka_unit_test(star_lists_read_the_same_in_any_dress),
        cmocka_unit_test(a_bad_star_is_named_with_its_line),
        cmocka_unit_test(the_stock_faults_are_not_repeated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
