/* Moving a line from a shared pool to a worker's own file, exactly once.
 *
 * The pool's line first becomes a comment that names the taker's folder, then it is added to the
 * worker's file, and then the comment goes. Nobody else runs a comment, and after a kill the taker
 * finds it and does the rest. */
#ifndef TYTO_WORK_POOL_H
#define TYTO_WORK_POOL_H

#include "mersenne/work/crew.h"
#include "mersenne/work/queue.h"

/* Fills in the crew's pool members, if it has a pool. */
bool pool_join(crew *c, tyto_error *err);
bool pool_take(worker *w, queue *pool, const line_reader *at, tyto_error *err);
/* Completes the moves that a killed run began. Call it before any task runs. */
bool pool_resume(worker *w, tyto_error *err);

#endif
