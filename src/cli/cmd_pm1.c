#include "cli/factoring.h"

static int run(const cli_command *command, int argc, char **argv)
{
    tyto_task task = {.kind = TYTO_PM1};
    tyto_task_options options = {0};
    tyto_report report = {0};
    uint64_t b1 = 0;
    uint64_t b2 = 0;
    uint64_t bits = 0;
    uint64_t iterations = 0;
    const char *transform = NULL;
    bool clean = false;
    bool json = false;
    const cli_option table[] = {
        {"b1", "N", "the bound of stage 1 (default: chosen)", .number = &b1, .min = 1,
         .max = TYTO_PM1_MAX_B1},
        {"b2", "N", "the bound of stage 2; at most B1 for none (default: chosen)", .number = &b2,
         .min = 1, .max = TYTO_PM1_MAX_B2},
        {"bits", "N", "how far trial factoring went (default: what is usual for the exponent)",
         .number = &bits, .min = 1, .max = TYTO_TF_MAX_BITS},
        {"factors", "F1,F2", "known factors, which are not reported again",
         .string = &task.known_factors},
        {"iters", "N", "stop and save after about N more squarings and products",
         .number = &iterations, .min = 1, .max = UINT32_MAX},
        {"dir", "DIR", "the folder for save files and results (default: the current one)",
         .string = &options.dir},
        CLI_DEVICE_OPTION(&options.device),
        CLI_TRANSFORM_OPTION(&transform),
        CLI_GENTLE_OPTION(&options.gentle),
        {"user", "NAME", "the PrimeNet user to name in the result", .string = &report.user},
        {"clean", NULL, "remove the save file at the end; larger bounds then start anew",
         .flag = &clean},
        {"json", NULL, "print the result as JSON", .flag = &json},
        {0},
    };
    cli_operands operands = {.min = 1, .max = 1};
    int status = CLI_OK;
    if (!cli_parse(command, table, argc, argv, &operands, &status))
        return status;
    tyto_error err = {0};
    if (!tyto_parse_exponent(operands.values[0], &task.exponent, &err) ||
        !tyto_parse_transform(transform, &options.transform, &err))
        return cli_fail(&err);
    task.b1 = (uint32_t)b1;
    task.b2 = (uint32_t)b2;
    task.factored_bits = (double)bits;
    options.iterations = (uint32_t)iterations;
    report.keep_files = !clean;
    return factoring_execute(&task, options, &report, json);
}

const cli_command cmd_pm1 = {
    .name = "pm1",
    .operands = "EXPONENT",
    .summary = "Search for factors of 2^EXPONENT - 1 with the P-1 method",
    .details = "Ctrl-C saves the search, and the same command goes on. So do larger bounds.\n"
               "Example: tyto pm1 4133 --b1 100 --b2 3000",
    .run = run,
};
