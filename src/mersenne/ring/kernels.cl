/* The entry points of a ring's transform. Each compilation defines KERNEL_<name> for one of them.
 *
 * A product is load, rows and store, with any outer stages around the rows; no block waits on
 * another. On devices that can keep a launch resident, `iterate` does all but the first load and
 * the last rows and store of a run of squarings, with two passes over the data for each. */

#define RING_KERNEL(name)                                                               \
    KERNEL void name(GLOBAL num *data, GLOBAL const num *tables, GLOBAL held *value,    \
                     GLOBAL num *factor, GLOBAL parcel *mail, GLOBAL u32 *roundoff,     \
                     GLOBAL const tile_map *row_map, GLOBAL const tile_map *column_map, \
                     const ring_job job)

#define HOOKS(is_watching)                                                        \
    {                                                                             \
        &job, value, factor, job.middle, is_watching, 0, false, 0, 0, 0, 0, false \
    }

INLINE u32 next_shift(hooks *h, u32 shift)
{
    shift = 2 * shift % h->job->exponent;
    h->subtracts = true;
    aim_subtraction(h, shift);
    return shift;
}

/* Squarings have no factor. With TRIPLES, that argument has a bit for each, from job.shift down. */
INLINE void aim_tripling(hooks *h, u32 iteration)
{
    u32 bit = h->job->shift - iteration;
    h->triples = ((GLOBAL const u32 *)h->factor)[bit / 32] >> bit % 32 & 1;
}

INLINE void report_roundoff(const hooks *h, GLOBAL u32 *roundoff)
{
    if (h->watches && h->worst > *roundoff)
        atomic_max_u32(roundoff, h->worst);
}

#ifdef KERNEL_ring_load
RING_KERNEL(ring_load)
{
    SHARED_MEMORY(num, shared);
    hooks h = HOOKS(false);
    item it = plain_item(COLUMNS, block_id(), data, tables, shared);
    load_item(&it, &h);
}
#endif

#ifdef KERNEL_ring_rows
RING_KERNEL(ring_rows)
{
    SHARED_MEMORY(num, shared);
    hooks h = HOOKS(false);
    item it = plain_item(ROWS, block_id(), data, tables, shared);
    row_item(&it, &h, job.middle != JOB_PREPARE);
}
#endif

#ifdef KERNEL_ring_store
RING_KERNEL(ring_store)
{
    SHARED_MEMORY(num, shared);
    hooks h = HOOKS(true);
    item it = plain_item(COLUMNS, block_id(), data, tables, shared);
    if (TRIPLES)
        aim_tripling(&h, 0);
    else if (job.shift != JOB_NO_SHIFT)
        next_shift(&h, job.shift);
    store_item(&it, &h);
    report_roundoff(&h, roundoff);
}
#endif

#ifdef KERNEL_ring_outer
RING_KERNEL(ring_outer)
{
    outer_stage_by_all(data, tables, OUTER_STAGE, OUTER_DIRECTION);
}
#endif

/* Lucas-Lehmer steps have no check that catches every error, so they watch every rounding. */
#ifdef KERNEL_ring_iterate
RING_KERNEL(ring_iterate)
{
    SHARED_MEMORY(num, shared);
    hooks h = HOOKS(LUCAS);
    h.middle = JOB_SQUARE;
#if QUEUED
    queue work = {data, tables, (GLOBAL u32 *)mail, (GLOBAL u32 *)(mail + 8), shared, 0, 0};
    queue_draw(&work);
#define ITERATION queue_iteration
#else
    pipeline work = {data, tables, {row_map, column_map}, mail, shared, 0, 0};
    pipeline_start(&work);
#define ITERATION pipeline_iteration
#endif
    u32 shift = job.shift;
    LOOP (u32 i = 0; i < job.count; i++) {
        if (LUCAS)
            shift = next_shift(&h, shift);
        if (TRIPLES)
            aim_tripling(&h, i);
        ITERATION(&work, &h);
    }
    report_roundoff(&h, roundoff);
}
#endif
