/* A block sieves one segment of a run in shared memory, where a set bit is a candidate struck out.
 * It then deals the survivors out evenly, so that no thread idles while others test.
 *
 * Shared memory holds SEGMENT_WORDS of bits, a clear word that stops a walk past the end, the
 * survivors in each thread's span of words, and their sums over teams of threads. */

#define SEGMENT_BITS (32U * SEGMENT_WORDS)
#define SPAN_WORDS (SEGMENT_WORDS / BLOCK_THREADS)
#define TEAM 16
#define SPAN_COUNTS (SEGMENT_WORDS + 1)
#define TEAM_COUNTS (SPAN_COUNTS + BLOCK_THREADS)
#define TEAMS (BLOCK_THREADS / TEAM)

/* The table starts with these, which strike most words and so are applied a word at a time. */
/* clang-format off */
#define PATTERN_PRIMES(X) \
    X(0, 13) X(1, 17) X(2, 19) X(3, 23) X(4, 29) X(5, 31) X(6, 37) \
    X(7, 41) X(8, 43) X(9, 47) X(10, 53) X(11, 59) X(12, 61)
/* clang-format on */
#define PATTERN_COUNT 13

typedef struct segment {
    SHARED u32 *words;
    GLOBAL const sieving_prime *primes;
    GLOBAL const u32 *phases;
    u32 prime_count;
    u32 start; /* the first candidate's index in the run */
    u32 bits;  /* that lie inside the run */
} segment;

/* The first bit that a prime strikes. The quotient from the reciprocal is at most 1 too small. */
INLINE u32 first_strike(const segment *s, sieving_prime p, u32 phase)
{
    u32 at = s->start + phase;
    u32 rest = at - mul_high_u32(at, p.reciprocal) * p.prime;
    return p.prime - 1 - min(rest, rest - p.prime);
}

/* A word's strikes by one prime. *rest then moves on to the thread's next word. */
INLINE u32 next_pattern(u32 *rest, u32 prime)
{
    u32 comb = 1U | (prime < 32 ? 1U << prime % 32 : 0) | (prime < 16 ? 1U << 2 * prime % 32 : 0);
    u32 pattern = prime < 32 ? comb << *rest : (u32)((u64)1 << *rest);
    u32 moved = *rest - 32U * BLOCK_THREADS % prime;
    *rest = min(moved, moved + prime);
    return pattern;
}

INLINE void lay_patterns(const segment *s)
{
    u32 rests[PATTERN_COUNT];
    u32 at = s->start + 32 * thread_id();
#define FIRST_REST(i, prime) rests[i] = prime - 1 - (at + s->phases[i]) % prime;
    PATTERN_PRIMES(FIRST_REST)
    u32 word = thread_id();
    for (; 32 * word < s->bits; word += BLOCK_THREADS) {
        u32 inside = s->bits - 32 * word;
        u32 struck = inside < 32 ? ~0U << inside : 0;
#define ADD_PATTERN(i, prime) struck |= next_pattern(&rests[i], prime);
        PATTERN_PRIMES(ADD_PATTERN)
        s->words[word] = struck;
    }
    for (; word < SEGMENT_WORDS; word += BLOCK_THREADS)
        s->words[word] = ~0U;
    if (thread_id() == 0)
        s->words[SEGMENT_WORDS] = 0;
    if (thread_id() < TEAMS)
        s->words[TEAM_COUNTS + thread_id()] = 0;
}

INLINE void strike(const segment *s, u32 bit)
{
    atomic_or_u32(&s->words[bit / 32], 1U << bit % 32);
}

/* 32 threads share a prime. Each takes every 32nd strike, which has the same place in its word. */
INLINE void strike_dense(const segment *s, u32 end)
{
    u32 words = (s->bits + 31) / 32;
    LOOP (u32 index = PATTERN_COUNT + thread_id() / 32; index < end; index += BLOCK_THREADS / 32) {
        u32 prime = s->primes[index].prime;
        u32 bit = first_strike(s, s->primes[index], s->phases[index]) + thread_id() % 32 * prime;
        u32 mask = 1U << bit % 32;
        LOOP (u32 word = bit / 32; word < words; word += prime)
            atomic_or_u32(&s->words[word], mask);
    }
}

/* The primes from DENSE_END to SPARSE_END are below SEGMENT_BITS; later ones strike once at most.
 */
INLINE void strike_primes(const segment *s)
{
    strike_dense(s, min(s->prime_count, (u32)DENSE_END));
    u32 index = DENSE_END + thread_id();
    LOOP (; index < min(s->prime_count, (u32)SPARSE_END); index += BLOCK_THREADS) {
        u32 prime = s->primes[index].prime;
        LOOP (u32 bit = first_strike(s, s->primes[index], s->phases[index]); bit < s->bits;
              bit += prime)
            strike(s, bit);
    }
    /* Several at a time, to wait for their loads together. */
    LOOP (; index + 3 * BLOCK_THREADS < s->prime_count; index += 4 * BLOCK_THREADS) {
        u32 bits[4];
        EACH (i, 4) {
            bits[i] = first_strike(s, (s->primes + index)[i * BLOCK_THREADS],
                                   (s->phases + index)[i * BLOCK_THREADS]);
        }
        EACH (i, 4) {
            if (bits[i] < s->bits)
                strike(s, bits[i]);
        }
    }
    LOOP (; index < s->prime_count; index += BLOCK_THREADS) {
        u32 bit = first_strike(s, s->primes[index], s->phases[index]);
        if (bit < s->bits)
            strike(s, bit);
    }
}

/* Neighbours start at different words of their spans, and so in different banks. */
INLINE void count_survivors(SHARED u32 *words)
{
    u32 count = 0;
    for (u32 i = 0; i < SPAN_WORDS; i++)
        count += bit_count(~words[thread_id() * SPAN_WORDS + (i + thread_id()) % SPAN_WORDS]);
    words[SPAN_COUNTS + thread_id()] = count;
    atomic_add_u32(&words[TEAM_COUNTS + thread_id() / TEAM], count);
}

/* A thread's way through the survivors: by rising word, and in a word by falling bit. */
typedef struct walk {
    u32 word;
    u32 ahead; /* the survivors of that word not yet taken */
    u32 left;  /* of the thread's share */
} walk;

INLINE u32 walk_next(walk *w, SHARED const u32 *words)
{
    while (!w->ahead)
        w->ahead = ~words[++w->word];
    u32 bit = highest_bit(w->ahead);
    w->ahead ^= 1U << bit;
    return 32 * w->word + bit;
}

/* Shares are multiples of `group`, but for the last, which is taken in whole groups anyway. */
INLINE walk walk_begin(SHARED const u32 *words, u32 group)
{
    u32 total = 0;
    for (u32 team = 0; team < TEAMS; team++)
        total += words[TEAM_COUNTS + team];
    u32 share = (total + group * BLOCK_THREADS - 1) / (group * BLOCK_THREADS) * group;
    u32 skip = thread_id() * share;
    walk w = {0, 0, 0};
    if (skip >= total)
        return w;
    w.left = min(share, total - skip);
    u32 span = 0;
    for (; skip >= words[TEAM_COUNTS + span / TEAM]; span += TEAM)
        skip -= words[TEAM_COUNTS + span / TEAM];
    for (; skip >= words[SPAN_COUNTS + span]; span++)
        skip -= words[SPAN_COUNTS + span];
    for (w.word = span * SPAN_WORDS; skip >= bit_count(~words[w.word]); w.word++)
        skip -= bit_count(~words[w.word]);
    for (w.ahead = ~words[w.word]; skip > 0; skip--)
        w.ahead ^= 1U << highest_bit(w.ahead);
    return w;
}
