/* The records that the host writes and the sums read. This file is also compiled as C. */

enum {
    MW_MOST_STREAMS = 8,
    MW_SLICE = 8192 /* radii that one thread sums at most, which keeps launches short */
};

/* Each component's sums are a row of MW_ROW numbers.
 *
 * A stream's density is rho = 2^(-x^2 - y^2), with x and y across its axis. All but MW_DENSITY are
 * for the gradient: sums of rho x, rho y, the same times the distance from the Sun along the axis,
 * and rho (x^2 + y^2). */
enum { MW_DENSITY, MW_X, MW_Y, MW_ALONG_X, MW_ALONG_Y, MW_SQUARE };
/* MW_HALO_SLOPE is the halo's derivative by 1/q^2. Only stars have the logs. */
enum { MW_HALO, MW_DISK, MW_HALO_SLOPE, MW_LOG_ALL = 5, MW_LOG_ALONE, MW_ROW };

enum { MW_STREAM, MW_HERNQUIST, MW_ANY_POWERS, MW_BROKEN_POWER };

/* A run of the node table, which is three arrays x, y and weight, one after the other.
 *   radii of a grid     x = r
 *   radii of a star     x = r over its listed distance, y = mw_blur.far
 *   angles              x = cosine, y = sine */
typedef struct mw_span {
    u32 first, count;
} mw_span;

typedef struct mw_background {
    double weight, inverse_q2, inner, outer;
} mw_background;

/* A point r u has x = r (u . across[0]) - centre[0], and likewise y. */
typedef struct mw_stream {
    double across[2][3], centre[2], axis[3];
} mw_stream;

/* One component's integral over a product of three rules. */
typedef struct mw_integral_job {
    mw_span radii, mu, nu;
    u32 kind, gradient;
    double reach; /* a stream's points with x^2 + y^2 beyond this are left out */
    mw_background background;
    mw_stream stream;
} mw_integral_job;

/* One set's sum over the stars. */
typedef struct mw_star_job {
    mw_span radii;
    u32 kind, gradient, streams, unused;
    double log_total_weight;
    double factors[1 + MW_MOST_STREAMS]; /* a component's weight over its integral */
    mw_background background;
    mw_stream stream[MW_MOST_STREAMS];
} mw_star_job;

/* A line of sight; all but u only for a star. */
typedef struct mw_sight {
    double u[3], r, scale, steepness, quadratic;
} mw_sight;

/* The blocks of all jobs are numbered in one series, and a launch takes a stretch of it. */
typedef struct mw_launch {
    u64 first_block;
    u32 blocks, first_job, jobs;
    u32 rows; /* that each block and each job yields */
    u32 nodes, stars;
    double frame[3][3];
} mw_launch;
