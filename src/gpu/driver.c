#include "gpu/driver.h"

#include <string.h>

os_library *driver_load(const char *const *names)
{
    os_library *library = NULL;
    for (; !library && *names; names++)
        library = os_library_load(*names);
    return library;
}

const char *driver_bind(os_library *library, const driver_symbol *symbols, void *table)
{
    for (; symbols->name; symbols++) {
        os_function function = os_library_function(library, symbols->name);
        if (!function)
            return symbols->name;
        memcpy((char *)table + symbols->offset, &function, sizeof function);
    }
    return NULL;
}
