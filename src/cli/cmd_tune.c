#include "cli/ladder.h"

#include <inttypes.h>
#include <stdio.h>
#include <tyto/bench.h>

static void print_trial(void *context, const char *plan, uint32_t length, double seconds)
{
    (void)context;
    if (seconds > 0)
        printf("%12.2f us %9" PRIu32 " words  %s\n", seconds * 1e6, length, plan);
    else
        printf("%15s %9" PRIu32 " words  %s\n", "does not work", length, plan);
    (void)fflush(stdout);
}

static int run(const cli_command *command, int argc, char **argv)
{
    tyto_bench_options options = {.report = print_trial};
    uint64_t seconds = 120;
    const char *transform = NULL;
    const cli_option table[] = {
        CLI_DEVICE_OPTION(&options.device),
        CLI_TRANSFORM_OPTION(&transform),
        {"seconds", "S", "the most to spend on each exponent (default: 120)", .number = &seconds,
         .min = 1, .max = 86400},
        {0},
    };
    cli_operands operands = {.max = LADDER_MOST};
    int status = CLI_OK;
    if (!cli_parse(command, table, argc, argv, &operands, &status))
        return status;
    options.seconds = (double)seconds;

    /* Each time is stored as it is taken, so signals keep their usual effect. */
    tyto_error err = {0};
    ladder steps;
    if (!ladder_read(&operands, &steps, &err) ||
        !tyto_parse_transform(transform, &options.transform, &err))
        return cli_fail(&err);
    for (int i = 0; i < steps.count; i++) {
        tyto_bench_result winner;
        if (!tyto_tune(steps.exponents[i], &options, &winner, &err))
            return cli_fail(&err);
        printf("M%" PRIu32 " will run on %s%s%s\n", steps.exponents[i], winner.description,
               *winner.plan ? ": " : "", winner.plan);
    }
    return CLI_OK;
}

const cli_command cmd_tune = {
    .name = "tune",
    .operands = "[EXPONENT...]",
    .summary = "Find the fastest kernels for some exponents now",
    .details = "A long test does this by itself. What it finds serves nearby exponents too.\n"
               "Without exponents it takes seven, from 9 to 332 million.\n"
               "Example: tyto tune 136279841",
    .run = run,
};
