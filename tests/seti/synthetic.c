#include "seti/synthetic.h"

#include "base/text.h"

#include <gsl/gsl_math.h>
#include <stdlib.h>
#include <string.h>

static const char header[] =
    "<workunit>\n<workunit_header>\n<name>synthetic</name>\n"
    "<data_desc>\n<true_angle_range>0.4</true_angle_range>\n"
    "<time_recorded_jd>2451545</time_recorded_jd>\n<nsamples>32768</nsamples>\n<coords>\n"
    "<coordinate_t><time>2451545</time><ra>23.99</ra><dec>10</dec></coordinate_t>\n"
    "<coordinate_t><time>2451545.001</time><ra>0.026</ra><dec>10</dec></coordinate_t>\n"
    "</coords>\n</data_desc>\n"
    "<receiver_cfg><beam_width>0.05</beam_width><center_freq>1420</center_freq></receiver_cfg>\n"
    "<splitter_cfg><ifft_len>1</ifft_len><wu_bits_per_sample>16</wu_bits_per_sample>"
    "</splitter_cfg>\n<analysis_cfg>\n"
    "<spike_thresh>30</spike_thresh><spikes_per_spectrum>1</spikes_per_spectrum>\n"
    "<autocorr_thresh>20</autocorr_thresh><autocorr_per_spectrum>1</autocorr_per_spectrum>\n"
    "<autocorr_fftlen>8192</autocorr_fftlen><gauss_pot_length>64</gauss_pot_length>\n"
    "<gauss_null_chi_sq_thresh>2.4</gauss_null_chi_sq_thresh>\n"
    "<gauss_chi_sq_thresh>3</gauss_chi_sq_thresh><gauss_power_thresh>3</gauss_power_thresh>\n"
    "<gauss_peak_power_thresh>3.2</gauss_peak_power_thresh>\n"
    "<pulse_thresh>25</pulse_thresh><pulse_display_thresh>0.5</pulse_display_thresh>\n"
    "<pulse_max>40960</pulse_max><pulse_min>16</pulse_min><pulse_fft_max>8192</pulse_fft_max>\n"
    "<pulse_pot_length>256</pulse_pot_length><pulse_beams>1</pulse_beams>\n"
    "<triplet_thresh>10</triplet_thresh><triplet_max>131072</triplet_max>\n"
    "<triplet_min>16</triplet_min><max_signals>1000</max_signals>\n"
    "<pot_overlap_factor>0.5</pot_overlap_factor><pot_t_offset>1</pot_t_offset>\n"
    "<pot_min_slew>0.0021</pot_min_slew><pot_max_slew>0.0105</pot_max_slew>\n"
    "<chirp_resolution>0.333</chirp_resolution>\n"
    "<analysis_fft_lengths>8480</analysis_fft_lengths>\n"
    "<bsmooth_boxcar_length>8192</bsmooth_boxcar_length>\n"
    "<bsmooth_chunk_size>32768</bsmooth_chunk_size>\n"
    "<chirps><chirp_parameter_t><chirp_limit>0.05</chirp_limit>\n"
    "<fft_len_flags>262136</fft_len_flags></chirp_parameter_t></chirps>\n</analysis_cfg>\n"
    "<subband_desc><center>1420000000</center><base>1420000000</base>\n"
    "<sample_rate>512</sample_rate></subband_desc>\n</workunit_header>\n";

static double uniform(void)
{
    return ((double)(test_random() >> 11) + 0.5) * 0x1p-53;
}

synthetic *synthetic_noise(void)
{
    static synthetic s;
    for (uint32_t n = 0; n < SYNTHETIC_SAMPLES; n++) {
        double radius = sqrt(-log(uniform()));
        double angle = 2 * M_PI * uniform();
        s.re[n] = radius * cos(angle);
        s.im[n] = radius * sin(angle);
    }
    return &s;
}

void synthetic_tone(synthetic *s, uint32_t n, double hertz, double rate, double power)
{
    double t = (double)n / SYNTHETIC_RATE;
    double angle = -2 * M_PI * (hertz + rate * t / 2) * t;
    s->re[n] += sqrt(power) * cos(angle);
    s->im[n] += sqrt(power) * sin(angle);
}

char *with_element(const char *contents, const char *name, const char *value)
{
    const char *start = strstr(contents, test_format("<%s>", name));
    const char *end = strstr(contents, test_format("</%s>", name));
    if (!start || !end)
        fail_msg("no element %s", name);
    return test_format("%.*s<%s>%s%s", (int)(start - contents), contents, name, value, end);
}

static uint32_t byte_at(const synthetic *s, uint32_t at)
{
    double part = at >= 2 * SYNTHETIC_SAMPLES ? 0 : at % 2 ? s->re[at / 2] : s->im[at / 2];
    return (uint32_t)lround(fmin(fmax(16 * part, -127), 127)) & 255;
}

char *synthetic_text(const synthetic *s, const char *const *changes)
{
    const char *top = header;
    for (; changes && *changes; changes += 2)
        top = with_element(top, changes[0], changes[1]);
    text data = {0};
    for (uint32_t at = 0; at < 2 * SYNTHETIC_SAMPLES; at += 3) {
        uint32_t bits = byte_at(s, at) | byte_at(s, at + 1) << 8 | byte_at(s, at + 2) << 16;
        text_printf(&data, "%s%c%c%c%c", at % 48 ? "" : "\n", (int)(32 + bits % 64),
                    (int)(32 + bits / 64 % 64), (int)(32 + bits / 4096 % 64),
                    (int)(32 + bits / 262144));
    }
    return test_format("%s<data length=%zu encoding=\"x-setiathome\">%s\n</data>\n</workunit>\n",
                       top, data.length + 1, test_keep(data.data));
}

const char *synthetic_file(const synthetic *s, const char *const *changes)
{
    const char *path = test_path(test_folder(), "a.wu");
    test_write(path, synthetic_text(s, changes));
    return path;
}

const char *search_device(void)
{
    const char *name = getenv("TYTO_TEST_DEVICE");
    return name ? name : "cpu";
}

const char *search_file(const char *workunit, const char *plan)
{
    tyto_error err = {0};
    tyto_seti_job job = {workunit, test_path(test_folder(), "result"), NULL, false};
    assert_ok(
        tyto_seti_run(&job, 1, &(tyto_seti_options){.device = search_device(), .plan = plan}, &err),
        &err);
    return job.result;
}

tyto_seti_result read_result(const char *path)
{
    tyto_error err = {0};
    tyto_seti_result result;
    assert_ok(tyto_seti_result_read(path, &result, &err), &err);
    test_keep((char *)result.signals);
    return result;
}
