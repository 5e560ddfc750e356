/* Forward, a stage's twist is the root of order (the radices so far, its own included) to the
 * power of the frequency so far. Backward, it is the inverse root of order (its radix and those
 * after it) to the power of the position so far. Column stages come before outer and row stages.
 * Where the "so far" reaches into the other pass, that part is a separate factor, in a line. */
#include "transform/tables.h"

#include "transform/roots.h"

/* The tables, from one of their points on. */
typedef struct place {
    const fft_layout *layout;
    char *point;
} place;

static place at(place start, size_t offset)
{
    return (place){start.layout, start.point + offset * start.layout->point_bytes};
}

static void put_root(place out, uint64_t order, int64_t k)
{
    fft_root(out.layout->shape.type, order, k, out.point);
}

/* Writes the powers of root(order, k) that a butterfly needs, `step` apart. */
static void fill_powers(place out, size_t step, uint32_t radix, uint64_t order, int64_t k)
{
    uint32_t exponents[FFT_MAX_RADIX];
    uint32_t count = fft_powers(radix, exponents);
    for (uint32_t i = 0; i < count; i++)
        put_root(at(out, i * step), order, k * exponents[i]);
}

/* The twists of stage s that stay within a run of stages. */
static void fill_table(place out, const uint32_t *radices, uint32_t s, uint32_t length,
                       bool inverse)
{
    uint32_t before = fft_product(radices, s);
    uint32_t choices = inverse ? length / before / radices[s] : before;
    for (uint32_t i = 0; i < choices && choices > 1; i++)
        fill_powers(at(out, i), choices, radices[s], (uint64_t)choices * radices[s],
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

static void fill_row_lines(const fft_layout *l, place tables)
{
    const fft_axis *a = &l->axes[FFT_ROWS];
    const uint32_t *radices = l->shape.radices[FFT_ROWS];
    for (uint32_t item = 0; item < a->items; item++) {
        place line = at(tables, a->lines_at + (size_t)item * a->line_size);
        for (uint32_t s = 0; s < a->stages; s++)
            fill_powers(at(line, a->line_offsets[s]), 1, radices[s],
                        (uint64_t)(l->points / a->length) * fft_product(radices, s + 1),
                        part_frequency(l, item, l->row_parts));
    }
}

static void fill_column_lines(const fft_layout *l, place tables)
{
    const fft_axis *a = &l->axes[FFT_COLUMNS];
    const uint32_t *radices = l->shape.radices[FFT_COLUMNS];
    for (uint32_t column = 0; column < l->width; column++) {
        place line = at(tables, a->lines_at + (size_t)column * a->line_size);
        for (uint32_t s = 0; s < a->stages; s++)
            fill_powers(at(line, a->line_offsets[s]), 1, radices[s],
                        l->points / fft_product(radices, s), -(int64_t)column);
        /* The upper half of the frequencies are negative. That changes only the twist of the first
         * halving, from the power radix / 2 to its inverse. */
        put_root(at(line, a->line_offsets[a->stages - 1]), 2 * (uint64_t)l->width, column);
    }
}

static void fill_outer(const fft_layout *l, place tables)
{
    const uint32_t *outer = l->shape.outer;
    for (uint32_t s = 0; s < l->outer_stages; s++) {
        uint32_t parts = fft_product(outer, s);
        uint32_t lines = l->rows * parts;
        uint64_t order = (uint64_t)l->axes[FFT_COLUMNS].length * parts * outer[s];
        for (uint32_t line = 0; line < lines; line++)
            fill_powers(at(tables, l->outer_offsets[0][s] + line), lines, outer[s], order,
                        part_frequency(l, line, parts));
        fill_table(at(tables, l->outer_offsets[1][s]), outer, s, l->width, true);
    }
}

void fft_fill_tables(const fft_layout *layout, void *points)
{
    place tables = {layout, points};
    for (int axis = 0; axis < 2; axis++) {
        const fft_axis *a = &layout->axes[axis];
        for (uint32_t s = 0; s < a->stages; s++) {
            for (int inverse = 0; inverse < 2; inverse++)
                fill_table(at(tables, a->table_at + a->table_offsets[inverse][s]),
                           layout->shape.radices[axis], s, a->length, inverse);
        }
    }
    fill_row_lines(layout, tables);
    fill_column_lines(layout, tables);
    fill_outer(layout, tables);
}
