/* The ways to build the search kernel, among which the planner chooses. */
#ifndef TYTO_TRIAL_VARIANT_H
#define TYTO_TRIAL_VARIANT_H

#include "gpu/gpu.h"

/* The classes of k modulo 4 * 3 * 5 * 7 * 11 leave the sieve to start at 13. */
enum { TF_CLASSES = 4620, TF_MAX_DEPTH_BITS = 22, TF_MAX_VARIANTS = 24 };

typedef enum tf_arithmetic {
    TF_FP64_SMALL,  /* candidates below 2^81 */
    TF_FP64_NARROW, /* from 2^66 to 2^81 */
    TF_FP64_WIDE,   /* from 2^48 to 2^95 */
    TF_INTEGER_57,  /* below 2^57, and so on */
    TF_INTEGER_87,
    TF_INTEGER_95,
    TF_ARITHMETIC_COUNT
} tf_arithmetic;

typedef struct tf_variant {
    tf_arithmetic arithmetic;
    uint32_t depth_bits; /* sieve with the primes below 2 to this power */
    uint32_t kibibytes;  /* of a block's segment */
    uint32_t threads;    /* a multiple of 32 that divides the segment's words */
    uint32_t group;      /* candidates that a thread tests at once */
} tf_variant;

typedef struct tf_variant_name {
    char text[64];
} tf_variant_name;

typedef struct tf_defines {
    char text[256];
} tf_defines;

/* Every kernel file of trial factoring; ends with NULL. */
extern const char *const tf_kernel_files[];

/* Whether it is right for all candidates between 2^bits_low and 2^bits_high. */
bool tf_arithmetic_covers(tf_arithmetic arithmetic, uint32_t bits_low, uint32_t bits_high);
/* The largest size at which every arithmetic that reaches `bits` is still right. */
uint32_t tf_shared_limit(uint32_t bits);
/* log2 of Montgomery's R, or 0 for an arithmetic that has none. */
uint32_t tf_arithmetic_shift(tf_arithmetic arithmetic);

/* Those that fit the device and the range, the likely fastest first. Returns how many. */
size_t tf_variants_list(const gpu_caps *caps, uint32_t bits_low, uint32_t bits_high,
                        tf_variant variants[TF_MAX_VARIANTS]);
tf_variant_name tf_variant_describe(const tf_variant *variant);
uint32_t tf_variant_segment_bits(const tf_variant *variant);
/* The source points into `defines`. */
gpu_source tf_search_source(const tf_variant *variant, tf_defines *defines);
gpu_source tf_roots_source(const gpu_caps *caps);

#endif
