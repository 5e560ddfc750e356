#include "cli/ladder.h"

#include <tyto/mersenne.h>

bool ladder_read(const cli_operands *operands, ladder *steps, tyto_error *err)
{
    static const ladder usual = {
        {9000011, 19999999, 57234283, 77936863, 94607437, 136279841, 332192831}, 7};
    *steps = operands->count ? (ladder){.count = operands->count} : usual;
    for (int i = 0; i < operands->count; i++) {
        if (!tyto_parse_exponent(operands->values[i], &steps->exponents[i], err))
            return false;
    }
    return true;
}
