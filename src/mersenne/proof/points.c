#include "mersenne/proof/points.h"

#include <tyto/mersenne.h>

/* The default is 10 from here, and changes by one for each factor of 4. */
#define POWER_TEN_FROM 60000000U

uint32_t proof_span(uint32_t exponent, int level)
{
    return ((exponent - 1) >> (level + 1)) + 1;
}

uint32_t proof_point_count(int power)
{
    return (1U << power) - 1;
}

uint32_t proof_point(uint32_t exponent, int power, uint32_t index)
{
    uint32_t sum = 0;
    for (int level = 0; level < power; level++)
        if (index >> (power - 1 - level) & 1)
            sum += proof_span(exponent, level);
    return sum;
}

uint32_t proof_points_up_to(uint32_t exponent, int power, uint32_t iteration)
{
    uint32_t index = 0;
    for (uint32_t bit = (proof_point_count(power) + 1) / 2; bit > 0; bit /= 2)
        if (proof_point(exponent, power, index | bit) <= iteration)
            index |= bit;
    return index;
}

int proof_default_power(uint32_t exponent)
{
    int power = 0;
    /* Scaled by 4^9, so that power 1 starts at POWER_TEN_FROM. */
    for (uint64_t scaled = (uint64_t)exponent << 18; scaled >= POWER_TEN_FROM; scaled /= 4)
        power++;
    return power;
}

int proof_highest_power(uint32_t exponent)
{
    /* Rounding up adds less than 1 to each span, which a last span above the power absorbs. */
    int power = 0;
    while (power < TYTO_MAX_PROOF_POWER && exponent >> (power + 1) > (uint32_t)power + 1)
        power++;
    return power;
}
