/* One Mersenne task from the command line, of any kind. */
#ifndef TYTO_CLI_EXECUTE_H
#define TYTO_CLI_EXECUTE_H

#include <tyto/work.h>

typedef struct task_printer {
    int (*stop)(const tyto_task *task, const tyto_task_result *result, bool json);
    void (*result)(const tyto_task *task, const tyto_task_result *result); /* as text */
} task_printer;

/* Runs the task with the display, records its result and prints it. Returns the exit code. */
int execute_task(const tyto_task *task, tyto_task_options options, const tyto_report *report,
                 bool json, const task_printer *print, tyto_task_result *result);

#endif
