/* Forward, a stage's twist is the root of order (the radices so far, its own included) to the
 * power of the frequency so far. Backward, it is the inverse root of order (its radix and those
 * after it) to the power of the position so far. Column stages come before outer and row stages.
 * Where the "so far" reaches into the other pass, that part is a separate factor, in a line. */
#include "transform/tables.h"

#include <math.h>

#define TURN 6.283185307179586476925286766559005768L

/* e^(2 pi i k / order). Folding into the first octant keeps it exact at the quarter turns, and
 * accurate where long double is no wider than double. */
static fft_point root(uint64_t order, int64_t k)
{
    int64_t n = (int64_t)order;
    int64_t eighths = 8 * ((k % n + n) % n);
    int64_t quarter = (eighths + n) / (2 * n);
    long double angle = TURN * (long double)(eighths - 2 * n * quarter) / (long double)(8 * n);
    fft_point r = {(double)cosl(angle), (double)sinl(angle)};
    for (int64_t i = 0; i < quarter; i++)
        r = (fft_point){-r.y, r.x};
    return r;
}

/* Writes the powers of root(order, k) that a butterfly needs, `step` apart. */
static void fill_powers(fft_point *out, size_t step, uint32_t radix, uint64_t order, int64_t k)
{
    uint32_t exponents[FFT_MAX_RADIX];
    uint32_t count = fft_powers(radix, exponents);
    for (uint32_t i = 0; i < count; i++)
        out[i * step] = root(order, k * exponents[i]);
}

/* The twists of stage s that stay within a run of stages. */
static void fill_table(fft_point *out, const uint32_t *radices, uint32_t s, uint32_t length,
                       bool inverse)
{
    uint32_t before = fft_product(radices, s);
    uint32_t choices = inverse ? length / before / radices[s] : before;
    for (uint32_t i = 0; i < choices && choices > 1; i++)
        fill_powers(out + i, choices, radices[s], (uint64_t)choices * radices[s],
                    inverse ? -(int64_t)i : i);
}

/* The frequency so far of one of the `parts` that the first outer stages cut each row into. */
static uint32_t part_frequency(const fft_layout *l, uint32_t index, uint32_t parts)
{
    uint32_t first = parts > 1 ? l->shape.outer[0] : 1;
    uint32_t second = parts / first;
    uint32_t part = index % parts;
    return index / parts + l->axes[FFT_COLUMNS].length * (part / second + first * (part % second));
}

static void fill_row_lines(const fft_layout *l, fft_point *tables)
{
    const fft_axis *a = &l->axes[FFT_ROWS];
    const uint32_t *radices = l->shape.radices[FFT_ROWS];
    for (uint32_t item = 0; item < a->items; item++) {
        fft_point *line = tables + a->lines_at + (size_t)item * a->line_size;
        for (uint32_t s = 0; s < a->stages; s++)
            fill_powers(line + a->line_offsets[s], 1, radices[s],
                        (uint64_t)(l->points / a->length) * fft_product(radices, s + 1),
                        part_frequency(l, item, l->row_parts));
    }
}

static void fill_column_lines(const fft_layout *l, fft_point *tables)
{
    const fft_axis *a = &l->axes[FFT_COLUMNS];
    const uint32_t *radices = l->shape.radices[FFT_COLUMNS];
    for (uint32_t column = 0; column < l->width; column++) {
        fft_point *line = tables + a->lines_at + (size_t)column * a->line_size;
        for (uint32_t s = 0; s < a->stages; s++)
            fill_powers(line + a->line_offsets[s], 1, radices[s],
                        l->points / fft_product(radices, s), -(int64_t)column);
        /* The upper half of the frequencies are negative. That changes only the twist of the first
         * halving, from the power radix / 2 to its inverse. */
        line[a->line_offsets[a->stages - 1]].y *= -1;
    }
}

static void fill_outer(const fft_layout *l, fft_point *tables)
{
    const uint32_t *outer = l->shape.outer;
    for (uint32_t s = 0; s < l->outer_stages; s++) {
        uint32_t parts = fft_product(outer, s);
        uint32_t lines = l->rows * parts;
        uint64_t order = (uint64_t)l->axes[FFT_COLUMNS].length * parts * outer[s];
        for (uint32_t line = 0; line < lines; line++)
            fill_powers(tables + l->outer_offsets[0][s] + line, lines, outer[s], order,
                        part_frequency(l, line, parts));
        fill_table(tables + l->outer_offsets[1][s], outer, s, l->width, true);
    }
}

void fft_fill_tables(const fft_layout *layout, fft_point *tables)
{
    for (int axis = 0; axis < 2; axis++) {
        const fft_axis *a = &layout->axes[axis];
        for (uint32_t s = 0; s < a->stages; s++) {
            for (int inverse = 0; inverse < 2; inverse++)
                fill_table(tables + a->table_at + a->table_offsets[inverse][s],
                           layout->shape.radices[axis], s, a->length, inverse);
        }
    }
    fill_row_lines(layout, tables);
    fill_column_lines(layout, tables);
    fill_outer(layout, tables);
}

void fft_define_small_roots(text *out)
{
    text_printf(out, "#define SMALL_ROOTS");
    for (uint32_t order = 1; order <= FFT_MAX_RADIX; order++) {
        for (uint32_t k = 0; k < order; k++) {
            fft_point r = root(order, k);
            text_printf(out, " %a,%a,", r.x, r.y);
        }
    }
    text_printf(out, "\n");
}
