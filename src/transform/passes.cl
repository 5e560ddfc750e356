/* The two passes of a cyclic convolution of real words, and the outer stages between them.
 *
 * The app defines, in a file between stage.cl and this one, the type `hooks` and these, each for
 * the points v of one butterfly of a column's stage 0:
 *   hook_load, hook_store    bring the words in before a forward pass, and out after an inverse one
 *   hook_round, hook_weigh   the same in one pass. Between them each point is a `held`, and a
 *                            `carry` that relay.cl takes to the next column.
 * and hook_middle, which works on the two sides of one frequency. */

/* Where the point of `row` and `column` lies in `data`. */
INLINE u32 data_index(u32 row, u32 column, u32 side)
{
    u32 tile = row / TILE_ROWS * (WIDTH / COLUMN_LANES) + column / COLUMN_LANES;
    return ((tile * TILE_ROWS + row % TILE_ROWS) * 2 + side) * COLUMN_LANES + column % COLUMN_LANES;
}

/* Moves `count` points, which lie `step` apart, between registers and the item's edge. */
INLINE void edge_move(const item *it, bool inward, u32 at, int step, num *v, int count)
{
    EACH (j, count) {
        if (inward)
            v[j] = it->staged ? (it->work + at)[j * step] : (it->data + at)[j * step];
        else if (it->staged)
            (it->work + at)[j * step] = v[j];
        else
            (it->data + at)[j * step] = v[j];
    }
}

INLINE void row_edge(const item *it, bool inward, spot p, num *v)
{
    u32 first = it->staged ? (p.position / COLUMN_LANES * 2 + p.lane) * COLUMN_LANES +
                                 p.position % COLUMN_LANES
                           : data_index(it->index / ROW_PARTS,
                                        it->index % ROW_PARTS * ROW_LENGTH + p.position, p.lane);
    edge_move(it, inward, first, after(ROWS, 0) * 2 * (it->staged ? 1 : TILE_ROWS), v,
              radix_of(ROWS, 0));
}

/* Rows treat their sides alike, so some trade places, which spreads a column over the banks. */
INLINE u32 column_edge_index(const item *it, u32 row, u32 side, u32 lane)
{
    u32 slot = side ^ (row % (u32)before(COLUMNS, last_stage(COLUMNS)) * COLUMN_LANES / 4 & 1);
    return it->staged ? (row * 2 + slot) * COLUMN_LANES + lane
                      : data_index(row, it->index * COLUMN_LANES + lane, slot);
}

INLINE void conjugate_each(num *v, int count)
{
    EACH (j, count)
        v[j] = num_conjugate(v[j]);
}

/* The upper half of a butterfly's frequencies count as negative: frequency -k goes, conjugated,
 * to the second side of row k. Rows 0 and COLUMN_LENGTH / 2 have one frequency, on both sides. */
INLINE void column_edge(const item *it, bool inward, spot p, num *v)
{
    int s = last_stage(COLUMNS), n = radix_of(COLUMNS, s) / 2, gap = before(COLUMNS, s);
    int step = gap * 2 * (it->staged ? COLUMN_LANES : WIDTH);
    if (!inward && p.frequency == 0) {
        num lone = num_conjugate(v[0]);
        edge_move(it, false, column_edge_index(it, 0, 1, p.lane), 0, &lone, 1);
        edge_move(it, false, column_edge_index(it, COLUMN_LENGTH / 2, 0, p.lane), 0, v + n, 1);
    }
    if (!inward)
        conjugate_each(v + n, n);
    edge_move(it, inward, column_edge_index(it, p.frequency, 0, p.lane), step, v, n);
    edge_move(it, inward, column_edge_index(it, COLUMN_LENGTH / 2 - p.frequency, 1, p.lane), -step,
              v + n, n);
    if (inward)
        conjugate_each(v + n, n);
}

INLINE void edge(const item *it, int axis, bool inward, spot p, num *v)
{
    if (axis == ROWS)
        row_edge(it, inward, p, v);
    else
        column_edge(it, inward, p, v);
}

/* A pass enters, descends to its centre, and leaves. Rows go forward first, columns backward. */
INLINE int edge_stage(int axis)
{
    return axis == ROWS ? 0 : last_stage(COLUMNS);
}

INLINE int way_in(int axis)
{
    return axis == ROWS ? FORWARD : INVERSE;
}

/* A staged item lands in another order than the stages keep, so all must read before any writes.
 * Devices that stage let whole warps meet at a barrier from different places. */
INLINE void reorder_barrier(const item *it)
{
    if (it->staged)
        item_barrier(it);
}

INLINE void pass_enter(const item *it, int axis)
{
    int s = edge_stage(axis);
    if (is_busy(it, axis, s)) {
        num v[THREAD_POINTS];
        EACH_SPOT(it, axis, s, edge(it, axis, true, p, points))
        stage_transform(it, axis, s, way_in(axis), v);
        reorder_barrier(it);
        stage_write(it, axis, s, v);
    } else {
        reorder_barrier(it);
    }
    item_barrier(it);
}

INLINE void pass_descend(const item *it, int axis)
{
    inner_stages(it, axis, way_in(axis));
}

INLINE void pass_leave(const item *it, int axis, bool stores)
{
    int s = edge_stage(axis);
    inner_stages(it, axis, -way_in(axis));
    if (is_busy(it, axis, s)) {
        num v[THREAD_POINTS];
        stage_read(it, axis, s, v);
        stage_transform(it, axis, s, -way_in(axis), v);
        reorder_barrier(it);
        EACH_SPOT(it, axis, s,
                  if (p.exists && (stores || it->staged)) edge(it, axis, false, p, points))
    } else {
        reorder_barrier(it);
    }
}

/* The last forward stage, the middle and the first inverse stage, without leaving registers. */
INLINE void row_centre(const item *it, hooks *h)
{
    int s = last_stage(ROWS), radix = radix_of(ROWS, s);
    if (is_busy(it, ROWS, s))
        EACH (round, rounds(ROWS, s)) {
            spot p = locate(it, ROWS, s, round);
            if (!p.exists)
                continue;
            num v[2][MAX_RADIX], powers[MAX_POWERS];
            EACH (side, 2)
                work_read(it, ROWS, s, p.at + side, v[side]);
            twist(it, ROWS, s, FORWARD, p, powers);
            EACH (side, 2)
                dft(v[side], radix, FORWARD, true, powers);
            num w = powers[first_power_at(radix)];
            EACH (j, radix) {
                twiddle t = twiddle_make(true, w, radix, j);
                num root = quarter_turns(t.factor, t.quarters);
                u32 index = (it->index * radix + j) * butterflies(ROWS, s) + p.index;
                hook_middle(h, index, root, &v[0][j], &v[1][j]);
            }
            EACH (side, 2) {
                stage_dft(it, ROWS, s, INVERSE, p, v[side]);
                work_write(it, ROWS, s, p.at + side, v[side]);
            }
        }
    item_barrier(it);
}

/* Whole items, each way. */
INLINE void row_item(const item *it, hooks *h, bool stores)
{
    pass_enter(it, ROWS);
    pass_descend(it, ROWS);
    row_centre(it, h);
    pass_leave(it, ROWS, stores);
}

INLINE void load_item(const item *it, hooks *h)
{
    if (is_busy(it, COLUMNS, 0)) {
        num v[THREAD_POINTS];
        EACH_SPOT(it, COLUMNS, 0, hook_load(h, it, p, points))
        stage_transform(it, COLUMNS, 0, FORWARD, v);
        stage_write(it, COLUMNS, 0, v);
    }
    item_barrier(it);
    pass_leave(it, COLUMNS, true);
}

INLINE void store_item(const item *it, hooks *h)
{
    pass_enter(it, COLUMNS);
    pass_descend(it, COLUMNS);
    if (is_busy(it, COLUMNS, 0)) {
        num v[THREAD_POINTS];
        stage_read(it, COLUMNS, 0, v);
        stage_transform(it, COLUMNS, 0, INVERSE, v);
        EACH_SPOT(it, COLUMNS, 0, if (p.exists) hook_store(h, it, p, points))
    }
}

/* Rows too long for a block are first cut into ROW_PARTS by one or two stages in global memory. */
#define OUTER_STAGES ((OUTER_RADIX_0 > 1) + (OUTER_RADIX_1 > 1))

CONSTANT int outer_offsets[2][2] = {OUTER_TABLE_OFFSETS};

INLINE int outer_radix(int s)
{
    return s == 0 ? OUTER_RADIX_0 : OUTER_RADIX_1;
}

INLINE u32 outer_butterflies(int s)
{
    return ROW_COUNT * 2 * (WIDTH / outer_radix(s));
}

INLINE void outer_stage(GLOBAL num *data, GLOBAL const num *tables, int s, int direction, u32 first,
                        u32 end, u32 step)
{
    int radix = outer_radix(s);
    u32 blocks = s == 0 ? 1 : OUTER_RADIX_0, gap = WIDTH / blocks / radix;
    item it;
    it.staged = false;
    it.data = data;
    for (u32 b = first; b < end; b += step) {
        u32 side = b % 2, position = b / 2 % gap, line = b / 2 / gap;
        u32 at = data_index(line / blocks, line % blocks * gap * radix + position, side);
        u32 choices = direction == FORWARD ? ROW_COUNT * blocks : gap;
        GLOBAL const num *table = tables + outer_offsets[direction == INVERSE][s] +
                                  (direction == FORWARD ? line : position);
        num v[MAX_RADIX], powers[MAX_POWERS];
        edge_move(&it, true, at, gap * 2 * TILE_ROWS, v, radix);
        EACH (i, power_count(radix))
            powers[i] = table[i * choices];
        dft(v, radix, direction, true, powers);
        edge_move(&it, false, at, gap * 2 * TILE_ROWS, v, radix);
    }
}

INLINE void outer_stage_by_all(GLOBAL num *data, GLOBAL const num *tables, int s, int direction)
{
    outer_stage(data, tables, s, direction, global_id(), outer_butterflies(s),
                block_count() * BLOCK_THREADS);
}

/* An item that one whole block reads from global memory and writes back. */
INLINE item plain_item(int axis, u32 index, GLOBAL num *data, GLOBAL const num *tables,
                       SHARED num *work)
{
    item it;
    it.index = index;
    it.group = 0;
    it.thread = thread_id();
    it.staged = false;
    it.data = data;
    it.work = work;
    it.table = tables + AXIS(axis, TABLE_AT);
    it.line = tables + AXIS(axis, LINES_AT) + index * AXIS(axis, ITEM_LINE_SIZE);
    return it;
}
