/* Screens each bin's 64 points for Gaussians, a thread to a bin.
 *
 * Which fit is the best depends on their order, so no bar rises here: the host sets one for each
 * batch, and gets an upper bound of each bin's score. */

#define POINTS 64

#ifdef KERNEL_seti_merge
/* Sums the spectra into 64. */
KERNEL void seti_merge(run r, GLOBAL const float *power, GLOBAL float *merged)
{
    u32 count = 1 << (r.sample_bits - r.bits - 6);
    u32 slot = global_id() & ((1 << r.bits) - 1);
    GLOBAL const float *from = power + (global_id() - slot) * count + slot;
    float sum = 0;
    _Pragma("unroll 8") for (u32 i = 0; i < count; i++) sum += from[i << r.bits];
    merged[global_id()] = sum;
}
#endif

#ifdef KERNEL_seti_gaussians
typedef struct {
    i32 half_width, first_offset;
    float least_point;             /* that some point must pass */
    float least_ratio, least_null; /* of any fit that matters: peak to base, and null_chisqr */
    float most_chisqr, report_ratio, report_null;
    float score_offset, bar;
    float decay;       /* log2 of the square root of the weight at distance 1 */
    float least_noise; /* within the half width, for such a fit */
    float weights[16]; /* by distance; with both sides they sum to 1 */
} gauss_rules;

#define POINT(i) curve[(i)*BLOCK_THREADS]

/* ln Q(a, x) + ln Gamma(a) for x > a and a near 31, by the series that ends for a whole a. */
INLINE float log_tail(float a, float x)
{
    float term = 1, sum = 1;
    for (int k = 1; k < 31; k++) {
        term *= quick_divide(a - (float)k, x);
        sum += term;
    }
    return (a - 1) * log(x) - x + log(sum);
}

INLINE float weighted_mean(const gauss_rules *g, SHARED const float *curve, int offset)
{
    float sum = POINT(offset) * g->weights[0];
    EACH (i, 15) {
        if (i >= g->half_width)
            break;
        sum = fma(POINT(offset - i - 1) + POINT(offset + i + 1), g->weights[i + 1], sum);
    }
    return sum;
}

/* Whether null_chisqr could be high enough, given the sum of all the squares of the points. */
INLINE bool may_stand_out(const gauss_rules *g, SHARED const float *curve, int offset, float base,
                          float squares, float scale)
{
    float all = squares + POINTS * base * (base - 2);
    float near = 0;
    for (int i = offset - g->half_width; i <= offset + g->half_width; i++)
        near = fma(POINT(i) - base, POINT(i) - base, near);
    return (all * ABOVE - near + near / g->least_noise) * scale >= g->least_null * base * base;
}

/* A bit for each offset that deserves a full fit. */
INLINE u64 list_offsets(const gauss_rules *g, SHARED const float *curve, float squares, float scale)
{
    int reach = 2 * g->half_width;
    float outside = 0;
    int count = 0;
    for (int i = 0; i < POINTS; i++) {
        if (i < g->first_offset - reach || i > g->first_offset + reach) {
            outside += POINT(i);
            count++;
        }
    }
    u64 offsets = 0;
    for (int offset = g->first_offset; offset < POINTS - g->first_offset; offset++) {
        if (weighted_mean(g, curve, offset) * (float)count >= outside * (1 + g->least_ratio) &&
            may_stand_out(g, curve, offset, quick_divide(outside, (float)count), squares, scale))
            offsets |= (u64)1 << offset;
        if (offset >= reach) {
            outside += POINT(offset - reach);
            count++;
        }
        if (offset + reach + 1 < POINTS) {
            outside -= POINT(offset + reach + 1);
            count--;
        }
    }
    return offsets;
}

/* Raises *score to the fit's, and returns whether the fit may be reported. */
INLINE bool test_fit(const gauss_rules *g, SHARED const float *curve, int offset, float scale,
                     float *score)
{
    float outside = 0, count = 0;
    for (int i = 0; i < POINTS; i++) {
        bool far = abs(i - offset) > 2 * g->half_width;
        outside += far ? POINT(i) : 0.0F;
        count += far ? 1.0F : 0.0F;
    }
    float unit = count / outside;
    float ratio = weighted_mean(g, curve, offset) * unit - 1;
    float root = sqrt(larger(ratio, 0));
    float chisqr = 0, null = 0, distance = (float)-offset;
    for (int i = 0; i < POINTS; i++, distance++) {
        float rise_root = root * exp2(g->decay * distance * distance);
        float seen = fma(POINT(i), unit, -1.0F);
        float miss = fma(-rise_root, rise_root, seen);
        float weight = quick_divide(1.0F, fma(2.0F, rise_root, 1.0F));
        chisqr = fma(miss * miss, weight, chisqr);
        null = fma(seen * seen, weight, null);
    }
    chisqr *= scale * BELOW;
    null *= scale * ABOVE;
    if (!(chisqr <= g->most_chisqr && null >= g->least_null))
        return false;
    *score = larger(*score, log_tail(31, larger(32 * chisqr, 32)) -
                                log_tail(31.5F, larger(32 * null, 32.5F)) + g->score_offset);
    return ratio >= g->report_ratio && null >= g->report_null;
}

/* `merged` has `terms` powers for each point: it is quicker to add a few here. */
KERNEL void seti_gaussians(run r, gauss_rules rules, u32 terms, GLOBAL const job *jobs,
                           GLOBAL const float *merged, GLOBAL sink *out)
{
    SHARED_MEMORY(float, curves);
    SHARED float *curve = curves + thread_id();
    u32 member = global_id() >> r.bits;
    u32 slot = global_id() & ((1 << r.bits) - 1);
    if (member >= r.count || slot == 0)
        return;
    GLOBAL const float *from = merged + (member * POINTS * terms << r.bits) + slot;
    float points[POINTS];
    EACH (i, POINTS)
        points[i] = from[i * terms << r.bits];
    LOOP (u32 k = 1; k < terms; k++) {
        EACH (i, POINTS)
            points[i] += from[(i * afresh(terms) + k) << r.bits];
    }
    tally t = {0, 0};
    EACH (i, POINTS)
        tally_add(&t, points[i], true);
    float unit = POINTS / t.sum;
    if (!(t.max * unit > rules.least_point))
        return;
    float squares = 0;
    EACH (i, POINTS) {
        POINT(i) = points[i] * unit;
        squares = fma(points[i] * unit, points[i] * unit, squares);
    }
    float scale = (float)(1 << (r.sample_bits - r.bits)) / (POINTS * POINTS);
    float score = -1e30F;
    bool reportable = false;
    for (u64 rest = list_offsets(&rules, curve, squares, scale); rest != 0; rest &= rest - 1)
        reportable |= test_fit(&rules, curve, lowest_bit(rest), scale, &score);
    if (reportable || score >= rules.bar)
        emit(out, jobs[r.first + member].pair, slot, GAUSSIAN + (reportable ? REPORTABLE : 0),
             score);
}
#endif
