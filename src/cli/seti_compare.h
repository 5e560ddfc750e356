/* `tyto seti compare`. */
#ifndef TYTO_CLI_SETI_COMPARE_H
#define TYTO_CLI_SETI_COMPARE_H

#include "cli/cli.h"

/* Gets the arguments after "compare", and returns the exit code. */
int seti_compare_command(int argc, char **argv);

#endif
