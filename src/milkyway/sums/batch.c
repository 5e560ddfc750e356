#include "milkyway/sums/batch.h"

#include "base/error.h"

#include <math.h>

/* Double-precision instructions for one point, by kind, and for starting a line. */
static const double point_cost[] = {
    [MW_STREAM] = 20, [MW_HERNQUIST] = 60, [MW_ANY_POWERS] = 400, [MW_BROKEN_POWER] = 250};
#define LINE_COST 150.0

uint32_t mw_batch_rows(const mw_batch *batch)
{
    return batch->sets ? 1 + batch->tables->model.streams : 1;
}

static uint32_t slice_count(const mw_batch *batch, size_t job)
{
    return batch->sets ? 1 : (batch->integrals[job].radii.count + MW_SLICE - 1) / MW_SLICE;
}

static u64 block_count(const mw_batch *batch, size_t job, uint32_t threads)
{
    u64 lines = batch->sets ? batch->tables->star_count
                            : (u64)batch->integrals[job].mu.count * batch->integrals[job].nu.count;
    return (lines + threads - 1) / threads * slice_count(batch, job);
}

static double thread_cost(const mw_batch *batch, size_t job)
{
    if (batch->sets) {
        const mw_star_job *set = &batch->sets[job];
        double streams = set->streams + 1;
        return streams * LINE_COST +
               set->radii.count * (point_cost[set->kind] + streams * point_cost[MW_STREAM]);
    }
    const mw_integral_job *integral = &batch->integrals[job];
    return LINE_COST + integral->radii.count * point_cost[integral->kind] / slice_count(batch, job);
}

/* Roughly the share of a grid that is within a stream's reach. */
static double share_reached(const mw_batch *batch, size_t job)
{
    if (batch->sets || batch->integrals[job].kind != MW_STREAM)
        return 1;
    const double *v = batch->integrals[job].stream.across[0];
    double kpc = sqrt(batch->integrals[job].reach / (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]));
    return fmin(1, kpc / 20);
}

double mw_batch_cost(const mw_batch *batch)
{
    double cost = 0;
    for (size_t job = 0; job < batch->count; job++)
        cost += (double)block_count(batch, job, 1) * thread_cost(batch, job) *
                share_reached(batch, job);
    return cost;
}

bool mw_schedule_begin(mw_schedule *schedule, const mw_batch *batch, uint32_t threads,
                       double budget, tyto_error *err)
{
    const mw_tables *tables = batch->tables;
    *schedule = (mw_schedule){
        batch,
        threads,
        budget,
        allocate((batch->count + 1) * sizeof(u64), err),
        {.rows = mw_batch_rows(batch), .nodes = tables->node_count, .stars = tables->star_count}};
    for (int i = 0; i < 3; i++) {
        schedule->launch.frame[i][0] = tables->frame.axes[i].x;
        schedule->launch.frame[i][1] = tables->frame.axes[i].y;
        schedule->launch.frame[i][2] = tables->frame.axes[i].z;
    }
    for (size_t job = 0; schedule->starts && job < batch->count; job++)
        schedule->starts[job + 1] = schedule->starts[job] + block_count(batch, job, threads);
    return schedule->starts != NULL;
}

bool mw_schedule_next(mw_schedule *schedule)
{
    mw_launch *launch = &schedule->launch;
    const u64 *starts = schedule->starts;
    const mw_batch *batch = schedule->batch;
    size_t count = batch->count;
    launch->first_block += launch->blocks;
    if (launch->first_block == starts[count] ||
        (batch->should_stop && batch->should_stop(batch->context)))
        return false;
    while (starts[launch->first_job + 1] <= launch->first_block)
        launch->first_job++;
    launch->blocks = launch->jobs = 0;
    u32 most = MW_LAUNCH_ROWS / launch->rows;
    double left = schedule->budget;
    for (size_t job = launch->first_job; job < count && left > 0 && launch->blocks < most; job++) {
        double cost = schedule->threads * thread_cost(batch, job);
        double remaining = (double)(starts[job + 1] - launch->first_block - launch->blocks);
        double taken = fmin(remaining, fmin(ceil(left / cost), most - launch->blocks));
        launch->blocks += (u32)taken;
        launch->jobs++;
        left = taken < remaining ? 0 : left - taken * cost;
    }
    return true;
}
