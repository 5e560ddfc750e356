/* A list of jobs of one kind, and how it is cut into launches. The host and a device cut it alike,
 * and run the same code on the pieces. */
#ifndef TYTO_MILKYWAY_BATCH_H
#define TYTO_MILKYWAY_BATCH_H

#include "milkyway/tables.h"

/* The most rows that one launch yields. */
enum { MW_LAUNCH_ROWS = 1 << 17 };

typedef struct mw_batch {
    const mw_tables *tables;
    const mw_integral_job *integrals; /* this or `sets` is NULL */
    const mw_star_job *sets;
    size_t count;
    mw_row *totals; /* mw_batch_rows for each job */
    /* Optional. Once it returns true there are no more launches, and the totals are not whole. */
    bool (*should_stop)(void *context);
    void *context;
} mw_batch;

uint32_t mw_batch_rows(const mw_batch *batch);
/* The double-precision instructions that it will probably take. */
double mw_batch_cost(const mw_batch *batch);

typedef struct mw_schedule {
    const mw_batch *batch;
    uint32_t threads; /* in a block */
    double budget;    /* instructions in a launch, at worst */
    u64 *starts;      /* each job's first block, then the count of all; the caller frees it */
    mw_launch launch;
} mw_schedule;

bool mw_schedule_begin(mw_schedule *schedule, const mw_batch *batch, uint32_t threads,
                       double budget, tyto_error *err);
/* Sets schedule->launch to the next one. False when there is none. */
bool mw_schedule_next(mw_schedule *schedule);

#endif
