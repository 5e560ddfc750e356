#include "base/text.h"

#include <tyto/mersenne.h>

bool tyto_parse_transform(const char *string, tyto_transform *transform, tyto_error *err)
{
    *transform = !string                    ? TYTO_TRANSFORM_ANY
                 : text_same(string, "ntt") ? TYTO_TRANSFORM_NTT
                                            : TYTO_TRANSFORM_FP64;
    return *transform != TYTO_TRANSFORM_FP64 || text_same(string, "fp64") ||
           fail(err, TYTO_BAD_INPUT, "There is no transform \"%.64s\": give fp64 or ntt.", string);
}
