/* The number type of a transform: complex numbers in single precision.
 * List it before fp64.cl, whose arithmetic then serves this type. */

#define HAS_NUMBER_TYPE
typedef float real;
typedef float2 num;

/* The point of the unit circle at phase / 2^32 turns, to within 1e-6. */
INLINE num num_turn(u32 phase)
{
    num n;
#ifdef __CUDACC__
    __sincosf((float)(i32)phase * 0x1.921fb6p-30F, &n.y, &n.x);
#else
    /* OpenCL promises nothing of native_sin. These are Taylor series, within a quarter turn of
     * the nearer of 1 and -1. */
    float x = (float)(i32)(phase << 1) * 0x1.921fb6p-31F;
    float q = x * x;
    float sign = (phase + 0x40000000) >> 31 ? -1.0F : 1.0F;
    float c = fma(q, fma(q, fma(q, -1.0F / 3628800, 1.0F / 40320), -1.0F / 720), 1.0F / 24);
    float s = fma(q, fma(q, fma(q, -1.0F / 39916800, 1.0F / 362880), -1.0F / 5040), 1.0F / 120);
    n.x = sign * fma(q, fma(q, c, -0.5F), 1.0F);
    n.y = sign * x * fma(q, fma(q, s, -1.0F / 6), 1.0F);
#endif
    return n;
}
