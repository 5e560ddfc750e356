/* What the tests of work folders share. */
#ifndef TYTO_TESTS_WORK_SUPPORT_H
#define TYTO_TESTS_WORK_SUPPORT_H

#include "support/support.h"

#include <jansson.h>

#define AID_1 "0123456789ABCDEF0123456789ABCDEF"
#define AID_2 "FEDCBA9876543210FEDCBA9876543210"

/* A new folder with one file in it. */
const char *folder_with(const char *name, const char *contents);
void put_file(const char *folder, const char *name, const char *contents);
/* "" for a missing file. */
const char *file_in(const char *folder, const char *name);
bool exists_in(const char *folder, const char *name);
/* How many names in folder/subfolder end with the suffix. */
size_t count_files(const char *folder, const char *subfolder, const char *suffix);
size_t count_of(const char *string, const char *part);
void await_text(const char *folder, const char *name, const char *part);
/* Writes M<p>.cert with the start value 3. */
void put_cert(const char *folder, uint32_t exponent);

/* The JSON lines of a text as an array, which lasts like the helpers' strings. */
json_t *json_lines(const char *lines);
const char *string_field(const json_t *object, const char *key);
long long number_field(const json_t *object, const char *key);
/* Fails unless exactly one result has this type and exponent and, for a test, the residue that GMP
 * gives. Returns it. */
json_t *assert_one_result(const json_t *results, const char *worktype, uint32_t exponent);

#endif
