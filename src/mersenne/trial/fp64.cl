/* Squaring modulo q with the FP64 and integer pipes side by side.
 *
 * The next value is x' = f x^2 + Q q, with f = 1 or 2 and Q chosen to bring |x'| to about half of
 * q. Doubles find Q in two digits, and may round freely. Integers find x' exactly but only modulo a
 * power of 2, so they need only the low halves of their products.
 *
 * Write x = A + b, where b is the low SPLIT bits. A^2 is exact as a sum of two doubles, and the
 * first digit of Q cancels the larger. All that is left fits one double T well enough for the
 * second digit. Adding 1.5 * 2^52 rounds a digit and leaves it in the low bits for the integers.
 *
 * WIDE = 0, for q < 2^81: SPLIT is 32, b is signed, and integers work modulo 2^64. T + Q q supplies
 *   the bits above. It is off by under 3.3 * 2^60 from rounding (|T| < 1.6 * 2^113), and without
 *   SMALL by up to 2^63 more, as f b^2 is left out. That needs q > 2^66, to keep |x'| below q.
 * WIDE = 1, for 2^48 < q < 2^95: SPLIT is 46, and integers work modulo 2^96. Both digits stay below
 *   2^50, the second is off by under 0.7, and so |x'| < 0.7 q. */

#ifndef __CUDACC__
#pragma OPENCL FP_CONTRACT OFF
#endif

#define ROUNDER 0x1.8p52

/* Doubles hold A / 2 and b in some unit, so that the cross term needs no factor of 2. They divide
 * x^2 by q / 2, held in the square of twice that unit, so doubling costs them nothing: for f = 1
 * the rounders are twice as large, and make the digits even. */
#define GRAIN(doubled) ((doubled) ? 1.0 : 2.0)
#define SECOND_ROUNDER(doubled) (ROUNDER * GRAIN(doubled))
#define SECOND_HIGH(doubled) ((doubled) ? 0x43380000U : 0x43480000U) /* its high word */
#if WIDE
#define Q_SCALE 0x1p-65
/* It makes up for SECOND_HIGH. */
#define FIRST_ROUNDER(doubled) ((ROUNDER - (SECOND_HIGH(doubled) >> 14)) * GRAIN(doubled) * 0x1p46)
#else
#define Q_SCALE 0x1p-3
#define FIRST_ROUNDER(doubled) (SECOND_ROUNDER(doubled) * 0x1p32)
#endif

typedef struct modulus {
    triple q;
    double head, tail; /* their sum is exact */
    double inverse;
} modulus;

/* Within 2^-52 of 1 / x, relatively. */
INLINE double reciprocal(double x)
{
#ifdef __CUDACC__
    double guess;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    double error = fma(-x, guess, 1.0);
    return fma(guess, fma(error, error, error), guess);
#else
    return 1.0 / x;
#endif
}

INLINE modulus modulus_of(triple q)
{
    modulus m;
    m.q = q;
    double upper = (double)(q.high >> 16);
    double lower = (double)join_words((u32)q.high & 0xffff, q.low) * Q_SCALE;
    m.head = fma(upper, 0x1p48 * Q_SCALE, lower);
    m.tail = lower - fma(upper, -0x1p48 * Q_SCALE, m.head);
    m.inverse = reciprocal(m.head);
    return m;
}

typedef struct quotient {
    double first, second; /* with their rounders */
    double rest;          /* T */
} quotient;

INLINE quotient divide_square(double a, double b, const modulus *m, bool doubled)
{
    double high = a * a;
    double low = fma(a, a, -high);
    quotient d;
    d.first = fma(-high, m->inverse, FIRST_ROUNDER(doubled));
    double digit = d.first - FIRST_ROUNDER(doubled);
    low = fma(digit, m->tail, low);
    low = fma(WIDE || SMALL ? fma(b, 0.25, a) : a, b, low);
    d.rest = fma(digit, m->head, high) + low;
    d.second = fma(-d.rest, m->inverse, SECOND_ROUNDER(doubled));
    return d;
}

#if WIDE

typedef triple value;

INLINE value value_of(triple x)
{
    return x;
}

INLINE value square(value x, const modulus *m, bool doubled)
{
    u32 x1 = (u32)x.high;
    u32 a1 = x1 & ~0x3fffU;
    double a = (double)(i64)join_words(high_word(x.high), a1);
    double b = double_from_halves((i32)(0x41400000 + x1 - a1), (i32)x.low) - 0x1p21;
    quotient d = divide_square(a, b, m, doubled);

    u64 low = (u64)x.low * x.low;
    u64 cross = add_high_product((u64)x.low * x1, x.low, high_word(x.high));
    u64 high = add_high_product(2 * cross + high_word(low), x1, x1);
    u32 x0 = (u32)low;
    if (doubled) {
        high = high << 1 | x0 >> 31;
        x0 <<= 1;
    }
    u32 d0 = (u32)double_low(d.second);
    u64 d12 = ((u64)double_bits(d.first) << 14) + (u32)double_high(d.second);
    u32 q1 = (u32)m->q.high;
    high = add_product(add_product(high, d0, q1), (u32)d12, m->q.low);
    high = add_high_product(high, d0, high_word(m->q.high));
    high = add_high_product(high, (u32)d12, q1);
    high = add_high_product(high, high_word(d12), m->q.low);
    low = add_product(x0, d0, m->q.low);
    value next = {(u32)low, high + high_word(low)};
    return next;
}

INLINE u32 low_word(value x, const modulus *m)
{
    return (i64)x.high < 0 ? x.low + m->q.low : x.low;
}

#else

typedef struct value {
    double half_a;
    u32 a; /* A / 2^32, modulo 2^32 */
    i32 b;
} value;

INLINE value value_of(triple x)
{
    u64 a = x.high + (x.low >> 31);
    value v = {(double)a * 0x1p31, (u32)a, (i32)x.low};
    return v;
}

INLINE value square(value x, const modulus *m, bool doubled)
{
    quotient d = divide_square(x.half_a, (double)x.b, m, doubled);
    double near = fma(d.second - SECOND_ROUNDER(doubled), m->head, d.rest);

    u64 next = (u64)((i64)x.b * x.b);
    next = add_high_product(doubled ? next + next : next, x.a << (1 + doubled), (u32)x.b);
    u32 d0 = (u32)double_low(d.second);
    u32 d1 = (u32)double_high(d.second) + (u32)double_low(d.first) - SECOND_HIGH(doubled);
    next = add_high_product(add_high_product(next, d0, (u32)m->q.high), d1, m->q.low);
    next = add_product(next, d0, m->q.low);

    /* An estimate of A / 2^32 that is too high by less than 2^32, which the exact word corrects.
     * Raising its exponent changes the unit from that of T to that of A. */
    double above = near + (ROUNDER + 0x3p30) * GRAIN(doubled) * 0x1p29;
    value v;
    v.b = (i32)next;
    v.a = high_word(next) + ((u32)next >> 31);
    u32 top = subtract_with_borrow((u32)double_high(above), 0U - ((1U + doubled) << 20),
                                   (u32)double_low(above), v.a);
    v.half_a = double_from_halves((i32)top, (i32)v.a) - ROUNDER * 0x1p31;
    return v;
}

INLINE u32 low_word(value x, const modulus *m)
{
    return x.half_a + 0.5 * x.b < 0 ? (u32)x.b + m->q.low : (u32)x.b;
}

#endif
