#include "seti/exact/spectra.h"

#include "base/error.h"

#include <gsl/gsl_errno.h>
#include <gsl/gsl_fft_complex.h>
#include <gsl/gsl_math.h>
#include <stdlib.h>

/* A recurrence runs for this many samples from an exact start, and drifts by about 1e-11. */
enum { RUN = 512, STRANDS = 4, SIZES = 32 };

typedef struct point {
    double re, im;
} point;

struct seti_fourier {
    struct size {
        gsl_fft_complex_wavetable *table;
        gsl_fft_complex_workspace *space;
        point *data;
    } sizes[SIZES]; /* by bits; made on first use */
};

seti_fourier *seti_fourier_new(tyto_error *err)
{
    gsl_set_error_handler_off();
    return allocate(sizeof(seti_fourier), err);
}

void seti_fourier_free(seti_fourier *f)
{
    for (int bits = 0; f && bits < SIZES; bits++) {
        gsl_fft_complex_wavetable_free(f->sizes[bits].table);
        gsl_fft_complex_workspace_free(f->sizes[bits].space);
        free(f->sizes[bits].data);
    }
    free(f);
}

/* The array that transforms of this size work on. */
static point *prepare(seti_fourier *f, uint32_t bits, tyto_error *err)
{
    struct size *s = &f->sizes[bits];
    size_t length = (size_t)1 << bits;
    if (!s->data) {
        s->table = s->table ? s->table : gsl_fft_complex_wavetable_alloc(length);
        s->space = s->space ? s->space : gsl_fft_complex_workspace_alloc(length);
        s->data = s->table && s->space ? calloc(length, sizeof(point)) : NULL;
    }
    if (!s->data)
        fail_memory(err);
    return s->data;
}

static void transform(seti_fourier *f, uint32_t bits, bool to_frequency)
{
    struct size *s = &f->sizes[bits];
    gsl_fft_complex_transform(&s->data->re, 1, (size_t)1 << bits, s->table, s->space,
                              to_frequency ? gsl_fft_backward : gsl_fft_forward);
}

static point times(point a, point b)
{
    return (point){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static double norm(point a)
{
    return a.re * a.re + a.im * a.im;
}

static point turn(uint64_t phase)
{
    double angle = (double)phase * (2 * M_PI * 0x1p-64);
    return (point){cos(angle), sin(angle)};
}

/* Runs through the points at phase chirp n^2 + tone n. */
typedef struct rotor {
    point at, step, growth;
} rotor;

static rotor rotor_start(uint64_t chirp, uint64_t tone, uint64_t n)
{
    return (rotor){turn((chirp * n + tone) * n), turn(chirp * (2 * n + 1) + tone), turn(2 * chirp)};
}

static inline point rotor_apply(rotor *r, point x)
{
    point turned = times(x, r->at);
    r->at = times(r->at, r->step);
    r->step = times(r->step, r->growth);
    return turned;
}

static point widen(seti_sample sample)
{
    return (point){sample.re, sample.im};
}

static void flatten(point *bins, uint32_t chunk, uint32_t boxcar, double *sums)
{
    for (uint32_t u = 0; u < chunk; u++)
        sums[u + 1] = sums[u] + norm(bins[u ^ chunk / 2]);
    for (uint32_t u = 0; u < chunk; u++) {
        uint32_t start = u + 1 < boxcar / 2 ? 0 : GSL_MIN(u + 1 - boxcar / 2, chunk - boxcar);
        double mean = (sums[start + boxcar] - sums[start]) / boxcar;
        double gain = mean > 0 ? 1 / (sqrt(mean / 2) * chunk) : 0;
        bins[u ^ chunk / 2].re *= gain;
        bins[u ^ chunk / 2].im *= gain;
    }
}

bool seti_smooth(const seti_setup *setup, seti_sample *samples, tyto_error *err)
{
    uint32_t chunk = setup->bsmooth_chunk_size;
    uint32_t bits = (uint32_t)ilogb(chunk);
    seti_fourier *f = seti_fourier_new(err);
    point *data = f ? prepare(f, bits, err) : NULL;
    double *sums = data ? allocate((chunk + 1) * sizeof *sums, err) : NULL;
    bool ok = sums != NULL;
    for (seti_sample *x = samples; ok && x < samples + setup->nsamples; x += chunk) {
        for (uint32_t n = 0; n < chunk; n++)
            data[n] = widen(x[n]);
        transform(f, bits, true);
        flatten(data, chunk, setup->bsmooth_boxcar_length, sums);
        transform(f, bits, false);
        for (uint32_t n = 0; n < chunk; n++)
            x[n] = (seti_sample){(float)data[n].re, (float)data[n].im};
    }
    free(sums);
    seti_fourier_free(f);
    return ok;
}

bool seti_spectrum(seti_fourier *f, const seti_view *view, uint32_t block, double *power,
                   tyto_error *err)
{
    point *data = prepare(f, view->bits, err);
    if (!data)
        return false;
    uint32_t length = 1U << view->bits;
    uint32_t first = block * length;
    rotor r = {0};
    for (uint32_t n = 0; n < length; n++) {
        if (n % RUN == 0)
            r = rotor_start(view->chirp, 0, first + n);
        data[n] = rotor_apply(&r, widen(view->samples[first + n]));
    }
    transform(f, view->bits, true);
    for (uint32_t k = 0; k < length; k++)
        power[k] = norm(data[k]);
    return true;
}

/* By Makhoul's method: the even points and then the odd ones backwards, transformed and turned. */
bool seti_autocorrelate(seti_fourier *f, uint32_t bits, double *power, tyto_error *err)
{
    point *data = prepare(f, bits, err);
    if (!data)
        return false;
    uint32_t length = 1U << bits;
    for (uint32_t n = 0; n < length / 2; n++) {
        data[n] = (point){power[2 * n], 0};
        data[length - 1 - n] = (point){power[2 * n + 1], 0};
    }
    transform(f, bits, true);
    rotor r = {0};
    for (uint32_t j = 0; j < length / 2; j++) {
        if (j % RUN == 0)
            r = rotor_start(0, (uint64_t)1 << (62 - bits), j);
        double cosine_sum = rotor_apply(&r, data[j]).re;
        power[j] = cosine_sum * cosine_sum;
    }
    return true;
}

/* Rotors side by side, each for every STRANDS-th sample, in a form that compilers vectorise. */
typedef struct braid {
    double re[STRANDS], im[STRANDS], step_re[STRANDS], step_im[STRANDS];
    point growth;
} braid;

static braid braid_start(uint64_t chirp, uint64_t tone, uint64_t first)
{
    braid b = {.growth = turn(chirp * 2 * STRANDS * STRANDS)};
    for (int i = 0; i < STRANDS; i++) {
        uint64_t n = first + i;
        point at = turn((chirp * n + tone) * n);
        point step = turn((chirp * (2 * n + STRANDS) + tone) * STRANDS);
        b.re[i] = at.re;
        b.im[i] = at.im;
        b.step_re[i] = step.re;
        b.step_im[i] = step.im;
    }
    return b;
}

static point braid_sum(braid *state, const seti_sample *x, uint32_t count)
{
    braid b = *state;
    double re[STRANDS] = {0};
    double im[STRANDS] = {0};
    for (const seti_sample *end = x + count; x < end; x += STRANDS) {
        for (int i = 0; i < STRANDS; i++) {
            point at = {b.re[i], b.im[i]};
            point step = {b.step_re[i], b.step_im[i]};
            point term = times(widen(x[i]), at);
            at = times(at, step);
            step = times(step, b.growth);
            re[i] += term.re;
            im[i] += term.im;
            b.re[i] = at.re;
            b.im[i] = at.im;
            b.step_re[i] = step.re;
            b.step_im[i] = step.im;
        }
    }
    *state = b;
    return (point){re[0] + re[1] + re[2] + re[3], im[0] + im[1] + im[2] + im[3]};
}

void seti_series(const seti_view *view, uint32_t bin, uint32_t first, uint32_t count, double *power)
{
    uint32_t length = 1U << view->bits;
    uint32_t stretch = GSL_MIN(length, STRANDS * RUN);
    uint64_t tone = (uint64_t)bin << (64 - view->bits);
    uint32_t start = first * length;
    braid b = {0};
    for (uint32_t m = 0; m < count; m++) {
        point sum = {0};
        for (uint32_t n = m * length; n < (m + 1) * length; n += stretch) {
            if (n % (STRANDS * RUN) == 0)
                b = braid_start(view->chirp, tone, start + n);
            point part = braid_sum(&b, view->samples + start + n, stretch);
            sum = (point){sum.re + part.re, sum.im + part.im};
        }
        power[m] = norm(sum);
    }
}
