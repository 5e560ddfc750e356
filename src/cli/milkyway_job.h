/* What `tyto milkyway` and `tyto milkyway fit` share. */
#ifndef TYTO_CLI_MILKYWAY_JOB_H
#define TYTO_CLI_MILKYWAY_JOB_H

#include "cli/cli.h"
#include "cli/display.h"

#include <tyto/milkyway.h>

/* Start it zeroed. */
typedef struct milkyway_job {
    const char *parameter_path, *star_path, *device, *report;
    bool modfit, power_law, json, on_cpu;
    display screen;
    tyto_mw_model model;
    tyto_mw_stars stars;
    tyto_mw *mw;
} milkyway_job;

/* Reads the job's options and the command's own, of which there are at most 12, with the stock
 * program's short flags. Otherwise as cli_parse. */
bool milkyway_parse(const cli_command *command, milkyway_job *job, const cli_option *own, int argc,
                    char **argv, int *status);
bool milkyway_read_model(milkyway_job *job, tyto_error *err);
/* Reads the stars, and opens job->mw. */
bool milkyway_open(milkyway_job *job, tyto_error *err);
void milkyway_close(milkyway_job *job);
/* Checks the report and two more outputs, each of which may be NULL. */
bool milkyway_check_outputs(const milkyway_job *job, const char *one, const char *other,
                            tyto_error *err);

/* A number, or null for one that is not finite. */
struct json_t *milkyway_json_number(double value);
struct json_t *milkyway_json_result(const tyto_mw_result *result, uint32_t streams);

extern const cli_command milkyway_fit_command;

#endif
