/* Each block writes the sums of its threads, and add_blocks gathers those by job. The order of
 * every sum is fixed, so a device repeats its results exactly. */

/* Leaves the block's sum of each number of `row` in shared[v * BLOCK_THREADS], for thread v. */
INLINE void sum_block(SHARED double *shared, const double *row)
{
    u32 t = thread_id();
    block_barrier();
    EACH (v, MW_ROW)
        shared[v * BLOCK_THREADS + t] = row[v];
    block_barrier();
    _Pragma("unroll") for (u32 width = BLOCK_THREADS / 2; width > 0; width /= 2)
    {
        for (u32 i = t; i < MW_ROW * width; i += BLOCK_THREADS) {
            u32 at = i / width * BLOCK_THREADS + i % width;
            shared[at] += shared[at + width];
        }
        block_barrier();
    }
}

#if defined(INTEGRALS)

KERNEL void sum_integrals(mw_launch launch, GLOBAL const u64 *starts,
                          GLOBAL const mw_integral_job *jobs, GLOBAL const double *table,
                          GLOBAL const mw_sight *stars, GLOBAL double *out)
{
    SHARED_MEMORY(double, shared);
    u64 block = launch.first_block + block_id();
    u32 job = job_of_block(starts, launch, block);
    double row[MW_ROW];
    integral_term(jobs + job, launch, table, (u32)(block - starts[job]), BLOCK_THREADS, thread_id(),
                  row);
    sum_block(shared, row);
    if (thread_id() < MW_ROW)
        out[block_id() * MW_ROW + thread_id()] = shared[thread_id() * BLOCK_THREADS];
}

#elif defined(STARS)

KERNEL void sum_stars(mw_launch launch, GLOBAL const u64 *starts, GLOBAL const mw_star_job *jobs,
                      GLOBAL const double *table, GLOBAL const mw_sight *stars, GLOBAL double *out)
{
    SHARED_MEMORY(double, shared);
    u64 block = launch.first_block + block_id();
    u32 job = job_of_block(starts, launch, block);
    u32 star = (u32)(block - starts[job]) * BLOCK_THREADS + thread_id();
    double rows[1 + MW_MOST_STREAMS][MW_ROW];
    if (star < launch.stars)
        star_term(jobs + job, launch, table, stars[star], rows);
    for (u32 s = 0; s < launch.rows; s++) {
        double row[MW_ROW];
        EACH (v, MW_ROW)
            row[v] = star < launch.stars ? rows[s][v] : 0;
        sum_block(shared, row);
        if (thread_id() < MW_ROW)
            out[(block_id() * launch.rows + s) * MW_ROW + thread_id()] =
                shared[thread_id() * BLOCK_THREADS];
    }
}

#else

/* One block for each row of each job in the launch. */
KERNEL void add_blocks(mw_launch launch, GLOBAL const u64 *starts, GLOBAL const double *in,
                       GLOBAL double *totals)
{
    SHARED_MEMORY(double, shared);
    u32 job = launch.first_job + block_id() / launch.rows;
    u32 s = block_id() % launch.rows;
    bool continued = starts[job] < launch.first_block;
    u32 from = continued ? 0 : (u32)(starts[job] - launch.first_block);
    u64 end = starts[job + 1] - launch.first_block;
    u32 to = end < launch.blocks ? (u32)end : launch.blocks;
    double row[MW_ROW] = {0};
    for (u32 block = from + thread_id(); block < to; block += BLOCK_THREADS) {
        EACH (v, MW_ROW)
            row[v] += in[(block * launch.rows + s) * MW_ROW + v];
    }
    sum_block(shared, row);
    if (thread_id() < MW_ROW) {
        u32 at = (job * launch.rows + s) * MW_ROW + thread_id();
        totals[at] = (continued ? totals[at] : 0) + shared[thread_id() * BLOCK_THREADS];
    }
}

#endif
