/* The exponents that `tyto bench` and `tyto tune` go through. */
#ifndef TYTO_CLI_LADDER_H
#define TYTO_CLI_LADDER_H

#include "cli/cli.h"

enum { LADDER_MOST = 100 };

typedef struct ladder {
    uint32_t exponents[LADDER_MOST];
    int count;
} ladder;

/* The operands, or if there are none, exponents from 9 to 332 million. */
bool ladder_read(const cli_operands *operands, ladder *steps, tyto_error *err);

#endif
