/* What `tyto bench` and `tyto tune` read from their command lines. */
#ifndef TYTO_CLI_LADDER_H
#define TYTO_CLI_LADDER_H

#include "cli/cli.h"

#include <tyto/bench.h>

enum { LADDER_MOST = 100 };

typedef struct ladder {
    tyto_bench_options options;
    const char *transform; /* these two are for rows of the command's table */
    uint64_t seconds;
    uint32_t exponents[LADDER_MOST];
    int count;
} ladder;

/* cli_parse, and then the exponents: the operands, or without any, from 9 to 332 million. */
bool ladder_parse(const cli_command *command, const cli_option *table, int argc, char **argv,
                  ladder *steps, int *status);

#endif
