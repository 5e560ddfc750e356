/* Montgomery squaring in LIMBS limbs of 30 bits, for devices with slow FP64 or none.
 *
 * A step takes x to f x^2 / R modulo q, with f = 1 or 2 and R = 2^(30 LIMBS). For q < R / 8 it
 * keeps x below 2 q. A column sums at most 12 products below 2^60, so it needs no carries on the
 * way. */

#define LIMB_MASK 0x3fffffffU

typedef struct value {
    u32 limbs[LIMBS];
} value;

typedef struct modulus {
    value q;
    u32 inverse; /* of -q, modulo 2^32 */
} modulus;

INLINE value value_of(triple x)
{
    value v;
    v.limbs[0] = x.low & LIMB_MASK;
    v.limbs[1] = ((u32)x.high << 2 | x.low >> 30) & LIMB_MASK;
    EACH (i, LIMBS - 2)
        v.limbs[i + 2] = (u32)(x.high >> (28 + 30 * i)) & LIMB_MASK;
    return v;
}

/* Newton's iteration doubles the correct bits, and starts with 5. */
INLINE modulus modulus_of(triple q)
{
    u32 inverse = 3 * q.low ^ 2;
    EACH (i, 3)
        inverse *= 2 - q.low * inverse;
    modulus m = {value_of(q), afresh(0U - inverse)};
    return m;
}

INLINE value square(value x, const modulus *m, bool doubled)
{
    u64 columns[2 * LIMBS];
    EACH (i, 2 * LIMBS)
        columns[i] = 0;
    EACH (i, LIMBS) {
        EACH (j, i + 1)
            columns[i + j] =
                add_product(columns[i + j], x.limbs[j] << (doubled + (j < i)), x.limbs[i]);
    }
    EACH (i, LIMBS) {
        u32 digit = (u32)columns[i] * m->inverse & LIMB_MASK;
        EACH (j, LIMBS)
            columns[i + j] = add_product(columns[i + j], digit, m->q.limbs[j]);
        columns[i + 1] += columns[i] >> 30;
    }
    EACH (i, LIMBS - 1) {
        x.limbs[i] = (u32)columns[LIMBS + i] & LIMB_MASK;
        columns[LIMBS + i + 1] += columns[LIMBS + i] >> 30;
    }
    x.limbs[LIMBS - 1] = (u32)columns[2 * LIMBS - 1];
    return x;
}

INLINE u32 low_word(value x, const modulus *m)
{
    u32 borrow = 0;
    EACH (i, LIMBS)
        borrow = (x.limbs[i] - m->q.limbs[i] - borrow) >> 31;
    u32 low = x.limbs[1] << 30 | x.limbs[0];
    return borrow ? low : low - (m->q.limbs[1] << 30 | m->q.limbs[0]);
}
