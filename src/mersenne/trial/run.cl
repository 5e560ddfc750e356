/* The candidates first + i * step for i < count, and the power of 2 to take modulo each.
 * The host's copy of this is tf_run, in batch.h. Numbers have their low word first. */
typedef struct run {
    u32 first[3];
    u32 step[2];
    u32 count;
    u32 first_block; /* of the launch */
    u32 primes;      /* how many of the table to sieve with */
    u32 start[3];    /* the value to square */
    u32 doublings;   /* from the top bit down: whether each square is doubled, then a 1 and zeros */
    u32 planted;     /* a residue is reported if its low word is 1, or matches this ... */
    u32 mask;        /* ... in these bits */
} run;

typedef struct sieving_prime {
    u32 prime;
    u32 reciprocal; /* 2^32 / prime */
} sieving_prime;

/* A number modulo 2^96. Sums of 64-bit products go into `high` without any carries. */
typedef struct triple {
    u32 low;
    u64 high;
} triple;

INLINE triple triple_at(GLOBAL const u32 *words)
{
    triple x = {words[0], join_words(words[2], words[1])};
    return x;
}
