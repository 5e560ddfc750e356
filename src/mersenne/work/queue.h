/* A work file in memory. An edit changes its own line and keeps every other byte. */
#ifndef TYTO_WORK_QUEUE_H
#define TYTO_WORK_QUEUE_H

#include "base/lines.h"
#include "mersenne/work/line.h"
#include "mersenne/work/shared_file.h"

typedef struct queue {
    shared_file file;
    char *content;
    size_t size;
} queue;

/* Takes the file's lock and reads it. A missing file is empty. Close it even after a failure. */
bool queue_open(queue *q, const char *dir, const char *name, const tyto_observer *observer,
                tyto_error *err);
/* Reads it without the lock, only to look. */
bool queue_peek(queue *q, const char *dir, const char *name, tyto_error *err);
void queue_close(queue *q);

line_reader queue_lines(const queue *q);
bool queue_next(line_reader *reader, work_line *line);
/* Whether a line has the same task and assignment id. */
bool queue_has(const queue *q, const work_line *wanted);

/* Each edit replaces the file atomically, and ends the use of its readers. */

/* Puts one line, or none if it is NULL, in place of every such line: a repeated line is one
 * assignment, which must be reported once. */
bool queue_replace(queue *q, const work_line *old, const char *replacement, tyto_error *err);
bool queue_cut(queue *q, const line_reader *at, tyto_error *err);
bool queue_append(queue *q, const char *line, tyto_error *err);

#endif
