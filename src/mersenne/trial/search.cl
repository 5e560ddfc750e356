/* Sieves a segment, and takes a power of 2 modulo each survivor, GROUP at a time in each thread.
 *
 * The arithmetic's file supplies the types `value` and `modulus`, and value_of, modulus_of, square
 * and low_word. That last gives the low word of the least residue. */

/* `reports` holds a count, then for each of the first `capacity`: run, index, low word. */
INLINE void report(GLOBAL u32 *reports, u32 capacity, u32 run_index, u32 index, u32 low)
{
    u32 slot = atomic_add_u32(reports, 1U);
    if (slot < capacity) {
        reports[1 + 3 * slot] = run_index;
        reports[2 + 3 * slot] = index;
        reports[3 + 3 * slot] = low;
    }
}

INLINE triple candidate_at(triple first, u32 step_low, u32 step_high, u32 index)
{
    u64 low = add_product(first.low, index, step_low);
    triple q = {(u32)low, add_product(first.high, index, step_high) + high_word(low)};
    return q;
}

INLINE void square_all(value *x, const modulus *m, bool doubled)
{
    EACH (i, GROUP)
        x[i] = square(x[i], &m[i], doubled);
}

INLINE void take_powers(value *x, const modulus *m, u32 doublings)
{
    LOOP (; doublings != 1U << 31;) {
        LOOP (; doublings < 1U << 31; doublings <<= 1)
            square_all(x, m, false);
        LOOP (; doublings > 1U << 31; doublings <<= 1)
            square_all(x, m, true);
    }
}

INLINE bool is_wanted(const run *r, u32 low)
{
    return (low == 1) | !((low ^ r->planted) & r->mask);
}

INLINE void test_survivors(const segment *s, GLOBAL const run *runs, u32 run_index,
                           GLOBAL u32 *reports, u32 capacity)
{
    run r = runs[run_index];
    triple first = candidate_at(triple_at(runs[run_index].first), r.step[0], r.step[1], s->start);
    value start = value_of(triple_at(runs[run_index].start));
    walk w = walk_begin(s->words, GROUP);
    LOOP (u32 taken = 0; taken < w.left; taken += GROUP) {
        u32 bits[GROUP];
        modulus m[GROUP];
        value x[GROUP];
        EACH (i, GROUP)
            bits[i] = walk_next(&w, s->words);
        EACH (i, GROUP) {
            m[i] = modulus_of(candidate_at(first, r.step[0], r.step[1], bits[i]));
            x[i] = start;
        }
        take_powers(x, m, r.doublings);
        u32 lows[GROUP];
        bool any = false;
        EACH (i, GROUP) {
            lows[i] = low_word(x[i], &m[i]);
            any |= is_wanted(&r, lows[i]);
        }
        if (!any)
            continue;
        EACH (i, GROUP) {
            if (is_wanted(&r, lows[i]) && bits[i] < SEGMENT_BITS)
                report(reports, capacity, run_index, s->start + bits[i], lows[i]);
        }
    }
}

KERNEL void tf_search(GLOBAL const run *runs, u32 run_count, GLOBAL const sieving_prime *primes,
                      GLOBAL const u32 *phases, u32 stride, GLOBAL u32 *reports, u32 capacity)
{
    SHARED_MEMORY(u32, words);
    u32 run_index = run_count - 1;
    while (runs[run_index].first_block > block_id())
        run_index--;
    GLOBAL const run *r = runs + run_index;
    u32 start = (block_id() - r->first_block) * SEGMENT_BITS;
    segment s = {words,     primes, phases + run_index * stride,
                 r->primes, start,  min(r->count - start, SEGMENT_BITS)};
    lay_patterns(&s);
    block_barrier();
    strike_primes(&s);
    block_barrier();
    count_survivors(words);
    block_barrier();
    test_survivors(&s, runs, run_index, reports, capacity);
}
