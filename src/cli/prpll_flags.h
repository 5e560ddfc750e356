/* The flags of PRPLL, gpuOwL and mfaktc, as tyto's options. */
#ifndef TYTO_CLI_PRPLL_FLAGS_H
#define TYTO_CLI_PRPLL_FLAGS_H

#include "cli/settings.h"

/* A settings_reader. It takes tyto's own options among them too. */
bool prpll_flags_read(settings *s, int argc, char **argv, int *status);
/* The same for the words of a line of config.txt. */
bool prpll_flags_read_line(settings *s, int count, char **words, int *status);
/* Says on stderr which of the given flags have no effect, in one line for each reason. */
void prpll_flags_explain(const settings *s);
void prpll_flags_print_help(void);

#endif
