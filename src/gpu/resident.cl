/* Primitives for kernels that stay on the device over many passes, and for what only some chips
 * have. Without HAS_RESIDENT the plain versions are right for a launch of one block only. */

#ifdef __CUDACC__
#define HAS_LANES 1 /* neighbouring threads can swap registers */
#else
#define HAS_LANES 0
#endif

/* A loop that is never unrolled. */
#define LOOP(header) _Pragma("unroll 1") for (header)

/* A wait that lasts this many polls, seconds at least, means that memory was damaged. The count
 * stands still while another process has the device. */
#define MAX_POLLS (1 << 25)

INLINE void give_up_after(u32 polls)
{
#ifdef __CUDACC__
    if (polls > MAX_POLLS)
        __trap();
#endif
}

/* The low `bits` bits of x as a signed number, for 0 < bits < 32. */
INLINE i32 sign_extend(i32 x, u32 bits)
{
#if __CUDA_ARCH__ >= 700 && __CUDACC_VER_MAJOR__ >= 12
    asm("szext.wrap.s32 %0, %0, %1;" : "+r"(x) : "r"(bits));
    return x;
#else
    return (i32)((u32)x << (32 - bits)) >> (32 - bits);
#endif
}

/* A barrier for one of the `groups` equal parts of a block. More than one needs HAS_BULK_COPY. */
INLINE void group_barrier(u32 group, int groups)
{
#if HAS_BULK_COPY
    if (groups > 1)
        asm volatile("bar.sync %0, %1;" ::"r"(group + 1), "r"(BLOCK_THREADS / groups) : "memory");
    else
#endif
        block_barrier();
}

/* A block barrier that orders global memory too. */
INLINE void global_barrier(void)
{
#ifdef __CUDACC__
    __syncthreads();
#else
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

/* The two halves of a barrier for all blocks, each called by one thread a block, after and before
 * a global_barrier. `arrivals` starts at 0 and `round` counts from 1. */
INLINE void grid_arrive(GLOBAL u32 *arrivals)
{
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
#elif defined __CUDACC__
    __threadfence();
    atomicAdd(arrivals, 1);
#endif
}

INLINE void grid_wait(GLOBAL u32 *arrivals, u32 round)
{
#ifdef __CUDACC__
    u32 seen, polls = 0;
    do {
        give_up_after(polls++);
#if __CUDA_ARCH__ >= 700
        asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
#else
        seen = *(volatile u32 *)arrivals;
        __threadfence();
#endif
    } while (seen < round * block_count());
#endif
}

/* Sixteen bytes that pass between running blocks. Each aligned 8 bytes arrive whole. */
typedef struct __attribute__((aligned(16))) {
    u64 part[2];
} parcel;

INLINE void parcel_post(GLOBAL parcel *to, parcel p)
{
#ifdef __CUDACC__
    asm volatile("st.volatile.global.v2.u64 [%0], {%1, %2};" ::"l"(to), "l"(p.part[0]), "l"(p.part[1]));
#else
    *to = p;
#endif
}

INLINE parcel parcel_peek(GLOBAL const parcel *from)
{
#ifdef __CUDACC__
    parcel p;
    asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];" : "=l"(p.part[0]), "=l"(p.part[1]) : "l"(from));
    return p;
#else
    return *from;
#endif
}

#if HAS_LANES
/* The x of the thread before. A whole warp calls it. */
#define lane_before(x) __shfl_up_sync(~0U, x, 1)
#endif

/* x, which a whole warp shares. Saying so lets the compiler hold it once. */
INLINE u32 same_in_warp(u32 x)
{
#if HAS_LANES
    return __shfl_sync(~0U, x, 0);
#else
    return x;
#endif
}

/* x, as if it were new. What follows from it is then worked out where it is used, and not kept in
 * registers from an earlier use. */
INLINE u32 afresh(u32 x)
{
#ifdef __CUDACC__
    asm volatile("" : "+r"(x));
#endif
    return x;
}
