/* The model counts what a pass asks of a unit's pipes, of one warp in sequence, and of memory. Its
 * constants are fitted to an H100; other devices differ by their FP64 rate and their units. It
 * need only put good shapes near the top: the planner's timings have the last word. */
#include "transform/cost.h"

#include <math.h>

static const struct {
    /* Nanoseconds of a unit's time for each of a warp's ... */
    double instruction, bank_cycle, word, odd_radix, twist;
    double turn;  /* ... and for each item */
    double alone; /* more, where no other item fills the pipe that this one leaves idle */
    /* ... and of one warp's time, where nothing else hides it. */
    double serial_instruction, serial_point, stage;
    double fetch, fetch_point, plain_point; /* an item whose arrival is not hidden */
    double cached_point, missed_point, narrow, cache_share;
    double barrier, barrier_block, mail, mail_position, launch, outer;
    /* The exponent with which work and memory add: large where one hides the other. */
    double overlap;
} fit = {.instruction = 0.155,
         .bank_cycle = 0.277,
         .word = 0.394,
         .odd_radix = 0.131,
         .twist = 6.4,
         .turn = 144,
         .alone = 0.405,
         .serial_instruction = 0.803,
         .serial_point = 1.57,
         .stage = 5.15,
         .fetch = 765,
         .fetch_point = 0.523,
         .plain_point = 0.329,
         .cached_point = 0.832,
         .missed_point = 0.587,
         .narrow = 0.228,
         .cache_share = 0.348,
         .barrier = 542,
         .barrier_block = 1.11,
         .mail = 48.2,
         .mail_position = 0.361,
         .launch = 6150,
         .outer = 1.08,
         .overlap = 8.03};

enum { WARP = 32, BANK_POINTS = 8 };
#define H100_UNIT_RATE 126.7e9
/* On an H100, most of this hides behind shared memory. On a slower FP64 pipe, little does. */
#define H100_INSTRUCTION (1e9 * WARP / H100_UNIT_RATE)

double fft_radix_instructions(uint32_t radix)
{
    static const double by_radix[FFT_MAX_RADIX + 1] = {
        0, 0, 3, 6, 6, 8.8, 9.7, 11.1, 9.5, 13.8, 13.4, 15.5, 13.3, 17.5, 15.9, 16.9, 12.9};
    return by_radix[radix];
}

/* How much longer than on an H100's FP64 pipe a unit takes for the same butterflies. In integers
 * they are 13 times the instructions, which H100-like units run at 100 a cycle to FP64's 64. */
static double slowness_of(const fft_layout *l, const gpu_caps *caps)
{
    double rate = l->shape.type == FFT_NTT ? caps->fp32_rate / 2 * 100 / 64 / 13 : caps->fp64_rate;
    return H100_UNIT_RATE * caps->units / rate;
}

/* Threads take runs of neighbouring points. A run that does not fill whole lines of banks makes
 * the threads at its ends collide. */
double fft_bank_cycles(const uint32_t *radices, uint32_t stages, uint32_t s, uint32_t lanes,
                       uint32_t last_lanes)
{
    uint32_t run = s == stages - 1 ? radices[0] * last_lanes
                                   : fft_product(radices + s + 1, stages - s - 1) * lanes;
    return s == 0 || run % BANK_POINTS == 0 ? 1 : 1 + fmin(1, (run % 4 ? 6.0 : 4.0) / run);
}

typedef struct item_cost {
    double shared; /* nanoseconds of the unit's pipes, which its items take turns at */
    double serial; /* nanoseconds that only other items can hide */
} item_cost;

static item_cost cost_of_item(const fft_layout *l, int axis, const gpu_caps *caps)
{
    const fft_axis *a = &l->axes[axis];
    const uint32_t *radices = l->shape.radices[axis];
    double slowness = slowness_of(l, caps);
    item_cost cost = {.shared = fit.turn};
    for (uint32_t s = 0; s < a->stages; s++) {
        uint32_t points = 0;
        double count = fft_butterflies(l, axis, s, &points);
        uint32_t exponents[FFT_MAX_RADIX];
        double rounds = ceil(count / l->shape.threads);
        double warps = ceil(count / rounds / WARP) * rounds;
        bool has_words = axis == FFT_COLUMNS && s == 0;
        bool is_centre = axis == FFT_ROWS ? s == a->stages - 1 : has_words;
        double instructions = 2 * fft_radix_instructions(radices[s]) + (is_centre ? 8 : 0);
        double bank_cycles =
            (is_centre ? 8 : 16) *
                fft_bank_cycles(radices, a->stages, s, a->lanes, axis == FFT_ROWS ? 1 : a->lanes) +
            (a->lanes == BANK_POINTS && s == a->stages - 1 ? 8 : 0);
        cost.shared +=
            warps * points *
            ((fit.instruction + H100_INSTRUCTION * fmax(0, slowness - 1)) * instructions +
             fit.bank_cycle * bank_cycles +
             fit.odd_radix * (fft_radix_instructions(radices[s]) - 3 * log2(radices[s])) +
             fit.twist * fft_powers(radices[s], exponents) / points +
             fit.word * has_words * (1 + 0.3 * l->shape.wide));
        cost.serial +=
            rounds * points *
                (fit.serial_instruction * (instructions + 20 * has_words) + fit.serial_point) +
            fit.stage;
    }
    return cost;
}

/* Nanoseconds to read all the data and write it back, in pieces of so many points. */
static double cost_of_memory(const fft_layout *l, const gpu_caps *caps, uint32_t piece)
{
    double missed = fmax(0, 1 - fit.cache_share * (double)caps->cache / l->point_bytes / l->points);
    double narrowness = fmax(0, (double)BANK_POINTS / piece - 1);
    return l->point_bytes / 16.0 * l->points / caps->units *
           (fit.cached_point + missed * fit.missed_point) * (1 + fit.narrow * narrowness);
}

static double cost_of_pass(const fft_layout *l, int axis, const gpu_caps *caps)
{
    const fft_shape *shape = &l->shape;
    const fft_axis *a = &l->axes[axis];
    item_cost item = cost_of_item(l, axis, caps);
    double at_once = shape->groups * shape->blocks;
    bool leads_in = axis == FFT_COLUMNS && l->runs;
    double turns = ceil((double)a->items / caps->units) + (leads_in ? 0.6 * shape->blocks : 0);
    double waves = (ceil(turns / at_once) + fmax(1, turns / at_once)) / 2;
    double size = a->length * a->lanes;
    double fetches = shape->buffers > shape->groups ? 1 : waves;
    double work = turns * (item.shared * (1 + fit.alone / fmin(turns, at_once)) +
                           (shape->buffers ? 0 : fit.plain_point * size)) +
                  waves * item.serial;
    work += fetches * (fit.fetch + fit.fetch_point * size);
    double memory =
        cost_of_memory(l, caps, 2 * shape->lanes * (axis == FFT_COLUMNS ? shape->tile_rows : 1));
    double gaps = shape->mode == FFT_RESIDENT ? fit.barrier + fit.barrier_block * l->resident_blocks
                                              : fit.launch;
    if (axis == FFT_COLUMNS && shape->mode != FFT_RESIDENT) {
        memory *= 1.75;
        gaps += fit.launch;
    } else if (axis == FFT_COLUMNS && !l->runs) {
        gaps += fit.mail + fit.mail_position * turns * a->length;
    }
    return pow(pow(work, fit.overlap) + pow(memory, fit.overlap), 1 / fit.overlap) + gaps;
}

/* A CPU runs a block's threads in turn, the idle ones too, and starts a launch slowly. */
static double cost_on_cpu(const fft_layout *l, const gpu_caps *caps)
{
    double nanoseconds = 20.0 * l->outer_stages * l->points;
    for (int axis = 0; axis < 2; axis++) {
        const fft_axis *a = &l->axes[axis];
        for (uint32_t s = 0; s < a->stages; s++) {
            uint32_t points = 0;
            double busy = ceil(fft_butterflies(l, axis, s, &points) / (double)WARP) * WARP;
            nanoseconds += a->items * busy * points *
                           (4 + (l->shape.type == FFT_NTT ? 4 : 0.4) *
                                    fft_radix_instructions(l->shape.radices[axis][s]));
        }
    }
    return l->shape.mode == FFT_LAUNCHES ? nanoseconds / caps->units + 150e3 : nanoseconds;
}

double fft_cost(const fft_layout *layout, const gpu_caps *caps)
{
    if (caps->is_cpu)
        return cost_on_cpu(layout, caps) * 1e-9;
    double nanoseconds =
        cost_of_pass(layout, FFT_ROWS, caps) + cost_of_pass(layout, FFT_COLUMNS, caps);
    for (uint32_t s = 0; s < layout->outer_stages; s++) {
        double arithmetic = 1e9 * layout->points * fft_radix_instructions(layout->shape.outer[s]) *
                            slowness_of(layout, caps) / (H100_UNIT_RATE * caps->units);
        double memory = fit.outer * cost_of_memory(layout, caps, 2 * layout->shape.lanes);
        nanoseconds += 2 * (fmax(arithmetic, memory) + fit.barrier + fit.fetch);
    }
    return nanoseconds * 1e-9;
}
