/* Pietrzak proofs that x = 3^(2^p). Each round halves the claim "A^(2^span) = B" with the residue
 * at its middle, so that checking takes p / 2^power squarings. */
#ifndef TYTO_PROOF_PROOF_H
#define TYTO_PROOF_PROOF_H

#include "mersenne/proof/format.h"
#include "mersenne/proof/store.h"

typedef enum proof_outcome {
    PROOF_GOOD,
    PROOF_BAD, /* a residue is lost (building), or the proof does not hold (checking) */
    PROOF_STOPPED,
    PROOF_ERROR /* the tyto_error says what */
} proof_outcome;

/* Writes the proof at the store's power. If a residue is lost, it lowers that power. */
proof_outcome proof_build(driver *d, proof_store *store, const mpz_t last,
                          const known_factors *factors, const char *path, tyto_error *err);
/* Checks the rest of an open file, and gives the final residue that it claims. */
proof_outcome proof_check(driver *d, proof_reader *reader, mpz_t last, tyto_error *err);

/* Builds and checks the best proof that the store allows, in <dir>/proof-tmp/, and fills in the
 * result's proof_ members. They stay empty if there can be no proof, and after a stop. */
bool proof_make(driver *d, proof_store *store, const mpz_t last, const known_factors *factors,
                const char *dir, tyto_task_result *result, tyto_error *err);

#endif
