/* A length of time for people to read. */
#ifndef TYTO_BASE_DURATION_H
#define TYTO_BASE_DURATION_H

#include <stddef.h>

/* "05:36:12", or from a day up "16d 11:12". */
void format_duration(char *to, size_t size, double seconds);

#endif
