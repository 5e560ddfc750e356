/* Work that cannot be interrupted, run on a thread that its caller may walk away from. */
#ifndef TYTO_BASE_ERRAND_H
#define TYTO_BASE_ERRAND_H

#include <stdbool.h>
#include <tyto/error.h>

typedef struct errand {
    void (*run)(void *state);
    void (*discard)(void *state);
    void *state;
    bool (*keep_waiting)(void *context); /* asked many times a second, on the caller's thread */
    void *context;
} errand;

/* True once `run` has ended: the state is then the caller's again. False if the thread did not
 * start, which sets err, or if `keep_waiting` said no: the state is then discarded, now or when
 * `run` ends. */
bool errand_run(const errand *e, tyto_error *err);

/* The same in parts, for a caller with other work; these do not use `keep_waiting`. */
typedef struct running_errand running_errand;
/* After a failure the state is discarded. */
running_errand *errand_start(const errand *e, tyto_error *err);
bool errand_has_ended(const running_errand *s);
/* Frees `s`. True if `run` has ended: the state is then the caller's again. */
bool errand_leave(running_errand *s);

#endif
