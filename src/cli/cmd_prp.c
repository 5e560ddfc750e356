#include "cli/primality.h"

static int run(const cli_command *command, int argc, char **argv)
{
    return primality_run(command, TYTO_PRP, argc, argv);
}

const cli_command cmd_prp = {
    .name = "prp",
    .operands = "EXPONENT",
    .summary = "Test whether 2^EXPONENT - 1 is a probable prime, with a proof",
    .details = "The test checks itself as it runs. Ctrl-C saves it, and the same command goes on.\n"
               "Example: tyto prp 86243",
    .run = run,
};
