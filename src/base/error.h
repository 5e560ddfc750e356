/* Filling a tyto_error. */
#ifndef TYTO_BASE_ERROR_H
#define TYTO_BASE_ERROR_H

#include <stdbool.h>
#include <tyto/error.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Records the failure unless err already holds one, and returns false. */
bool fail(tyto_error *err, tyto_error_kind kind, const char *format, ...) PRINTF_LIKE(3);

#endif
