/* What decides a search, apart from its samples. The names are those of a workunit's header. */
#ifndef TYTO_SETI_SETUP_H
#define TYTO_SETI_SETUP_H

#include <stddef.h>
#include <stdint.h>

enum {
    SETI_MIN_BITS = 3, /* of a transform's length */
    SETI_MAX_BITS = 17,
    SETI_MIN_AUTOCORR = 4096,
    SETI_GAUSS_POINTS = 64
};

typedef struct seti_pointing {
    double time, ra, dec;
} seti_pointing;

typedef struct seti_setup {
    uint32_t nsamples;
    double true_angle_range, time_recorded_jd;
    seti_pointing *coords;
    size_t coord_count;
    double beam_width, center_freq;
    uint32_t ifft_len, wu_bits_per_sample;
    double base, center, sample_rate;

    uint32_t analysis_fft_lengths;
    double chirp_limit[SETI_MAX_BITS + 1]; /* by the bits of the length */
    double chirp_resolution;
    uint32_t bsmooth_chunk_size, bsmooth_boxcar_length;
    double spike_thresh, autocorr_thresh;
    uint32_t spikes_per_spectrum, autocorr_per_spectrum, autocorr_fftlen;
    double pot_min_slew, pot_max_slew, pot_overlap_factor, pot_t_offset;
    uint32_t gauss_pot_length;
    double gauss_power_thresh, gauss_peak_power_thresh;
    double gauss_chi_sq_thresh, gauss_null_chi_sq_thresh;
    double pulse_thresh, pulse_display_thresh, pulse_beams;
    uint32_t pulse_min, pulse_max, pulse_fft_max, pulse_pot_length;
    double triplet_thresh;
    uint32_t triplet_min, triplet_max;
    uint32_t max_signals;
} seti_setup;

/* x rounded to single precision. GCC 12 drops a plain cast when it vectorises two of them. */
static inline double seti_single(double x)
{
    volatile float rounded = (float)x;
    return rounded;
}

typedef struct seti_sample {
    float re, im;
} seti_sample;

#endif
