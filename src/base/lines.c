#include "base/lines.h"

#include <string.h>

bool lines_next(line_reader *reader)
{
    static const char byte_order_mark[] = {'\xef', '\xbb', '\xbf'};
    const char *at = reader->next;
    if (at == reader->end)
        return false;
    reader->raw = at;
    reader->number++;
    if ((size_t)(reader->end - at) >= sizeof byte_order_mark &&
        memcmp(at, byte_order_mark, sizeof byte_order_mark) == 0)
        at += sizeof byte_order_mark;
    reader->text = at;
    while (at < reader->end && *at != '\n' && *at != '\r')
        at++;
    reader->length = (size_t)(at - reader->text);
    at += at < reader->end && *at == '\r';
    at += at < reader->end && *at == '\n';
    reader->next = at;
    return true;
}

char *trim_space(char *string)
{
    static const char space[] = " \t\v\f\r\n";
    string += strspn(string, space);
    size_t length = strlen(string);
    while (length && strchr(space, string[length - 1]))
        length--;
    string[length] = '\0';
    return string;
}

char *cut_field(char **rest, char separator)
{
    char *field = *rest;
    *rest = strchr(field, separator);
    if (*rest)
        *(*rest)++ = '\0';
    return trim_space(field);
}
