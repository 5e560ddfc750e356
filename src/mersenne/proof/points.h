/* The iterations whose residues a proof needs.
 *
 * With spans t_0 = ceil(p / 2) and t_(i+1) = ceil(t_i / 2), the points of a power are the sums of
 * distinct spans among the first `power`. So each power has the points of the one below, and as
 * many again. The final residue, at p, is needed too but is not counted as a point. */
#ifndef TYTO_PROOF_POINTS_H
#define TYTO_PROOF_POINTS_H

#include <stdint.h>

uint32_t proof_span(uint32_t exponent, int level);
uint32_t proof_point_count(int power);
/* Points rise with the index, from 1 to proof_point_count. Its top bit stands for t_0. */
uint32_t proof_point(uint32_t exponent, int power, uint32_t index);
/* How many points lie at or before the iteration. */
uint32_t proof_points_up_to(uint32_t exponent, int power, uint32_t iteration);

/* PRPLL's choice, which is also what PrimeNet expects. 0 for a tiny exponent. */
int proof_default_power(uint32_t exponent);
/* The highest power, up to TYTO_MAX_PROOF_POWER, whose points are distinct and lie before p. */
int proof_highest_power(uint32_t exponent);

#endif
