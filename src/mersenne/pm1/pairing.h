/* Which products stage 2 takes to cover the primes of a range.
 *
 * With y from stage 1, y^((kD)^2) - y^(n^2) covers both kD - n and kD + n. The first power is a
 * giant step. The second is a baby, one of a table that stays on the device. A baby's n is j + tD,
 * for a residue j below D / 2 and prime to D, and the offset t of its layer. Each layer gives a
 * prime one more possible partner. */
#ifndef TYTO_PM1_PAIRING_H
#define TYTO_PM1_PAIRING_H

#include "base/error.h"

#include <stdint.h>

/* No D has a larger prime factor, so stage 1 must reach this. */
enum { PM1_LEAST_B1 = 11 };

typedef struct pm1_plan {
    uint32_t step; /* D */
    uint32_t residues, layers;
    uint32_t babies; /* numbered by layer, then by residue */
    uint32_t span;   /* of a segment, within which primes pair up */
    double products; /* the estimated cost of the whole range, with all overheads */
} pm1_plan;

/* The cheapest plan for the primes above `from` up to `to`, with at most `room` babies (but at
 * least one) and segments of about so many products. */
pm1_plan pm1_plan_choose(uint32_t from, uint32_t to, uint32_t room, double segment_products);
uint32_t pm1_layer_offset(uint32_t layer);
bool pm1_is_residue(const pm1_plan *plan, uint32_t j);

typedef struct pm1_pairs {
    uint32_t first, steps; /* k runs from first to before first + steps */
    uint32_t babies;
    uint32_t primes, products;
    uint8_t *bits; /* the caller frees it */
} pm1_pairs;

/* Covers the primes above `from`, which is at least PM1_LEAST_B1, up to `to`. */
bool pm1_pair(const pm1_plan *plan, uint32_t from, uint32_t to, pm1_pairs *pairs, tyto_error *err);
/* Whether the product of giant step first + step with that baby is needed. */
bool pm1_pairs_has(const pm1_pairs *pairs, uint32_t step, uint32_t baby);

#endif
