#include "mersenne/run/jacobi.h"

#include "base/error.h"
#include "base/os.h"
#include "mersenne/residue.h"

#include <stdatomic.h>
#include <stdlib.h>

#define FIRST_WAIT_SECONDS 0.0002
#define LONGEST_WAIT_SECONDS 0.05

/* Whichever of the two threads lets go last frees it. */
typedef struct request {
    mpz_t top;
    uint32_t exponent;
    int symbol;
    atomic_int holders;
} request;

static void let_go(request *q)
{
    if (atomic_fetch_sub(&q->holders, 1) == 1) {
        mpz_clear(q->top);
        free(q);
    }
}

static void compute(void *argument)
{
    request *q = argument;
    mpz_t modulus;
    mpz_init(modulus);
    residue_modulus(modulus, q->exponent);
    q->symbol = mpz_jacobi(q->top, modulus);
    mpz_clear(modulus);
    let_go(q);
}

bool jacobi_of_step(const mpz_t s, uint32_t exponent, bool (*keep_waiting)(void *), void *context,
                    int *symbol, tyto_error *err)
{
    if (!keep_waiting(context))
        return false;
    request *q = calloc(1, sizeof *q);
    if (!q)
        return fail_memory(err);
    mpz_init(q->top);
    mpz_sub_ui(q->top, s, 2);
    q->exponent = exponent;
    atomic_init(&q->holders, 2);
    os_thread *thread = os_thread_start(compute, q, err);
    if (thread)
        os_thread_detach(thread);
    else
        q->holders = 1;

    double wait = FIRST_WAIT_SECONDS;
    while (q->holders == 2 && keep_waiting(context)) {
        os_sleep(wait);
        wait = wait < LONGEST_WAIT_SECONDS ? 2 * wait : wait;
    }
    bool done = thread && q->holders == 1;
    if (done)
        *symbol = q->symbol;
    let_go(q);
    return done;
}
