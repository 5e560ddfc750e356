/* The form that the project sent out: lines of "name[...]: numbers" in a fixed order. */
#include "base/lines.h"
#include "milkyway/files/check.h"
#include "milkyway/files/forms.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LINE = 512, SHAPE = TYTO_MW_PER_STREAM - 1 /* a stream without its weight */ };

typedef struct reader {
    const char *path;
    line_reader lines;
    char line[LONGEST_LINE];
    const char *name; /* of the line that is next, without its [...]; NULL at the end */
    const char *numbers;
    const char *taken; /* the name and the line last taken */
    size_t taken_line;
    size_t flags; /* set, so far */
    tyto_error *err;
} reader;

static bool advance(reader *r)
{
    r->name = NULL;
    while (lines_next(&r->lines)) {
        size_t length = strcspn(r->lines.text, "#\r\n");
        if (length >= sizeof r->line)
            return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: the line is too long.", r->path,
                        r->lines.number);
        memcpy(r->line, r->lines.text, length);
        r->line[length] = '\0';
        char *rest = r->line;
        char *name = cut_field(&rest, ':');
        if (*name || rest) {
            r->numbers = rest ? rest : "";
            r->name = cut_field(&name, '[');
            break;
        }
    }
    return true;
}

static bool is_next(const reader *r, const char *name)
{
    return r->name && text_same(r->name, name);
}

static bool accept(const reader *r, const char *what, const char *problem)
{
    return !problem || fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: %s %s.", r->path, r->taken_line,
                            what ? what : r->taken, problem);
}

static bool take(reader *r, const char *name, size_t count, double *values)
{
    if (!r->name)
        return fail(r->err, TYTO_BAD_INPUT, "%s ends at line %zu, but %s should come next.",
                    r->path, r->lines.number, name);
    if (!is_next(r, name))
        return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: %s should come here, not \"%.40s\".",
                    r->path, r->lines.number, name, r->name);
    r->taken = name;
    r->taken_line = r->lines.number;
    const char *at = r->numbers;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        char *end = NULL;
        values[i] = strtod(at, &end);
        ok = end > at && isfinite(values[i]) && strchr(" \t,", *end);
        at = end + strspn(end, " \t");
        at += *at == ',';
    }
    if (!ok || at[strspn(at, " \t")])
        return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: %s needs %zu number%s, not \"%.80s\".",
                    r->path, r->taken_line, name, count, count > 1 ? "s" : "",
                    r->numbers + strspn(r->numbers, " \t"));
    return advance(r);
}

static bool take_flags(reader *r, const char *name, size_t count)
{
    double flags[SHAPE] = {0};
    bool ok = take(r, name, count, flags);
    for (size_t i = 0; i < count; i++)
        r->flags += flags[i] != 0;
    return ok;
}

static bool take_count(reader *r, const char *name, size_t numbers, uint32_t max, uint32_t *count)
{
    double values[2] = {0, SHAPE};
    if (!take(r, name, numbers, values))
        return false;
    if (values[0] < 0 || values[0] > max || values[0] != floor(values[0]))
        return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: %s must be a whole number up to %u.",
                    r->path, r->taken_line, name, max);
    *count = (uint32_t)values[0];
    return accept(r, NULL, values[1] == SHAPE ? NULL : "must end with 5, a stream's parameters");
}

/* Notes that the lower bounds from `at` on were on the line last taken. */
static bool note_bounds(const reader *r, tyto_mw_model *m, size_t at, size_t count)
{
    for (size_t i = at; i < at + count; i++)
        m->bound_lines[i] = r->taken_line;
    return true;
}

static bool read_background(reader *r, tyto_mw_model *m)
{
    double v[4] = {0};
    double *w = &m->values.at[TYTO_MW_WEIGHT];
    if ((is_next(r, "parameters_version") && !take(r, "parameters_version", 1, v)) ||
        !take(r, "number_parameters", 1, v) || !accept(r, NULL, v[0] == 4 ? NULL : "must be 4") ||
        !take(r, "background_weight", 1, w) ||
        !accept(r, NULL, mw_parameter_problem(TYTO_MW_WEIGHT, *w)))
        return false;
    if (is_next(r, "background_weight_step") &&
        !(take(r, "background_weight_step", 1, v) &&
          take(r, "background_weight_min", 1, &m->lower.at[TYTO_MW_WEIGHT]) &&
          note_bounds(r, m, TYTO_MW_WEIGHT, 1) &&
          take(r, "background_weight_max", 1, &m->upper.at[TYTO_MW_WEIGHT]) &&
          take_flags(r, "optimize_background_weight", 1)))
        return false;
    if (!take(r, "background_parameters", 4, v) ||
        !accept(r, "q", mw_parameter_problem(TYTO_MW_Q, v[1])))
        return false;
    m->inner_power = v[0];
    m->values.at[TYTO_MW_Q] = v[1];
    m->outer_power = v[3];
    bool ok = take(r, "background_step", 4, v) && take(r, "background_min", 4, v) &&
              note_bounds(r, m, TYTO_MW_Q, 1);
    m->lower.at[TYTO_MW_Q] = v[1];
    ok = ok && take(r, "background_max", 4, v);
    m->upper.at[TYTO_MW_Q] = v[1];
    return ok && take_flags(r, "optimize_parameter", 4);
}

static bool read_stream(reader *r, tyto_mw_model *m, size_t at)
{
    double steps[SHAPE];
    size_t sigma = at + TYTO_MW_SIGMA;
    return take(r, "stream_weight", 1, &m->values.at[at]) &&
           take(r, "stream_weight_step", 1, steps) &&
           take(r, "stream_weight_min", 1, &m->lower.at[at]) && note_bounds(r, m, at, 1) &&
           take(r, "stream_weight_max", 1, &m->upper.at[at]) &&
           take_flags(r, "optimize_weight", 1) &&
           take(r, "stream_parameters", SHAPE, &m->values.at[at + 1]) &&
           accept(r, "sigma", mw_parameter_problem(sigma, m->values.at[sigma])) &&
           take(r, "stream_step", SHAPE, steps) &&
           take(r, "stream_min", SHAPE, &m->lower.at[at + 1]) && note_bounds(r, m, at + 1, SHAPE) &&
           take(r, "stream_max", SHAPE, &m->upper.at[at + 1]) &&
           take_flags(r, "optimize_parameter", SHAPE);
}

static const char *const range_names[2][3] = {{"r", "mu", "nu"}, {"r_cut", "mu_cut", "nu_cut"}};

static bool read_area(reader *r, tyto_mw_area *area, bool cut)
{
    tyto_mw_range *ranges[] = {&area->g, &area->mu, &area->nu};
    for (int axis = 0; axis < 3; axis++) {
        double v[3] = {0};
        if (!take(r, range_names[cut][axis], 3, v) || !accept(r, NULL, mw_range_problem(axis, v)) ||
            !accept(r, NULL, fmod(v[2], 2) == 0 ? NULL : "must have an even number of steps"))
            return false;
        *ranges[axis] = (tyto_mw_range){v[0], v[1], (uint32_t)v[2]};
    }
    return true;
}

static bool read_survey(reader *r, tyto_mw_model *m)
{
    double convolve = 0;
    double wedge = 0;
    double flag = 0;
    uint32_t cuts = 0;
    bool ok = take(r, "convolve", 1, &convolve) && accept(r, NULL, mw_convolve_problem(convolve)) &&
              take(r, "sgr_coordinates", 1, &flag) &&
              accept(r, NULL, flag == 0 ? NULL : "must be 0") &&
              (!is_next(r, "aux_bg_profile") || take(r, "aux_bg_profile", 1, &flag)) &&
              take(r, "wedge", 1, &wedge) && accept(r, NULL, mw_wedge_problem(wedge)) &&
              read_area(r, &m->areas[0], false) &&
              take_count(r, "number_cuts", 1, TYTO_MW_MAX_AREAS - 1, &cuts);
    if (!ok)
        return false;
    m->convolve = (uint32_t)convolve;
    m->wedge = (uint32_t)wedge;
    m->area_count = 1 + cuts;
    for (uint32_t a = 1; ok && a <= cuts; a++)
        ok = read_area(r, &m->areas[a], true);
    return ok;
}

bool mw_legacy_read(const mw_source *source, tyto_mw_model *model, tyto_error *err)
{
    reader r = {.path = source->path,
                .lines = {.next = source->text, .end = source->text + source->size},
                .err = err};
    bool ok = advance(&r) && read_background(&r, model) &&
              take_count(&r, "number_streams", 2, TYTO_MW_MAX_STREAMS, &model->streams);
    for (uint32_t s = 0; ok && s < model->streams; s++)
        ok = read_stream(&r, model, TYTO_MW_STREAM(s));
    if (!ok || !read_survey(&r, model))
        return false;
    if (r.name)
        return fail(err, TYTO_BAD_INPUT, "%s, line %zu: \"%.40s\" is more than number_cuts allows.",
                    r.path, r.lines.number, r.name);
    return r.flags == TYTO_MW_STREAM(model->streams) ||
           fail(err, TYTO_BAD_INPUT,
                "%s sets %zu optimize flags, but a set has %zu numbers: the background's weight "
                "and q, and six for each stream. To hold one still, make its min and max equal.",
                r.path, r.flags, TYTO_MW_STREAM(model->streams));
}

static void write_line(text *out, const char *name, const char *suffix, size_t count,
                       const double *values)
{
    text_printf(out, "%s%s", name, suffix);
    for (size_t i = 0; i < count; i++)
        mw_write_number(out, i > 0 ? ", " : ": ", values[i]);
    text_printf(out, "\n");
}

static void write_weight(text *out, const char *name, const tyto_mw_model *m, size_t at)
{
    write_line(out, name, "", 1, &m->values.at[at]);
    text_printf(out, "%s_step: 0.001\n", name);
    write_line(out, name, "_min", 1, &m->lower.at[at]);
    write_line(out, name, "_max", 1, &m->upper.at[at]);
}

static void write_background(text *out, const char *suffix, const tyto_mw_model *m,
                             const tyto_mw_set *set)
{
    write_line(out, "background", suffix, 4,
               (double[]){m->inner_power, set->at[TYTO_MW_Q], 12, m->outer_power});
}

void mw_legacy_write(const tyto_mw_model *model, text *out)
{
    text_printf(out, "number_parameters: 4\n");
    write_weight(out, "background_weight", model, TYTO_MW_WEIGHT);
    text_printf(out, "optimize_background_weight: 1\n");
    write_background(out, "_parameters[4]", model, &model->values);
    text_printf(out, "background_step[4]: 0.1, 0.1, 0.1, 0.1\n");
    write_background(out, "_min[4]", model, &model->lower);
    write_background(out, "_max[4]", model, &model->upper);
    text_printf(out, "optimize_parameter[4]: 0, 1, 0, 0\nnumber_streams: %u, 5\n", model->streams);
    for (uint32_t s = 0; s < model->streams; s++) {
        size_t at = TYTO_MW_STREAM(s);
        write_weight(out, "stream_weight", model, at);
        text_printf(out, "optimize_weight: 1\n");
        write_line(out, "stream", "_parameters[5]", SHAPE, &model->values.at[at + 1]);
        text_printf(out, "stream_step[5]: 0.1, 0.1, 0.1, 0.1, 0.1\n");
        write_line(out, "stream", "_min[5]", SHAPE, &model->lower.at[at + 1]);
        write_line(out, "stream", "_max[5]", SHAPE, &model->upper.at[at + 1]);
        text_printf(out, "optimize_parameter[5]: 1, 1, 1, 1, 1\n");
    }
    text_printf(out, "convolve: %u\nsgr_coordinates: 0\nwedge: %u\n", model->convolve,
                model->wedge);
    for (uint32_t a = 0; a < model->area_count; a++) {
        const tyto_mw_area *area = &model->areas[a];
        const tyto_mw_range ranges[] = {area->g, area->mu, area->nu};
        for (int axis = 0; axis < 3; axis++)
            write_line(out, range_names[a > 0][axis],
                       a > 0 ? "[min,max,steps][3]" : "[min,max,steps]", 3,
                       (double[]){ranges[axis].min, ranges[axis].max, ranges[axis].steps});
        if (a == 0)
            text_printf(out, "number_cuts: %u\n", model->area_count - 1);
    }
}
