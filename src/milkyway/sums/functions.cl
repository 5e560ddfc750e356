/* The functions of the inner loops, for ordinary numbers only. A library's versions branch for
 * cases that never come up here, which keeps a loop's steps from overlapping on a GPU and from
 * sharing a vector on a CPU. This file is also compiled as C. */

#ifndef multiply_add
#define multiply_add(a, b, c) fma(a, b, c)
#endif

/* 2^x to 3e-16 for x from -1021 to 0. */
INLINE double short_decay(double x)
{
    const double rounder = 6755399441055744.0; /* 1.5 * 2^52 */
    double shifted = x + rounder;
    double f = x - (shifted - rounder);
    double p = multiply_add(7.072585949269223e-09, f, 1.0208690299958306e-07);
    p = multiply_add(p, f, 1.321544258792169e-06);
    p = multiply_add(p, f, 1.5252657260200837e-05);
    p = multiply_add(p, f, 0.0001540353044173605);
    p = multiply_add(p, f, 0.0013333558230164974);
    p = multiply_add(p, f, 0.009618129107606888);
    p = multiply_add(p, f, 0.05550410866444772);
    p = multiply_add(p, f, 0.24022650695910097);
    p = multiply_add(p, f, 0.69314718055995);
    p = multiply_add(p, f, 1.0);
    u64 bits = (u64)double_bits(p) + ((u64)double_bits(shifted) << 52);
    return double_from_bits(bits);
}

INLINE double decay(double x)
{
    double value = short_decay(x);
    return x < -1020 ? 0 : value;
}

/* The chip's estimates are good to 2^-20, and one step of third order finishes them. */
INLINE double root(double x)
{
#ifdef __CUDACC__
    double y;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    double guess = x * y;
    double error = fma(-guess, y, 1.0);
    return fma(guess * error, fma(0.375, error, 0.5), guess);
#else
    return sqrt(x);
#endif
}

INLINE double reciprocal(double x)
{
#ifdef __CUDACC__
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    double error = fma(-x, y, 1.0);
    return fma(y, fma(error, error, error), y);
#else
    return 1 / x;
#endif
}
