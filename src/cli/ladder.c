#include "cli/ladder.h"

#include <string.h>

bool ladder_parse(const cli_command *command, const cli_option *table, int argc, char **argv,
                  ladder *steps, int *status)
{
    static const uint32_t usual[] = {9000011,  19999999,  57234283, 77936863,
                                     94607437, 136279841, 332192831};
    cli_operands operands = {.max = LADDER_MOST};
    if (!cli_parse(command, table, argc, argv, &operands, status))
        return false;
    steps->options.seconds = (double)steps->seconds;
    steps->count = operands.count ? operands.count : (int)(sizeof usual / sizeof *usual);
    memcpy(steps->exponents, usual, sizeof usual);
    tyto_error err = {0};
    bool ok = tyto_parse_transform(steps->transform, &steps->options.transform, &err);
    for (int i = 0; ok && i < operands.count; i++)
        ok = tyto_parse_exponent(operands.values[i], &steps->exponents[i], &err);
    if (!ok)
        *status = cli_fail(&err);
    return ok;
}
