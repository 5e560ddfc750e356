/* Many iterations in one launch, on a device that does not promise to run all blocks at once.
 *
 * The plain launches' items stand in one queue, and blocks draw tickets for them. A block waits
 * only for earlier tickets, which running blocks hold, so this cannot deadlock however few blocks
 * the device runs. It spares the host three launches an iteration, a tenth of a core on an H100. */

typedef struct {
    GLOBAL num *data;
    GLOBAL const num *tables;
    GLOBAL u32 *drawn, *done; /* counters of tickets, zero at the start */
    SHARED num *shared;       /* an item, and after it the block's ticket */
    u32 ticket;
    u32 start; /* the first ticket of the current pass */
} queue;

#define QUEUE_LOAD 0
#define QUEUE_ROWS 1
#define QUEUE_STORE 2

INLINE void queue_draw(queue *q)
{
    SHARED u32 *slot = (SHARED u32 *)(q->shared + BUFFER_SIZE);
    if (thread_id() == 0)
        *slot = atomic_add_u32(q->drawn, 1);
    block_barrier();
    q->ticket = *slot;
}

/* Returns the index of the block's item in the current pass, once the pass before has ended. */
INLINE u32 queue_begin(const queue *q)
{
    if (thread_id() == 0)
        counter_wait(q->done, q->start);
    global_barrier();
    return q->ticket - q->start;
}

INLINE void queue_end(queue *q)
{
    global_barrier();
    if (thread_id() == 32 % BLOCK_THREADS)
        counter_raise(q->done);
    queue_draw(q);
}

INLINE void queue_pass(queue *q, int kind, hooks *h)
{
    int axis = kind == QUEUE_ROWS ? ROWS : COLUMNS;
    while (q->ticket < q->start + AXIS(axis, ITEMS)) {
        item it = plain_item(axis, queue_begin(q), q->data, q->tables, q->shared);
        it.thread = afresh(it.thread);
        if (kind == QUEUE_LOAD)
            load_item(&it, h);
        else if (kind == QUEUE_ROWS)
            row_item(&it, h, true);
        else
            store_item(&it, h);
        queue_end(q);
    }
    q->start += AXIS(axis, ITEMS);
}

INLINE void queue_outer(queue *q, int s, int direction)
{
    if (s >= OUTER_STAGES)
        return;
    u32 size = BLOCK_THREADS * (2 * MAX_RADIX / outer_radix(s));
    u32 items = (outer_butterflies(s) + size - 1) / size;
    while (q->ticket < q->start + items) {
        u32 first = queue_begin(q) * size;
        outer_stage(q->data, q->tables, s, direction, first + thread_id(),
                    min(first + size, outer_butterflies(s)), BLOCK_THREADS);
        queue_end(q);
    }
    q->start += items;
}

/* From the end of one forward column pass to the end of the next. */
INLINE void queue_iteration(queue *q, hooks *h)
{
    queue_outer(q, 0, FORWARD);
    queue_outer(q, 1, FORWARD);
    queue_pass(q, QUEUE_ROWS, h);
    queue_outer(q, 1, INVERSE);
    queue_outer(q, 0, INVERSE);
    queue_pass(q, QUEUE_STORE, h);
    queue_pass(q, QUEUE_LOAD, h);
}
