/* A way into a running task, for the tests: they read whole residues, and damage them. */
#ifndef TYTO_MERSENNE_HOOKS_H
#define TYTO_MERSENNE_HOOKS_H

#include "mersenne/ring/ring.h"

#include <tyto/mersenne.h>

typedef struct run_view {
    ring *ring;
    uint32_t iteration;
    ring_value *x;  /* times 2^shift */
    ring_value *d;  /* the Gerbicz product; NULL in LL */
    uint32_t shift; /* 0 but in LL */
} run_view;

typedef struct run_hooks {
    /* The first iteration beyond `after` to visit, or UINT32_MAX. */
    uint32_t (*next)(void *context, uint32_t after);
    void (*visit)(void *context, const run_view *view);
    void *context;
    ring *(*open)(const ring_options *options, tyto_error *err); /* NULL for ring_open */
    double tuning_seconds; /* if not 0, tune for so long at the first check */
} run_hooks;

/* tyto_task_run, for any odd exponent, prime or not. `hooks` may be NULL. */
bool task_run_hooked(const tyto_task *task, const tyto_task_options *options,
                     const run_hooks *hooks, tyto_task_result *result, tyto_error *err);

#endif
