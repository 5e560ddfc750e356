/* Running a Lua file that anyone may have written. */
#ifndef TYTO_MILKYWAY_SANDBOX_H
#define TYTO_MILKYWAY_SANDBOX_H

#include "milkyway/files/forms.h"

#include <lua.h>

/* Runs the source, then `read` with `context` as its one argument, a light userdata. The message
 * of any Lua error, from either of them, goes into err after the path. */
bool mw_sandbox_run(const mw_source *source, lua_CFunction read, void *context, tyto_error *err);

#endif
