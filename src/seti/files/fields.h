/* A signal's numbers by name, for everything that writes, reads or compares them. */
#ifndef TYTO_SETI_FIELDS_H
#define TYTO_SETI_FIELDS_H

#include <tyto/seti.h>

struct json_t;

typedef struct seti_field {
    const char *name;
    size_t offset;    /* SETI_ALWAYS_ZERO for one that only a result file has */
    unsigned kinds;   /* a bit for each kind that has it */
    unsigned checked; /* and for each in which the validator compares it */
    double limit;
    bool relative;
} seti_field;

#define SETI_ALWAYS_ZERO SIZE_MAX

/* In the order of a result file; ends with a NULL name. */
extern const seti_field seti_fields[];

/* Whether signals of this kind keep a value for the field. */
bool seti_field_applies(const seti_field *field, tyto_seti_kind kind);
double seti_field_get(const seti_field *field, const tyto_seti_signal *signal);
void seti_field_set(const seti_field *field, tyto_seti_signal *signal, double value);
/* Sets `kind` and `best` from a record's tag, which need not end with a zero byte. */
bool seti_signal_named(const char *name, size_t length, tyto_seti_signal *signal);

/* NULL when out of memory. */
struct json_t *seti_signal_to_json(const tyto_seti_signal *signal);
bool seti_signal_from_json(const struct json_t *object, tyto_seti_signal *signal);

#endif
