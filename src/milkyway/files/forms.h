/* The two forms of parameter file. A reader gets a model that holds the defaults, and may change
 * the text. */
#ifndef TYTO_MILKYWAY_FORMS_H
#define TYTO_MILKYWAY_FORMS_H

#include "base/text.h"

#include <tyto/milkyway.h>

typedef struct mw_source {
    const char *path;
    char *text; /* ends with its only zero byte */
    size_t size;
} mw_source;

/* The caller frees source->text, after a failure too. */
bool mw_source_read(mw_source *source, const char *path, size_t limit, tyto_error *err);

bool mw_legacy_read(const mw_source *source, tyto_mw_model *model, tyto_error *err);
void mw_legacy_write(const tyto_mw_model *model, text *out);
bool mw_lua_read(const mw_source *source, tyto_mw_model *model, tyto_error *err);
void mw_lua_write(const tyto_mw_model *model, text *out);

/* The shortest of 15 to 17 digits that reads back as the same number. */
void mw_write_number(text *out, const char *before, double value);

#endif
