/* What one thread adds to a job: a direction of a grid, or a star. Also compiled as C. */

/* The job that a block belongs to. `starts` has each job's first block. */
INLINE u32 job_of_block(GLOBAL const u64 *starts, mw_launch launch, u64 block)
{
    u32 low = launch.first_job;
    u32 high = low + launch.jobs;
    while (high - low > 1) {
        u32 middle = (low + high) / 2;
        if (starts[middle] <= block)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* How many of the ascending radii have speed r < limit. */
INLINE u32 radii_below(mw_nodes radii, double speed, double limit)
{
    u32 low = 0;
    u32 high = radii.count;
    while (low < high) {
        u32 middle = (low + high) / 2;
        if (speed * radii.x[middle] < limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

INLINE mw_nodes nodes_between(mw_nodes nodes, u32 from, u32 to)
{
    mw_nodes part = {nodes.x + from, nodes.y + from, nodes.weight + from, to - from};
    return part;
}

INLINE void sum_within_reach(GLOBAL const mw_integral_job *job, mw_sight line, mw_nodes radii,
                             double *row)
{
    mw_crossing c = cross_stream(&job->stream, line);
    double room = job->reach - c.miss * c.miss;
    if (!(room > 0))
        return;
    u32 from = radii_below(radii, c.speed, c.nearest - sqrt(room));
    u32 to = radii_below(radii, c.speed, c.nearest + sqrt(room));
    sum_any_stream(c, line, nodes_between(radii, from, to), false, job->gradient, row);
}

INLINE u32 slices_of(u32 radii)
{
    return (radii + MW_SLICE - 1) / MW_SLICE;
}

/* `block` counts from the job's first. Neighbouring threads differ in nu, the short side, so they
 * cross a stream at much the same radii. */
INLINE void integral_term(GLOBAL const mw_integral_job *job, mw_launch launch,
                          GLOBAL const double *table, u32 block, u32 threads, u32 thread,
                          double *row)
{
    EACH (v, MW_ROW)
        row[v] = 0;
    mw_nodes mu = nodes_of(table, launch.nodes, job->mu);
    mw_nodes nu = nodes_of(table, launch.nodes, job->nu);
    mw_nodes radii = nodes_of(table, launch.nodes, job->radii);
    u32 slices = slices_of(radii.count);
    u32 direction = block / slices * threads + thread;
    u32 m = direction / nu.count;
    u32 n = direction % nu.count;
    if (m >= mu.count)
        return;
    u32 length = (radii.count + slices - 1) / slices;
    u32 from = block % slices * length;
    radii = nodes_between(radii, from, from + length < radii.count ? from + length : radii.count);

    mw_sight line = {{0, 0, 0}, 0, 0, 0, 0};
    EACH (i, 3)
        line.u[i] = (launch.frame[0][i] * mu.x[m] + launch.frame[1][i] * mu.y[m]) * nu.x[n] +
                    launch.frame[2][i] * nu.y[n];
    /* The length is 1 to 1e-12, so one Newton step normalises it. */
    double length2 = line.u[0] * line.u[0] + line.u[1] * line.u[1] + line.u[2] * line.u[2];
    EACH (i, 3)
        line.u[i] *= 1.5 - 0.5 * length2;

    if (job->kind == MW_STREAM)
        sum_within_reach(job, line, radii, row);
    else
        sum_any_background(job->background, job->kind, line, radii, false, job->gradient, row);
    double weight = mu.weight[m] * nu.weight[n];
    EACH (v, MW_ROW)
        row[v] *= weight;
}

/* Fills each component's row, times its factor, and `parts` with its part of the star's
 * probability. Returns the sum of the parts. */
INLINE double star_parts(GLOBAL const mw_star_job *job, mw_sight star, mw_nodes radii,
                         double (*rows)[MW_ROW], double *parts)
{
    double row[MW_ROW] = {0};
    sum_any_background(job->background, job->kind, star, radii, true, job->gradient, row);
    row[MW_HALO] += star.quadratic;
    EACH (v, MW_ROW)
        rows[0][v] = row[v] * (star.scale * job->factors[0]);
    double w = job->background.weight;
    double total = w * rows[0][MW_HALO] + (1 - w) * rows[0][MW_DISK];
    parts[0] = total;
    /* A part under this changes neither the total nor the log of its stream alone. The weights of a
     * star's radii add up to less than 32. */
    double negligible = 1e-18 / 32 * fmin(fabs(total), 1.0);
    for (u32 s = 1; s <= job->streams; s++) {
        double factor = star.scale * job->factors[s];
        mw_crossing c = cross_stream(&job->stream[s - 1], star);
        EACH (v, MW_ROW)
            row[v] = 0;
        if (!(fabs(factor) * decay(-c.miss * c.miss) < negligible))
            sum_any_stream(c, star, radii, true, job->gradient, row);
        EACH (v, MW_ROW)
            rows[s][v] = row[v] * factor;
        parts[s] = row[MW_DENSITY] * factor;
        total += parts[s];
    }
    return total;
}

INLINE void star_term(GLOBAL const mw_star_job *job, mw_launch launch, GLOBAL const double *table,
                      mw_sight star, double (*rows)[MW_ROW])
{
    double parts[1 + MW_MOST_STREAMS];
    double total = star_parts(job, star, nodes_of(table, launch.nodes, job->radii), rows, parts);
    double inverse = 1 / total;
    for (u32 s = 0; s <= job->streams; s++) {
        EACH (v, MW_LOG_ALONE)
            rows[s][v] *= inverse;
        if (!job->gradient)
            rows[s][MW_LOG_ALONE] =
                fabs(parts[s]) < 1e-15 ? -241 : log10(parts[s]) - job->log_total_weight;
    }
    rows[0][MW_LOG_ALL] = log10(total) - job->log_total_weight;
}
