#include "cli/primality.h"

static int run(const cli_command *command, int argc, char **argv)
{
    return primality_run(command, TYTO_LL, argc, argv);
}

const cli_command cmd_ll = {
    .name = "ll",
    .operands = "EXPONENT",
    .summary = "Decide whether 2^EXPONENT - 1 is prime, by the Lucas-Lehmer test",
    .details = "Its check notices only half of all hardware errors, so use `tyto prp` for a first\n"
               "test. Ctrl-C saves it, and the same command goes on.\n"
               "Example: tyto ll 86243 --shift",
    .run = run,
};
