#include "mersenne/run/queue.h"

#include "base/error.h"
#include "base/os.h"

#include <stdlib.h>

struct queue {
    void (*process)(void *context, queue_item *item);
    void *context;
    os_thread *thread;
    os_mutex *mutex;
    os_condition *changed;
    queue_item *oldest, *newest;
    queue_item *undone; /* the first that is not done */
    size_t length;
    bool closing;
};

static void serve(void *argument)
{
    queue *q = argument;
    os_mutex_lock(q->mutex);
    while (!q->closing) {
        queue_item *item = q->undone;
        if (!item) {
            os_condition_wait(q->changed, q->mutex);
            continue;
        }
        os_mutex_unlock(q->mutex);
        q->process(q->context, item);
        os_mutex_lock(q->mutex);
        q->undone = item->next;
        os_condition_wake_all(q->changed);
    }
    os_mutex_unlock(q->mutex);
}

queue *queue_start(void (*process)(void *context, queue_item *item), void *context, tyto_error *err)
{
    queue *q = malloc(sizeof *q);
    if (q)
        *q = (queue){process, context, .mutex = os_mutex_new(), .changed = os_condition_new()};
    if (q && q->mutex && q->changed)
        q->thread = os_thread_start(serve, q, err);
    if (q && q->thread)
        return q;
    fail_memory(err);
    queue_finish(q);
    return NULL;
}

void queue_finish(queue *q)
{
    if (!q)
        return;
    if (q->thread) {
        os_mutex_lock(q->mutex);
        q->closing = true;
        os_condition_wake_all(q->changed);
        os_mutex_unlock(q->mutex);
        os_thread_join(q->thread);
    }
    os_condition_free(q->changed);
    os_mutex_free(q->mutex);
    free(q);
}

void queue_add(queue *q, queue_item *item)
{
    item->next = NULL;
    os_mutex_lock(q->mutex);
    *(q->oldest ? &q->newest->next : &q->oldest) = item;
    q->newest = item;
    if (!q->undone)
        q->undone = item;
    q->length++;
    os_condition_wake_all(q->changed);
    os_mutex_unlock(q->mutex);
}

queue_item *queue_take(queue *q, double seconds)
{
    os_mutex_lock(q->mutex);
    if (seconds > 0 && q->oldest && q->oldest == q->undone)
        (void)os_condition_wait_for(q->changed, q->mutex, seconds);
    queue_item *item = q->oldest != q->undone ? q->oldest : NULL;
    if (item) {
        q->oldest = item->next;
        q->length--;
    }
    os_mutex_unlock(q->mutex);
    return item;
}

size_t queue_length(const queue *q)
{
    return q->length;
}
