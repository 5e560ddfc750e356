#include "milkyway/sums/device.h"

#include "base/error.h"
#include "base/os.h"
#include "gpu/planner.h"
#include "milkyway/shapes.h"
#include "milkyway/sums/host.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH_SECONDS 0.04
/* Tuning may take this share of a job, if that is enough to compile a variant. */
#define TUNING_SHARE 0.02
#define COMPILE_SECONDS 2.0

static const char *const files[] = {"milkyway/sums/layout.cl",  "milkyway/sums/functions.cl",
                                    "milkyway/sums/sight.cl",   "milkyway/sums/terms.cl",
                                    "milkyway/sums/kernels.cl", NULL};

enum { VARIANTS = 4 };
static const uint32_t variant_threads[VARIANTS] = {128, 64, 256, 16};
static const char *const variant_names[VARIANTS] = {"threads=128", "threads=64", "threads=256",
                                                    "threads=16"};

typedef struct room {
    gpu_buffer *buffer;
    size_t bytes;
} room;

struct mw_device {
    gpu *g;
    const mw_tables *tables;
    uint32_t threads; /* of the kernels; 0 while there are none */
    gpu_kernel *kernels[MW_KERNELS];
    room nodes, stars, starts, jobs, blocks, totals;
};

gpu_source mw_device_source(int kernel, uint32_t threads)
{
    static const char *const entries[] = {"sum_integrals", "sum_stars", "add_blocks"};
    static const char *const defines[] = {"#define INTEGRALS\n", "#define STARS\n", NULL};
    return (gpu_source){.entry = entries[kernel],
                        .files = files,
                        .defines = defines[kernel],
                        .threads = threads,
                        .shared = threads * (uint32_t)sizeof(mw_row),
                        .blocks_per_unit = threads >= 64 ? 640 / threads : 0};
}

gpu_needs mw_device_needs(const mw_tables *tables)
{
    uint64_t nodes = 3 * sizeof(double) * (uint64_t)tables->node_count;
    uint64_t stars = sizeof(mw_sight) * (uint64_t)tables->star_count;
    return (gpu_needs){.job = "MilkyWay",
                       .fp64 = true,
                       .memory = nodes + stars + 2 * sizeof(mw_row) * MW_LAUNCH_ROWS,
                       .largest_buffer = nodes > stars ? nodes : stars};
}

static bool reserve(mw_device *d, room *r, size_t bytes, tyto_error *err)
{
    if (bytes > r->bytes) {
        size_t larger = bytes > 2 * r->bytes ? bytes : 2 * r->bytes;
        gpu_free(d->g, r->buffer);
        r->buffer = gpu_alloc(d->g, larger, err);
        r->bytes = r->buffer ? larger : 0;
    }
    return r->buffer != NULL;
}

static bool upload(mw_device *d, room *r, const void *data, size_t bytes, tyto_error *err)
{
    if (!reserve(d, r, bytes, err))
        return false;
    gpu_write(d->g, r->buffer, 0, data, bytes);
    return true;
}

static void queue_launch(mw_device *d, const mw_batch *batch, mw_launch launch)
{
    gpu_arg sum[] = {GPU_VALUE(launch),           GPU_BUFFER(d->starts.buffer),
                     GPU_BUFFER(d->jobs.buffer),  GPU_BUFFER(d->nodes.buffer),
                     GPU_BUFFER(d->stars.buffer), GPU_BUFFER(d->blocks.buffer)};
    gpu_run(d->g, d->kernels[batch->sets ? MW_STAR_KERNEL : MW_INTEGRAL_KERNEL],
            &(gpu_launch){.blocks = launch.blocks, .args = sum, .arg_count = 6});
    gpu_arg add[] = {GPU_VALUE(launch), GPU_BUFFER(d->starts.buffer), GPU_BUFFER(d->blocks.buffer),
                     GPU_BUFFER(d->totals.buffer)};
    gpu_run(d->g, d->kernels[MW_ADD_KERNEL],
            &(gpu_launch){.blocks = launch.jobs * launch.rows, .args = add, .arg_count = 4});
}

bool mw_device_run(mw_device *device, const mw_batch *batch, tyto_error *err)
{
    const void *jobs = batch->sets ? (const void *)batch->sets : batch->integrals;
    size_t job_bytes = batch->sets ? sizeof *batch->sets : sizeof *batch->integrals;
    size_t total_bytes = batch->count * mw_batch_rows(batch) * sizeof(mw_row);
    const gpu_caps *caps = gpu_capabilities(device->g);
    /* A CPU driver does not reach its chip's rate on these loops. */
    double budget = LAUNCH_SECONDS * caps->fp64_rate / (caps->is_cpu ? 16 : 1);
    mw_schedule schedule;
    bool ok =
        mw_schedule_begin(&schedule, batch, device->threads, fmax(budget, 1e7), err) &&
        reserve(device, &device->totals, total_bytes, err) &&
        upload(device, &device->starts, schedule.starts, (batch->count + 1) * sizeof(u64), err) &&
        upload(device, &device->jobs, jobs, batch->count * job_bytes, err);
    for (uint32_t queued = 1; ok && mw_schedule_next(&schedule); queued++) {
        queue_launch(device, batch, schedule.launch);
        ok = queued % 4 != 0 || gpu_pace(device->g, err);
    }
    free(schedule.starts);
    return ok && gpu_read(device->g, device->totals.buffer, 0, batch->totals, total_bytes, err);
}

static bool use_threads(mw_device *d, uint32_t threads, tyto_error *err)
{
    if (d->threads == threads)
        return true;
    gpu_source sources[MW_KERNELS];
    for (int k = 0; k < MW_KERNELS; k++) {
        gpu_kernel_free(d->g, d->kernels[k]);
        d->kernels[k] = NULL;
        sources[k] = mw_device_source(k, threads);
    }
    d->threads = gpu_compile(d->g, sources, MW_KERNELS, d->kernels, err) ? threads : 0;
    return d->threads != 0;
}

enum { PROBES = 4 };

/* Runs the batch here and on the host, and adds its time here to *seconds. */
static bool probe(mw_device *d, mw_batch batch, double *seconds, tyto_error *err)
{
    mw_row rows[2][PROBES * (1 + MW_MOST_STREAMS)];
    batch.totals = rows[0];
    bool ok = mw_host_run(&batch, err);
    batch.totals = rows[1];
    ok = ok && mw_device_run(d, &batch, err);
    double start = os_now();
    ok = ok && mw_device_run(d, &batch, err);
    *seconds += os_now() - start;
    for (size_t i = 0; ok && i < batch.count * mw_batch_rows(&batch); i++) {
        const double *expected = rows[0][i].at;
        for (int v = 0; ok && v < MW_ROW; v++) {
            double tolerance = 1e-9 * (fabs(expected[v]) + fabs(expected[0]));
            if (isfinite(expected[v]) && !(fabs(rows[1][i].at[v] - expected[v]) <= tolerance))
                ok = fail(err, TYTO_DEVICE_FAULT,
                          "%s gives %.12g for a MilkyWay sum that is %.12g; use --device cpu.",
                          mw_device_name(d), rows[1][i].at[v], expected[v]);
        }
    }
    return ok;
}

/* The probes are a background and a broad stream, each with and without the gradient. */
static bool trial(void *context, size_t variant, double *seconds, tyto_error *err)
{
    mw_device *d = context;
    const mw_tables *tables = d->tables;
    const tyto_mw_range *mu = &tables->model.areas[0].mu;
    const double stream[] = {-1, (mu->min + mu->max) / 2, 20, 1, 2, 15};
    tyto_mw_set set = {{0.99, 0.6}};
    for (uint32_t s = 0; s < tables->model.streams; s++)
        memcpy(&set.at[TYTO_MW_STREAM(s)], stream, sizeof stream);
    const double integrals[1 + MW_MOST_STREAMS] = {1e-4, 99, 99, 99, 99, 99, 99, 99, 99};
    uint32_t rungs[MW_AXES];
    for (int axis = 0; axis < MW_AXES; axis++)
        rungs[axis] = tables->grids[MW_FULL][0].axes[axis].top / 2;
    mw_integral_job jobs[PROBES];
    mw_star_job sets[2];
    for (uint32_t i = 0; i < PROBES; i++) {
        jobs[i] = mw_integral_job_make(tables, &set, i / 2, i % 2);
        mw_integral_job_place(&jobs[i], &tables->grids[MW_FULL][0], rungs, 70);
        sets[i % 2] = mw_star_job_make(tables, &set, integrals, MW_SHALLOW, i % 2);
    }
    *seconds = 0;
    return use_threads(d, variant_threads[variant], err) &&
           probe(d, (mw_batch){tables, .integrals = jobs, .count = PROBES}, seconds, err) &&
           probe(d, (mw_batch){tables, .sets = sets, .count = 2}, seconds, err);
}

mw_device *mw_device_new(gpu *g, const mw_tables *tables, double cost, tyto_error *err)
{
    mw_device *d = allocate(sizeof *d, err);
    if (!d) {
        gpu_close(g);
        return NULL;
    }
    *d = (mw_device){.g = g, .tables = tables};
    double budget = TUNING_SHARE * cost / gpu_capabilities(g)->fp64_rate;
    gpu_problem problem = {.name = "milkyway",
                           .files = files,
                           .candidates = variant_names,
                           .count = VARIANTS,
                           .trial = trial,
                           .context = d,
                           .budget = budget > COMPILE_SECONDS ? budget : 0};
    size_t best = 0;
    if (upload(d, &d->nodes, tables->nodes, 3 * sizeof(double) * tables->node_count, err) &&
        upload(d, &d->stars, tables->stars, sizeof(mw_sight) * tables->star_count, err) &&
        reserve(d, &d->blocks, sizeof(mw_row) * MW_LAUNCH_ROWS, err) &&
        gpu_plan(g, &problem, &best, err) && use_threads(d, variant_threads[best], err))
        return d;
    mw_device_free(d);
    return NULL;
}

void mw_device_free(mw_device *device)
{
    if (device)
        gpu_close(device->g);
    free(device);
}

const char *mw_device_name(const mw_device *device)
{
    return gpu_capabilities(device->g)->name;
}
