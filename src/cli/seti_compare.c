#include "cli/seti_compare.h"

#include <jansson.h>
#include <stdio.h>
#include <tyto/seti.h>

typedef struct comparison {
    char **paths;
    tyto_seti_result results[2];
    json_t *differences;
} comparison;

static json_int_t number_of(const comparison *c, const tyto_seti_difference *d)
{
    return d->signal - c->results[d->side].signals + 1;
}

static void print_difference(void *context, const tyto_seti_difference *d)
{
    const comparison *c = context;
    printf("%s: record %lld, %s at %.3f Hz and %.4f Hz/s: ", c->paths[d->side],
           (long long)number_of(c, d), tyto_seti_signal_name(d->signal), d->signal->freq,
           d->signal->chirp_rate);
    if (d->field)
        printf("%s is %.14g, but %.14g in the nearest\n", d->field, d->value, d->other);
    else
        printf("the other has none of its kind\n");
}

static void add_difference(void *context, const tyto_seti_difference *d)
{
    const comparison *c = context;
    json_array_append_new(c->differences,
                          json_pack("{ss sI ss ss*}", "file", c->paths[d->side], "record",
                                    number_of(c, d), "kind", tyto_seti_signal_name(d->signal),
                                    "field", d->field));
}

static int compare(comparison *c, bool json)
{
    static const char *const names[] = {"strong", "weak", "different"};
    tyto_seti_verdict verdict = tyto_seti_compare(&c->results[0], &c->results[1],
                                                  json ? add_difference : print_difference, c);
    int status = CLI_OK;
    if (json)
        status = cli_print_json(
            json_pack("{ss sO}", "verdict", names[verdict], "unmatched", c->differences));
    else
        printf("%s: %zu and %zu records\n", names[verdict], c->results[0].count,
               c->results[1].count);
    return verdict == TYTO_SETI_STRONG ? status : CLI_FAILED;
}

int seti_compare_command(int argc, char **argv)
{
    static const cli_command command = {
        .name = "seti compare",
        .operands = "RESULT RESULT",
        .summary = "Say whether two SETI@home results are strongly or weakly similar, or different",
        .details = "It lists the records that have no match, and exits with 0 only for strong."};
    bool json = false;
    const cli_option table[] = {{"json", NULL, "print the verdict as JSON", .flag = &json}, {0}};
    cli_operands operands = {.min = 2, .max = 2};
    int status = CLI_OK;
    if (!cli_parse(&command, table, argc, argv, &operands, &status))
        return status;
    comparison c = {.paths = operands.values, .differences = json_array()};
    tyto_error err = {0};
    bool ok = tyto_seti_result_read(c.paths[0], &c.results[0], &err) &&
              tyto_seti_result_read(c.paths[1], &c.results[1], &err);
    status = ok ? compare(&c, json) : cli_fail(&err);
    json_decref(c.differences);
    tyto_seti_result_free(&c.results[0]);
    tyto_seti_result_free(&c.results[1]);
    return status;
}
