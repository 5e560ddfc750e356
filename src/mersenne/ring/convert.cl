/* Between a value at rest and the host's forms. The shape is an argument, so that these compile
 * once for all. Each thread takes one point. */

INLINE u64 word_start(u32 word, u32 exponent, u32 points)
{
    return ((u64)word * exponent + 2 * points - 1) / (2 * points);
}

/* `count` bits from `start`, as a signed number. The array has a spare element at its end. */
INLINE i64 signed_bits(GLOBAL const u64 *bits, u64 start, u32 count)
{
    u32 at = (u32)(start / 64), skip = (u32)(start % 64);
    u64 window = bits[at] >> skip | bits[at + 1] << 1 << (63 - skip);
    return (i64)(window << (64 - count)) >> (64 - count);
}

/* Reading a point's bits as signed borrows from the next point, which pays back its top bit. */
KERNEL void ring_import(GLOBAL int2 *value, GLOBAL const u64 *bits, u32 exponent, u32 length,
                        u32 lanes, u32 width)
{
    u32 i = global_id(), points = length * width;
    if (i >= points)
        return;
    u64 start = word_start(2 * i, exponent, points);
    u32 low_bits = (u32)(word_start(2 * i + 1, exponent, points) - start);
    u32 both_bits = (u32)(word_start(2 * i + 2, exponent, points) - start);
    i64 both =
        signed_bits(bits, start, both_bits) - signed_bits(bits, (i > 0 ? start : exponent) - 1, 1);
    int2 words;
    words.x = sign_extend((i32)both, low_bits);
    words.y = (i32)((both - words.x) >> low_bits);
    value[value_index(i % width, i / width, length, lanes)] = words;
}

/* One signed number for each point, in order, then the round-off, which starts anew. */
KERNEL void ring_export(GLOBAL const int2 *value, GLOBAL i64 *out, u32 exponent, u32 length,
                        u32 lanes, u32 width, u32 wide_carry, GLOBAL u32 *roundoff)
{
    u32 i = global_id(), points = length * width;
    if (i >= points)
        return;
    int2 words = value[value_index(i % width, i / width, length, lanes)];
    u32 from = value_index_before(i % width, i / width, length, lanes, width);
    i64 in = wide_carry ? ((GLOBAL const i64 *)(value + points))[from]
                        : ((GLOBAL const i32 *)(value + points))[from];
    u32 low_bits =
        (u32)(word_start(2 * i + 1, exponent, points) - word_start(2 * i, exponent, points));
    out[i] = in + words.x + words.y * ((i64)1 << low_bits);
    if (i == 0) {
        out[points] = *roundoff;
        *roundoff = 0;
    }
}
