/* The save files of one test: which there are, and which to write and to drop. */
#ifndef TYTO_MERSENNE_SAVES_H
#define TYTO_MERSENNE_SAVES_H

#include "mersenne/files/save_format.h"

typedef struct save_file {
    char *path;
    const char *name;   /* the end of the path */
    save_header header; /* zeroed if there is a flaw */
    const char *flaw;   /* why the file is of no use, to follow its name; or NULL */
} save_file;

/* Flawed files come first, and then the others, from the most advanced down. */
typedef struct save_list {
    save_file *files;
    size_t count;
} save_list;

/* Here `test` is a header that has the test's kind, exponent, squarings and start_crc. */

/* The number of the last iteration. */
uint32_t saves_total(const save_header *test);
/* The folder that tyto writes the test's files to. The caller frees it. */
char *saves_folder(const char *dir, const save_header *test, tyto_error *err);
/* Finds the test's files, whoever wrote them, and reads their headers. */
bool saves_list(const char *dir, const save_header *test, save_list *list, tyto_error *err);
void saves_list_free(save_list *list);
/* The most advanced file without a flaw, or NULL. */
const save_file *saves_newest(const save_list *list);
bool saves_load(const folder *f, const save_file *file, save *s, tyto_error *err);

/* Stores a state, in PRPLL's format if it passed a check and that format can hold it, and drops
 * the files that it makes needless. */
bool saves_store(folder *f, const save *s, bool checked, tyto_error *err);
void saves_drop_unverified(folder *f);

#endif
