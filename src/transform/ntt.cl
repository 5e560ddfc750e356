/* The number type of a transform: complex integers modulo 2^61 - 1 and, side by side, 2^31 - 1.
 * It needs no floating point, and a product has no round-off. The host includes this file too.
 *
 * Modulo such primes -1 has no square root, and the roots of unity of order 2^k lie on the unit
 * circle, where conjugating inverts. So all that the stages assume of complex numbers holds, for
 * radices that are powers of 2. Parts are kept at most 2^61 + 7, and at most 2^31 - 1. */

#define M61 0x1FFFFFFFFFFFFFFFUL
#define M31 0x7FFFFFFFU
#define HAS_ODD_RADICES 0

typedef u64 real; /* of the constants */
typedef struct {
    u64 x, y;
    u32 small_x, small_y;
} num;

#define NUM_OF_CONSTANTS(all, i) \
    num_make((all)[4 * (i)], (all)[4 * (i) + 1], (u32)(all)[4 * (i) + 2], (u32)(all)[4 * (i) + 3])

INLINE num num_make(u64 x, u64 y, u32 small_x, u32 small_y)
{
    num n = {x, y, small_x, small_y};
    return n;
}

INLINE num num_one(void)
{
    return num_make(1, 0, 1, 0);
}

INLINE u64 fold61(u64 a)
{
    return (a & M61) + (a >> 61);
}

/* For a up to twice the prime. */
INLINE u32 fold31(u32 a)
{
    return a < a - M31 ? a : a - M31;
}

INLINE num num_add(num a, num b)
{
    return num_make(fold61(a.x + b.x), fold61(a.y + b.y), fold31(a.small_x + b.small_x),
                    fold31(a.small_y + b.small_y));
}

INLINE num num_sub(num a, num b)
{
    return num_make(fold61(a.x + 2 * M61 - b.x), fold61(a.y + 2 * M61 - b.y),
                    fold31(a.small_x + M31 - b.small_x), fold31(a.small_y + M31 - b.small_y));
}

INLINE num num_negate(num a)
{
    return num_sub(num_make(0, 0, 0, 0), a);
}

INLINE num num_conjugate(num a)
{
    num minus = num_negate(a);
    return num_make(a.x, minus.y, a.small_x, minus.small_y);
}

INLINE num num_times_i(num a)
{
    num minus = num_negate(a);
    return num_make(minus.y, a.x, minus.small_y, a.small_x);
}

/* a b + c d + e. In halves of 31 and 30 bits, all products add up within 64 bits, one multiply-add
 * each; 2^62 is 2. */
INLINE u64 dot61(u64 a, u64 b, u64 c, u64 d, u64 e)
{
    u32 a0 = (u32)a & M31, a1 = (u32)(a >> 31), b0 = (u32)b & M31, b1 = (u32)(b >> 31);
    u32 c0 = (u32)c & M31, c1 = (u32)(c >> 31), d0 = (u32)d & M31, d1 = (u32)(d >> 31);
    u64 middle =
        add_product(add_product(add_product(add_product(0, c1, d0), c0, d1), a1, b0), a0, b1);
    u64 ends = add_product(add_product(add_product(add_product(e, c1, 2 * d1), c0, d0), a1, 2 * b1),
                           a0, b0);
    return fold61(add_product(ends, (u32)middle << 2, 1U << 29) + (middle >> 30));
}

/* a b + c d. Doubling puts the fold at the middle of the 64 bits. */
INLINE u32 dot31(u32 a, u32 b, u32 c, u32 d)
{
    u64 twice = add_product(add_product(0, c, 2 * d), a, 2 * b);
    return fold31(fold31((u32)(twice >> 32)) + ((u32)twice >> 1));
}

/* a b + c, and a b alone modulo the small prime. Butterflies share their b, and so what is worked
 * out from it alone. */
INLINE num mul_add_large(num a, num b, num c)
{
    num minus = num_negate(b);
    return num_make(dot61(a.x, b.x, a.y, minus.y, c.x), dot61(a.x, b.y, a.y, b.x, c.y),
                    dot31(a.small_x, b.small_x, a.small_y, minus.small_y),
                    dot31(a.small_x, b.small_y, a.small_y, b.small_x));
}

INLINE num num_mul(num a, num b)
{
    return mul_add_large(a, b, num_make(0, 0, 0, 0));
}

INLINE num num_mul_add(num a, num b, num c)
{
    num product = mul_add_large(a, b, c), sum = num_add(product, c);
    return num_make(product.x, product.y, sum.small_x, sum.small_y);
}

/* Times 2^power, for a power below the prime's bits. */
INLINE u64 rotate61(u64 a, u32 power)
{
    return fold61((a << power & M61) + (a >> (61 - power)));
}

INLINE u32 rotate31(u32 a, u32 power)
{
    return (a << power & M31) | a >> (31 - power);
}

/* (1 + a) / 4 */
INLINE num num_quarter_of_successor(num a)
{
    num b = num_add(a, num_one());
    return num_make(rotate61(b.x, 59), rotate61(b.y, 59), rotate31(b.small_x, 29),
                    rotate31(b.small_y, 29));
}

/* a, b = a + b w, a - b w */
INLINE void num_butterfly(num *a, num *b, num w)
{
    num both = mul_add_large(*b, w, *a);
    num sum = num_add(*a, both), difference = num_sub(*a, both);
    *b = num_make(fold61(2 * (a->x + M61) - both.x), fold61(2 * (a->y + M61) - both.y),
                  difference.small_x, difference.small_y);
    *a = num_make(both.x, both.y, sum.small_x, sum.small_y);
}
