/* The shape of a transform: its factors, and how its work is laid over a device.
 *
 * 2 n real words are paired into n complex points, which form a matrix in row order. One pass
 * transforms its columns, `lanes` of them to an item. Real data ties frequency k of a column to
 * frequency -k, so the two become the two sides of one row, and the other pass takes a row to an
 * item. In memory the 2 x lanes points that a row and a column item share lie together, and
 * `tile_rows` of those make a tile. */
#ifndef TYTO_TRANSFORM_SHAPE_H
#define TYTO_TRANSFORM_SHAPE_H

#include "base/text.h"
#include "gpu/gpu.h"

enum { FFT_MAX_RADIX = 16, FFT_MAX_STAGES = 4, FFT_MAX_OUTER = 2 };
enum { FFT_ROWS, FFT_COLUMNS };

/* What a point is. */
typedef enum fft_type {
    FFT_FP64, /* fp64.cl */
    FFT_NTT,  /* ntt.cl; its radices are powers of 2 */
    FFT_TYPES
} fft_type;

static inline uint32_t fft_point_bytes(fft_type type)
{
    return type == FFT_NTT ? 24 : 16;
}

/* How a run of iterations is launched. */
typedef enum fft_mode {
    FFT_LAUNCHES, /* three or more launches for each; works everywhere */
    FFT_RESIDENT, /* one resident launch, with two passes for each (pipeline.cl) */
    FFT_QUEUED    /* one launch that does the work of the many (queued.cl) */
} fft_mode;

/* Lists of radices end with 1s. */
typedef struct fft_shape {
    uint32_t type;                       /* an fft_type */
    uint32_t radices[2][FFT_MAX_STAGES]; /* by axis */
    uint32_t outer[FFT_MAX_STAGES];      /* stages in global memory that cut long rows into parts */
    uint32_t lanes;
    uint32_t tile_rows;
    uint32_t wide;        /* 1: the carries between columns take 8 bytes, not 4 */
    uint32_t threads;     /* that work on one item */
    uint32_t blocks;      /* that registers are limited to fit on a unit */
    uint32_t mode;        /* an fft_mode */
    uint32_t groups;      /* items that a resident block works on at once */
    uint32_t buffers;     /* that the copy engine fills for them; 0 without it */
    uint32_t late_refill; /* 1: a buffer is refilled in the middle of an item, not near its start */
    uint32_t cache_keep;  /* sixteenths of the data that should stay in the cache */
} fft_shape;

/* Sizes and offsets count points. */
typedef struct fft_axis {
    uint32_t stages;
    uint32_t length;
    uint32_t lanes;
    uint32_t items;
    uint32_t pad;
    uint32_t work_size;                        /* an item in shared memory */
    uint32_t boxes, box_size;                  /* an item for the copy engine */
    uint32_t table_at, table_size;             /* in the tables */
    uint32_t table_offsets[2][FFT_MAX_STAGES]; /* forward and inverse, by stage */
    uint32_t lines_at, line_size;              /* a line belongs to a column, or to a row item */
    uint32_t item_line_size;
    uint32_t line_offsets[FFT_MAX_STAGES];
} fft_axis;

/* All that follows from a shape. The app's hooks get the first point of each column's line, and
 * the first `app_positions` points of the columns' table. */
typedef struct fft_layout {
    fft_shape shape;
    fft_axis axes[2];
    uint32_t point_bytes;
    uint32_t width;  /* columns */
    uint32_t points; /* n */
    uint32_t rows, row_parts;
    uint32_t outer_stages, outer_offsets[2][FFT_MAX_OUTER];
    uint32_t app_positions;
    uint32_t tables_size, data_size;
    uint32_t thread_points; /* the most that a thread holds */
    uint32_t plain_shared;  /* bytes for a block that takes one item */
    uint32_t resident_shared, resident_blocks;
    bool runs; /* a resident block takes neighbouring column items, and needs no mail */
    uint32_t relay_size, mail_bytes;
    uint32_t buffer_size, buffer_line_at, shared_table_size;
} fft_layout;

/* Returns NULL, or why the shape cannot run on that device. */
const char *fft_lay_out(const fft_shape *shape, const gpu_caps *caps, fft_layout *layout);
/* The definitions that the kernels need, for resident blocks or for plain ones. */
void fft_define(const fft_layout *layout, bool resident, text *out);
/* The data as the copy engine sees it along an axis. */
gpu_tiles fft_tiles(const fft_layout *layout, int axis, const gpu_buffer *data);

/* The product of the first `count` radices. */
uint32_t fft_product(const uint32_t *radices, uint32_t count);
/* The exponents of the powers of its twist that a butterfly needs (see dft.cl), and their count. */
uint32_t fft_powers(uint32_t radix, uint32_t exponents[FFT_MAX_RADIX]);
/* How many butterflies an item has in a stage, and how many points each takes. */
uint32_t fft_butterflies(const fft_layout *layout, int axis, uint32_t stage, uint32_t *points);

/* As text: "columns=16x15x8,rows=16x16x8,lanes=2,...". Parsing changes only what is named. */
enum { FFT_SHAPE_TEXT = 200 };
void fft_shape_format(const fft_shape *shape, char out[FFT_SHAPE_TEXT]);
bool fft_shape_parse(const char *string, fft_shape *shape, tyto_error *err);

#endif
