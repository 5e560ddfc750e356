/* A worker's loop: choose a line, run it, record it. */
#ifndef TYTO_WORK_WORKER_H
#define TYTO_WORK_WORKER_H

#include "mersenne/work/crew.h"

/* Completes whatever a killed run left half done. One worker calls it before any starts. */
bool worker_recover(worker *w, tyto_error *err);
/* A thread's body. Failures go to the crew. A task that stops keeps its claim, so that no other
 * worker takes it up; the caller releases that. */
void worker_main(void *argument);

#endif
