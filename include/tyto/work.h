/* Results for PrimeNet, and the work files that AutoPrimeNet fills. */
#ifndef TYTO_WORK_H
#define TYTO_WORK_H

#include <tyto/mersenne.h>

/* What a result line says besides the result, and where it goes. Any member may be NULL or false. */
typedef struct tyto_report {
    const char *user;
    const char *computer;
    const char *aid;     /* PrimeNet's assignment id */
    bool name_format;    /* add "format":"prpll", without which AutoPrimeNet passes over the line */
    const char *results; /* the results file, from the work folder; NULL for the folder's usual one */
    const char *pool;    /* the folder whose proof/ takes the proof; NULL for the work folder */
} tyto_report;

/* The JSON line of a finished task, without a newline. The caller frees it. */
char *tyto_result_line(const tyto_task *task, const tyto_task_result *result,
                       const tyto_report *report, tyto_error *err);

/* Runs the task as tyto_task_run does. If it finishes, records it exactly once, even across a kill:
 * the line goes to the results file and the proof to proof/, a copy of each goes to
 * tyto-data/archive/, and the save files are removed. Then *line is the result line, which the
 * caller frees; after a stop it is NULL. A run that was killed while recording is completed here
 * without running again, and `result` is what that run found. */
bool tyto_task_complete(const tyto_task *task, const tyto_task_options *options,
                        const tyto_report *report, tyto_task_result *result, char **line,
                        tyto_error *err);

#endif
