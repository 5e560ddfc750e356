/* Finding elements in SETI@home's files, which look like XML but are not: attributes are unquoted,
 * and a payload holds raw '<' and '&'. */
#ifndef TYTO_SETI_MARKUP_H
#define TYTO_SETI_MARKUP_H

#include <stdbool.h>
#include <stddef.h>
#include <tyto/error.h>

/* Part of a text that ends with a zero byte. One that was not found has both ends NULL. */
typedef struct span {
    const char *start, *end;
} span;

/* Just past the first tag <name> or <name ...>, in any case; or NULL. */
const char *markup_tag(span within, const char *name);
/* The contents of the first such element that is closed. */
span markup_element(span within, const char *name);
/* The same, and moves the start of `rest` past the contents. */
span markup_next(span *rest, const char *name);
/* False unless the span holds one finite number and white space. */
bool markup_number(span contents, double *value);
span markup_trim(span contents);

/* Fails with a sentence about the file, from a reason that is a clause. */
bool seti_refuse(tyto_error *err, const char *path, const char *what, const tyto_error *reason);

#endif
