#include "mersenne/work/queue.h"

#include "base/file.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

static const size_t size_limit = (size_t)16 << 20;

static bool load(queue *q, tyto_error *err)
{
    q->content = os_exists(q->file.path) ? file_read(q->file.path, size_limit, &q->size, err)
                                         : text_format(err, "%s", "");
    return q->content != NULL;
}

bool queue_open(queue *q, const char *dir, const char *name, const tyto_observer *observer,
                tyto_error *err)
{
    *q = (queue){0};
    return shared_file_lock(&q->file, dir, name, observer, err) && load(q, err);
}

bool queue_peek(queue *q, const char *dir, const char *name, tyto_error *err)
{
    *q = (queue){.file.path = path_join(dir, name, err)};
    return q->file.path && load(q, err);
}

void queue_close(queue *q)
{
    shared_file_release(&q->file);
    free(q->content);
    *q = (queue){0};
}

line_reader queue_lines(const queue *q)
{
    return (line_reader){.next = q->content, .end = q->content + q->size};
}

bool queue_next(line_reader *reader, work_line *line)
{
    if (!lines_next(reader))
        return false;
    line_parse(reader->text, reader->length, line);
    return true;
}

static bool same_assignment(const work_line *line, const work_line *wanted)
{
    return line->kind == LINE_TASK && same_task(line, wanted) &&
           strcmp(line->aid, wanted->aid) == 0;
}

bool queue_has(const queue *q, const work_line *wanted)
{
    work_line line;
    for (line_reader reader = queue_lines(q); queue_next(&reader, &line);)
        if (same_assignment(&line, wanted))
            return true;
    return false;
}

/* AutoPrimeNet appends without looking at the end of the file. */
static void end_line(text *t)
{
    if (t->length && t->data[t->length - 1] != '\n' && t->data[t->length - 1] != '\r')
        text_append(t, "\n", 1);
}

static bool store(queue *q, text *edited, tyto_error *err)
{
    end_line(edited);
    size_t size = edited->length;
    char *content = text_finish(edited, err);
    if (!content || !file_write(q->file.path, content, size, err)) {
        free(content);
        return false;
    }
    free(q->content);
    q->content = content;
    q->size = size;
    return true;
}

bool queue_replace(queue *q, const work_line *old, const char *replacement, tyto_error *err)
{
    text kept = {0};
    bool found = false;
    work_line line;
    for (line_reader reader = queue_lines(q); queue_next(&reader, &line);) {
        if (!same_assignment(&line, old)) {
            text_append(&kept, reader.raw, (size_t)(reader.next - reader.raw));
            continue;
        }
        if (replacement && !found)
            text_printf(&kept, "%s\n", replacement);
        found = true;
    }
    bool ok = !found || store(q, &kept, err);
    text_free(&kept);
    return ok;
}

bool queue_cut(queue *q, const line_reader *at, tyto_error *err)
{
    text edited = {0};
    text_append(&edited, q->content, (size_t)(at->raw - q->content));
    text_append(&edited, at->next, (size_t)(at->end - at->next));
    return store(q, &edited, err);
}

bool queue_append(queue *q, const char *line, tyto_error *err)
{
    text edited = {0};
    text_append(&edited, q->content, q->size);
    end_line(&edited);
    text_printf(&edited, "%s\n", line);
    return store(q, &edited, err);
}
