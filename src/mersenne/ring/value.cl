/* The order of a value's points: by column item, then position, then lane. */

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
