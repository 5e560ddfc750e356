/* One task from its claim to its recorded result. */
#ifndef TYTO_WORK_JOB_H
#define TYTO_WORK_JOB_H

#include "base/os.h"
#include "mersenne/work/record.h"

/* Finds before a test what would keep it from being recorded after it. */
bool job_check(const char *dir, const tyto_report *report, tyto_error *err);
/* The sole right to run and record a task in this folder. Fails with TYTO_BUSY if it is taken. */
os_lock *job_claim(const char *dir, const tyto_task *task, tyto_error *err);
/* Needs the claim. Completes a pending record if there is one, and only otherwise runs the task. */
bool job_run(const job *j, job_outcome *outcome, tyto_error *err);

#define LIVE_SUFFIX ".live"

/* What a running job last said of itself, which is newer than its save files. */
typedef struct job_live {
    tyto_progress progress;       /* its stage points to the next member */
    uint32_t bits_low, bits_high; /* of trial factoring */
    char stage[64];
    char device[128]; /* empty for the default one */
} job_live;

/* False unless the task is running and has said something. */
bool job_read_live(const char *dir, const tyto_task *task, job_live *live);

#endif
