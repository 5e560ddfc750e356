#include "mersenne/run/jacobi.h"

#include "base/errand.h"
#include "base/error.h"
#include "mersenne/residue.h"

#include <stdlib.h>

typedef struct request {
    mpz_t top;
    uint32_t exponent;
    int symbol;
} request;

static void discard(void *state)
{
    request *q = state;
    mpz_clear(q->top);
    free(q);
}

static void compute(void *argument)
{
    request *q = argument;
    mpz_t modulus;
    mpz_init(modulus);
    residue_modulus(modulus, q->exponent);
    q->symbol = mpz_jacobi(q->top, modulus);
    mpz_clear(modulus);
}

bool jacobi_of_step(const mpz_t s, uint32_t exponent, bool (*keep_waiting)(void *), void *context,
                    int *symbol, tyto_error *err)
{
    if (!keep_waiting(context))
        return false;
    request *q = allocate(sizeof *q, err);
    if (!q)
        return false;
    mpz_init(q->top);
    mpz_sub_ui(q->top, s, 2);
    q->exponent = exponent;
    if (!errand_run(&(errand){compute, discard, q, keep_waiting, context}, err))
        return false;
    *symbol = q->symbol;
    discard(q);
    return true;
}
