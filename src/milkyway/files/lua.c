/* The form that researchers use: a Lua script that sets wedge, background, streams and area. */
#include "base/lines.h"
#include "milkyway/files/check.h"
#include "milkyway/files/sandbox.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char *const range_fields[] = {"r_min",    "r_max",  "r_steps", "mu_min",   "mu_max",
                                           "mu_steps", "nu_min", "nu_max",  "nu_steps", NULL};

typedef struct reader {
    lua_State *lua;
    const mw_source *source;
    tyto_mw_model *model;
    const char *global; /* the table being read, or NULL for the top level */
    uint32_t entry;     /* of that table, from 1; 0 if it is not a list */
} reader;

static bool assigns(const line_reader *line, const char *at, const char *name)
{
    if (!text_starts_with(at, name) ||
        (at > line->text && (isalnum((unsigned char)at[-1]) || at[-1] == '_')))
        return false;
    at += strlen(name);
    return at[strspn(at, " \t\r\n")] == '=';
}

/* Values do not remember where they came from, so this looks for the field in the text: right for
 * a file of plain tables, and 0 if it is not found. Without a field, it finds the entry. */
static int line_of(const reader *r, const char *field)
{
    line_reader line = {.next = r->source->text, .end = r->source->text + r->source->size};
    bool inside = !r->global;
    int depth = 0;
    uint32_t entry = 0;
    while (lines_next(&line)) {
        for (const char *at = line.text;
             at < line.text + line.length && !text_starts_with(at, "--"); at++) {
            inside = inside || assigns(&line, at, r->global);
            if (!inside)
                continue;
            depth += (*at == '{') - (*at == '}');
            entry += *at == '{' && depth == 2 && r->entry > 0;
            if (entry == r->entry && (!field || assigns(&line, at, field)))
                return (int)line.number;
            if (r->global && *at == '}' && depth == 0)
                return 0;
        }
    }
    return 0;
}

/* Raises a Lua error if there is a problem. */
static void accept(const reader *r, const char *field, const char *problem)
{
    if (!problem)
        return;
    int line = line_of(r, field);
    line = line > 0 || !r->global ? line : line_of(r, NULL);
    const char *where = line > 0 ? lua_pushfstring(r->lua, ":%d: ", line) : "";
    const char *entry = r->entry > 0 ? lua_pushfstring(r->lua, "[%d]", (int)r->entry) : "";
    lua_pushfstring(r->lua, "%s%s%s%s%s %s", where, r->global ? r->global : "", entry,
                    r->global && field ? "." : "", field ? field : "", problem);
    lua_error(r->lua);
}

/* Reads a field of the table on top of the stack. Without a fallback (NaN), it must be there. */
static double number(const reader *r, const char *field, double fallback)
{
    bool missing = lua_getfield(r->lua, -1, field) == LUA_TNIL;
    int is_number = 0;
    double value = lua_tonumberx(r->lua, -1, &is_number);
    lua_pop(r->lua, 1);
    if (missing)
        accept(r, field, isnan(fallback) ? "is missing" : NULL);
    else
        accept(r, field, is_number && isfinite(value) ? NULL : "must be a finite number");
    return missing ? fallback : value;
}

/* A misspelt optional field would otherwise change the result without a word. */
static void expect_only(const reader *r, const char *const *fields)
{
    accept(r, NULL, lua_istable(r->lua, -1) ? NULL : "must be a table");
    for (lua_pushnil(r->lua); lua_next(r->lua, -2); lua_pop(r->lua, 1)) {
        accept(r, NULL,
               lua_type(r->lua, -2) == LUA_TSTRING ? NULL : "must name each of its values");
        const char *key = lua_tostring(r->lua, -2);
        const char *const *known = fields;
        while (*known && strcmp(*known, key) != 0)
            known++;
        accept(r, key, *known ? NULL : "is not a known name");
    }
}

static void read_parameters(const reader *r, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        const char *field = tyto_mw_parameter_name(i);
        r->model->values.at[i] = number(r, field, NAN);
        accept(r, field, mw_parameter_problem(i, r->model->values.at[i]));
    }
}

static void read_background(reader *r)
{
    static const char *const fields[] = {"epsilon", "q", "r0", "innerPower", "outerPower",
                                         "a",       "b", "c",  NULL};
    r->global = "background";
    lua_getglobal(r->lua, r->global);
    expect_only(r, fields);
    read_parameters(r, 0, TYTO_MW_PER_BACKGROUND);
    r->model->inner_power = number(r, "innerPower", r->model->inner_power);
    r->model->outer_power = number(r, "outerPower", r->model->outer_power);
    for (int i = 0; i < 3; i++)
        r->model->quadratic[i] = number(r, fields[5 + i], 0);
    lua_pop(r->lua, 1);
}

static void read_stream(const reader *r)
{
    const char *fields[TYTO_MW_PER_STREAM + 1] = {0};
    for (size_t i = 0; i < TYTO_MW_PER_STREAM; i++)
        fields[i] = tyto_mw_parameter_name(TYTO_MW_STREAM(0) + i);
    expect_only(r, fields);
    read_parameters(r, TYTO_MW_STREAM(r->entry - 1), TYTO_MW_STREAM(r->entry));
}

static void read_area(const reader *r)
{
    static const char *const names[] = {"r", "mu", "nu"};
    expect_only(r, range_fields);
    tyto_mw_area *area = &r->model->areas[r->entry - 1];
    tyto_mw_range *ranges[] = {&area->g, &area->mu, &area->nu};
    for (int axis = 0; axis < 3; axis++) {
        double v[3];
        for (int i = 0; i < 3; i++)
            v[i] = number(r, range_fields[3 * axis + i], NAN);
        const char *problem = mw_range_problem(axis, v);
        if (problem)
            accept(r, range_fields[3 * axis],
                   lua_pushfstring(r->lua, "starts a range of %s that %s", names[axis], problem));
        *ranges[axis] = (tyto_mw_range){v[0], v[1], (uint32_t)v[2]};
    }
}

static uint32_t read_list(reader *r, const char *global, uint32_t least, uint32_t most,
                          void (*read_entry)(const reader *))
{
    r->global = global;
    r->entry = 0;
    accept(r, NULL, lua_getglobal(r->lua, global) == LUA_TTABLE ? NULL : "must be a table");
    uint32_t count = 0;
    for (lua_pushnil(r->lua); lua_next(r->lua, -2); lua_pop(r->lua, 1))
        count++;
    if (count < least || count > most || count != lua_rawlen(r->lua, -1))
        accept(r, NULL,
               lua_pushfstring(r->lua, "must be a list of %d to %d tables", (int)least, (int)most));
    for (r->entry = 1; r->entry <= count; r->entry++) {
        lua_rawgeti(r->lua, -1, r->entry);
        read_entry(r);
        lua_pop(r->lua, 1);
    }
    lua_pop(r->lua, 1);
    return count;
}

static int read_globals(lua_State *lua)
{
    reader *r = lua_touserdata(lua, 1);
    tyto_mw_model *model = r->model;
    r->lua = lua;
    lua_pushglobaltable(lua);
    double wedge = number(r, "wedge", NAN);
    accept(r, "wedge", mw_wedge_problem(wedge));
    model->wedge = (uint32_t)wedge;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        const char *key = lua_type(lua, -2) == LUA_TSTRING ? lua_tostring(lua, -2) : "";
        if (text_same(key, "convolve") && strcmp(key, "convolve") != 0)
            accept(r, key, "must be spelt convolve");
    }
    double convolve = number(r, "convolve", model->convolve);
    accept(r, "convolve", mw_convolve_problem(convolve));
    model->convolve = (uint32_t)convolve;
    read_background(r);
    model->streams = read_list(r, "streams", 0, TYTO_MW_MAX_STREAMS, read_stream);
    model->area_count = read_list(r, "area", 1, TYTO_MW_MAX_AREAS, read_area);
    return 0;
}

bool mw_lua_read(const mw_source *source, tyto_mw_model *model, tyto_error *err)
{
    reader r = {.source = source, .model = model};
    return mw_sandbox_run(source, read_globals, &r, err);
}

static void write_field(text *out, bool first, const char *name, double value)
{
    text_printf(out, "%s%s", first ? "{ " : ", ", name);
    mw_write_number(out, " = ", value);
}

static void write_parameters(text *out, const tyto_mw_model *model, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++)
        write_field(out, i == from, tyto_mw_parameter_name(i), model->values.at[i]);
}

void mw_lua_write(const tyto_mw_model *model, text *out)
{
    text_printf(out, "wedge = %u\nconvolve = %u\nbackground = ", model->wedge, model->convolve);
    write_parameters(out, model, 0, TYTO_MW_PER_BACKGROUND);
    write_field(out, false, "innerPower", model->inner_power);
    write_field(out, false, "outerPower", model->outer_power);
    for (int i = 0; i < 3; i++) {
        if (model->quadratic[i] != 0)
            write_field(out, false, (char[]){(char)('a' + i), '\0'}, model->quadratic[i]);
    }
    text_printf(out, " }\nstreams = {\n");
    for (uint32_t s = 0; s < model->streams; s++) {
        text_printf(out, "  ");
        write_parameters(out, model, TYTO_MW_STREAM(s), TYTO_MW_STREAM(s + 1));
        text_printf(out, " },\n");
    }
    text_printf(out, "}\narea = {\n");
    for (const tyto_mw_area *a = model->areas; a < model->areas + model->area_count; a++) {
        const double values[] = {a->g.min,    a->g.max,  a->g.steps, a->mu.min,  a->mu.max,
                                 a->mu.steps, a->nu.min, a->nu.max,  a->nu.steps};
        text_printf(out, "  ");
        for (int i = 0; range_fields[i]; i++)
            write_field(out, i == 0, range_fields[i], values[i]);
        text_printf(out, " },\n");
    }
    text_printf(out, "}\n");
}
