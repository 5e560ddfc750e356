/* Kernels for the runtime's tests. */

KERNEL void scale(GLOBAL u32 *data, GLOBAL const u32 *unused, u32 factor, u64 addend)
{
    data[global_id()] = data[global_id()] * factor + (u32)(addend >> 32) + (unused != 0);
}

/* Reverses each block's words through the far end of its shared memory. */
KERNEL void reverse(GLOBAL u32 *data)
{
    SHARED_MEMORY(u32, words);
    u32 last = SHARED_BYTES / 4 - 1;
    words[last - thread_id()] = data[global_id()];
    block_barrier();
    data[global_id()] = words[last - (BLOCK_THREADS - 1 - thread_id())];
}

/* What the prelude promises, for each word of the dialect. */
KERNEL void dialect(GLOBAL u32 *out)
{
    atomic_add_u32(&out[0], 1);
    atomic_max_u32(&out[1], global_id());
    if (global_id() != 0)
        return;
    out[2] = block_count();
    out[3] = mul_high_u32(0x80000000u, 6u);
    out[4] = (u32)mul_high_u64((u64)1 << 63, (u64)10);
    out[5] = float_bits(float_from_bits(0x3f800000u) * 2);
    out[6] = HAS_FP64;
#if HAS_FP64
    out[7] = (u32)(double_bits(double_from_bits((i64)0x3ff << 52) * 2) >> 32);
#endif
}

#if HAS_RESIDENT
/* Ends only if every block is running at once. */
KERNEL void meet(GLOBAL u32 *arrived)
{
    if (thread_id() != 0)
        return;
    atomic_add_u32(arrived, 1);
    while (atomic_add_u32(arrived, 0) < block_count())
        continue;
}
#endif
