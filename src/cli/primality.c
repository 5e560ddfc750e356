#include "cli/primality.h"

#include "base/os.h"
#include "cli/execute.h"

#include <inttypes.h>
#include <jansson.h>

void primality_print_verdict(uint32_t exponent, bool cofactor, const char *verdict, uint64_t res64)
{
    printf("%sM%" PRIu32 " is %s: res64 %016" PRIx64 "\n", cofactor ? "The cofactor of " : "",
           exponent, verdict, res64);
}

int primality_print_stop(const tyto_task *task, const tyto_task_result *result, bool json)
{
    char res64[17];
    (void)snprintf(res64, sizeof res64, "%016" PRIx64, result->res64);
    if (json)
        return cli_print_json(
            json_pack("{sI ss sb sI ss sb}", "exponent", (json_int_t)task->exponent, "worktype",
                      task->kind == TYTO_LL ? "LL" : "PRP-3", "finished", false, "iteration",
                      (json_int_t)result->iteration, "res64", res64, "checked", result->checked));
    printf("M%" PRIu32 " stopped at iteration %" PRIu32 ": res64 %s%s\n", task->exponent,
           result->iteration, res64, result->checked ? "" : " (not yet checked)");
    return CLI_OK;
}

static void print_result(const tyto_task *task, const tyto_task_result *result)
{
    const char *prime = task->kind == TYTO_LL ? "prime" : "a probable prime";
    primality_print_verdict(task->exponent, task->known_factors && task->known_factors[0] != '\0',
                            result->is_prime ? prime : "composite", result->res64);
    if (result->proof_power > 0)
        printf("Proof: %s\n", result->proof_path);
}

int primality_execute(const tyto_task *task, tyto_task_options options, const tyto_report *report,
                      bool json)
{
    static const task_printer printer = {primality_print_stop, print_result};
    os_catch_stop_signals();
    return execute_task(task, options, report, json, &printer, &(tyto_task_result){0});
}

int primality_run(const cli_command *command, tyto_task_kind kind, int argc, char **argv)
{
    tyto_task task = {.kind = kind};
    tyto_task_options options = {0};
    tyto_report report = {0};
    uint64_t iterations = 0;
    uint64_t power = 0;
    bool power_given = false;
    bool json = false;
    const char *transform = NULL;
    cli_option table[12] = {
        {"iters", "N", "stop and save after N more iterations", .number = &iterations, .min = 1,
         .max = UINT32_MAX},
        {"dir", "DIR", "the folder for save files and results (default: the current one)",
         .string = &options.dir},
        CLI_DEVICE_OPTION(&options.device),
        CLI_TRANSFORM_OPTION(&transform),
        CLI_GENTLE_OPTION(&options.gentle),
        {"user", "NAME", "the PrimeNet user to name in the result", .string = &report.user},
        {"json", NULL, "print the result as JSON", .flag = &json},
    };
    cli_option *more = table;
    while (more->name)
        more++;
    if (kind == TYTO_LL) {
        more[0] = (cli_option){"shift", NULL, "start from a random shift, as a double check should",
                               .flag = &task.random_shift};
    } else {
        more[0] = (cli_option){"proof",
                               "POWER",
                               "the proof's power, 0 for none (default: by exponent and free disk)",
                               .number = &power,
                               .max = TYTO_MAX_PROOF_POWER,
                               .given = &power_given};
        more[1] =
            (cli_option){"factors", "F1,F2", "test the cofactor that these known factors leave",
                         .string = &task.known_factors};
        more[2] = (cli_option){"proof-dir", "DIR",
                               "the folder for the proof's residues (default: as --dir)",
                               .string = &options.proof_dir};
    }
    cli_operands operands = {.min = 1, .max = 1};
    int status = CLI_OK;
    if (!cli_parse(command, table, argc, argv, &operands, &status))
        return status;
    tyto_error err = {0};
    if (!tyto_parse_exponent(operands.values[0], &task.exponent, &err) ||
        !tyto_parse_transform(transform, &options.transform, &err))
        return cli_fail(&err);
    options.iterations = (uint32_t)iterations;
    options.proof_power = power_given && power == 0 ? TYTO_PROOF_NONE : (int)power;
    return primality_execute(&task, options, &report, json);
}
