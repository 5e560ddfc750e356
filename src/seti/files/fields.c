#include "seti/files/fields.h"

#include "base/error.h"

#include <ctype.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    AUTOCORR = 1 << TYTO_AUTOCORR,
    GAUSSIAN = 1 << TYTO_GAUSSIAN,
    PULSE = 1 << TYTO_PULSE,
    TRIPLET = 1 << TYTO_TRIPLET,
    ALL = (1 << TYTO_SETI_KINDS) - 1
};

#define AT(name) #name, offsetof(tyto_seti_signal, name)
#define WITHIN(name, kinds, limit)           \
    {                                        \
        AT(name), kinds, kinds, limit, false \
    }
#define PERCENT(name, kinds, checked)        \
    {                                        \
        AT(name), kinds, checked, 0.01, true \
    }
#define FREE(name, kinds)            \
    {                                \
        AT(name), kinds, 0, 0, false \
    }
#define ZERO(name, kinds)                           \
    {                                               \
#name, SETI_ALWAYS_ZERO, kinds, 0, 0, false \
    }

const seti_field seti_fields[] = {
    PERCENT(peak_power, ALL, ALL),
    PERCENT(mean_power, ALL, GAUSSIAN | PULSE | TRIPLET),
    WITHIN(time, ALL, 1.0 / 86400),
    WITHIN(ra, ALL, 0.00066),
    WITHIN(decl, ALL, 0.01),
    ZERO(q_pix, ALL),
    PERCENT(delay, AUTOCORR, AUTOCORR),
    WITHIN(freq, ALL, 0.01),
    FREE(detection_freq, ALL),
    ZERO(barycentric_freq, ALL),
    WITHIN(fft_len, ALL, 0),
    WITHIN(chirp_rate, ALL, 0.01),
    ZERO(rfi_checked, ALL),
    ZERO(rfi_found, ALL),
    ZERO(reserved, ALL),
    PERCENT(sigma, GAUSSIAN, GAUSSIAN),
    PERCENT(chisqr, GAUSSIAN, GAUSSIAN),
    FREE(null_chisqr, GAUSSIAN),
    WITHIN(period, PULSE, 0.01),
    PERCENT(period, TRIPLET, TRIPLET),
    PERCENT(snr, PULSE, PULSE),
    PERCENT(thresh, PULSE, PULSE),
    ZERO(score, GAUSSIAN | PULSE),
    FREE(max_power, GAUSSIAN),
    FREE(len_prof, PULSE),
    {0},
};

bool seti_field_applies(const seti_field *field, tyto_seti_kind kind)
{
    return (field->kinds >> kind & 1) && field->offset != SETI_ALWAYS_ZERO;
}

double seti_field_get(const seti_field *field, const tyto_seti_signal *signal)
{
    double value = 0;
    if (field->offset != SETI_ALWAYS_ZERO)
        memcpy(&value, (const char *)signal + field->offset, sizeof value);
    return value;
}

void seti_field_set(const seti_field *field, tyto_seti_signal *signal, double value)
{
    memcpy((char *)signal + field->offset, &value, sizeof value);
}

const char *tyto_seti_signal_name(const tyto_seti_signal *signal)
{
    static const char *const names[] = {"best_spike", "best_autocorr", "best_gaussian",
                                        "best_pulse", "best_triplet"};
    return names[signal->kind] + (signal->best ? 0 : strlen("best_"));
}

bool seti_signal_named(const char *name, size_t length, tyto_seti_signal *signal)
{
    for (int i = 0; i < 2 * TYTO_SETI_KINDS; i++) {
        signal->kind = (tyto_seti_kind)(i / 2);
        signal->best = i % 2;
        const char *known = tyto_seti_signal_name(signal);
        size_t same = 0;
        while (same < length && known[same] && tolower((unsigned char)name[same]) == known[same])
            same++;
        if (same == length && known[same] == '\0')
            return true;
    }
    return false;
}

json_t *seti_signal_to_json(const tyto_seti_signal *signal)
{
    json_t *object = json_pack("{ss}", "kind", tyto_seti_signal_name(signal));
    int failed = 0;
    for (const seti_field *f = seti_fields; f->name; f++) {
        double value = seti_field_get(f, signal);
        bool whole = f->offset == offsetof(tyto_seti_signal, fft_len) ||
                     f->offset == offsetof(tyto_seti_signal, len_prof);
        if (seti_field_applies(f, signal->kind))
            failed |= json_object_set_new(
                object, f->name, whole ? json_integer((json_int_t)value) : json_real(value));
    }
    if (signal->pot_length > 0)
        failed |= json_object_set_new(object, "pot", json_array());
    for (uint32_t i = 0; i < signal->pot_length; i++)
        failed |=
            json_array_append_new(json_object_get(object, "pot"), json_integer(signal->pot[i]));
    if (!failed)
        return object;
    json_decref(object);
    return NULL;
}

bool seti_signal_from_json(const json_t *object, tyto_seti_signal *signal)
{
    const char *name = json_string_value(json_object_get(object, "kind"));
    const json_t *pot = json_object_get(object, "pot");
    *signal = (tyto_seti_signal){.pot_length = (uint32_t)json_array_size(pot)};
    if (!name || !seti_signal_named(name, strlen(name), signal) ||
        signal->pot_length > TYTO_SETI_MAX_POT)
        return false;
    for (const seti_field *f = seti_fields; f->name; f++) {
        const json_t *value = json_object_get(object, f->name);
        if (!seti_field_applies(f, signal->kind))
            continue;
        if (!json_is_number(value))
            return false;
        seti_field_set(f, signal, json_number_value(value));
    }
    for (uint32_t i = 0; i < signal->pot_length; i++)
        signal->pot[i] = (uint8_t)json_integer_value(json_array_get(pot, i));
    return true;
}

char *tyto_seti_signal_json(const tyto_seti_signal *signal, const char *workunit, tyto_error *err)
{
    json_t *object = seti_signal_to_json(signal);
    char *line = NULL;
    if (object &&
        (!workunit || json_object_set_new(object, "workunit", json_string(workunit)) == 0))
        line = json_dumps(object, JSON_REAL_PRECISION(14));
    json_decref(object);
    if (!line)
        fail(err, TYTO_BAD_INPUT, "Cannot write JSON: a name is not UTF-8, or memory ran out.");
    return line;
}

void tyto_seti_result_free(tyto_seti_result *result)
{
    free(result->signals);
    *result = (tyto_seti_result){0};
}
