#include "mersenne/pm1/gcd.h"

#include "base/errand.h"
#include "mersenne/residue.h"

#include <stdlib.h>

struct pm1_gcd {
    mpz_t x, modulus;
    running_errand *errand;
};

static void discard(void *state)
{
    pm1_gcd *g = state;
    mpz_clears(g->x, g->modulus, NULL);
    free(g);
}

static void compute(void *state)
{
    pm1_gcd *g = state;
    mpz_gcd(g->x, g->x, g->modulus);
}

pm1_gcd *pm1_gcd_begin(const mpz_t x, uint32_t exponent, tyto_error *err)
{
    pm1_gcd *g = allocate(sizeof *g, err);
    if (!g)
        return NULL;
    mpz_init_set(g->x, x);
    mpz_init(g->modulus);
    residue_modulus(g->modulus, exponent);
    running_errand *started =
        errand_start(&(errand){.run = compute, .discard = discard, .state = g}, err);
    if (!started)
        return NULL;
    g->errand = started;
    return g;
}

mpz_srcptr pm1_gcd_result(const pm1_gcd *g)
{
    return errand_has_ended(g->errand) ? g->x : NULL;
}

void pm1_gcd_end(pm1_gcd *g)
{
    if (g && errand_leave(g->errand))
        discard(g);
}
