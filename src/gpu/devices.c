/* The public list of devices. */
#include "base/text.h"
#include "gpu/survey.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void take_facts(tyto_device *device, const gpu_route *route)
{
    text_copy(device->name, sizeof device->name, route->caps.name);
    device->is_cpu = route->caps.is_cpu;
    device->usable = !*route->problem;
    device->fp64 = route->caps.fp64;
    device->units = route->caps.units;
    device->shared_per_block = route->caps.shared_per_block;
    device->memory = route->caps.memory;
    device->fp64_rate = route->caps.fp64_rate;
}

static void add_route(tyto_device *device, const gpu_route *route)
{
    if (device->backend_count == 0 || (!device->usable && !*route->problem))
        take_facts(device, route);
    if (!*device->uuid)
        text_copy(device->uuid, sizeof device->uuid, route->uuid);
    if (!*device->pci)
        text_copy(device->pci, sizeof device->pci, route->pci);
    if (device->backend_count == TYTO_MAX_BACKENDS)
        return;
    tyto_backend *backend = &device->backends[device->backend_count++];
    backend->name = route->caps.backend;
    (void)snprintf(backend->selector, sizeof backend->selector, "%s:%" PRIu32, backend->name,
                   route->number);
    text_copy(backend->driver, sizeof backend->driver, route->driver);
    text_copy(backend->problem, sizeof backend->problem, route->problem);
}

/* Partitions of one card share its PCI address, so a name counts only if no other has it. */
static bool is_unique(const gpu_survey *survey, uint32_t device, const char *name)
{
    for (size_t i = 0; i < survey->count; i++) {
        const gpu_route *route = &survey->routes[i];
        if (route->device != device &&
            (text_same(name, route->uuid) || text_same(name, route->pci)))
            return false;
    }
    return *name != '\0';
}

void survey_to_devices(const gpu_survey *survey, tyto_devices *devices)
{
    devices->count =
        survey->device_count < TYTO_MAX_DEVICES ? survey->device_count : TYTO_MAX_DEVICES;
    for (uint32_t index = 0; index < devices->count; index++) {
        tyto_device *device = &devices->devices[index];
        *device = (tyto_device){0};
        for (size_t i = 0; i < survey->count; i++) {
            if (survey->routes[i].device == index)
                add_route(device, &survey->routes[i]);
        }
        text_copy(device->selector, sizeof device->selector,
                  is_unique(survey, index, device->uuid)  ? device->uuid
                  : is_unique(survey, index, device->pci) ? device->pci
                                                          : device->backends[0].selector);
    }
    survey_why_no_gpu(survey, &(gpu_needs){0}, devices->no_gpu, sizeof devices->no_gpu);
}

tyto_devices *tyto_devices_list(tyto_error *err)
{
    gpu_survey *survey = survey_all(err);
    tyto_devices *devices = survey ? allocate(sizeof *devices, err) : NULL;
    if (!devices) {
        free(survey);
        return NULL;
    }
    survey_to_devices(survey, devices);
    devices->survey = survey;
    return devices;
}

const tyto_device *tyto_devices_find(const tyto_devices *devices, const char *device,
                                     tyto_error *err)
{
    const gpu_route *route =
        survey_choose(devices->survey, device, &(gpu_needs){.fp64 = true}, &(tyto_error){0});
    if (!route)
        route = survey_choose(devices->survey, device, &(gpu_needs){0}, err);
    if (route && route->device < devices->count)
        return &devices->devices[route->device];
    fail(err, TYTO_NO_DEVICE, "Only the first %d devices are listed.", TYTO_MAX_DEVICES);
    return NULL;
}

void tyto_devices_free(tyto_devices *devices)
{
    if (devices)
        free(devices->survey);
    free(devices);
}
