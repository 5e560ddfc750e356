/* liblbfgs calls for one point at a time, and one point cannot fill a GPU. So each search has a
 * thread that only posts its point and sleeps, and when all have posted, the caller's thread
 * evaluates them in one batch. Batches are in the searches' order, so timing changes nothing. */
#include "milkyway/fit/climb.h"

#include "base/os.h"

#include <lbfgs.h>
#include <math.h>
#include <stdlib.h>

enum { CORRECTIONS = 60, WINDOW = 10, MOST_TRIES = 20 };
#define FAR_WORSE 1e30

typedef struct party party;

typedef struct climber {
    party *party;
    os_thread *thread;
    tyto_mw_set *best;
    double best_loss;
    uint32_t steps;
    double losses[WINDOW];
    bool posted; /* cleared once the answer is in */
    tyto_mw_set point, gradient;
    double likelihood;
} climber;

struct party {
    mw_climb *climb;
    os_mutex *mutex;
    os_condition *all_posted, *answered;
    size_t busy; /* climbers that have neither posted nor finished */
    bool abandoned;
};

static void stand_down(party *p)
{
    if (--p->busy == 0)
        os_condition_wake_all(p->all_posted);
}

/* False if the climb has been abandoned. */
static bool post(climber *c)
{
    party *p = c->party;
    os_mutex_lock(p->mutex);
    if (!p->abandoned) {
        c->posted = true;
        stand_down(p);
    }
    while (c->posted)
        os_condition_wait(p->answered, p->mutex);
    bool answered = !p->abandoned;
    os_mutex_unlock(p->mutex);
    return answered;
}

/* The loss is minus the natural log of the whole likelihood. */
static double loss_at(void *instance, const double *y, double *slopes, int count, double step)
{
    (void)step;
    climber *c = instance;
    const mw_climb *climb = c->party->climb;
    double scale = -MW_LN10 * climb->mw->tables.star_count;
    for (int i = 0; i < count; i++)
        c->point.at[i] = mw_space_leave(&climb->space->at[i], y[i], &slopes[i]);
    c->steps++;
    bool usable = post(c) && c->likelihood != TYTO_MW_NOT_FINITE;
    for (int i = 0; i < count; i++)
        usable = usable && isfinite(c->gradient.at[i]);
    for (int i = 0; i < count; i++)
        slopes[i] = usable ? slopes[i] * scale * c->gradient.at[i] : 0;
    double loss = usable ? scale * c->likelihood : FAR_WORSE;
    if (loss < c->best_loss) {
        c->best_loss = loss;
        *c->best = c->point;
    }
    return loss;
}

static int should_end(void *instance, const double *y, const double *slopes, double loss,
                      double y_norm, double slope_norm, double step, int count, int iteration,
                      int tries)
{
    (void)y, (void)slopes, (void)y_norm, (void)slope_norm, (void)step, (void)count, (void)tries;
    climber *c = instance;
    const mw_climb *climb = c->party->climb;
    double gain = iteration > WINDOW ? c->losses[iteration % WINDOW] - loss : INFINITY;
    c->losses[iteration % WINDOW] = loss;
    return c->steps >= climb->most_steps || gain < climb->least_gain;
}

/* However the library ends, the best point that it asked for is the answer. */
static void search(void *argument)
{
    climber *c = argument;
    party *p = c->party;
    const mw_space *space = p->climb->space;
    double *y = lbfgs_malloc((int)space->count);
    for (size_t i = 0; y && i < space->count; i++)
        y[i] = mw_space_enter(&space->at[i], c->best->at[i]);
    lbfgs_parameter_t settings;
    lbfgs_parameter_init(&settings);
    settings.m = CORRECTIONS;
    settings.epsilon = 1e-7;
    settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
    settings.max_linesearch = MOST_TRIES;
    if (y)
        (void)lbfgs((int)space->count, y, NULL, loss_at, should_end, c, &settings);
    lbfgs_free(y);
    mw_space_confine(space, c->best);
    os_mutex_lock(p->mutex);
    stand_down(p);
    os_mutex_unlock(p->mutex);
}

/* Runs with the mutex held. Returns the count of climbers that it woke. */
static size_t answer(party *p, climber *climbers, size_t count, tyto_mw_set *points,
                     tyto_mw_result *results, tyto_error *err)
{
    mw_climb *climb = p->climb;
    tyto_mw_set *gradients = points + count;
    size_t posted = 0;
    for (size_t i = 0; i < count; i++) {
        if (climbers[i].posted)
            points[posted++] = climbers[i].point;
    }
    p->abandoned = p->abandoned || !mw_likelihood(climb->mw, points, posted, climb->effort, results,
                                                  gradients, err);
    *climb->evaluations += posted;
    for (size_t i = 0; i < count; i++) {
        if (climbers[i].posted) {
            climbers[i].likelihood = results[p->busy].likelihood;
            climbers[i].gradient = gradients[p->busy++];
            climbers[i].posted = false;
        }
    }
    os_condition_wake_all(p->answered);
    return posted;
}

static void lead(party *p, climber *climbers, size_t count, tyto_mw_set *points,
                 tyto_mw_result *results, tyto_error *err)
{
    os_mutex_lock(p->mutex);
    for (size_t i = 0; i < count && !p->abandoned; i++) {
        climbers[i].thread = os_thread_start(search, &climbers[i], err);
        p->abandoned = !climbers[i].thread;
        p->busy += !p->abandoned;
    }
    do {
        while (p->busy > 0)
            os_condition_wait(p->all_posted, p->mutex);
    } while (answer(p, climbers, count, points, results, err) > 0);
    os_mutex_unlock(p->mutex);
    for (size_t i = 0; i < count; i++)
        os_thread_join(climbers[i].thread);
}

bool mw_climb_run(mw_climb *climb, tyto_mw_set *sets, size_t count, tyto_error *err)
{
    party p = {climb, os_mutex_new(), os_condition_new(), os_condition_new(), 0, false};
    climber *climbers = allocate(count * sizeof *climbers, err);
    tyto_mw_set *points = allocate(2 * count * sizeof *points, err);
    tyto_mw_result *results = allocate(count * sizeof *results, err);
    bool ok = p.mutex && p.all_posted && p.answered && climbers && points && results;
    for (size_t i = 0; ok && i < count; i++)
        climbers[i] = (climber){.party = &p, .best = &sets[i], .best_loss = FAR_WORSE};
    if (ok)
        lead(&p, climbers, count, points, results, err);
    else
        fail_memory(err);
    free(results);
    free(points);
    free(climbers);
    os_condition_free(p.answered);
    os_condition_free(p.all_posted);
    os_mutex_free(p.mutex);
    return err->kind == TYTO_OK;
}
