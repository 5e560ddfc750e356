#include "cli/factoring.h"

#include "base/os.h"
#include "cli/execute.h"

#include <inttypes.h>
#include <jansson.h>
#include <string.h>
#include <tyto/trial.h>

tyto_tf_options factoring_options(const factoring_settings *f)
{
    static const tyto_after_factor by_number[] = {TYTO_FINISH_RANGE, TYTO_FINISH_STAGE,
                                                  TYTO_FINISH_CLASS};
    return (tyto_tf_options){.stages = f->stages,
                             .after_factor = by_number[f->stop_after_factor],
                             .no_checkpoints = f->no_checkpoints,
                             .checkpoint_seconds = (uint32_t)f->checkpoint_seconds};
}

static void print_factors(const tyto_task *task, const char *factors)
{
    while (*factors) {
        size_t length = strcspn(factors, ",");
        printf("M%" PRIu32 " has a factor: %.*s\n", task->exponent, (int)length, factors);
        factors += length + (factors[length] == ',');
    }
}

static int print_pm1_stop(const tyto_task *task, bool json)
{
    if (json)
        return cli_print_json(json_pack("{sI ss sb}", "exponent", (json_int_t)task->exponent,
                                        "worktype", "PM1", "finished", false));
    printf("P-1 of M%" PRIu32 " stopped\n", task->exponent);
    return CLI_OK;
}

int factoring_print_stop(const tyto_task *task, const tyto_task_result *result, bool json)
{
    if (task->kind == TYTO_PM1)
        return print_pm1_stop(task, json);
    if (json)
        return cli_print_json(json_pack("{sI ss sb si si si}", "exponent",
                                        (json_int_t)task->exponent, "worktype", "TF", "finished",
                                        false, "bitlo", (int)task->bits_low, "bithi",
                                        (int)task->bits_high, "classes", (int)result->iteration));
    print_factors(task, result->factors);
    printf("M%" PRIu32 " from 2^%" PRIu32 " to 2^%" PRIu32 " stopped after %" PRIu32 " classes\n",
           task->exponent, task->bits_low, task->bits_high, result->iteration);
    return CLI_OK;
}

static void print_result(const tyto_task *task, const tyto_task_result *result)
{
    print_factors(task, result->factors);
    if (!*result->factors && task->kind == TYTO_PM1)
        printf("no factor for M%" PRIu32 " with B1=%" PRIu32 " and B2=%" PRIu32 "\n",
               task->exponent, result->b1, result->b2);
    else if (!*result->factors)
        printf("no factor for M%" PRIu32 " from 2^%" PRIu32 " to 2^%" PRIu32 "\n", task->exponent,
               task->bits_low, task->bits_high);
}

static const task_printer printer = {factoring_print_stop, print_result};

int factoring_execute(const tyto_task *task, tyto_task_options options, const tyto_report *report,
                      bool json)
{
    os_catch_stop_signals();
    if (task->kind == TYTO_PM1)
        return execute_task(task, options, report, json, &printer, &(tyto_task_result){0});
    for (tyto_task left = *task;;) {
        tyto_task stage = tyto_tf_stage(&left, options.dir, options.tf.stages);
        tyto_task_result result = {0};
        int status = execute_task(&stage, options, report, json, &printer, &result);
        if (!result.finished && left.bits_low > task->bits_low)
            (void)fprintf(stderr, "To go on, give --bits %" PRIu32 ":%" PRIu32 ".\n", left.bits_low,
                          left.bits_high);
        tyto_task rest;
        if (status != CLI_OK || !result.finished ||
            !tyto_tf_rest(&left, &stage, &result, &options.tf, &rest))
            return status;
        left = rest;
    }
}

int factoring_self_test(const char *device, bool json)
{
    tyto_error err = {0};
    uint32_t checks = 0;
    if (!tyto_tf_self_test(device, &checks, &err))
        return cli_fail(&err);
    if (json)
        return cli_print_json(json_pack("{sI}", "passed", (json_int_t)checks));
    printf("Self-test passed: %" PRIu32 " checks with known divisors.\n", checks);
    return CLI_OK;
}
