#include "base/errand.h"

#include "base/error.h"
#include "base/os.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define FIRST_WAIT_SECONDS 0.0001
#define LONGEST_WAIT_SECONDS 0.02

/* Whichever of the two threads leaves last frees it. */
typedef struct shared {
    errand errand;
    atomic_bool one_has_left;
} shared;

static void run_on_thread(void *argument)
{
    shared *s = argument;
    s->errand.run(s->errand.state);
    if (atomic_exchange(&s->one_has_left, true)) {
        s->errand.discard(s->errand.state);
        free(s);
    }
}

bool errand_run(const errand *e, tyto_error *err)
{
    shared *s = allocate(sizeof *s, err);
    os_thread *thread = NULL;
    if (s) {
        s->errand = *e;
        atomic_init(&s->one_has_left, false);
        thread = os_thread_start(run_on_thread, s, err);
    }
    if (!thread) {
        e->discard(e->state);
        free(s);
        return false;
    }
    os_thread_detach(thread);
    double wait = FIRST_WAIT_SECONDS;
    while (!s->one_has_left && e->keep_waiting(e->context)) {
        os_sleep(wait);
        wait = fmin(2 * wait, LONGEST_WAIT_SECONDS);
    }
    bool has_ended = atomic_exchange(&s->one_has_left, true);
    if (has_ended)
        free(s);
    return has_ended;
}
