#include "mersenne/residue.h"

#include <zlib.h>

/* GMP's limbs serve as the bytes of a file, which spares a copy of up to 175 MB. */
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "tyto needs a little-endian host"
#endif

size_t residue_bytes(uint32_t exponent)
{
    return ((size_t)exponent + 7) / 8;
}

size_t residue_word_bytes(uint32_t exponent)
{
    return ((size_t)exponent + 31) / 32 * 4;
}

uint64_t residue_low64(const mpz_t x)
{
    uint64_t low = 0;
    for (int bit = 0; bit < 64; bit += GMP_NUMB_BITS)
        low |= (uint64_t)mpz_getlimbn(x, bit / GMP_NUMB_BITS) << bit;
    return low;
}

void residue_rotate(mpz_t x, uint32_t bits, uint32_t exponent)
{
    if (bits % exponent == 0)
        return;
    mpz_t high;
    mpz_init(high);
    mpz_tdiv_q_2exp(high, x, exponent - bits);
    mpz_tdiv_r_2exp(x, x, exponent - bits);
    mpz_mul_2exp(x, x, bits);
    mpz_add(x, x, high);
    mpz_clear(high);
}

void residue_modulus(mpz_t x, uint32_t exponent)
{
    mpz_set_ui(x, 0);
    mpz_setbit(x, exponent);
    mpz_sub_ui(x, x, 1);
}

bool divides_mersenne(uint32_t exponent, const mpz_t q)
{
    mpz_t power;
    mpz_init_set_ui(power, 2);
    mpz_powm_ui(power, power, exponent, q);
    bool divides = mpz_cmp_ui(power, 1) == 0;
    mpz_clear(power);
    return divides;
}

void residue_emit(const mpz_t x, size_t size, residue_sink *sink, void *context)
{
    static const uint8_t zeros[4096];
    size_t done = mpz_size(x) * sizeof(mp_limb_t);
    if (done > size)
        done = size;
    if (done > 0)
        sink(context, (const uint8_t *)mpz_limbs_read(x), done);
    for (; done < size; done += sizeof zeros)
        sink(context, zeros, size - done < sizeof zeros ? size - done : sizeof zeros);
}

void draft_sink_write(void *context, const uint8_t *data, size_t size)
{
    draft_sink *sink = context;
    sink->failed = sink->failed || !file_draft_write(sink->draft, data, size, sink->err);
}

static void crc_sink(void *context, const uint8_t *data, size_t size)
{
    uint32_t *crc = context;
    *crc = (uint32_t)crc32_z(*crc, data, size);
}

uint32_t residue_crc(uint32_t crc, const mpz_t x, size_t size)
{
    residue_emit(x, size, crc_sink, &crc);
    return crc;
}

bool residue_read(FILE *file, size_t size, uint32_t exponent, mpz_t x)
{
    mp_size_t count = (mp_size_t)((size + sizeof(mp_limb_t) - 1) / sizeof(mp_limb_t));
    mp_limb_t *limbs = mpz_limbs_write(x, count);
    limbs[count - 1] = 0;
    bool whole = fread(limbs, 1, size, file) == size;
    mpz_limbs_finish(x, whole ? count : 0);
    return whole && mpz_sizeinbase(x, 2) <= exponent && mpz_scan0(x, 0) < exponent;
}

void hex_encode(char *text, const uint8_t *data, size_t size, bool backwards)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = data[backwards ? size - 1 - i : i];
        text[2 * i] = digits[byte >> 4];
        text[2 * i + 1] = digits[byte & 15];
    }
    text[2 * size] = '\0';
}
