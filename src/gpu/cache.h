/* The disk cache of compiled kernels. It is disposable: whatever goes wrong is only a miss. */
#ifndef TYTO_GPU_CACHE_H
#define TYTO_GPU_CACHE_H

#include "base/text.h"

typedef struct cache_key {
    uint8_t digest[32];
} cache_key;

/* The key for these strings, which end with NULL. */
cache_key cache_make_key(const char *const *parts);
/* TYTO_CACHE_DIR, or "tyto" in the user's cache folder; NULL if neither is known. The caller frees
 * it. The calls below do nothing with a NULL folder. */
char *cache_folder(void);
/* Appends the entry to `binary`. */
bool cache_load(const char *folder, const cache_key *key, text *binary);
/* Any number of threads and processes may store at once. */
void cache_store(const char *folder, const cache_key *key, const text *binary);
/* Removes the entries that were used least recently until the rest fit in `limit` bytes. */
void cache_trim(const char *folder, uint64_t limit);

#endif
