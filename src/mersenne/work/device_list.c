#include "mersenne/work/device_list.h"

#include "base/lines.h"
#include "base/text.h"

#include <stdlib.h>

static void add_usable(const tyto_devices *devices, bool cpu, device_list *list)
{
    for (size_t i = 0; i < devices->count; i++) {
        const tyto_device *device = &devices->devices[i];
        if (device->usable && device->is_cpu == cpu)
            text_copy(list->names[list->count++], sizeof *list->names, device->selector);
    }
}

static void add_all(const tyto_devices *devices, device_list *list)
{
    add_usable(devices, false, list);
    if (list->count)
        return;
    add_usable(devices, true, list);
    /* Naming a lone CPU would pass for consent to run a test of months on it. */
    if (list->count < 2)
        *list = (device_list){.count = 1};
}

static bool add_named(const tyto_devices *devices, const char *names, device_list *list,
                      tyto_error *err)
{
    char *copy = text_format(err, "%s", names);
    bool ok = copy != NULL;
    for (char *rest = copy; ok && rest;) {
        const char *name = cut_field(&rest, ',');
        if (list->count == TYTO_MAX_DEVICES)
            ok = fail(err, TYTO_BAD_INPUT, "More than %d devices are named.", TYTO_MAX_DEVICES);
        /* The CPU can always be used, through GMP if it has no driver. */
        else if (text_same(name, "cpu") || tyto_devices_find(devices, name, err))
            text_copy(list->names[list->count++], sizeof *list->names, name);
        else
            ok = false;
    }
    free(copy);
    return ok;
}

bool device_list_read(const char *devices, device_list *list, tyto_error *err)
{
    *list = (device_list){.count = !devices};
    if (!devices)
        return true;
    tyto_devices *found = tyto_devices_list(err);
    bool ok = found != NULL;
    if (ok && text_same(devices, "all"))
        add_all(found, list);
    else if (ok)
        ok = add_named(found, devices, list, err);
    tyto_devices_free(found);
    return ok;
}
