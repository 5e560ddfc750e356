#include "mersenne/exponent.h"

#include "base/error.h"

#include <inttypes.h>
#include <string.h>

static uint32_t least_factor(uint32_t n)
{
    for (uint32_t f = 2; f <= n / f; f++)
        if (n % f == 0)
            return f;
    return n;
}

bool exponent_check_within(uint32_t exponent, uint32_t least, uint32_t most, tyto_error *err)
{
    if (exponent < least || exponent > most)
        return fail(err, TYTO_BAD_INPUT,
                    "Exponent %" PRIu32 " is out of range: give a prime from %" PRIu32
                    " to %" PRIu32 ".",
                    exponent, least, most);
    uint32_t factor = least_factor(exponent);
    if (factor != exponent)
        return fail(err, TYTO_BAD_INPUT,
                    "Exponent %" PRIu32 " is composite (%" PRIu32 " x %" PRIu32 "), so 2^%" PRIu32
                    " - 1 is too: give a prime exponent.",
                    exponent, factor, exponent / factor, exponent);
    return true;
}

bool exponent_check(uint32_t exponent, tyto_error *err)
{
    return exponent_check_within(exponent, 2, TYTO_MAX_EXPONENT, err);
}

bool exponent_parse_within(const char *text, uint32_t least, uint32_t most, uint32_t *exponent,
                           tyto_error *err)
{
    const char *digits = text + (text[0] != '\0' && strchr("Mm+-", text[0]));
    if (digits[0] == '\0' || digits[strspn(digits, "0123456789")] != '\0')
        return fail(err, TYTO_BAD_INPUT,
                    "Exponent '%.40s' is not a whole number: give a prime, such as 86243.", text);
    if (text[0] == '-')
        return fail(err, TYTO_BAD_INPUT,
                    "Exponent %.40s is negative: give a prime from %" PRIu32 " to %" PRIu32 ".",
                    text, least, most);
    uint64_t value = 0;
    for (; *digits; digits++) {
        value = value * 10 + (uint64_t)(*digits - '0');
        if (value > most)
            return fail(err, TYTO_BAD_INPUT,
                        "Exponent %.40s is too large: the limit is %" PRIu32 ".", text, most);
    }
    *exponent = (uint32_t)value;
    return exponent_check_within(*exponent, least, most, err);
}

bool tyto_parse_exponent(const char *text, uint32_t *exponent, tyto_error *err)
{
    return exponent_parse_within(text, 2, TYTO_MAX_EXPONENT, exponent, err);
}
