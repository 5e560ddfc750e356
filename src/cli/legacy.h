/* The command line of PRPLL and gpuOwL, such as `tyto -prp 228479 -iters 10000`. */
#ifndef TYTO_CLI_LEGACY_H
#define TYTO_CLI_LEGACY_H

/* For an argument list that is empty or starts with a single-dash flag. Takes main's arguments and
 * returns the exit status. */
int legacy_main(int argc, char **argv);

#endif
