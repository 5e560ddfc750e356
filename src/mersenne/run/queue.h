/* A background thread that works on items in order, and hands them back in order. */
#ifndef TYTO_MERSENNE_QUEUE_H
#define TYTO_MERSENNE_QUEUE_H

#include <stdbool.h>
#include <stddef.h>
#include <tyto/error.h>

typedef struct queue queue;

/* The first member of the caller's own structure. */
typedef struct queue_item {
    struct queue_item *next;
} queue_item;

queue *queue_start(void (*process)(void *context, queue_item *item), void *context,
                   tyto_error *err);
/* Every item must have been taken back. Accepts NULL. */
void queue_finish(queue *q);
void queue_add(queue *q, queue_item *item);
/* The oldest item if it is done within the time, or else NULL. */
queue_item *queue_take(queue *q, double seconds);
/* Items added and not yet taken back. */
size_t queue_length(const queue *q);

#endif
