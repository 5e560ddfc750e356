#include "gpu/survey.h"

#include "base/text.h"
#include "gpu/backend.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const gpu_backend *const gpu_backends[] = {&cuda_backend, &opencl_backend, NULL};

gpu_route *survey_add(gpu_survey *survey, const gpu_backend *backend)
{
    uint32_t number = 0;
    for (size_t i = 0; i < survey->count; i++)
        number += survey->routes[i].backend == backend;
    if (survey->count == GPU_MAX_ROUTES)
        return NULL;
    gpu_route *route = &survey->routes[survey->count++];
    *route = (gpu_route){.backend = backend, .caps.backend = backend->name, .number = number};
    return route;
}

void survey_add_missing(gpu_survey *survey, const char *clause)
{
    text_add_clause(survey->missing, sizeof survey->missing, "%s", clause);
}

void route_set_uuid(gpu_route *route, const unsigned char uuid[16])
{
    static const unsigned char none[16];
    if (memcmp(uuid, none, sizeof none) == 0)
        return;
    char *at = route->uuid;
    for (int i = 0; i < 16; i++)
        at += snprintf(at, 4, "%s%02x", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
}

static void format_pci(char to[20], unsigned domain, unsigned bus, unsigned slot, unsigned function)
{
    (void)snprintf(to, 20, "%04x:%02x:%02x.%x", domain, bus & 0xff, slot & 0x1f, function & 7);
}

void route_set_pci(gpu_route *route, unsigned domain, unsigned bus, unsigned slot,
                   unsigned function)
{
    format_pci(route->pci, domain, bus, slot, function);
}

/* Reads a hexadecimal number of at most `max` that ends with `end`, and steps past both. */
static bool read_field(const char **at, unsigned max, char end, unsigned *value)
{
    char *stop = NULL;
    unsigned long long number = strtoull(*at, &stop, 16);
    if (!isxdigit((unsigned char)**at) || *stop != end || number > max)
        return false;
    *value = (unsigned)number;
    *at = stop + 1;
    return true;
}

bool pci_normalise(const char *address, char normal[20])
{
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned slot = 0;
    unsigned function = 0;
    bool has_domain = strchr(address, ':') != strrchr(address, ':');
    if ((has_domain && !read_field(&address, UINT32_MAX, ':', &domain)) ||
        !read_field(&address, 0xff, ':', &bus) || !read_field(&address, 0x1f, '.', &slot) ||
        !read_field(&address, 7, '\0', &function))
        return false;
    format_pci(normal, domain, bus, slot, function);
    return true;
}

static bool same_hardware(const gpu_route *a, const gpu_route *b)
{
    if (a->caps.is_cpu || b->caps.is_cpu)
        return a->caps.is_cpu && b->caps.is_cpu;
    return (*a->uuid && strcmp(a->uuid, b->uuid) == 0) || (*a->pci && strcmp(a->pci, b->pci) == 0);
}

/* Whether the route at `index` leads to a device that earlier routes have reached. */
static bool belongs_to(const gpu_survey *survey, size_t index, uint32_t device)
{
    const gpu_route *route = &survey->routes[index];
    bool same = false;
    for (const gpu_route *other = survey->routes; other < route; other++) {
        if (other->device != device)
            continue;
        if (other->backend == route->backend && other->platform == route->platform)
            return false;
        same = same || same_hardware(route, other);
    }
    return same;
}

void survey_number_devices(gpu_survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        survey->routes[i].device = UINT32_MAX;
    survey->device_count = 0;
    for (int cpus = 0; cpus < 2; cpus++) {
        for (size_t i = 0; i < survey->count; i++) {
            if (survey->routes[i].caps.is_cpu != cpus)
                continue;
            uint32_t device = 0;
            while (device < survey->device_count && !belongs_to(survey, i, device))
                device++;
            survey->routes[i].device = device;
            survey->device_count += device == survey->device_count;
        }
    }
}

bool survey_backend(gpu_survey *survey, const gpu_backend *backend, tyto_error *err)
{
    size_t first = survey->count;
    backend->survey(survey);
    survey_number_devices(survey);
    const char *limits = getenv("TYTO_LIMIT");
    for (size_t i = first; limits && i < survey->count; i++) {
        if (!route_apply_limits(&survey->routes[i], limits, err))
            return false;
    }
    return true;
}

gpu_survey *survey_all(tyto_error *err)
{
    gpu_survey *survey = allocate(sizeof *survey, err);
    for (size_t i = 0; survey && gpu_backends[i]; i++) {
        if (!survey_backend(survey, gpu_backends[i], err)) {
            free(survey);
            return NULL;
        }
    }
    return survey;
}
