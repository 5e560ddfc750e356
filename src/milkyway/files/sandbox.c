/* The script gets arithmetic and little else. Besides files and the system, it is denied whatever
 * could outlast the time limit: pcall (which would catch the limit's error), metatables (whose
 * finalisers run without hooks), and the string and table libraries (whose loops are in C). */
#include "milkyway/files/sandbox.h"

#include "base/os.h"

#include <ctype.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdlib.h>
#include <string.h>

#define MOST_SECONDS 2.0
enum { MOST_BYTES = 16 << 20, STEPS_BETWEEN_CHECKS = 100 };

typedef struct sandbox {
    const mw_source *source;
    lua_CFunction read;
    void *context;
    size_t bytes;
    double deadline;
} sandbox;

static void *allocate_limited(void *user, void *block, size_t old_size, size_t size)
{
    sandbox *box = user;
    size_t others = box->bytes - (block ? old_size : 0);
    if (size == 0) {
        free(block);
        box->bytes = others;
        return NULL;
    }
    void *moved = size <= MOST_BYTES - others ? realloc(block, size) : NULL;
    if (moved)
        box->bytes = others + size;
    return moved;
}

static sandbox *sandbox_of(lua_State *lua)
{
    void *user = NULL;
    lua_getallocf(lua, &user);
    return user;
}

static void check_time(lua_State *lua, lua_Debug *where)
{
    if (os_now() > sandbox_of(lua)->deadline && lua_getinfo(lua, "l", where)) {
        lua_pushfstring(lua, ":%d: the file was still running after %d seconds", where->currentline,
                        (int)MOST_SECONDS);
        lua_error(lua);
    }
}

static void open_safe_libraries(lua_State *lua)
{
    static const char *const denied[] = {"dofile",       "loadfile",       "load",
                                         "pcall",        "xpcall",         "print",
                                         "setmetatable", "collectgarbage", "warn"};
    luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
    luaL_requiref(lua, LUA_MATHLIBNAME, luaopen_math, 1);
    lua_pop(lua, 2);
    for (size_t i = 0; i < sizeof denied / sizeof *denied; i++) {
        lua_pushnil(lua);
        lua_setglobal(lua, denied[i]);
    }
}

static int run_protected(lua_State *lua)
{
    const sandbox *box = sandbox_of(lua);
    const char *code = box->source->text;
    code += text_starts_with(code, "\xef\xbb\xbf") ? 3 : 0;
    open_safe_libraries(lua);
    /* "t" refuses compiled chunks, which Lua does not check. With the name "=", a message starts
     * with ":LINE:". */
    if (luaL_loadbufferx(lua, code, strlen(code), "=", "t") != LUA_OK)
        return lua_error(lua);
    lua_call(lua, 0, 0);
    lua_pushcfunction(lua, box->read);
    lua_pushlightuserdata(lua, box->context);
    lua_call(lua, 1, 0);
    return 0;
}

bool mw_sandbox_run(const mw_source *source, lua_CFunction read, void *context, tyto_error *err)
{
    sandbox box = {source, read, context, 0, os_now() + MOST_SECONDS};
    lua_State *lua = lua_newstate(allocate_limited, &box);
    if (!lua)
        return fail_memory(err);
    lua_sethook(lua, check_time, LUA_MASKCOUNT, STEPS_BETWEEN_CHECKS);
    lua_pushcfunction(lua, run_protected);
    bool ok = lua_pcall(lua, 0, 0, 0) == LUA_OK;
    const char *message =
        !ok && lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the file gave an error";
    if (strcmp(message, "not enough memory") == 0)
        fail(err, TYTO_BAD_INPUT, "%s needs more than the %d MiB of memory that it may use.",
             source->path, MOST_BYTES >> 20);
    else if (!ok && message[0] == ':' && isdigit((unsigned char)message[1]))
        fail(err, TYTO_BAD_INPUT, "%s, line %.300s.", source->path, message + 1);
    else if (!ok)
        fail(err, TYTO_BAD_INPUT, "%s: %.300s.", source->path, message);
    lua_close(lua);
    return ok;
}
