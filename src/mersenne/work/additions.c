#include "mersenne/work/additions.h"

#include "base/text.h"
#include "mersenne/work/folder.h"
#include "mersenne/work/queue.h"

#include <stdlib.h>
#include <string.h>

static char *clean_lines(const queue *q, tyto_error *err)
{
    text lines = {0};
    for (line_reader reader = queue_lines(q); lines_next(&reader);) {
        if (memchr(reader.text, 0, reader.length)) {
            fail(err, TYTO_BAD_INPUT, "%s holds zero bytes; save it as UTF-8, not UTF-16.",
                 q->file.path);
            text_free(&lines);
            return NULL;
        }
        text_append(&lines, "\n", lines.length > 0);
        text_append(&lines, reader.text, reader.length);
    }
    return text_finish(&lines, err);
}

static bool ends_with_lines(const queue *q, const char *lines)
{
    size_t length = strlen(lines);
    if (q->size <= length)
        return false;
    const char *start = q->content + q->size - 1 - length;
    return memcmp(start, lines, length) == 0 &&
           (start == q->content || start[-1] == '\n' || start[-1] == '\r');
}

bool additions_merge(const char *dir, const tyto_observer *observer, tyto_error *err)
{
    if (!folder_has(dir, ADD_FILE))
        return true;
    queue_names names = queue_names_of(UNNUMBERED);
    queue work;
    queue added = {0};
    bool ok = queue_open(&work, dir, names.work, observer, err) &&
              queue_open(&added, dir, ADD_FILE, observer, err);
    char *lines = ok ? clean_lines(&added, err) : NULL;
    ok = lines && (!*lines || ends_with_lines(&work, lines) || queue_append(&work, lines, err)) &&
         (os_remove(added.file.path) || fail_io(err, "remove", added.file.path)) &&
         os_sync_parent(added.file.path, err);
    free(lines);
    queue_close(&added);
    queue_close(&work);
    return ok;
}
