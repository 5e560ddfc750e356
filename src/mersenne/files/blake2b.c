#include "mersenne/files/blake2b.h"

#include <stdbool.h>
#include <string.h>

static const uint64_t initial[8] = {0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b,
                                    0xa54ff53a5f1d36f1, 0x510e527fade682d1, 0x9b05688c2b3e6c1f,
                                    0x1f83d9abfb41bd6b, 0x5be0cd19137e2179};

/* The order in which each round takes the message's words, one hex digit each, first at the left.
 */
static const uint64_t orders[10] = {0x0123456789abcdef, 0xea489fd61c02b753, 0xb8c052fdae367194,
                                    0x7931dcbe265a40f8, 0x905724afe1bc683d, 0x2c6a0b834d75fe19,
                                    0xc51fed4a0763928b, 0xdb7ec13950f4862a, 0x6fe9b308c2d714a5,
                                    0xa2847615fb9e3cd0};

static uint64_t rotate(uint64_t x, int bits)
{
    return x >> bits | x << (64 - bits);
}

/* Mixes a column of the 4 x 4 matrix, or with `slant` a diagonal. */
static void mix(uint64_t *v, int column, int slant, const uint64_t *words)
{
    uint64_t *a = &v[column];
    uint64_t *b = &v[4 + (column + slant) % 4];
    uint64_t *c = &v[8 + (column + 2 * slant) % 4];
    uint64_t *d = &v[12 + (column + 3 * slant) % 4];
    for (int half = 0; half < 2; half++) {
        *a += *b + words[half];
        *d = rotate(*d ^ *a, half ? 16 : 32);
        *c += *d;
        *b = rotate(*b ^ *c, half ? 63 : 24);
    }
}

static void compress(blake2b *b, bool last)
{
    uint64_t message[16] = {0};
    for (size_t i = 0; i < b->filled; i++)
        message[i / 8] |= (uint64_t)b->block[i] << (i % 8 * 8);
    b->length += b->filled;
    b->filled = 0;

    uint64_t v[16];
    memcpy(v, b->state, sizeof b->state);
    memcpy(v + 8, initial, sizeof initial);
    v[12] ^= b->length;
    v[14] ^= last ? UINT64_MAX : 0;
    for (int round = 0; round < 12; round++) {
        uint64_t order = orders[round % 10];
        for (int i = 0; i < 8; i++, order <<= 8)
            mix(v, i % 4, i / 4, (uint64_t[]){message[order >> 60], message[order >> 56 & 15]});
    }
    for (int i = 0; i < 8; i++)
        b->state[i] ^= v[i] ^ v[i + 8];
}

void blake2b_init(blake2b *b)
{
    *b = (blake2b){0};
    memcpy(b->state, initial, sizeof initial);
    b->state[0] ^= 0x01010000 | sizeof(uint64_t); /* sequential, no key, the digest's size */
}

void blake2b_update(void *context, const uint8_t *data, size_t size)
{
    blake2b *b = context;
    for (size_t i = 0; i < size; i++) {
        if (b->filled == sizeof b->block)
            compress(b, false);
        b->block[b->filled++] = data[i];
    }
}

uint64_t blake2b_finish(blake2b *b)
{
    compress(b, true);
    return b->state[0];
}
