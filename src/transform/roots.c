#include "transform/roots.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef uint32_t u32;
typedef uint64_t u64;
#define HAS_PTX 0
#define INLINE static inline __attribute__((unused))
#include "gpu/words.cl"
#include "transform/ntt.cl"

#define TURN 6.283185307179586476925286766559005768L
enum { NTT_ORDER_BITS = 28 };

typedef struct complex_root {
    double x, y;
} complex_root;

/* e^(2 pi i k / n). Folding into the first octant keeps it exact at the quarter turns, and accurate
 * where long double is no wider than double. */
static complex_root root_of_doubles(int64_t n, int64_t k)
{
    int64_t quarter = (8 * k + n) / (2 * n);
    long double angle = TURN * (long double)(8 * k - 2 * n * quarter) / (long double)(8 * n);
    complex_root r = {(double)cosl(angle), (double)sinl(angle)};
    for (int64_t i = 0; i < quarter; i++)
        r = (complex_root){-r.y, r.x};
    return r;
}

static num root_of_integers(int64_t n, int64_t k)
{
    /* Of order 2^28, and with i as its 2^26-th power. */
    num square = num_make(0x811DC31AE30A036, 0xA6DA135D7811C55, 0x6FC02C55, 0x40099ADD);
    num r = num_one();
    for (int64_t power = (k << NTT_ORDER_BITS) / n; power > 0; power >>= 1) {
        if (power & 1)
            r = num_mul(r, square);
        square = num_mul(square, square);
    }
    /* Reduced in full, a constant 0 or 1 folds away. */
    return num_make(r.x % M61, r.y % M61, r.small_x % M31, r.small_y % M31);
}

void fft_root(fft_type type, uint64_t order, int64_t k, void *point)
{
    int64_t n = (int64_t)order;
    k = (k % n + n) % n;
    if (type == FFT_NTT) {
        num r = root_of_integers(n, k);
        memcpy(point, &r, sizeof r);
    } else {
        complex_root r = root_of_doubles(n, k);
        memcpy(point, &r, sizeof r);
    }
}

/* As an integer times a power of 2, which unlike %a does not follow the locale. */
static void print_exactly(double x, text *out)
{
    int power = 0;
    double mantissa = ldexp(frexp(fabs(x), &power), 53);
    text_printf(out, " %s0x%" PRIx64 "p%d,", x < 0 ? "-" : "", (uint64_t)mantissa, power - 53);
}

void fft_define_roots(fft_type type, text *out)
{
    text_printf(out, "#define SMALL_ROOTS");
    for (int64_t order = 1; order <= FFT_MAX_RADIX; order++) {
        for (int64_t k = 0; k < order; k++) {
            if (type == FFT_NTT) {
                num r = order & (order - 1) ? num_make(0, 0, 0, 0) : root_of_integers(order, k);
                text_printf(out, " %" PRIu64 ",%" PRIu64 ",%" PRIu32 ",%" PRIu32 ",", r.x, r.y,
                            r.small_x, r.small_y);
            } else {
                complex_root r = root_of_doubles(order, k);
                print_exactly(r.x, out);
                print_exactly(r.y, out);
            }
        }
    }
    text_printf(out, "\n");
}
