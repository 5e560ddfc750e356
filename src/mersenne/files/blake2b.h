/* BLAKE2b (RFC 7693) with an 8-byte digest, which guards the LL files of gpuOwL v6. Nettle has no
 * BLAKE2. */
#ifndef TYTO_MERSENNE_BLAKE2B_H
#define TYTO_MERSENNE_BLAKE2B_H

#include <stddef.h>
#include <stdint.h>

typedef struct blake2b {
    uint64_t state[8];
    uint64_t length;
    uint8_t block[128];
    size_t filled;
} blake2b;

void blake2b_init(blake2b *b);
/* `context` is the blake2b. */
void blake2b_update(void *context, const uint8_t *data, size_t size);
/* The digest, read as a little-endian number. */
uint64_t blake2b_finish(blake2b *b);

#endif
