/* Pass after pass inside one resident launch.
 *
 * Each of the BLOCKS takes its share of a pass's items, in turns, and a barrier for all blocks ends
 * the pass. With STAGED, the block's GROUPS take the turns in rotation and BUFFERS rotate under
 * them: while the groups compute, the copy engine empties and refills the spare buffer. That keeps
 * global traffic off the threads' load and store pipe, which the stages need.
 *
 * With RUNS, a block's column items are neighbours (see relay.cl). It starts with a lead-in: it
 * takes the item before its first just far enough to learn its carries. That half item costs less
 * than mail would, whose latency is 3 microseconds an item on a busy H100.
 *
 * Shared memory: BUFFERS of BUFFER_SIZE, each with its item's line at BUFFER_LINE_AT; the axis's
 * table, if SHARED_TABLE_SIZE is not 0; the relay's boxes; the signals; the relay's flags. */

typedef struct {
    GLOBAL num *data;
    GLOBAL const num *tables;
    GLOBAL const tile_map *maps[2]; /* by axis */
    GLOBAL parcel *mail;            /* zeros at the start: two counters, then the relay's boxes */
    SHARED num *shared;
    u32 passes; /* ended so far */
    u32 turns;  /* this block's, in those passes */
} pipeline;

#define ARRIVALS(line) ((GLOBAL u32 *)(line)->mail)
#define LEAD_INS(line) ((volatile GLOBAL u32 *)((line)->mail + 8))
#define MAIL_BOXES_AT 16
#define SHARED_TABLE_AT (BUFFERS * BUFFER_SIZE)
#define RELAY_AT (SHARED_TABLE_AT + SHARED_TABLE_SIZE)
#define SIGNALS_AT (RELAY_AT + RELAY_SIZE)
/* Successive uses of a signal fall to the same group, which therefore cannot miss one. */
#define SIGNALS (BUFFERS * GROUPS)
#define FLAGS(line) ((SHARED u32 *)((line)->shared + SIGNALS_AT) + 2 * SIGNALS)

INLINE bool in_runs(int axis)
{
    return RUNS && axis == COLUMNS;
}

INLINE u32 run_start(u32 block)
{
    return block * COLUMN_ITEMS / BLOCKS;
}

INLINE u32 turn_count(int axis)
{
    return in_runs(axis) ? run_start(block_id() + 1) - run_start(block_id()) + 1
                         : (AXIS(axis, ITEMS) + BLOCKS - 1 - block_id()) / BLOCKS;
}

INLINE u32 item_of_turn(int axis, u32 turn)
{
    return in_runs(axis) ? (run_start(block_id()) + turn + COLUMN_ITEMS - 1) % COLUMN_ITEMS
                         : turn * BLOCKS + block_id();
}

#if STAGED

INLINE num *buffer_of_turn(const pipeline *line, u32 turn)
{
    return line->shared + turn % BUFFERS * BUFFER_SIZE;
}

INLINE landing_signal *signal_of_turn(const pipeline *line, u32 turn)
{
    return (landing_signal *)(line->shared + SIGNALS_AT) + (line->turns + turn) % SIGNALS;
}

/* Data too large for the cache streams through it, except what the last turns write. */
INLINE u32 cache_time(int axis, u32 turn, bool inward)
{
    bool is_late = 16 * (turn + 1) > (16 - CACHE_KEEP) * turn_count(axis) + 8;
    return CACHE_KEEP == 16 ? CACHE_AS_USUAL : is_late && !inward ? CACHE_LONG : CACHE_BRIEFLY;
}

/* The maps see `data` as tiles, by column item and by tile row, in units of 8 bytes. */
INLINE void move_item(const pipeline *line, int axis, u32 turn, bool inward)
{
    u32 index = item_of_turn(axis, turn), row = index / ROW_PARTS;
    u64 policy = cache_policy(cache_time(axis, turn, inward));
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
    if (thread_id() < GROUP_THREADS / 32)
        FLAGS(line)[thread_id()] = 0;
    if (thread_id() % GROUP_THREADS == 0)
        EACH (axis, 2)
            tile_map_acquire(line->maps[axis]);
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
        counter_wait(ARRIVALS(line), line->passes * BLOCKS);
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
        counter_raise(ARRIVALS(line));
    line->passes++;
    line->turns = (line->turns + turns) % (2 * SIGNALS);
}

/* A block may overwrite its last item only once the next block has read it for its lead-in. The
 * counter is fetched early, and by then has nearly always reached its mark. */
INLINE u32 peek_lead_ins(const pipeline *line, const item *it, const relay *r)
{
    return HAS_RESIDENT && r->is_last && it->thread == 0 ? *LEAD_INS(line) : 0;
}

INLINE void count_lead_ins(const pipeline *line, const item *it, const relay *r, u32 seen)
{
    if (!HAS_RESIDENT || it->thread != 0)
        return;
    if (r->is_lead_in)
        atomic_add_u32((GLOBAL u32 *)LEAD_INS(line), 1);
    u32 mark = (line->passes / (2 + 2 * OUTER_STAGES) + 1) * BLOCKS;
    for (u32 polls = 0; r->is_last && seen < mark; seen = *LEAD_INS(line))
        give_up_after(polls++);
}

INLINE void pipeline_turn(const pipeline *line, int axis, hooks *h, u32 turn, u32 turns)
{
    item it = turn_begin(line, axis, turn);
    relay r = {
        line->mail + MAIL_BOXES_AT, (SHARED parcel *)(line->shared + RELAY_AT), FLAGS(line), turn,
        in_runs(axis) && turn == 0, in_runs(axis) && turn == turns - 1};
    u32 lead_ins = peek_lead_ins(line, &it, &r);
    pass_enter(&it, axis);
    if (BUFFERS > GROUPS && !LATE_REFILL)
        refill(line, &it, axis, turn - GROUPS, turns);
    pass_descend(&it, axis);
    if (BUFFERS > GROUPS && LATE_REFILL)
        refill(line, &it, axis, turn - GROUPS, turns);
    count_lead_ins(line, &it, &r, lead_ins);
    warp_rejoin();
    if (axis == ROWS)
        row_centre(&it, h);
    else
        column_centre(&it, h, &r);
    /* A plain compiler may not like barriers in a branch, and loses little by the idle work. */
    if (!HAS_LANES || !r.is_lead_in)
        pass_leave(&it, axis, !r.is_lead_in);
    turn_end(line, &it, axis, turn, !r.is_lead_in);
    if (BUFFERS == GROUPS)
        refill(line, &it, axis, turn, turns);
}

INLINE void pipeline_pass(pipeline *line, int axis, hooks *h)
{
    u32 turns = turn_count(axis);
    pass_begin(line, axis, turns);
    u32 first = GROUPS > 1 ? same_in_warp(thread_id() / GROUP_THREADS) : 0;
    LOOP (u32 turn = first; turn < turns; turn += GROUPS)
        pipeline_turn(line, axis, h, turn, turns);
    pass_end(line, turns);
}

INLINE void pipeline_outer(pipeline *line, int s, int direction)
{
    if (s < OUTER_STAGES) {
        if (thread_id() == 0)
            counter_wait(ARRIVALS(line), line->passes * BLOCKS);
        global_barrier();
        outer_stage_by_all(line->data, line->tables, s, direction);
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
