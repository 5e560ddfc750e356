/* What `tyto tf` and `tyto work` share for trial factoring. */
#ifndef TYTO_CLI_FACTORING_H
#define TYTO_CLI_FACTORING_H

#include "cli/cli.h"

#include <tyto/work.h>

typedef struct factoring_settings {
    bool stages, no_checkpoints;
    uint64_t stop_after_factor; /* numbered as in mfaktc.ini */
    uint64_t checkpoint_seconds;
} factoring_settings;

/* clang-format off */
#define FACTORING_DEFAULTS {.stop_after_factor = 1}
/* Rows for a table of options. */
#define FACTORING_OPTIONS(f) \
    {"stages", NULL, "TF: give each bit level a result of its own", .flag = &(f)->stages}, \
    {"stop-after-factor", "N", "TF: 0 go on, 1 finish the stage, 2 finish the class (default: 1)", \
     .number = &(f)->stop_after_factor, .max = 2}, \
    {"checkpoint-seconds", "N", "TF: the time between checkpoints (default: 30)", \
     .number = &(f)->checkpoint_seconds, .min = 1, .max = UINT32_MAX}, \
    {"no-checkpoints", NULL, "TF: write none", .flag = &(f)->no_checkpoints}
/* clang-format on */

tyto_tf_options factoring_options(const factoring_settings *f);

/* These return the exit code. */

/* Runs each stage of the task with the display, records its result and prints it. */
int factoring_execute(const tyto_task *task, tyto_task_options options, const tyto_report *report,
                      bool json);
/* Prints where an unfinished search stands. */
int factoring_print_stop(const tyto_task *task, const tyto_task_result *result, bool json);
int factoring_self_test(const char *device, bool json);

#endif
