/* P-1 before a test whose line asks for it. Whatever goes wrong with P-1, the test must run. */
#ifndef TYTO_WORK_PRELUDE_H
#define TYTO_WORK_PRELUDE_H

#include "mersenne/work/record.h"

/* Whether to run P-1 now. If so, notes on the disk that it has begun. */
bool prelude_begin(const job *j);
/* After P-1 has returned, with its error if there was one. */
void prelude_end(const job *j, const tyto_error *why);
/* Once the test has run. */
void prelude_forget(const job *j);

#endif
