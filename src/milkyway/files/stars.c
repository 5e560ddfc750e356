/* Star lists: the stock form (a count, then l b r for each star), and tables with a header. */
#include "base/lines.h"
#include "milkyway/files/check.h"
#include "milkyway/files/forms.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_FILE ((size_t)1 << 30)
#define SPACE " \t\v\f"
enum { L, B, R, WANTED, LONGEST_NUMBER = 64, MOST_TITLE_LINES = 100 };

typedef struct reader {
    const char *path;
    line_reader lines;
    tyto_mw_stars *stars;
    size_t capacity;
    tyto_error *err;
} reader;

typedef struct field {
    const char *text;
    size_t length;
} field;

/* The fields of a line. A separator of ' ' stands for any run of white space. */
typedef struct splitter {
    const char *at, *end;
    char separator;
    bool done;
} splitter;

static splitter split(const reader *r, char separator)
{
    return (splitter){r->lines.text, r->lines.text + r->lines.length, separator, false};
}

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\v' || c == '\f';
}

static bool next_field(splitter *s, field *f)
{
    while (s->separator == ' ' && s->at < s->end && is_space(*s->at))
        s->at++;
    if (s->done || (s->separator == ' ' && s->at == s->end))
        return false;
    const char *from = s->at;
    for (bool quoted = false; s->at < s->end; s->at++) {
        quoted ^= *s->at == '"';
        if (!quoted && (s->separator == ' ' ? is_space(*s->at) : *s->at == s->separator))
            break;
    }
    const char *to = s->at;
    s->done = s->at == s->end;
    s->at += !s->done;
    while (from < to && (is_space(*from) || *from == '"'))
        from++;
    while (from < to && (is_space(to[-1]) || to[-1] == '"'))
        to--;
    *f = (field){from, (size_t)(to - from)};
    return true;
}

typedef struct word {
    char text[LONGEST_NUMBER];
} word;

/* Empty if the field is too long to be a name or a number. */
static word word_of(field f)
{
    word w = {""};
    if (f.length < sizeof w.text)
        memcpy(w.text, f.text, f.length);
    return w;
}

/* A spreadsheet's errors, such as #N/A and #DIV/0!, are bad values and not comments. */
static bool is_comment(const char *line)
{
    line += strspn(line, SPACE "\"");
    if (*line != '#')
        return false;
    size_t length = strcspn(line, SPACE ",;\"\r\n");
    return !text_starts_with(line, "#N/A") && !strchr("!?", line[length - 1]);
}

/* Moves to the next line that is neither a comment nor an empty row. */
static bool next_line(reader *r)
{
    while (lines_next(&r->lines)) {
        const char *line = r->lines.text;
        if (strspn(line, SPACE ",;\"") < r->lines.length && !is_comment(line))
            return true;
    }
    return false;
}

/* No value here reaches 1000, so a comma can only be a decimal one. */
static bool read_number(const reader *r, field f, int column, double *values)
{
    word w = word_of(f);
    char *comma = strchr(w.text, ',');
    if (comma)
        *comma = '.';
    char *end = NULL;
    values[column] = strtod(w.text, &end);
    return (end > w.text && !*end) ||
           fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: %c must be a number, not \"%.*s\".", r->path,
                r->lines.number, "lbr"[column], f.length < 40 ? (int)f.length : 40, f.text);
}

static bool add_star(reader *r, const double *values)
{
    tyto_mw_star star = {values[L], values[B], values[R], r->lines.number};
    const char *problem = mw_star_problem(&star);
    if (problem)
        return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: the star is at %g %g %g, but %s.",
                    r->path, r->lines.number, star.l, star.b, star.r, problem);
    if (r->stars->count == MW_MOST_STARS)
        return fail(r->err, TYTO_BAD_INPUT, "%s has more than the limit of %d stars.", r->path,
                    MW_MOST_STARS);
    if (r->stars->count == r->capacity) {
        r->capacity = 2 * r->capacity + 4096;
        tyto_mw_star *larger = realloc(r->stars->at, r->capacity * sizeof *larger);
        if (!larger)
            return fail_memory(r->err);
        r->stars->at = larger;
    }
    r->stars->at[r->stars->count++] = star;
    return true;
}

/* Any white space may part the numbers, but a line that has several must hold whole stars: a value
 * lost from one line would otherwise shift all the rest. */
static bool read_stock(reader *r, splitter rest, uint64_t count)
{
    double values[WANTED] = {0};
    int column = 0;
    if (count > MW_MOST_STARS)
        return fail(r->err, TYTO_BAD_INPUT,
                    "%s, line %zu: the count is over the limit of %d stars.", r->path,
                    r->lines.number, MW_MOST_STARS);
    for (bool more = true; more; more = next_line(r), rest = split(r, ' ')) {
        size_t on_line = 0;
        for (field f; next_field(&rest, &f); column = (column + 1) % WANTED, on_line++) {
            if (!read_number(r, f, column, values) || (column == R && !add_star(r, values)))
                return false;
        }
        if (on_line > 1 && column != 0)
            return fail(r->err, TYTO_BAD_INPUT,
                        "%s, line %zu: a star is three numbers, l b r, but this line has %zu.",
                        r->path, r->lines.number, on_line);
    }
    return (r->stars->count == count && column == 0) ||
           fail(r->err, TYTO_BAD_INPUT, "%s starts with a count of %zu stars, but lists %zu%s.",
                r->path, (size_t)count, r->stars->count, column ? " and part of another" : "");
}

typedef struct header {
    char separator;
    size_t width;
    size_t columns[WANTED + 3]; /* from 1; then `distance`, and the g and i magnitudes */
    bool repeated;
} header;

enum { DISTANCE = WANTED, G_BAND, I_BAND };

static header read_header(const reader *r, char separator)
{
    static const char *const names[] = {"l", "b", "r", "distance", "g", "i"};
    header h = {.separator = separator};
    splitter s = split(r, separator);
    for (field f; next_field(&s, &f);) {
        word name = word_of(f);
        h.width++;
        for (int i = 0; i <= I_BAND; i++) {
            if (!text_same(name.text, names[i]))
                continue;
            h.repeated = h.repeated || (h.columns[i] && i <= DISTANCE);
            h.columns[i] = h.width;
        }
    }
    if (h.columns[DISTANCE])
        h.columns[R] = h.columns[DISTANCE];
    return h;
}

static bool find_header(reader *r, header *h)
{
    for (bool more = true; more && r->lines.number <= MOST_TITLE_LINES; more = next_line(r)) {
        for (const char *separator = ",;\t| "; *separator; separator++) {
            *h = read_header(r, *separator);
            if (h->columns[L] && h->columns[B] && h->columns[R])
                return true;
        }
    }
    return fail(r->err, TYTO_BAD_INPUT,
                "%s is not a star list: it must start with the count of stars, or have a header "
                "with the columns l, b and r.",
                r->path);
}

static bool read_row(reader *r, const header *h)
{
    field wanted[WANTED] = {{"", 0}, {"", 0}, {"", 0}};
    splitter s = split(r, h->separator);
    size_t width = 0;
    size_t filled = 0;
    for (field f; next_field(&s, &f);) {
        width++;
        filled = f.length > 0 ? width : filled;
        for (int i = 0; i < WANTED; i++)
            wanted[i] = h->columns[i] == width ? f : wanted[i];
    }
    if (filled > h->width || (h->separator == ' ' && width != h->width))
        return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: there are %zu fields under %zu names.",
                    r->path, r->lines.number, filled, h->width);
    double values[WANTED] = {0};
    for (int i = 0; i < WANTED; i++) {
        if (!read_number(r, wanted[i], i, values))
            return false;
    }
    return add_star(r, values);
}

static bool read_table(reader *r)
{
    header h = {0};
    if (!find_header(r, &h))
        return false;
    if (h.repeated)
        return fail(r->err, TYTO_BAD_INPUT, "%s, line %zu: two columns have the same name.",
                    r->path, r->lines.number);
    /* SDSS's red band is also called r, and its values look like distances. */
    if (!h.columns[DISTANCE] && h.columns[G_BAND] && h.columns[I_BAND])
        return fail(r->err, TYTO_BAD_INPUT,
                    "%s, line %zu: beside g and i, r may be a magnitude. Name the column of "
                    "distances in kpc `distance`.",
                    r->path, r->lines.number);
    bool ok = true;
    while (ok && next_line(r))
        ok = read_row(r, &h);
    return ok;
}

static bool read_either(reader *r)
{
    if (!next_line(r))
        return true;
    splitter rest = split(r, ' ');
    field first = {"", 0};
    (void)next_field(&rest, &first);
    word w = word_of(first);
    const char *after = rest.at + strspn(rest.at, SPACE);
    uint64_t count = 0;
    bool counted = parse_unsigned(w.text, UINT64_MAX, &count) &&
                   (after >= rest.end || strchr("0123456789+-.", *after));
    return counted ? read_stock(r, rest, count) : read_table(r);
}

bool tyto_mw_stars_read(const char *path, tyto_mw_stars *stars, tyto_error *err)
{
    *stars = (tyto_mw_stars){0};
    mw_source source;
    bool ok = mw_source_read(&source, path, LARGEST_FILE, err);
    if (ok) {
        reader r = {path, {.next = source.text, .end = source.text + source.size}, stars, 0, err};
        ok = read_either(&r) &&
             (stars->count > 0 || fail(err, TYTO_BAD_INPUT, "%s has no stars.", path));
    }
    free(source.text);
    if (!ok) {
        free(stars->at);
        *stars = (tyto_mw_stars){0};
    }
    return ok;
}
