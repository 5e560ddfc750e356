/* Small workunits of noise, with signals put in at known places. */
#ifndef TYTO_TESTS_SETI_SYNTHETIC_H
#define TYTO_TESTS_SETI_SYNTHETIC_H

#include "support/support.h"

#include <tyto/seti.h>

/* 64 s at 512 Hz, searched at lengths 32, 256 and 8192; the beam's sigma is 3.4 s. */
enum { SYNTHETIC_SAMPLES = 32768, SYNTHETIC_RATE = 512, SYNTHETIC_SECONDS = 64 };
#define SYNTHETIC_BASE 1420000000.0
#define SYNTHETIC_DATE 2451545.0
#define SYNTHETIC_SIGMA 3.3973

/* In units in which the noise has a power of 1. */
typedef struct synthetic {
    double re[SYNTHETIC_SAMPLES], im[SYNTHETIC_SAMPLES];
} synthetic;

/* Fresh noise, in a buffer that the next call reuses. */
synthetic *synthetic_noise(void);
/* Adds to sample n a tone that starts `hertz` above the base and drifts at `rate`. */
void synthetic_tone(synthetic *s, uint32_t n, double hertz, double rate, double power);
/* The file's text. `changes` has pairs of a header field's name and its value; it may be NULL. */
char *synthetic_text(const synthetic *s, const char *const *changes);
/* Writes that to a new folder, and returns its path. */
const char *synthetic_file(const synthetic *s, const char *const *changes);

/* The text with the contents of its first element of that name replaced. */
char *with_element(const char *contents, const char *name, const char *value);
/* Searches the workunit on the device that TYTO_TEST_DEVICE names, or else the CPU, and returns
 * the result's path. `plan` may be NULL. */
const char *search_file(const char *workunit, const char *plan);
const char *search_device(void);
/* The signals last until the program ends. */
tyto_seti_result read_result(const char *path);

#endif
