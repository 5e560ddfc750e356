/* The transform's hooks for arithmetic modulo 2^p - 1: weights, rounding, carries and the product.
 *
 * A point holds two neighbouring words, as balanced digits. After a product the first carries into
 * the second, and the second into the next point. There the carry ends: its first word is balanced
 * again, and the second takes what is left, which is far smaller than a word.
 *
 * A value at rest is its points' words in the order of the column items, then their carries, which
 * have not yet been added. WIDE_CARRY is 1 where those need more than 32 bits. */

#if WIDE_CARRY
typedef i64 carry;
typedef u64 unsigned_carry;
#else
typedef i32 carry;
typedef u32 unsigned_carry;
#endif

#define POINTS (COLUMN_LENGTH * WIDTH)

typedef struct {
    i32 word[2];
} held;

typedef struct {
    const ring_job *job;
    GLOBAL int2 *value;
    GLOBAL num *factor;
    u32 middle;
    bool watches; /* keeps the largest round-off in `worst` */
    float worst;
    bool subtracts; /* takes `amount` from word `which` of the butterfly at `column`, `position` */
    u32 column, position, which;
    i32 amount;
} hooks;

/* Aims the subtraction at the 2 of a Lucas-Lehmer step whose result has that shift. */
INLINE void aim_subtraction(hooks *h, u32 shift)
{
    u32 p = h->job->exponent, bit = (shift + 1) % p;
    u32 word = (u32)((u64)bit * (2 * POINTS) / p);
    h->amount = 1 << (bit - (u32)(((u64)word * p + 2 * POINTS - 1) / (2 * POINTS)));
    h->column = word / 2 % WIDTH;
    h->position = word / 2 / WIDTH % WORDS_GAP;
    h->which = word / 2 / WIDTH / WORDS_GAP * 2 + word % 2;
}

/* What the words of a butterfly share. */
typedef struct {
    u32 column;
    u32 fraction;
    double weight, unweight;
} origin;

/* x times 2^power, for x far from 0 and from overflow. */
INLINE double rescale(double x, i32 power)
{
    return double_from_halves(double_high(x) + power * (1 << 20), double_low(x));
}

/* Where a sum of fractions passes 1, the product of their weights is halved. */
INLINE origin origin_of(const hooks *h, const item *it, spot p)
{
    origin o;
    o.column = it->index * COLUMN_LANES + p.lane;
    num by_column = it->line[p.lane * COLUMN_LINE_SIZE], by_position = it->table[p.position];
    u32 sum = JOB_FRACTION(h->job, 2 * o.column) + JOB_FRACTION(h->job, 2 * WIDTH * p.position);
    o.fraction = sum & JOB_FRACTION_MASK;
    o.weight = rescale(by_column.x * by_position.x, (i32)sum >> 31);
    o.unweight = rescale(by_column.y * by_position.y, sum >> 31);
    return o;
}

/* The bits of the word with that fraction, which then moves on to the next word's. */
INLINE u32 take_word(const hooks *h, u32 *fraction)
{
    *fraction = (*fraction & JOB_FRACTION_MASK) - h->job->extra_bits;
    return h->job->small_bits + (*fraction >> 31);
}

/* Adding this leaves the nearest integer in the low bits of a double. */
#define ROUNDER 6755399441055744.0

INLINE i64 round_product(hooks *h, double x, double unweight)
{
    double rounded = fma(x, unweight, ROUNDER);
    if (h->watches)
        h->worst = fmax(h->worst, fabs((float)fma(x, unweight, ROUNDER - rounded)));
    return double_bits(
        double_from_halves(double_high(rounded) - double_high(ROUNDER), double_low(rounded)));
}

/* Leaves the balanced digit of x in *word, and returns the rest. */
INLINE carry split(i64 x, u32 bits, i32 *word)
{
    *word = sign_extend((i32)x, bits);
    return (carry)(x >> bits) + (*word < 0);
}

INLINE void hook_round(hooks *h, const item *it, spot p, const num *v, held *points, carry *out)
{
    origin o = origin_of(h, it, p);
    float worst = h->worst;
    EACH (j, WORDS_RADIX) {
        u32 fraction = o.fraction + h->job->fraction[j];
        double unweight = rescale(o.unweight * h->job->unweight[j], fraction >> 31);
        u32 bits = take_word(h, &fraction);
        carry inner = split(round_product(h, v[j].x, unweight), bits, &points[j].word[0]);
        unweight = rescale(unweight * h->job->next_unweight, -bits);
        out[j] = split(round_product(h, v[j].y, unweight) + inner, take_word(h, &fraction),
                       &points[j].word[1]);
    }
    h->worst = p.exists ? h->worst : worst;
    if (h->subtracts && o.column == h->column && p.position == h->position)
        EACH (which, 2 * WORDS_RADIX)
            points[which / 2].word[which % 2] -= h->which == (u32)which ? h->amount : 0;
}

/* Adds the carry from the point before. */
INLINE num weigh_point(const hooks *h, origin o, int j, i32 low, i32 high, carry in)
{
    u32 fraction = o.fraction + h->job->fraction[j];
    double weight = rescale(o.weight * h->job->weight[j], (i32)fraction >> 31);
    u32 bits = take_word(h, &fraction);
    carry sum = low + in;
    low = sign_extend((i32)sum, bits);
    high += (i32)((sum - low) >> bits);
    return num_make(low * weight, high * rescale(weight * h->job->next_weight, bits));
}

INLINE void hook_store(hooks *h, const item *it, spot p, const num *v)
{
    held points[WORDS_RADIX];
    carry out[WORDS_RADIX];
    hook_round(h, it, p, v, points, out);
    u32 at =
        value_index(it->index * COLUMN_LANES + p.lane, p.position, COLUMN_LENGTH, COLUMN_LANES);
    EACH (j, WORDS_RADIX) {
        int2 words;
        words.x = points[j].word[0];
        words.y = points[j].word[1];
        (h->value + at)[j * WORDS_GAP * COLUMN_LANES] = words;
        ((GLOBAL carry *)(h->value + POINTS) + at)[j * WORDS_GAP * COLUMN_LANES] = out[j];
    }
}

INLINE void hook_load(hooks *h, const item *it, spot p, num *v)
{
    origin o = origin_of(h, it, p);
    EACH (j, WORDS_RADIX) {
        u32 position = p.position + j * WORDS_GAP;
        int2 words = h->value[value_index(o.column, position, COLUMN_LENGTH, COLUMN_LANES)];
        u32 from = value_index_before(o.column, position, COLUMN_LENGTH, COLUMN_LANES, WIDTH);
        v[j] = weigh_point(h, o, j, words.x, words.y, ((GLOBAL carry *)(h->value + POINTS))[from]);
    }
}

INLINE void hook_weigh(hooks *h, const item *it, spot p, const held *points, const carry *in,
                       num *v)
{
    origin o = origin_of(h, it, p);
    o.fraction = afresh(o.fraction);
    EACH (j, WORDS_RADIX)
        v[j] = weigh_point(h, o, j, points[j].word[0], points[j].word[1], in[j]);
}

/* With words paired into points, a = E + iO and b = E - iO for the transforms E and O of the even
 * and odd words at `root`. The product of two such polynomials, modulo t^2 - root, works out to
 * a a' - m and b b' - m, where m = (1 + root) (a - b) (a' - b') / 4. */
INLINE void hook_middle(hooks *h, u32 index, num root, num *a, num *b)
{
    num other_a = *a, other_b = *b;
    if (h->middle == JOB_PREPARE) {
        h->factor[2 * index] = *a;
        h->factor[2 * index + 1] = *b;
    } else if (h->middle == JOB_MULTIPLY) {
        other_a = h->factor[2 * index];
        other_b = h->factor[2 * index + 1];
    }
    num differences = num_mul(num_sub(*a, *b), num_sub(other_a, other_b));
    num minus_m = num_negate(num_mul(differences, num_quarter_of_successor(root)));
    *a = num_mul_add(*a, other_a, minus_m);
    *b = num_mul_add(*b, other_b, minus_m);
}
