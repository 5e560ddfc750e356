/* The kernels' records, for the host. */
#ifndef TYTO_MILKYWAY_LAYOUT_H
#define TYTO_MILKYWAY_LAYOUT_H

#include <tyto/milkyway.h>

typedef uint32_t u32;
typedef uint64_t u64;

#include "milkyway/sums/layout.cl"

_Static_assert((int)MW_MOST_STREAMS == (int)TYTO_MW_MAX_STREAMS, "one limit on streams");

typedef struct mw_row {
    double at[MW_ROW];
} mw_row;

#endif
