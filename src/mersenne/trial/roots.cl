/* Finds, for each run and each sieving prime, which candidates the prime divides. */

/* By Euclid's algorithm, for 0 < a < prime. */
INLINE u32 inverse_modulo(u32 a, u32 prime)
{
    u32 b = prime;
    i32 of_a = 1;
    i32 of_b = 0;
    while (a > 1) {
        u32 quotient = b / a;
        u32 rest = b - quotient * a;
        i32 of_rest = of_b - (i32)quotient * of_a;
        b = a;
        of_b = of_a;
        a = rest;
        of_a = of_rest;
    }
    return of_a < 0 ? (u32)of_a + prime : (u32)of_a;
}

/* The prime divides candidate i exactly when it divides i + 1 + phase. Each run has `stride`
 * phases, a whole number of blocks. */
KERNEL void tf_roots(GLOBAL const run *runs, GLOBAL const sieving_prime *primes, GLOBAL u32 *phases,
                     u32 stride)
{
    GLOBAL const run *r = runs + global_id() / stride;
    u32 index = global_id() % stride;
    if (index >= r->primes)
        return;
    u32 prime = primes[index].prime;
    triple first = triple_at(r->first);
    u64 offset = join_words((u32)(first.high % prime), first.low) % prime;
    u32 step = (u32)(join_words(r->step[1], r->step[0]) % prime);
    phases[global_id()] = (u32)((offset * inverse_modulo(step, prime) + prime - 1) % prime);
}
