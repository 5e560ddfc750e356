#include "mersenne/work/pool.h"

#include "base/file.h"
#include "base/text.h"
#include "mersenne/work/folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TAKEN "# tyto %s is moving this to worker "

static bool load_id(crew *c, tyto_error *err)
{
    char *path = path_join(c->options->task.dir, DATA_FOLDER "/id", err);
    bool ok = path != NULL;
    if (ok && !os_exists(path)) {
        uint64_t random = 0;
        ok = os_random(&random, sizeof random, err);
        (void)snprintf(c->id, sizeof c->id, "%016" PRIx64, random);
        ok = ok && file_write(path, c->id, strlen(c->id), err);
    }
    char *id = ok ? file_read(path, 2 * sizeof c->id, NULL, err) : NULL;
    ok = id != NULL;
    if (ok)
        text_copy(c->id, sizeof c->id, trim_space(id));
    free(id);
    free(path);
    return ok;
}

bool pool_join(crew *c, tyto_error *err)
{
    const tyto_work_options *options = c->options;
    if (!options->report.pool)
        return true;
    if (!folder_same(options->report.pool, options->task.dir, &c->pool_is_folder, err))
        return false;
    c->pool = os_absolute_path(options->report.pool, err);
    bool ok = c->pool && load_id(c, err);
    /* gpuOwL reports to the pool, where one AutoPrimeNet serves all; PRPLL to each worker's file.
     */
    queue_names names = queue_names_of(UNNUMBERED);
    if (ok && (folder_has(c->pool, names.results) || folder_has_autoprimenet(c->pool))) {
        c->pool_results = path_join(c->pool, names.results, err);
        ok = c->pool_results != NULL;
    }
    return ok;
}

/* A Cert's start value moves with its line. */
static bool move_start_value(const crew *c, const tyto_task *task, tyto_error *err)
{
    if (task->kind != TYTO_CERT || c->pool_is_folder)
        return true;
    char name[32];
    (void)snprintf(name, sizeof name, "M%" PRIu32 ".cert", task->exponent);
    char *from = path_join(c->pool, name, err);
    char *to = path_join(c->options->task.dir, name, err);
    bool ok = from && to &&
              (!os_exists(from) ||
               (file_copy(from, to, err) && (os_remove(from) || fail_io(err, "remove", from))));
    free(from);
    free(to);
    return ok;
}

static bool deliver(worker *w, int number, const char *string, tyto_error *err)
{
    work_line line;
    line_parse(string, strlen(string), &line);
    queue_names names = queue_names_of(number);
    queue own;
    bool ok = queue_open(&own, w->crew->options->task.dir, names.work, &w->observer, err) &&
              move_start_value(w->crew, &line.task, err) &&
              (queue_has(&own, &line) || queue_append(&own, string, err));
    queue_close(&own);
    return ok;
}

static bool find_taken(const queue *pool, const char *prefix, line_reader *at)
{
    for (*at = queue_lines(pool); lines_next(at);)
        if (text_starts_with(at->text, prefix))
            return true;
    return false;
}

static bool deliver_taken(worker *w, queue *pool, tyto_error *err)
{
    char prefix[64];
    (void)snprintf(prefix, sizeof prefix, TAKEN, w->crew->id);
    bool ok = true;
    for (line_reader at; ok && find_taken(pool, prefix, &at);) {
        char *copy =
            text_format(err, "%.*s", (int)(at.length - strlen(prefix)), at.text + strlen(prefix));
        if (!copy)
            return false;
        char *line = copy;
        uint64_t number = 0;
        if (parse_unsigned(cut_field(&line, ':'), TYTO_MAX_WORKERS - 1, &number) && line)
            ok = deliver(w, (int)number, trim_space(line), err) && queue_cut(pool, &at, err);
        else
            ok = fail(err, TYTO_BAD_INPUT, "%s line %zu is damaged; restore the task or delete it.",
                      pool->file.path, at.number);
        free(copy);
    }
    return ok;
}

bool pool_take(worker *w, queue *pool, const line_reader *at, tyto_error *err)
{
    work_line line;
    line_parse(at->text, at->length, &line);
    char *comment =
        text_format(err, TAKEN "%d: %.*s", w->crew->id, w->number, (int)at->length, at->text);
    bool ok = comment && queue_replace(pool, &line, comment, err) && deliver_taken(w, pool, err);
    free(comment);
    return ok;
}

bool pool_resume(worker *w, tyto_error *err)
{
    if (!w->crew->pool)
        return true;
    queue pool;
    bool ok = queue_open(&pool, w->crew->pool, POOL_FILE, &w->observer, err) &&
              deliver_taken(w, &pool, err);
    queue_close(&pool);
    return ok;
}
