/* The sums on the host's own cores, which need no driver and no time to start. */
#ifndef TYTO_MILKYWAY_HOST_H
#define TYTO_MILKYWAY_HOST_H

#include "milkyway/sums/batch.h"

/* Roughly, in the instructions of mw_batch_cost a second. */
double mw_host_rate(void);
bool mw_host_run(const mw_batch *batch, tyto_error *err);
/* Fills in each component's part of a star's probability, and returns their sum. */
double mw_host_parts(const mw_tables *tables, const mw_star_job *job, const mw_sight *star,
                     double *parts);

#endif
