/* One run of a PRP, LL or Cert task: from the newest good save to a stop or to the checked end.
 *
 * The caller's thread only queues work for the device. A save, a check or a proof residue becomes
 * a job: snapshots that a background thread turns into numbers, judges and writes while the device
 * squares on. When a job comes back with a bad verdict, the run rolls back. */
#ifndef TYTO_MERSENNE_RUN_H
#define TYTO_MERSENNE_RUN_H

#include "mersenne/driver.h"
#include "mersenne/files/saves.h"
#include "mersenne/proof/store.h"
#include "mersenne/run/hooks.h"
#include "mersenne/run/queue.h"

#include <stdatomic.h>

typedef enum verdict {
    VERDICT_NONE, /* there was no check, or a stop cut it short */
    VERDICT_PASSED,
    VERDICT_FAILED,
    VERDICT_ROUNDOFF, /* the transform is too short */
    VERDICT_ERROR     /* the tyto_error says what */
} verdict;

enum { READ_X, READ_D, READ_LEFT, READ_RIGHT, READ_COUNT };

typedef struct job {
    queue_item item;
    bool is_point; /* a residue for the proof, and no save */
    bool check;
    bool last; /* of the run */
    save state;
    mpz_t left, right; /* the two sides of a Gerbicz check */
    ring_read *reads[READ_COUNT];
    double roundoff;
    verdict verdict;
    bool stored;
    tyto_error error;   /* ends the run */
    tyto_error trouble; /* a file could not be written; the run goes on */
} job;

typedef struct run run;

/* What differs between the tests. */
typedef struct method {
    const char *check_name;
    uint32_t values, factors;
    ring_warmer *warm_up; /* or NULL */
    /* Completes the state at iteration 0. */
    bool (*begin)(const run *r, save *s, tyto_error *err);
    /* Puts a state on the device. With `doubt`, a file's word that it was checked is not enough. */
    verdict (*restore)(run *r, save *s, bool doubt, tyto_error *err);
    /* Does one short stretch of iterations, at most `limit`, and returns how many. */
    uint32_t (*step)(run *r, uint32_t limit);
    /* The iteration of the next check, which may be the present one. */
    uint32_t (*next_check)(const run *r);
    /* Queues the device's part of a check, and sets j->check unless a stop prevented that. In the
     * last job, the state has been read already and may lie anywhere. */
    void (*begin_check)(run *r, job *j);
    /* The host's part, on the background thread. It gives up when r->hurry is set. */
    verdict (*judge)(const run *r, job *j);
} method;

extern const method gerbicz_method, lucas_method;

struct run {
    /* Set by the caller, with the rest zeroed. */
    driver *driver;
    const tyto_task_options *options;
    const run_hooks *hooks; /* or NULL */
    save_header test;       /* as saves.h has it */
    mpz_srcptr base;        /* x at iteration 0 */
    bool random_shift;
    folder *folder;
    proof_store *proof; /* or NULL */

    const method *method;
    ring_value *values[3];
    ring_factor *factors[2];

    save_header now; /* the state on the device */
    uint32_t target; /* where this run ends */
    uint32_t loaded; /* the iteration that was last put on the device */
    double clock;    /* os_now() less now.seconds */
    double tune_at;  /* os_now() from which a passed check starts the tuning */
    double saved_at; /* os_now() at the last save */

    save good; /* the last state that passed a check in this run */
    bool has_good;
    bool good_is_new;       /* it passed since the loop last looked */
    uint32_t checked;       /* the iteration of the last check, passed or still under way */
    double checked_seconds; /* now.seconds at that time */
    uint32_t passes;        /* checks begun since the start or the last rollback */

    verdict failure;    /* of a job, until the rollback */
    uint32_t failed_at; /* the iteration that a check must pass to clear `repeats` */
    uint32_t repeats;
    uint32_t stuck; /* failures since a check last passed */

    bool end_checked;  /* the state that the run ended on passed a check */
    bool end_unstored; /* it could not be saved */

    queue *queue;
    atomic_bool hurry; /* a stop is waiting for the background thread */
    bool tainted;      /* the background thread has seen a failure, and writes no more */
};

enum { VALUE_X, VALUE_SPARE, VALUE_D };

/* Fills `end` with where the run ended: the result if end->header.final, or else the header of the
 * place of the stop. The driver's ring may be left open. */
bool run_execute(run *r, save *end, tyto_error *err);

/* job.c */

/* A job for the present state, with no reads begun. */
job *job_new(const run *r, tyto_error *err);
void job_free(job *j);
void job_read(const run *r, job *j, int which, const ring_value *v);
/* Begins the reads of x and, if the job is a save, of d. */
void job_read_state(const run *r, job *j);
/* Waits for the reads, and sets the verdict if they failed or show too much round-off. */
void job_end_reads(job *j);
/* All that the background thread does. `context` is the run. */
void job_process(void *context, queue_item *item);

/* resume.c */

/* Loads the result of a finished test, if there is one, without a device. */
bool resume_finished(run *r, const save_list *files, save *end);
/* Opens the ring and restores the best state that there is into the device and `s`.
 * Both calls return true after a stop too; the device then holds nothing. */
bool resume_start(run *r, const save_list *files, save *s, tyto_error *err);
/* Answers r->failure, once no job is under way. */
bool resume_after_failure(run *r, save *s, tyto_error *err);
/* Tunes the ring and goes on from r->good, once no job is under way. */
bool resume_tuned(run *r, double seconds, save *s, tyto_error *err);

#endif
