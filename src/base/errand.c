#include "base/errand.h"

#include "base/error.h"
#include "base/os.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define FIRST_WAIT_SECONDS 0.0001
#define LONGEST_WAIT_SECONDS 0.02

/* Whichever of the two threads leaves last frees it. */
struct running_errand {
    errand errand;
    atomic_bool one_has_left;
};

static void run_on_thread(void *argument)
{
    running_errand *s = argument;
    s->errand.run(s->errand.state);
    if (atomic_exchange(&s->one_has_left, true)) {
        s->errand.discard(s->errand.state);
        free(s);
    }
}

running_errand *errand_start(const errand *e, tyto_error *err)
{
    running_errand *s = allocate(sizeof *s, err);
    os_thread *thread = NULL;
    if (s) {
        s->errand = *e;
        atomic_init(&s->one_has_left, false);
        thread = os_thread_start(run_on_thread, s, err);
    }
    if (!thread) {
        e->discard(e->state);
        free(s);
        return NULL;
    }
    os_thread_detach(thread);
    return s;
}

bool errand_has_ended(const running_errand *s)
{
    return s->one_has_left;
}

bool errand_leave(running_errand *s)
{
    bool has_ended = atomic_exchange(&s->one_has_left, true);
    if (has_ended)
        free(s);
    return has_ended;
}

bool errand_run(const errand *e, tyto_error *err)
{
    running_errand *s = errand_start(e, err);
    if (!s)
        return false;
    double wait = FIRST_WAIT_SECONDS;
    while (!errand_has_ended(s) && e->keep_waiting(e->context)) {
        os_sleep(wait);
        wait = fmin(2 * wait, LONGEST_WAIT_SECONDS);
    }
    return errand_leave(s);
}
