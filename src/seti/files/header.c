/* A workunit's header. Every field has limits, so that nothing later meets an absurd size. */
#include "base/error.h"
#include "seti/files/workunit.h"

#include <math.h>
#include <string.h>
#include <tyto/seti.h>

typedef enum field_type { REAL, WHOLE, POWER_OF_TWO } field_type;

typedef struct field {
    const char *section, *name;
    size_t offset;
    field_type type;
    double min, max;
} field;

#define FIELD(section, name, type, min, max)                       \
    {                                                              \
        section, #name, offsetof(seti_setup, name), type, min, max \
    }
#define ANALYSIS(name, type, min, max) FIELD("analysis_cfg", name, type, min, max)

static const field fields[] = {
    FIELD("data_desc", nsamples, POWER_OF_TWO, 1 << 15, 1 << 22),
    FIELD("data_desc", true_angle_range, REAL, 1e-9, 1e4),
    FIELD("data_desc", time_recorded_jd, REAL, 0, 1e8),
    FIELD("receiver_cfg", beam_width, REAL, 1e-6, 360),
    FIELD("receiver_cfg", center_freq, REAL, 1e-3, 1e7),
    FIELD("splitter_cfg", ifft_len, WHOLE, 1, 65536),
    FIELD("splitter_cfg", wu_bits_per_sample, POWER_OF_TWO, 0, 16),
    FIELD("subband_desc", base, REAL, 1e3, 1e13),
    FIELD("subband_desc", center, REAL, 1e3, 1e13),
    FIELD("subband_desc", sample_rate, REAL, 1, 1e9),
    ANALYSIS(analysis_fft_lengths, WHOLE, 1 << SETI_MIN_BITS, (2 << SETI_MAX_BITS) - 1),
    ANALYSIS(chirp_resolution, REAL, 1e-6, 1e3),
    ANALYSIS(bsmooth_chunk_size, POWER_OF_TWO, 2, 1 << 22),
    ANALYSIS(bsmooth_boxcar_length, WHOLE, 2, 1 << 22),
    ANALYSIS(spike_thresh, REAL, 1, 1e9),
    ANALYSIS(spikes_per_spectrum, WHOLE, 0, 100),
    ANALYSIS(autocorr_thresh, REAL, 0, 1e9),
    ANALYSIS(autocorr_per_spectrum, WHOLE, 0, 100),
    ANALYSIS(autocorr_fftlen, POWER_OF_TWO, 0, 1 << SETI_MAX_BITS),
    ANALYSIS(pot_min_slew, REAL, 0, 1e6),
    ANALYSIS(pot_max_slew, REAL, 0, 1e6),
    ANALYSIS(pot_overlap_factor, REAL, 0, 0.75),
    ANALYSIS(pot_t_offset, REAL, 0, 64),
    ANALYSIS(gauss_pot_length, WHOLE, SETI_GAUSS_POINTS, SETI_GAUSS_POINTS),
    ANALYSIS(gauss_power_thresh, REAL, 0, 1e9),
    ANALYSIS(gauss_peak_power_thresh, REAL, 0.1, 1e9),
    ANALYSIS(gauss_chi_sq_thresh, REAL, 0.1, 1e3),
    ANALYSIS(gauss_null_chi_sq_thresh, REAL, 0, 1e3),
    ANALYSIS(pulse_thresh, REAL, 5, 500),
    ANALYSIS(pulse_display_thresh, REAL, 0, 1),
    ANALYSIS(pulse_beams, REAL, 0.01, 100),
    ANALYSIS(pulse_min, WHOLE, 8, 1 << 30),
    ANALYSIS(pulse_max, WHOLE, 8, 40960),
    ANALYSIS(pulse_fft_max, WHOLE, 0, 1 << 30),
    ANALYSIS(pulse_pot_length, WHOLE, 0, TYTO_SETI_MAX_POT),
    ANALYSIS(triplet_thresh, REAL, 2, 1e9),
    ANALYSIS(triplet_min, WHOLE, 1, 1 << 30),
    ANALYSIS(triplet_max, WHOLE, 0, 1 << 30),
    ANALYSIS(max_signals, WHOLE, 1, 10000),
};

/* An absent field is 0. */
static bool read_number(span section, const char *name, double min, double max, double *value,
                        tyto_error *err)
{
    span contents = markup_element(section, name);
    *value = 0;
    if (markup_tag(section, name) && !markup_number(contents, value))
        return fail(err, TYTO_BAD_INPUT, "its <%s> does not hold a number", name);
    if (*value >= min && *value <= max)
        return true;
    if (!contents.start)
        return fail(err, TYTO_BAD_INPUT, "its header lacks <%s>", name);
    return fail(err, TYTO_BAD_INPUT, "its <%s> is %.10g, but must be from %.10g to %.10g", name,
                *value, min, max);
}

static bool read_field(span header, const field *f, seti_setup *setup, tyto_error *err)
{
    span section = markup_element(header, f->section);
    double value = 0;
    if (!section.start)
        return fail(err, TYTO_BAD_INPUT, "its header lacks the section <%s>", f->section);
    if (!read_number(section, f->name, f->min, f->max, &value, err))
        return false;
    if (f->type == REAL) {
        memcpy((char *)setup + f->offset, &value, sizeof value);
        return true;
    }
    uint32_t whole = (uint32_t)value;
    if (whole != value || (f->type == POWER_OF_TWO && (whole & (whole - 1)) != 0))
        return fail(err, TYTO_BAD_INPUT, "its <%s> is %.10g, but must be a %s", f->name, value,
                    f->type == WHOLE ? "whole number" : "power of two");
    memcpy((char *)setup + f->offset, &whole, sizeof whole);
    return true;
}

static bool read_chirps(span header, seti_setup *setup, tyto_error *err)
{
    span rest = markup_element(header, "chirps");
    if (!markup_element(rest, "chirp_parameter_t").start)
        return fail(err, TYTO_BAD_INPUT, "its header lacks <chirps>, or that is empty");
    for (span entry; (entry = markup_next(&rest, "chirp_parameter_t")).start;) {
        double limit = 0;
        double flags = 0;
        if (!read_number(entry, "chirp_limit", 0, 1e6, &limit, err) ||
            !read_number(entry, "fft_len_flags", 0, UINT32_MAX, &flags, err))
            return false;
        for (int bits = 0; bits <= SETI_MAX_BITS; bits++) {
            if ((uint32_t)flags >> bits & 1)
                setup->chirp_limit[bits] = fmax(setup->chirp_limit[bits], limit);
        }
    }
    return true;
}

static bool read_coords(span header, seti_setup *setup, tyto_error *err)
{
    span list = markup_element(header, "coords");
    for (span rest = list; markup_next(&rest, "coordinate_t").start;)
        setup->coord_count++;
    if (setup->coord_count == 0)
        return fail(err, TYTO_BAD_INPUT, "its header lacks <coords>, or that is empty");
    setup->coords = allocate(setup->coord_count * sizeof *setup->coords, err);
    bool ok = setup->coords != NULL;
    for (size_t i = 0; ok && i < setup->coord_count; i++) {
        span entry = markup_next(&list, "coordinate_t");
        seti_pointing *p = &setup->coords[i];
        ok = read_number(entry, "time", 0, 1e8, &p->time, err) &&
             read_number(entry, "ra", -48, 48, &p->ra, err) &&
             read_number(entry, "dec", -360, 360, &p->dec, err);
    }
    return ok;
}

static bool check_sizes(const seti_setup *s, tyto_error *err)
{
    if (s->wu_bits_per_sample == 1)
        return fail(err, TYTO_BAD_INPUT, "its <wu_bits_per_sample> must be 2, 4, 8 or 16");
    if (s->bsmooth_boxcar_length > s->bsmooth_chunk_size || s->bsmooth_chunk_size > s->nsamples)
        return fail(err, TYTO_BAD_INPUT,
                    "its <bsmooth_chunk_size> must be from <bsmooth_boxcar_length> to <nsamples>");
    if (s->analysis_fft_lengths % (1 << SETI_MIN_BITS) != 0 ||
        s->analysis_fft_lengths >= s->nsamples)
        return fail(err, TYTO_BAD_INPUT,
                    "its <analysis_fft_lengths> must name lengths from 8 to half of <nsamples>");
    if (s->autocorr_fftlen > 0 && s->autocorr_fftlen < SETI_MIN_AUTOCORR)
        return fail(err, TYTO_BAD_INPUT, "its <autocorr_fftlen> must be 0 or at least %d",
                    SETI_MIN_AUTOCORR);
    return true;
}

bool seti_header_parse(span header, seti_setup *setup, tyto_error *err)
{
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (!read_field(header, &fields[i], setup, err))
            return false;
    }
    if (setup->wu_bits_per_sample == 0)
        setup->wu_bits_per_sample = 2;
    if (setup->gauss_null_chi_sq_thresh == 0)
        setup->gauss_null_chi_sq_thresh = 1.89;
    return check_sizes(setup, err) && read_chirps(header, setup, err) &&
           read_coords(header, setup, err);
}
