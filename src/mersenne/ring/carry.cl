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
typedef u64 carry_code;
#else
typedef i32 carry;
typedef u32 carry_code;
#endif

#define WORDS_RADIX (COLUMN_RADICES & 255)
#define WORDS_GAP (COLUMN_LENGTH / WORDS_RADIX) /* positions between a butterfly's points */
#define POINTS (COLUMN_LENGTH * WIDTH)

typedef struct {
    i32 word[2];
    carry out;
} held;

typedef struct {
    const ring_job *job;
    GLOBAL int2 *value;
    GLOBAL num *factor;
    GLOBAL parcel *mail;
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

INLINE void round_points(hooks *h, origin o, spot p, const num *v, held *points)
{
    float worst = h->worst;
    EACH (j, WORDS_RADIX) {
        u32 fraction = o.fraction + h->job->fraction[j];
        double unweight = rescale(o.unweight * h->job->unweight[j], fraction >> 31);
        u32 bits = take_word(h, &fraction);
        carry inner = split(round_product(h, v[j].x, unweight), bits, &points[j].word[0]);
        unweight = rescale(unweight * h->job->next_unweight, -bits);
        points[j].out = split(round_product(h, v[j].y, unweight) + inner, take_word(h, &fraction),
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
    origin o = origin_of(h, it, p);
    held points[WORDS_RADIX];
    round_points(h, o, p, v, points);
    u32 at = value_index(o.column, p.position, COLUMN_LENGTH, COLUMN_LANES);
    EACH (j, WORDS_RADIX) {
        int2 words;
        words.x = points[j].word[0];
        words.y = points[j].word[1];
        (h->value + at)[j * WORDS_GAP * COLUMN_LANES] = words;
        ((GLOBAL carry *)(h->value + POINTS) + at)[j * WORDS_GAP * COLUMN_LANES] = points[j].out;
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

/* Carries pass between blocks by mail. An empty box is 0, which no carry's code is, so that a box
 * needs no flag or fence; the receiver empties it again. With HAS_LANES, only an item's first
 * column has boxes. */
#define MAIL_LANES (HAS_LANES ? COLUMN_LANES : 1)
#define PER_PARCEL (WIDE_CARRY ? 2 : 4)
#define PARCELS ((WORDS_RADIX + PER_PARCEL - 1) / PER_PARCEL)
#define CODE_BITS (128 / PER_PARCEL)
#define CODE_SIGN ((carry_code)1 << (CODE_BITS - 1))

INLINE GLOBAL parcel *mailbox(const hooks *h, u32 column, u32 position)
{
    return h->mail + column / MAIL_LANES * (PARCELS * WORDS_GAP) + position;
}

INLINE void mail_send(GLOBAL parcel *box, const held *points)
{
    EACH (k, PARCELS) {
        parcel sent = {{0, 0}};
        EACH (i, PER_PARCEL) {
            carry_code code =
                max((carry_code)points[(k * PER_PARCEL + i) % WORDS_RADIX].out ^ CODE_SIGN,
                    (carry_code)1);
            sent.part[i * CODE_BITS / 64] |= (u64)code << i * CODE_BITS % 64;
        }
        parcel_post(box + k * WORDS_GAP, sent);
    }
}

INLINE void mail_receive(GLOBAL parcel *box, carry *in)
{
    carry_code codes[PARCELS * PER_PARCEL], least;
    u32 polls = 0;
    do {
        give_up_after(polls++);
        least = 1;
        EACH (k, PARCELS) {
            parcel seen = parcel_peek(box + k * WORDS_GAP);
            EACH (i, PER_PARCEL) {
                codes[k * PER_PARCEL + i] =
                    (carry_code)(seen.part[i * CODE_BITS / 64] >> i * CODE_BITS % 64);
                least = min(least, codes[k * PER_PARCEL + i]);
            }
        }
    } while (HAS_RESIDENT && least == 0);
    parcel empty = {{0, 0}};
    EACH (k, PARCELS)
        parcel_post(box + k * WORDS_GAP, empty);
    EACH (j, WORDS_RADIX)
        in[j] = (carry)(codes[j] ^ CODE_SIGN);
}

INLINE void hook_send(hooks *h, const item *it, spot p, bool sends, const num *v, held *points)
{
    origin o = origin_of(h, it, p);
    round_points(h, o, p, v, points);
    /* The last column carries into the first, one position on. */
    bool is_last = o.column == WIDTH - 1;
    if (p.exists && (p.lane + 1) % MAIL_LANES == 0 && (sends || !is_last))
        mail_send(mailbox(h, is_last ? 0 : o.column + 1, (p.position + is_last) % WORDS_GAP),
                  points);
#if HAS_LANES
    if (COLUMN_LANES > 1)
        EACH (j, WORDS_RADIX)
            points[j].out = lane_before(points[j].out);
#endif
}

INLINE void hook_receive(hooks *h, const item *it, spot p, bool receives, const held *points,
                         num *v)
{
    origin o = origin_of(h, it, p);
    o.fraction = afresh(o.fraction);
    carry in[WORDS_RADIX];
    EACH (j, WORDS_RADIX)
        in[j] = points[j].out;
    if (p.exists && p.lane % MAIL_LANES == 0 && (receives || p.lane > 0)) {
        mail_receive(mailbox(h, o.column, p.position), in);
        if (o.column == 0 && p.position == 0) {
            carry top = in[WORDS_RADIX - 1];
            EACH (j, WORDS_RADIX - 1)
                in[WORDS_RADIX - 1 - j] = in[WORDS_RADIX - 2 - j];
            in[0] = top;
        }
    }
    warp_rejoin();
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
