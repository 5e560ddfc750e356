/* What a search may be asked for, what it is worth, and how it is cut into stages. */
#include "base/text.h"
#include "mersenne/exponent.h"
#include "mersenne/trial/checkpoint.h"

#include <inttypes.h>
#include <math.h>
#include <tyto/trial.h>

bool tyto_tf_check(const tyto_task *task, tyto_error *err)
{
    if (!exponent_check_within(task->exponent, TYTO_TF_MIN_EXPONENT, UINT32_MAX, err))
        return false;
    if (task->bits_high > TYTO_TF_MAX_BITS)
        return fail(err, TYTO_BAD_INPUT, "Trial factoring goes up to %d bits, not %" PRIu32 ".",
                    TYTO_TF_MAX_BITS, task->bits_high);
    return task->bits_low < task->bits_high ||
           fail(err, TYTO_BAD_INPUT,
                "The range from %" PRIu32 " to %" PRIu32
                " bits is empty: the second must be the larger, as in 75 to 76.",
                task->bits_low, task->bits_high);
}

static bool parse_bits(const char *string, uint32_t *bits, tyto_error *err)
{
    uint64_t value = 0;
    bool ok = parse_unsigned(string, UINT32_MAX, &value);
    *bits = (uint32_t)value;
    return ok || fail(err, TYTO_BAD_INPUT, "'%.40s' is not a number of bits from 0 to %d.", string,
                      TYTO_TF_MAX_BITS);
}

bool tyto_tf_parse(const char *exponent, const char *bits_low, const char *bits_high,
                   tyto_task *task, tyto_error *err)
{
    *task = (tyto_task){.kind = TYTO_TF};
    return exponent_parse_within(exponent, TYTO_TF_MIN_EXPONENT, UINT32_MAX, &task->exponent,
                                 err) &&
           parse_bits(bits_low, &task->bits_low, err) &&
           parse_bits(bits_high, &task->bits_high, err) && tyto_tf_check(task, err);
}

/* PrimeNet's rates follow the speed of Prime95's code for each size. */
double tyto_tf_credit(const tyto_task *task)
{
    double credit = 0;
    for (int bits = (int)task->bits_low + 1; bits <= (int)task->bits_high; bits++)
        credit += ldexp(bits <= 62 ? 0.011160 : bits <= 64 ? 0.017832 : 0.016968, bits - 48);
    return credit * 1680 / task->exponent;
}

tyto_task tyto_tf_stage(const tyto_task *task, const char *dir, bool stages)
{
    if (tf_checkpoint_exists(dir, task))
        return *task;
    /* The levels below the first candidate are empty, and go with its own. */
    tyto_task level = *task;
    level.bits_high = task->bits_low + 1;
    while (level.bits_high < task->bits_high &&
           ldexp(1, (int)level.bits_high) < 2.0 * task->exponent)
        level.bits_high++;
    return stages || tf_checkpoint_exists(dir, &level) ? level : *task;
}

bool tyto_tf_rest(const tyto_task *task, const tyto_task *stage, const tyto_task_result *result,
                  const tyto_tf_options *options, tyto_task *rest)
{
    *rest = *task;
    rest->bits_low = stage->bits_high;
    return stage->bits_high < task->bits_high &&
           (!*result->factors || options->after_factor == TYTO_FINISH_RANGE);
}
