/* The lines and fields of a text that a person may have edited on any system. */
#ifndef TYTO_BASE_LINES_H
#define TYTO_BASE_LINES_H

#include <stdbool.h>
#include <stddef.h>

/* Set `next` and `end`, and zero the rest. Lines end in LF, CRLF or CR. */
typedef struct line_reader {
    const char *next, *end;
    const char *raw;  /* the current line as stored runs from here to `next` */
    const char *text; /* the same without a byte order mark or its ending */
    size_t length;
    size_t number; /* from 1 */
} line_reader;

bool lines_next(line_reader *reader);

/* Cuts the white space off both ends, in place. */
char *trim_space(char *string);
/* Cuts off and trims the text before the next separator. After the last field *rest is NULL. */
char *cut_field(char **rest, char separator);

#endif
