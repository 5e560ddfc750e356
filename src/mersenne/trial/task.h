/* What tyto_task_run and tyto_task_inspect do for trial factoring. */
#ifndef TYTO_TRIAL_TASK_H
#define TYTO_TRIAL_TASK_H

#include <tyto/mersenne.h>

bool tf_task_run(const tyto_task *task, const tyto_task_options *options, tyto_task_result *result,
                 tyto_error *err);
bool tf_task_inspect(const tyto_task *task, const char *dir, tyto_task_state *state,
                     tyto_error *err);

#endif
