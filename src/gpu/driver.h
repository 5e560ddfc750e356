/* Binding a vendor's library at run time. */
#ifndef TYTO_GPU_DRIVER_H
#define TYTO_GPU_DRIVER_H

#include "base/os.h"

/* One function pointer to fill in, at `offset` in a table of them. */
typedef struct driver_symbol {
    const char *name;
    size_t offset;
} driver_symbol;

/* The first of the names, which end with NULL, that loads. */
os_library *driver_load(const char *const *names);
/* Fills the table from symbols that end with a NULL name. Returns the first name that the library
 * lacks, or NULL. */
const char *driver_bind(os_library *library, const driver_symbol *symbols, void *table);

#endif
