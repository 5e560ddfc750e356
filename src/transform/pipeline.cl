/* Pass after pass inside one resident launch.
 *
 * Each block takes every block_count()-th item of a pass, in turns, and a barrier for all blocks
 * ends the pass. With STAGED, the block's GROUPS take the turns in rotation and BUFFERS rotate
 * under them: while the groups compute, the copy engine empties and refills the spare buffer. That
 * keeps global traffic off the threads' load and store pipe, which the stages need.
 *
 * Shared memory: BUFFERS of BUFFER_SIZE, each with its item's line at BUFFER_LINE_AT; the axis's
 * table, if SHARED_TABLE_SIZE is not 0; the signals. */

typedef struct {
    GLOBAL num *data;
    GLOBAL const num *tables;
    GLOBAL const tile_map *maps[2]; /* by axis */
    GLOBAL u32 *arrivals;
    SHARED num *shared;
    u32 passes; /* ended so far */
    u32 turns;  /* this block's, in those passes */
} pipeline;

#define SHARED_TABLE_AT (BUFFERS * BUFFER_SIZE)
/* Successive uses of a signal fall to the same group, which therefore cannot miss one. */
#define SIGNALS (BUFFERS * GROUPS)

/* Each column item needs what the one before it sends, and the first needs the last. Unless all
 * run at once, block 0 therefore takes the last item twice: in its first turn only to send, and in
 * its last turn for real. The same block does both, so that it reads the item before it writes. */
INLINE bool has_lead_in(int axis)
{
    return axis == COLUMNS && COLUMN_ITEMS > block_count() * GROUPS;
}

INLINE u32 turn_count(int axis)
{
    return (AXIS(axis, ITEMS) + has_lead_in(axis) + block_count() - 1 - block_id()) / block_count();
}

INLINE u32 item_of_turn(int axis, u32 turn)
{
    u32 first = turn * block_count(), slot = first + block_id();
    if (!has_lead_in(axis))
        return slot;
    bool last_turn = first + block_count() > COLUMN_ITEMS;
    return block_id() == 0 && (turn == 0 || last_turn) ? COLUMN_ITEMS - 1 : slot - 1 - last_turn;
}

#if STAGED

INLINE num *buffer_of_turn(const pipeline *line, u32 turn)
{
    return line->shared + turn % BUFFERS * BUFFER_SIZE;
}

INLINE landing_signal *signal_of_turn(const pipeline *line, u32 turn)
{
    return (landing_signal *)(line->shared + SHARED_TABLE_AT + SHARED_TABLE_SIZE) +
           (line->turns + turn) % SIGNALS;
}

/* The maps see `data` as tiles, by column item and by tile row, in units of 8 bytes. */
INLINE void move_item(const pipeline *line, int axis, u32 turn, bool inward)
{
    u32 index = item_of_turn(axis, turn), row = index / ROW_PARTS;
    u64 policy = cache_policy(CACHE_KEEP / 16.0F);
    EACH (box, AXIS(axis, BOXES)) {
        num *buffer = buffer_of_turn(line, turn) + box * AXIS(axis, BOX_SIZE);
        u32 x = axis == ROWS ? row % TILE_ROWS * 2 * COLUMN_LANES * (sizeof(num) / 8) : 0;
        u32 y = axis == ROWS ? index % ROW_PARTS * (ROW_LENGTH / COLUMN_LANES) +
                                   box * (ROW_BOX_SIZE / 2 / COLUMN_LANES)
                             : index;
        u32 z =
            axis == ROWS ? row / TILE_ROWS : box * (COLUMN_BOX_SIZE / 2 / COLUMN_LANES / TILE_ROWS);
        if (inward)
            box_load(buffer, line->maps[axis], x, y, z, signal_of_turn(line, turn), policy);
        else
            box_store(buffer, line->maps[axis], x, y, z, policy);
    }
}

INLINE void request(const pipeline *line, int axis, u32 turn)
{
    u32 line_size = AXIS(axis, ITEM_LINE_SIZE);
    landing_signal *signal = signal_of_turn(line, turn);
    signal_expect(signal, (AXIS(axis, BOXES) * AXIS(axis, BOX_SIZE) + line_size) * sizeof(num));
    bulk_load(buffer_of_turn(line, turn) + BUFFER_LINE_AT,
              line->tables + AXIS(axis, LINES_AT) + item_of_turn(axis, turn) * line_size,
              line_size * sizeof(num), signal);
    move_item(line, axis, turn, true);
}

#endif

/* Gives the buffer of the group's turn `done` to a later turn, once its item has left. */
INLINE void refill(const pipeline *line, const item *it, int axis, u32 done, u32 turns)
{
#if STAGED
    if (it->thread == 0 && done < turns && done + BUFFERS < turns) {
        bulk_stores_read();
        request(line, axis, done + BUFFERS);
    }
#endif
}

INLINE item turn_begin(const pipeline *line, int axis, u32 turn)
{
    item it = plain_item(axis, item_of_turn(axis, turn), line->data, line->tables, line->shared);
    it.thread = afresh(thread_id()) % GROUP_THREADS;
#if STAGED
    it.group = turn % GROUPS;
    it.staged = true;
    it.work = buffer_of_turn(line, turn);
    it.line = it.work + BUFFER_LINE_AT;
    if (SHARED_TABLE_SIZE)
        it.table = line->shared + SHARED_TABLE_AT;
    signal_wait(signal_of_turn(line, turn), (line->turns + turn) / SIGNALS & 1);
#endif
    return it;
}

INLINE void turn_end(const pipeline *line, const item *it, int axis, u32 turn, bool stores)
{
#if STAGED
    bulk_fence_shared();
    item_barrier(it);
    if (it->thread == 0 && stores)
        move_item(line, axis, turn, false);
#else
    item_barrier(it);
#endif
}

INLINE void pipeline_start(const pipeline *line)
{
#if STAGED
    if (thread_id() < SIGNALS)
        signal_init(signal_of_turn(line, thread_id()));
    bulk_fence_shared();
    block_barrier();
#endif
}

/* The barrier is split so that the table is copied while the other blocks arrive. */
INLINE void pass_begin(const pipeline *line, int axis, u32 turns)
{
#if STAGED
    if (SHARED_TABLE_SIZE && thread_id() >= 32)
        LOOP (u32 i = thread_id() - 32; i < AXIS(axis, TABLE_SIZE); i += BLOCK_THREADS - 32)
            line->shared[SHARED_TABLE_AT + i] = line->tables[AXIS(axis, TABLE_AT) + i];
#endif
    if (thread_id() == 0) {
        grid_wait(line->arrivals, line->passes);
#if STAGED
        bulk_fence_global();
        LOOP (u32 turn = 0; turn < min(turns, (u32)BUFFERS); turn++)
            request(line, axis, turn);
#endif
    }
    global_barrier();
}

INLINE void pass_end(pipeline *line, u32 turns)
{
#if STAGED
    if (thread_id() % GROUP_THREADS == 0)
        bulk_stores_done();
#endif
    global_barrier();
    if (thread_id() == 0)
        grid_arrive(line->arrivals);
    line->passes++;
    line->turns = (line->turns + turns) % (2 * SIGNALS);
}

INLINE void pipeline_pass(pipeline *line, int axis, hooks *h)
{
    u32 turns = turn_count(axis);
    pass_begin(line, axis, turns);
    LOOP (u32 turn = GROUPS > 1 ? same_in_warp(thread_id() / GROUP_THREADS) : 0; turn < turns;
          turn += GROUPS) {
        item it = turn_begin(line, axis, turn);
        bool is_repeated = has_lead_in(axis) && it.index == COLUMN_ITEMS - 1;
        bool is_lead_in = is_repeated && turn == 0;
        pass_enter(&it, axis);
        if (BUFFERS > GROUPS && !LATE_REFILL)
            refill(line, &it, axis, turn - GROUPS, turns);
        pass_descend(&it, axis);
        if (BUFFERS > GROUPS && LATE_REFILL)
            refill(line, &it, axis, turn - GROUPS, turns);
        if (axis == ROWS)
            row_centre(&it, h);
        else
            column_centre(&it, h, !is_repeated || is_lead_in, !is_lead_in);
        pass_leave(&it, axis, !is_lead_in);
        turn_end(line, &it, axis, turn, !is_lead_in);
        if (BUFFERS == GROUPS)
            refill(line, &it, axis, turn, turns);
    }
    pass_end(line, turns);
}

INLINE void pipeline_outer(pipeline *line, int s, int direction)
{
    if (s < OUTER_STAGES) {
        if (thread_id() == 0)
            grid_wait(line->arrivals, line->passes);
        global_barrier();
        outer_stage(line->data, line->tables, s, direction);
#if STAGED
        bulk_fence_global();
#endif
        pass_end(line, 0);
    }
}

/* From the end of one forward column pass to the end of the next. */
INLINE void pipeline_iteration(pipeline *line, hooks *h)
{
    pipeline_outer(line, 0, FORWARD);
    pipeline_outer(line, 1, FORWARD);
    pipeline_pass(line, ROWS, h);
    pipeline_outer(line, 1, INVERSE);
    pipeline_outer(line, 0, INVERSE);
    pipeline_pass(line, COLUMNS, h);
}
