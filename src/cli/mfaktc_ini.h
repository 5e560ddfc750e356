/* The settings of mfaktc.ini and mfakto.ini, as tyto's options. */
#ifndef TYTO_CLI_MFAKTC_INI_H
#define TYTO_CLI_MFAKTC_INI_H

#include "cli/settings.h"

/* Reads a Key=value line, into which the settings then point. Keys that do not concern tyto are
 * passed over. Returns false once it has printed a mistake, and then sets *status. */
bool mfaktc_ini_read_line(settings *s, char *line, int *status);

#endif
