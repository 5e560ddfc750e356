#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool fail(tyto_error *err, tyto_error_kind kind, const char *format, ...)
{
    if (err->kind == TYTO_OK) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(err->message, sizeof err->message, format, arguments);
        va_end(arguments);
        err->kind = kind;
    }
    return false;
}
