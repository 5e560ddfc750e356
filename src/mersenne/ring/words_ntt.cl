/* Between integer words and the points of an integer transform, for carry.cl.
 *
 * 2 has order 61 in one field and 31 in the other, so each of its N-th roots is a power of 2 again.
 * A weight is that power, modulo 61 x 31, and applying it is a rotation. */

typedef i32 weight;

/* A word of a product, before its carry: high 2^61 + rest. */
typedef struct {
    i32 high;
    i64 rest;
} coefficient;

#define WEIGHT_ORDER (61 * 31)
#define weight_from_bits(bits) ((weight)(bits))
#define weight_in(n) ((weight)(n).x)
#define unweight_in(n) ((weight)(n).y)

INLINE weight weight_product(weight a, weight b)
{
    return a + b;
}

INLINE weight rescale(weight w, i32 power)
{
    return w + power;
}

/* For a up to twice the prime's square. */
INLINE u32 fold_long31(u64 a)
{
    return fold31(((u32)a & M31) + fold31((u32)(a >> 31)));
}

INLINE u64 weigh61(u64 x, weight w)
{
    return rotate61(x, (u32)(w + WEIGHT_ORDER) % 61);
}

INLINE u32 weigh31(u32 x, weight w)
{
    return rotate31(x, (u32)(w + WEIGHT_ORDER) % 31);
}

/* Words are below 2^50, and a multiple of the prime makes them positive. */
INLINE num weigh(word low, weight low_weight, word high, weight high_weight)
{
    return num_make(weigh61(low + M61, low_weight), weigh61(high + M61, high_weight),
                    weigh31(fold_long31(low + ((u64)M31 << 20)), low_weight),
                    weigh31(fold_long31(high + ((u64)M31 << 20)), high_weight));
}

/* The number a + (2^61 - 1) t has both remainders, where t = 2 (a - b) modulo 2^31 - 1. Gives in
 * *risk its size over the product of the primes: like round-off, it goes wrong at 0.5. */
INLINE coefficient unweigh(num n, bool is_high, weight w, float *risk)
{
    u64 a = weigh61(is_high ? n.y : n.x, w);
    u32 b = weigh31(is_high ? n.small_y : n.small_x, w);
    u32 t = rotate31(fold31(fold_long31(a) + M31 - b), 1);
    coefficient c;
    c.high = (i32)(t >> 30 ? t - M31 : t);
    c.rest = (i64)a - c.high;
    *risk = fabs((float)c.high) * 0x1p-31F;
    return c;
}

/* Leaves the balanced digit of c times + in in *digit, and returns the rest. */
INLINE carry split(coefficient c, i32 times, carry in, u32 bits, word *digit)
{
    c.rest *= times;
    *digit = low_digit(c.rest + in, bits);
    return (carry)((u64)((i64)c.high * times) << (61 - bits)) + ((c.rest + in) >> bits) +
           (*digit < 0);
}
