#include "mersenne/opening.h"

#include "base/os.h"
#include "base/text.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define GRACE_SECONDS 1.0
#define FIRST_WAIT_SECONDS 0.0001
#define LONGEST_WAIT_SECONDS 0.01

/* Whichever of the two threads lets go last frees it. */
typedef struct opening {
    ring_opener *open;
    ring_warmer *warm_up;
    ring_options options;
    char *device;
    ring *ring;
    tyto_error error;
    atomic_bool stopping;
    atomic_int holders;
} opening;

static void let_go(opening *o)
{
    if (atomic_fetch_sub(&o->holders, 1) == 1) {
        ring_close(o->ring);
        free(o->device);
        free(o);
    }
}

static bool is_stopping(void *context)
{
    return ((opening *)context)->stopping;
}

static void open_ring(void *argument)
{
    opening *o = argument;
    o->ring = o->open(&o->options, &o->error);
    if (o->ring && o->warm_up && !o->warm_up(o->ring, &o->error)) {
        ring_close(o->ring);
        o->ring = NULL;
    }
    let_go(o);
}

static void await(opening *o, bool (*keep_waiting)(void *), void *context)
{
    double deadline = INFINITY;
    double wait = FIRST_WAIT_SECONDS;
    while (o->holders == 2 && os_now() < deadline) {
        os_sleep(wait);
        wait = fmin(2 * wait, LONGEST_WAIT_SECONDS);
        if (wait == LONGEST_WAIT_SECONDS && !o->stopping && !keep_waiting(context)) {
            o->stopping = true;
            deadline = os_now() + GRACE_SECONDS;
        }
    }
}

ring *open_unless_stopped(ring_opener *open, ring_warmer *warm_up, const ring_options *options,
                          bool (*keep_waiting)(void *), void *context, tyto_error *err)
{
    opening *o = allocate(sizeof *o, err);
    if (!o)
        return NULL;
    o->open = open;
    o->warm_up = warm_up;
    o->options = *options;
    o->options.device = o->device =
        options->device ? text_format(err, "%s", options->device) : NULL;
    o->options.tuning.should_stop = is_stopping;
    o->options.tuning.context = o;
    atomic_init(&o->stopping, false);
    atomic_init(&o->holders, 2);
    os_thread *thread = !options->device || o->device ? os_thread_start(open_ring, o, err) : NULL;
    ring *opened = NULL;
    if (thread) {
        os_thread_detach(thread);
        await(o, keep_waiting, context);
    } else {
        o->holders = 1;
    }
    if (thread && o->holders == 1) {
        opened = o->ring;
        o->ring = NULL;
        if (!opened)
            fail(err, o->error.kind, "%s", o->error.message);
    }
    let_go(o);
    return opened;
}
