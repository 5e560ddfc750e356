#include "cli/ladder.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

static int print_json(uint32_t exponent, const tyto_bench_result *r)
{
    json_t *joules = r->joules_per_iteration > 0 ? json_real(r->joules_per_iteration) : NULL;
    return cli_print_json(json_pack("{sI sI sf so* sf ss ss}", "exponent", (json_int_t)exponent,
                                    "fft-length", (json_int_t)r->length, "us-per-iteration",
                                    r->seconds_per_iteration * 1e6, "joules-per-iteration", joules,
                                    "roundoff", r->roundoff, "device", r->description, "plan",
                                    r->plan));
}

static void print_row(uint32_t exponent, const tyto_bench_result *r, bool is_first)
{
    if (is_first)
        printf("%10s %9s %12s %12s %9s  %s\n", "exponent", "words", "us/iteration", "mJ/iteration",
               "round-off", "on");
    char joules[32] = "-";
    if (r->joules_per_iteration > 0)
        (void)snprintf(joules, sizeof joules, "%.2f", r->joules_per_iteration * 1e3);
    printf("%10" PRIu32 " %9" PRIu32 " %12.2f %12s %9.3f  %.*s\n", exponent, r->length,
           r->seconds_per_iteration * 1e6, joules, r->roundoff, (int)strcspn(r->description, ","),
           r->description);
    (void)fflush(stdout);
}

static int run(const cli_command *command, int argc, char **argv)
{
    ladder steps = {.seconds = 2};
    bool json = false;
    const cli_option table[] = {
        CLI_DEVICE_OPTION(&steps.options.device),
        CLI_TRANSFORM_OPTION(&steps.transform),
        CLI_GENTLE_OPTION(&steps.options.gentle),
        {"seconds", "S", "time each exponent for so long (default: 2)", .number = &steps.seconds,
         .min = 1, .max = 86400},
        {"plan", "PLAN", "change the plan, as in threads=128,keep=4 (default: tyto's choice)",
         .string = &steps.options.plan},
        {"json", NULL, "print a line of JSON for each exponent", .flag = &json},
        {0},
    };
    int status = CLI_OK;
    if (!ladder_parse(command, table, argc, argv, &steps, &status))
        return status;

    tyto_error err = {0};
    for (int i = 0; i < steps.count && status == CLI_OK; i++) {
        tyto_bench_result result;
        if (!tyto_bench(steps.exponents[i], &steps.options, &result, &err))
            return cli_fail(&err);
        if (json)
            status = print_json(steps.exponents[i], &result);
        else
            print_row(steps.exponents[i], &result, i == 0);
    }
    return status;
}

const cli_command cmd_bench = {
    .name = "bench",
    .operands = "[EXPONENT...]",
    .summary = "Time PRP iterations",
    .details = "Without exponents it takes seven, from 9 to 332 million.\n"
               "Example: tyto bench 136279841",
    .run = run,
};
