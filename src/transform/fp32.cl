/* The number type of a transform: complex numbers in single precision.
 * complex.cl follows it. With EIGHT_WIDE (OpenCL only) a
 * number is eight of them, for a CPU's vector unit, and SMALL_ROOTS must cast each root to real. */

#ifdef EIGHT_WIDE
typedef float8 real;
typedef uint8 turns;
typedef struct {
    real x, y;
} num;
#define real_from_signed(x) convert_float8(as_int8(x))
#else
typedef float real;
typedef u32 turns;
typedef float2 num;
#define real_from_signed(x) ((float)(i32)(x))
#endif

/* The point of the unit circle at phase / 2^32 turns, to within 1e-6. */
INLINE num num_turn(turns phase)
{
    num n;
#ifdef __CUDACC__
    __sincosf(real_from_signed(phase) * 0x1.921fb6p-30F, &n.y, &n.x);
#else
    /* OpenCL promises nothing of native_sin. These are Taylor series, within a quarter turn of
     * the nearer of 1 and -1. */
    real x = real_from_signed(phase << 1) * 0x1.921fb6p-31F;
    real q = x * x;
    real sign = 1 - real_from_signed((phase + 0x40000000U) >> 31 << 1);
    real c = (q * (-1.0F / 3628800) + 1.0F / 40320) * q - 1.0F / 720;
    real s = (q * (-1.0F / 39916800) + 1.0F / 362880) * q - 1.0F / 5040;
    n.x = sign * (((c * q + 1.0F / 24) * q - 0.5F) * q + 1);
    n.y = sign * x * (((s * q + 1.0F / 120) * q - 1.0F / 6) * q + 1);
#endif
    return n;
}

/* The powers that dft takes for a twist by `phase`, at radix 2^radix_bits. */
INLINE void twist_powers(turns phase, int radix_bits, num *powers)
{
    num w = num_turn(phase);
    EACH (i, radix_bits) {
        powers[radix_bits - 1 - i] = w;
        real twice_x = w.x + w.x;
        w.x = fma(w.x, w.x, -(w.y * w.y));
        w.y *= twice_x;
    }
}
