/* The global search is basin hopping by a population.
 *
 * A mixture's local maxima mostly differ in what one stream has latched on to. So a child is its
 * parent with one stream started afresh, split off another, or taken from another member. It climbs
 * on the rough likelihood, is scored on the checked one, and replaces its parent if it is better.
 * What only the rough likelihood favours therefore never enters the population. */
#include "milkyway/fit/search.h"

#include "milkyway/fit/climb.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DRAFTS = 16 /* of a child, of which the best climbs */ };
#define LEAST_GAIN 0.05

typedef struct breeder {
    const mw_population *population;
    mw_space space;
    uint32_t streams;
    gsl_rng *random;
} breeder;

static double uniform(const breeder *b, double from, double to)
{
    return gsl_ran_flat(b->random, from, to);
}

static uint32_t below(const breeder *b, uint32_t bound)
{
    return (uint32_t)gsl_rng_uniform_int(b->random, bound);
}

/* A faint stream through a random star, where the bounds allow. It is never among the thinnest,
 * which hold too few stars to feel which way to move. */
static void start_stream(const breeder *b, tyto_mw_set *set, uint32_t stream)
{
    const mw_coordinate *c = &b->space.at[TYTO_MW_STREAM(stream)];
    const mw_tables *tables = &b->population->mw->tables;
    const mw_sight *star = &tables->stars[below(b, tables->star_count)];
    double *p = &set->at[TYTO_MW_STREAM(stream)];
    p[TYTO_MW_EPSILON] = uniform(b, -4, -1);
    p[TYTO_MW_MU] = mw_mu_of(&tables->frame, (mw_vector){star->u[0], star->u[1], star->u[2]},
                             c[TYTO_MW_MU].middle);
    p[TYTO_MW_R] = star->r * exp(uniform(b, -0.2, 0.5));
    p[TYTO_MW_THETA] = acos(uniform(b, -1, 1));
    p[TYTO_MW_PHI] = uniform(b, 0, MW_PI);
    p[TYTO_MW_SIGMA] = mw_space_between(&c[TYTO_MW_SIGMA], uniform(b, 0.3, 1));
    for (int i = 0; i < TYTO_MW_PER_STREAM; i++) {
        if (p[i] < c[i].lower || p[i] > c[i].upper)
            p[i] = mw_space_between(&c[i], uniform(b, 0, 1));
    }
}

static void start_set(const breeder *b, tyto_mw_set *set)
{
    for (size_t i = 0; i < TYTO_MW_PER_BACKGROUND; i++)
        set->at[i] = mw_space_between(&b->space.at[i], uniform(b, 0, 1));
    for (uint32_t s = 0; s < b->streams; s++)
        start_stream(b, set, s);
}

static void shake(const breeder *b, tyto_mw_set *set, size_t from, size_t to, double units)
{
    for (size_t i = from; i < to; i++)
        set->at[i] +=
            gsl_ran_gaussian(b->random, units * mw_space_unit(&b->space.at[i], set->at[i]));
}

static void copy_stream(tyto_mw_set *to, uint32_t stream, const tyto_mw_set *from, uint32_t source)
{
    memmove(&to->at[TYTO_MW_STREAM(stream)], &from->at[TYTO_MW_STREAM(source)],
            TYTO_MW_PER_STREAM * sizeof(double));
}

static void split_stream(const breeder *b, tyto_mw_set *set, uint32_t stream, uint32_t source)
{
    set->at[TYTO_MW_STREAM(source) + TYTO_MW_EPSILON] -= 0.5;
    copy_stream(set, stream, set, source);
    set->at[TYTO_MW_STREAM(stream) + TYTO_MW_EPSILON] -= 0.5;
    set->at[TYTO_MW_STREAM(stream) + TYTO_MW_SIGMA] *= uniform(b, 0.3, 1);
    shake(b, set, TYTO_MW_STREAM(stream), TYTO_MW_STREAM(stream + 1), 2);
}

/* The lighter of two random streams. */
static uint32_t pick_stream(const breeder *b, const tyto_mw_set *set)
{
    uint32_t one = below(b, b->streams);
    uint32_t other = below(b, b->streams);
    return set->at[TYTO_MW_STREAM(one)] < set->at[TYTO_MW_STREAM(other)] ? one : other;
}

static void draft_children(const breeder *b, const tyto_mw_set *parent, tyto_mw_set *drafts)
{
    const mw_population *population = b->population;
    if (population->fit->generations == 0 || b->streams == 0) {
        for (int i = 0; i < DRAFTS; i++)
            start_set(b, &drafts[i]);
        return;
    }
    double kind = uniform(b, 0, 1);
    uint32_t stream = pick_stream(b, parent);
    uint32_t source = below(b, b->streams);
    const tyto_mw_set *donor = &population->members[below(b, population->options->population)].set;
    for (int i = 0; i < DRAFTS; i++) {
        drafts[i] = *parent;
        if (kind < 0.55) {
            start_stream(b, &drafts[i], stream);
        } else if (kind < 0.75) {
            split_stream(b, &drafts[i], stream, source);
        } else if (kind < 0.9) {
            copy_stream(&drafts[i], stream, donor, source);
            shake(b, &drafts[i], TYTO_MW_STREAM(stream), TYTO_MW_STREAM(stream + 1), 0.2);
        } else {
            shake(b, &drafts[i], 0, b->space.count, 1.5);
        }
    }
}

/* Leaves each member's best draft at the front of `drafts`. */
static bool breed(const breeder *b, tyto_mw_set *drafts, tyto_mw_result *results, tyto_error *err)
{
    const mw_population *population = b->population;
    size_t size = population->options->population;
    for (size_t m = 0; m < size; m++)
        draft_children(b, &population->members[m].set, &drafts[m * DRAFTS]);
    for (size_t i = 0; i < size * DRAFTS; i++)
        mw_space_confine(&b->space, &drafts[i]);
    if (!mw_likelihood(population->mw, drafts, size * DRAFTS, MW_ROUGH, results, NULL, err))
        return false;
    for (size_t m = 0; m < size; m++) {
        size_t best = m * DRAFTS;
        for (size_t i = best; i < (m + 1) * DRAFTS; i++)
            best = results[i].likelihood > results[best].likelihood ? i : best;
        drafts[m] = drafts[best];
    }
    return true;
}

static void select_survivors(mw_population *population, const tyto_mw_set *children,
                             const tyto_mw_result *results)
{
    tyto_mw_fit *fit = population->fit;
    mw_member *members = population->members;
    size_t size = population->options->population;
    /* An insertion sort, because qsort may order ties differently on each system. */
    for (size_t m = 0; m < size; m++) {
        mw_member survivor = members[m];
        if (fit->generations == 0 || results[m].likelihood > survivor.likelihood)
            survivor = (mw_member){children[m], results[m].likelihood};
        size_t at = m;
        for (; at > 0 && members[at - 1].likelihood < survivor.likelihood; at--)
            members[at] = members[at - 1];
        members[at] = survivor;
    }
    fit->best_history[fit->generations] = members[0].likelihood;
    fit->median_history[fit->generations++] = members[size / 2].likelihood;
}

bool mw_search_generation(mw_population *population, tyto_error *err)
{
    tyto_mw *mw = population->mw;
    tyto_mw_fit *fit = population->fit;
    size_t size = population->options->population;
    breeder b = {population, mw_space_make(&mw->tables.model, true), mw->tables.model.streams,
                 gsl_rng_alloc(gsl_rng_mt19937)};
    tyto_mw_set *sets = allocate(size * DRAFTS * sizeof *sets, err);
    tyto_mw_result *results = allocate(size * DRAFTS * sizeof *results, err);
    mw_climb climb = {mw, &b.space, MW_ROUGH, MW_GENERATION_STEPS, LEAST_GAIN, &fit->evaluations};
    bool ok = sets && results && (b.random || fail_memory(err));
    /* A seed for each generation leaves a checkpoint no generator to store. */
    if (ok)
        gsl_rng_set(b.random, (uint32_t)(population->options->seed * 1009U + fit->generations + 1));
    ok = ok && breed(&b, sets, results, err) && mw_climb_run(&climb, sets, size, err) &&
         mw_likelihood(mw, sets, size, MW_CHECKED, results, NULL, err);
    if (ok) {
        fit->evaluations += size * (DRAFTS + 1);
        select_survivors(population, sets, results);
    }
    free(results);
    free(sets);
    gsl_rng_free(b.random);
    return ok;
}
