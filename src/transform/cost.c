#include "transform/cost.h"

#include <math.h>

double fft_radix_instructions(uint32_t radix)
{
    static const double by_radix[FFT_MAX_RADIX + 1] = {
        0, 0, 3, 6, 6, 8.8, 9.7, 11.1, 9.5, 13.8, 13.4, 15.5, 13.3, 17.5, 15.9, 16.9, 12.9};
    return by_radix[radix];
}

static double pass_cost(const fft_layout *l, int axis, const gpu_caps *caps)
{
    const fft_shape *shape = &l->shape;
    const fft_axis *a = &l->axes[axis];
    double flop = caps->units / caps->fp64_rate;
    double cycle = 0.55e-9;
    double work = 0;
    double latency = 0;
    for (uint32_t s = 0; s < a->stages; s++) {
        uint32_t points = 0;
        uint32_t count = fft_butterflies(l, axis, s, &points);
        double rounds = ceil((double)count / shape->threads);
        double lanes = caps->is_cpu ? count : ceil(count / rounds / 32) * 32 * rounds;
        double flops = 2 * fft_radix_instructions(shape->radices[axis][s]) + (s == 0 ? 10 : 0);
        work += lanes * points * (flops * flop + 0.5 * cycle);
        latency += (rounds * points * (flops * 3 + 16) + 400) * cycle;
    }
    double turns = ceil((double)a->items / caps->units);
    double waves = ceil(turns / (shape->groups * shape->blocks));
    double bytes = 2.0 * l->points * FFT_POINT_BYTES;
    double memory = bytes / 3e12 * (1 + 0.5 / shape->lanes) * (shape->buffers ? 1 : 1.3);
    double compute = turns * work * 0.6 +
                     waves * (latency + (shape->buffers > shape->groups ? 0 : 2.5e-6)) * 0.5;
    return hypot(compute, memory * 0.7) + 2e-6;
}

double fft_cost(const fft_layout *layout, const gpu_caps *caps)
{
    double outer = layout->outer_stages * 2 *
                   (2.0 * layout->points * FFT_POINT_BYTES / 2.5e12 + 3e-6 +
                    layout->points * 13 / caps->fp64_rate);
    return pass_cost(layout, FFT_ROWS, caps) + pass_cost(layout, FFT_COLUMNS, caps) + outer;
}
