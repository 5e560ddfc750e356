/* Residues modulo 2^p - 1 on the host, and their little-endian form in files and hashes. */
#ifndef TYTO_MERSENNE_RESIDUE_H
#define TYTO_MERSENNE_RESIDUE_H

#include "base/file.h"

#include <gmp.h>
#include <stdbool.h>
#include <stdint.h>

/* Proofs and hashes pad a residue to whole bytes; save files pad it to 32-bit words. */
size_t residue_bytes(uint32_t exponent);
size_t residue_word_bytes(uint32_t exponent);

uint64_t residue_low64(const mpz_t x);
/* x = x * 2^bits, for bits up to the exponent. */
void residue_rotate(mpz_t x, uint32_t bits, uint32_t exponent);
/* x = 2^exponent - 1. */
void residue_modulus(mpz_t x, uint32_t exponent);
/* Whether q, which is above 1, divides 2^exponent - 1. */
bool divides_mersenne(uint32_t exponent, const mpz_t q);

/* Passes x as `size` bytes to `sink`, in pieces and without copying it. */
typedef void residue_sink(void *context, const uint8_t *data, size_t size);
void residue_emit(const mpz_t x, size_t size, residue_sink *sink, void *context);
/* A sink into a file. After a failure it writes no more. */
typedef struct draft_sink {
    file_draft *draft;
    tyto_error *err;
    bool failed;
} draft_sink;
residue_sink draft_sink_write;
/* Continues a CRC-32 over x as `size` bytes. */
uint32_t residue_crc(uint32_t crc, const mpz_t x, size_t size);
/* False if the file ends early or the value is not below 2^exponent - 1. */
bool residue_read(FILE *file, size_t size, uint32_t exponent, mpz_t x);

/* Writes `size` bytes as hexadecimal digits and a terminator; `backwards` starts with the last. */
void hex_encode(char *text, const uint8_t *data, size_t size, bool backwards);

#endif
