/* worktodo.add, where users and tools put new lines so as not to edit a file in use. */
#ifndef TYTO_WORK_ADDITIONS_H
#define TYTO_WORK_ADDITIONS_H

#include <tyto/mersenne.h>

/* Moves its lines to the end of worktodo.txt. Call it before each choice of a line: after a kill
 * between its two steps the lines are in both files, and this finds them there before any has run.
 */
bool additions_merge(const char *dir, const tyto_observer *observer, tyto_error *err);

#endif
