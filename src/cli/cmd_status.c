#include "base/duration.h"
#include "base/text.h"
#include "cli/settings.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <tyto/work.h>

static const char *const state_names[] = {[TYTO_ENTRY_QUEUED] = "queued",
                                          [TYTO_ENTRY_RUNNING] = "running",
                                          [TYTO_ENTRY_WAITING] = "waiting",
                                          [TYTO_ENTRY_UNUSABLE] = "unusable"};

typedef struct listing {
    json_t *entries; /* NULL for text */
    bool failed;
    size_t count;
} listing;

static double percent_done(const tyto_progress *progress)
{
    return progress->iteration < progress->total ? 100.0 * progress->iteration / progress->total
                                                 : 100;
}

static void print_task(const tyto_work_entry *entry)
{
    const tyto_progress *progress = &entry->progress;
    printf(" %s M%" PRIu32 "%s", tyto_task_kind_name(entry->task->kind), entry->task->exponent,
           entry->task->known_factors ? " cofactor" : "");
    if (entry->task->kind == TYTO_TF)
        printf(" from 2^%" PRIu32 " to 2^%" PRIu32, entry->task->bits_low, entry->task->bits_high);
    if (progress->stage)
        printf(", %s", progress->stage);
    if (progress->iteration)
        printf(", %" PRIu32 "/%" PRIu32 " (%.2f%%)", progress->iteration, progress->total,
               percent_done(progress));
    if (progress->ghz_days_per_day > 0)
        printf(", %.1f GHz-d/day", progress->ghz_days_per_day);
    else if (progress->seconds_per_iteration > 0)
        printf(", %.1f us/it", progress->seconds_per_iteration * 1e6);
    if (entry->seconds_left >= 0) {
        char left[32];
        format_duration(left, sizeof left, entry->seconds_left);
        printf(entry->state == TYTO_ENTRY_RUNNING ? ", ETA %s" : ", needs %s", left);
    }
    if (progress->iteration && entry->task->kind != TYTO_TF)
        printf(", errors %" PRIu32, progress->errors);
    if (entry->watts > 0)
        printf(", %.0f W", entry->watts);
    if (entry->joules_per_iteration > 0)
        printf(", %.3g J/it", entry->joules_per_iteration);
}

static void print_entry(const tyto_work_entry *entry)
{
    if (entry->file)
        printf("%s line %zu: ", entry->file, entry->line_number);
    printf("%s", state_names[entry->state]);
    if (entry->task)
        print_task(entry);
    if (entry->problem)
        printf(": %s", entry->problem);
    puts("");
}

/* A message may quote a line that is not UTF-8. */
static json_t *text_or_null(const char *string)
{
    if (!string)
        return json_null();
    json_t *value = json_string(string);
    if (value)
        return value;
    char ascii[sizeof(tyto_error)];
    text_copy(ascii, sizeof ascii, string);
    for (char *c = ascii; *c; c++)
        *c = (unsigned char)*c > 127 ? '?' : *c;
    return json_string(ascii);
}

static json_t *real_if(bool known, double value)
{
    return known ? json_real(value) : json_null();
}

static json_t *task_json(const tyto_work_entry *entry)
{
    const tyto_progress *progress = &entry->progress;
    double each = progress->seconds_per_iteration;
    return json_pack(
        "{ss sI ss? ss? ss? sI sI sf so so sI so so}", "kind",
        tyto_task_kind_name(entry->task->kind), "exponent", (json_int_t)entry->task->exponent,
        "known_factors", entry->task->known_factors, "aid", entry->aid, "stage", progress->stage,
        "iteration", (json_int_t)progress->iteration, "total", (json_int_t)progress->total,
        "percent", percent_done(progress), "us_per_iteration", real_if(each > 0, each * 1e6),
        "eta_seconds", real_if(entry->seconds_left >= 0, entry->seconds_left), "errors",
        (json_int_t)progress->errors, "watts", real_if(entry->watts > 0, entry->watts),
        "joules_per_iteration",
        real_if(entry->joules_per_iteration > 0, entry->joules_per_iteration));
}

static json_t *factoring_json(const tyto_work_entry *entry)
{
    double rate = entry->progress.ghz_days_per_day;
    return json_pack("{si si so}", "bitlo", (int)entry->task->bits_low, "bithi",
                     (int)entry->task->bits_high, "ghz_days_per_day", real_if(rate > 0, rate));
}

static void add_entry(void *context, const tyto_work_entry *entry)
{
    listing *l = context;
    l->count++;
    if (!l->entries) {
        print_entry(entry);
        return;
    }
    json_t *item =
        json_pack("{so so ss so}", "file", text_or_null(entry->file), "line",
                  entry->file ? json_integer((json_int_t)entry->line_number) : json_null(), "state",
                  state_names[entry->state], "problem", text_or_null(entry->problem));
    l->failed |= entry->task && json_object_update_new(item, task_json(entry)) != 0;
    if (entry->task && entry->task->kind == TYTO_TF)
        l->failed |= json_object_update_new(item, factoring_json(entry)) != 0;
    l->failed |= json_array_append_new(l->entries, item) != 0;
}

static int print_status(const settings *s, bool json)
{
    tyto_error err = {0};
    listing l = {.entries = json ? json_array() : NULL};
    if ((json && !l.entries) || !tyto_work_status(s->dir, s->pool_path, add_entry, &l, &err) ||
        l.failed) {
        fail_memory(&err);
        json_decref(l.entries);
        return cli_fail(&err);
    }
    if (json)
        return cli_print_json(json_pack("{so}", "queue", l.entries));
    if (!l.count)
        puts("No work is queued or running.");
    return CLI_OK;
}

extern const cli_command cmd_status;

static bool read_options(settings *s, int argc, char **argv, int *status)
{
    const cli_option options[] = {
        {"dir", "DIR", "the work folder (default: the current one)", .string = &s->dir},
        {"pool", "DIR", "list this pool too (default: the configured one)", .string = &s->pool},
        {"json", NULL, "print one JSON object", .flag = &s->json},
        {0},
    };
    return cli_parse(&cmd_status, options, argc, argv, NULL, status);
}

static int run(const cli_command *command, int argc, char **argv)
{
    (void)command;
    settings s;
    int status = CLI_OK;
    if (settings_load(&s, read_options, argc, argv, &status))
        status = print_status(&s, s.json);
    settings_free(&s);
    return status;
}

const cli_command cmd_status = {
    .name = "status",
    .summary = "Show a work folder's queue, progress and power",
    .run = run,
};
