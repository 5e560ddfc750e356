/* A value at rest: its points' words, by column item, then position, then lane; and after them, in
 * the same order, their carries, which have not yet been added.
 * LONG_WORDS and WIDE_CARRY are 1 where those need more than 32 bits. */

#if LONG_WORDS
typedef i64 word;
#else
typedef i32 word;
#endif

#if WIDE_CARRY
typedef i64 carry;
typedef u64 unsigned_carry;
#else
typedef i32 carry;
typedef u32 unsigned_carry;
#endif

/* Two neighbouring words, as balanced digits. */
typedef struct __attribute__((aligned(LONG_WORDS ? 16 : 8))) {
    word low, high;
} held;

/* The low `bits` bits of x as a signed number. */
INLINE word low_digit(i64 x, u32 bits)
{
    return LONG_WORDS ? (i64)((u64)x << (64 - bits)) >> (64 - bits) : sign_extend((i32)x, bits);
}

INLINE u32 value_index(u32 column, u32 position, u32 length, u32 lanes)
{
    return (column / lanes * length + position) * lanes + column % lanes;
}

/* The point that carries into this one. The top of the number carries into its bottom. */
INLINE u32 value_index_before(u32 column, u32 position, u32 length, u32 lanes, u32 width)
{
    return column > 0
               ? value_index(column - 1, position, length, lanes)
               : value_index(width - 1, (position > 0 ? position : length) - 1, length, lanes);
}
