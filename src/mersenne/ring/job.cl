/* The argument that tells the kernels their exponent, so that one compilation serves every
 * exponent of a length. The host includes this file too, with its own u32 and u64.
 *
 * Word j of N starts at bit ceil(j p / N) and is weighted by 2 to the power of the fraction that
 * the ceiling adds (Crandall and Fagin, 1994). */

#define JOB_SQUARE 0
#define JOB_PREPARE 1
#define JOB_MULTIPLY 2
#define JOB_NO_SHIFT 0xFFFFFFFFU

typedef struct {
    /* For the 2 x 16 words of a butterfly, relative to its first. */
    double weight[32], unweight[32];
    u32 fraction[32];
    u64 fraction_step; /* of word 1, times 2^64, rounded up */
    u32 big_below;     /* a word whose fraction is less has one more bit */
    u32 small_bits;
    u32 exponent;
    u32 middle; /* JOB_SQUARE, JOB_PREPARE or JOB_MULTIPLY */
    u32 count;  /* iterations of a resident launch */
    u32 shift;  /* of the Lucas-Lehmer value before this launch, or JOB_NO_SHIFT */
} ring_job;

/* A word's fraction times 2^32, too large by up to 1. Sums of three wrap exactly when the true
 * fractions pass 1, as those are multiples of 1 / N and N is far below 2^30. */
#define JOB_FRACTION(job, word) ((u32)((u64)(word) * (job)->fraction_step >> 32) + 1)
