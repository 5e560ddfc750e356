/* One stage of a transform along a column or a row, in shared memory.
 *
 * A group of threads works on an item: COLUMN_LANES columns side by side, or the two sides of a
 * row. An axis has two to four stages. Forward, stage 0 comes first and turns the highest digit of
 * the position into the lowest of the frequency, in place; the inverse runs them backwards.
 * shape.h has the layout, tables.c the twists, and defines.c the capitals used here. */

#define ROWS 0
#define COLUMNS 1
#define AXIS(axis, NAME) ((axis) == ROWS ? ROW_##NAME : COLUMN_##NAME)
#define GROUP_THREADS (BLOCK_THREADS / GROUPS)
/* The words come and go in a column's stage 0, whose points lie WORDS_GAP positions apart. */
#define WORDS_RADIX (COLUMN_RADICES & 255)
#define WORDS_GAP (COLUMN_LENGTH / WORDS_RADIX)

typedef struct {
    u32 index;
    u32 group, thread; /* the thread within its group */
    bool staged;       /* the item has landed in `work` and leaves from there, not through `data` */
    GLOBAL num *data;
    SHARED num *work;
    GLOBAL const num *table; /* the axis's twists that are the same for all items */
    GLOBAL const num *line;  /* the item's own */
} item;

/* Where a butterfly of a stage works. */
typedef struct {
    bool exists;
    u32 index;
    u32 lane;
    u32 position;  /* the digits of the later stages */
    u32 frequency; /* the digits of the earlier ones */
    u32 at;        /* its first point in `work` */
} spot;

/* 1 past the last stage. */
INLINE int radix_of(int axis, int s)
{
    return AXIS(axis, RADICES) >> 8 * s & 255;
}

INLINE int last_stage(int axis)
{
    return radix_of(axis, 3) > 1 ? 3 : radix_of(axis, 2) > 1 ? 2 : 1;
}

/* The product of the radices before stage s, and of those after it. */
INLINE int before(int axis, int s)
{
    return (s > 0 ? radix_of(axis, 0) : 1) * (s > 1 ? radix_of(axis, 1) : 1) *
           (s > 2 ? radix_of(axis, 2) : 1);
}

INLINE int after(int axis, int s)
{
    return AXIS(axis, LENGTH) / before(axis, s) / radix_of(axis, s);
}

/* Padding after each block of stage 0 keeps the last stage's threads in different banks. */
INLINE int stride(int axis, int s)
{
    return after(axis, s) * AXIS(axis, LANES) + (s == 0 ? AXIS(axis, PAD) : 0);
}

/* In a row's last stage one butterfly takes both sides; elsewhere each lane has its own. */
INLINE int sides(int axis, int s)
{
    return axis == ROWS && s == last_stage(axis) ? 2 : 1;
}

INLINE int butterflies(int axis, int s)
{
    return AXIS(axis, LENGTH) / radix_of(axis, s) * AXIS(axis, LANES) / sides(axis, s);
}

/* The first `busy_threads` of a group, whole warps, each take a butterfly in each of `rounds`. */
INLINE int rounds(int axis, int s)
{
    return (butterflies(axis, s) + GROUP_THREADS - 1) / GROUP_THREADS;
}

INLINE int busy_threads(int axis, int s)
{
    int share = (butterflies(axis, s) + rounds(axis, s) - 1) / rounds(axis, s);
    return (share + 31) / 32 * 32;
}

INLINE bool is_busy(const item *it, int axis, int s)
{
    return busy_threads(axis, s) == GROUP_THREADS || it->thread < (u32)busy_threads(axis, s);
}

INLINE u32 digit_offset(int axis, int s, int d, u32 frequency)
{
    u32 digit = frequency / (u32)before(axis, d);
    return d >= s ? 0 : (d + 1 < s ? digit % (u32)radix_of(axis, d) : digit) * stride(axis, d);
}

/* A butterfly past the last one repeats the first, and must not be stored. */
INLINE spot locate(const item *it, int axis, int s, int round)
{
    u32 lanes = AXIS(axis, LANES) / sides(axis, s);
    u32 b = it->thread + round * busy_threads(axis, s);
    spot p;
    p.exists = (round + 1) * busy_threads(axis, s) <= butterflies(axis, s) ||
               b < (u32)butterflies(axis, s);
    p.exists = p.exists && (HAS_LANES || is_busy(it, axis, s));
    p.index = p.exists ? b : 0;
    p.lane = p.index % lanes;
    p.position = s == 0 ? p.index / lanes : p.index / lanes % (u32)after(axis, s);
    p.frequency = s == 0 ? 0 : p.index / lanes / (u32)after(axis, s);
    p.at = p.position * AXIS(axis, LANES) + p.lane + digit_offset(axis, s, 0, p.frequency) +
           digit_offset(axis, s, 1, p.frequency) + digit_offset(axis, s, 2, p.frequency);
    return p;
}

INLINE void item_barrier(const item *it)
{
    group_barrier(it->group, GROUPS);
}

INLINE void work_read(const item *it, int axis, int s, u32 at, num *v)
{
    EACH (j, radix_of(axis, s))
        v[j] = (it->work + at)[j * stride(axis, s)];
}

INLINE void work_write(const item *it, int axis, int s, u32 at, const num *v)
{
    EACH (j, radix_of(axis, s))
        (it->work + at)[j * stride(axis, s)] = v[j];
}

CONSTANT int table_offsets[2][2][4] = {{ROW_TABLE_OFFSETS}, {COLUMN_TABLE_OFFSETS}};
CONSTANT int line_offsets[2][4] = {{ROW_LINE_OFFSETS}, {COLUMN_LINE_OFFSETS}};

/* Fetches the powers of a butterfly's twist, and says whether it has one. The twist is a factor
 * from the table, times one from the line in the half of a pass that follows the other pass. */
INLINE bool twist(const item *it, int axis, int s, int direction, spot p, num *powers)
{
    int choices = direction == FORWARD ? before(axis, s) : after(axis, s);
    bool by_line = (axis == ROWS) == (direction == FORWARD);
    GLOBAL const num *table = it->table + table_offsets[axis][direction == INVERSE][s] +
                              (direction == FORWARD ? p.frequency : p.position);
    GLOBAL const num *line =
        it->line + line_offsets[axis][s] + (axis == COLUMNS ? p.lane * COLUMN_LINE_SIZE : 0);
    EACH (i, power_count(radix_of(axis, s))) {
        if (choices == 1)
            powers[i] = by_line ? line[i] : num_one();
        else
            powers[i] = by_line ? num_mul(table[i * choices], line[i]) : table[i * choices];
    }
    return by_line || choices > 1;
}

INLINE void stage_dft(const item *it, int axis, int s, int direction, spot p, num *v)
{
    num powers[MAX_POWERS];
    bool twisted = twist(it, axis, s, direction, p, powers);
    dft(v, radix_of(axis, s), direction, twisted, powers);
}

/* The steps of a stage, over all of a busy thread's butterflies. v has room for THREAD_POINTS.
 * They stand in one branch: a compiler would keep v alive along an idle thread's path too. */
#define EACH_SPOT(it, axis, s, statement)            \
    EACH (round, rounds(axis, s)) {                  \
        spot p = locate(it, axis, s, round);         \
        num *points = v + round * radix_of(axis, s); \
        statement;                                   \
    }

INLINE void stage_read(const item *it, int axis, int s,
                       num *v){EACH_SPOT(it, axis, s, work_read(it, axis, s, p.at, points))}

INLINE void stage_transform(const item *it, int axis, int s, int direction, num *v){
    EACH_SPOT(it, axis, s, stage_dft(it, axis, s, direction, p, points))}

INLINE void stage_write(const item *it, int axis, int s, num *v)
{
    EACH_SPOT(it, axis, s, if (p.exists) work_write(it, axis, s, p.at, points))
}

INLINE void inner_stage(const item *it, int axis, int s, int direction)
{
    if (is_busy(it, axis, s)) {
        num v[THREAD_POINTS];
        stage_read(it, axis, s, v);
        stage_transform(it, axis, s, direction, v);
        stage_write(it, axis, s, v);
    }
    item_barrier(it);
}

/* All stages but the first and the last. */
INLINE void inner_stages(const item *it, int axis, int direction)
{
    int last = last_stage(axis);
    if (last > 1)
        inner_stage(it, axis, direction == FORWARD ? 1 : last - 1, direction);
    if (last > 2)
        inner_stage(it, axis, direction == FORWARD ? 2 : 1, direction);
}
