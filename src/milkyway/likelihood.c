#include "milkyway/likelihood.h"

#include "milkyway/files/check.h"
#include "milkyway/shapes.h"

#include <math.h>
#include <stdlib.h>

enum { SETS_AT_ONCE = 512 };

static void fill_result(const mw_tables *tables, const mw_row *rows, tyto_mw_result *result)
{
    result->likelihood = rows[0].at[MW_LOG_ALL] / tables->star_count;
    bool finite = isfinite(result->likelihood);
    for (uint32_t c = 0; c <= tables->model.streams; c++) {
        result->alone[c] = rows[c].at[MW_LOG_ALONE] / tables->star_count;
        finite = finite && isfinite(result->alone[c]) && isfinite(result->integrals[c]);
    }
    if (!finite)
        result->likelihood = TYTO_MW_NOT_FINITE;
}

static bool evaluate_some(tyto_mw *mw, const tyto_mw_set *sets, size_t count, mw_effort effort,
                          tyto_mw_result *results, tyto_mw_set *gradients, tyto_error *err)
{
    const mw_tables *tables = &mw->tables;
    size_t width = 1 + tables->model.streams;
    mw_integral *integrals = allocate(count * width * sizeof *integrals, err);
    mw_star_job *jobs = allocate(count * sizeof *jobs, err);
    mw_row *rows = allocate(count * width * sizeof *rows, err);
    bool ok = integrals && jobs && rows &&
              mw_integrate(mw, sets, count, effort, gradients != NULL, integrals, err);
    for (size_t i = 0; ok && i < count; i++) {
        results[i] = (tyto_mw_result){0};
        for (size_t c = 0; c < width; c++) {
            results[i].integrals[c] = integrals[i * width + c].value;
            results[i].errors[c] = integrals[i * width + c].error;
            results[i].direct[c] = integrals[i * width + c].direct;
        }
        jobs[i] = mw_star_job_make(tables, &sets[i], results[i].integrals, mw_depth_of(effort),
                                   gradients != NULL);
    }
    ok = ok && mw_run(mw, &(mw_batch){tables, .sets = jobs, .count = count, .totals = rows}, err);
    for (size_t i = 0; ok && i < count; i++) {
        fill_result(tables, &rows[i * width], &results[i]);
        mw_row normalisers[1 + MW_MOST_STREAMS];
        for (size_t c = 0; c < width; c++)
            normalisers[c] = integrals[i * width + c].row;
        if (gradients)
            gradients[i] = mw_gradient(tables, &sets[i], normalisers, &rows[i * width]);
    }
    free(rows);
    free(jobs);
    free(integrals);
    return ok;
}

bool mw_likelihood(tyto_mw *mw, const tyto_mw_set *sets, size_t count, mw_effort effort,
                   tyto_mw_result *results, tyto_mw_set *gradients, tyto_error *err)
{
    for (size_t i = 0; i < count; i += SETS_AT_ONCE) {
        if (!evaluate_some(mw, sets + i, count - i < SETS_AT_ONCE ? count - i : SETS_AT_ONCE,
                           effort, results + i, gradients ? gradients + i : NULL, err))
            return false;
    }
    return true;
}

double mw_star_cost(const tyto_mw *mw, mw_effort effort)
{
    const mw_tables *tables = &mw->tables;
    const double integrals[1 + MW_MOST_STREAMS] = {0};
    mw_star_job job =
        mw_star_job_make(tables, &tables->model.values, integrals, mw_depth_of(effort), false);
    return mw_batch_cost(&(mw_batch){tables, .sets = &job, .count = 1});
}

bool tyto_mw_evaluate(tyto_mw *mw, const tyto_mw_set *sets, size_t count, tyto_mw_method method,
                      tyto_mw_result *results, tyto_error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!mw_check_set(&sets[i], mw->tables.model.streams, i + 1, err))
            return false;
    }
    return mw_likelihood(mw, sets, count, method == TYTO_MW_DIRECT ? MW_EXACT : MW_CHECKED, results,
                         NULL, err);
}
