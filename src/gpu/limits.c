/* TYTO_LIMIT, such as "shared=32768,fp64=0", makes every device look like a lesser one. */
#include "base/text.h"
#include "gpu/survey.h"

#include <string.h>

static uint64_t lower(uint64_t value, uint64_t limit)
{
    return value < limit ? value : limit;
}

static bool apply_limit(gpu_route *route, const char *name, uint64_t limit)
{
    gpu_caps *caps = &route->caps;
    if (text_same(name, "shared")) {
        /* The unit keeps what the driver reserves for itself beside one block. */
        uint32_t reserved = (uint32_t)lower(caps->shared_per_unit - caps->shared_per_block, 1024);
        caps->shared_per_block = (uint32_t)lower(caps->shared_per_block, limit);
        caps->shared_per_unit = caps->shared_per_block + reserved;
    } else if (text_same(name, "threads")) {
        caps->max_threads = (uint32_t)lower(caps->max_threads, limit);
    } else if (text_same(name, "memory")) {
        caps->memory = lower(caps->memory, limit);
        caps->max_buffer = lower(caps->max_buffer, limit);
    } else if (text_same(name, "fp64")) {
        caps->fp64 = caps->fp64 && limit;
        caps->fp64_rate = caps->fp64 ? caps->fp64_rate : 0;
    } else if (text_same(name, "resident")) {
        caps->resident = caps->resident && limit;
    } else if (text_same(name, "bulk_copy")) {
        caps->bulk_copy = caps->bulk_copy && limit;
    } else if (text_same(name, "ptx")) {
        caps->ptx = caps->ptx && limit;
        caps->resident = caps->resident && limit;
    } else if (text_same(name, "mapped")) {
        route->shares_memory = route->shares_memory && limit;
    } else {
        return false;
    }
    return true;
}

static bool apply_item(gpu_route *route, const char *start, size_t length)
{
    char item[64] = {0};
    if (length >= sizeof item)
        return false;
    memcpy(item, start, length);
    char *equals = strchr(item, '=');
    uint64_t limit = 0;
    if (!equals || !parse_unsigned(equals + 1, UINT64_MAX, &limit))
        return false;
    *equals = '\0';
    return apply_limit(route, item, limit);
}

bool route_apply_limits(gpu_route *route, const char *limits, tyto_error *err)
{
    for (const char *at = limits; *(at += strspn(at, ", ")); at += strcspn(at, ", ")) {
        size_t length = strcspn(at, ", ");
        if (!apply_item(route, at, length))
            return fail(err, TYTO_BAD_INPUT,
                        "TYTO_LIMIT has \"%.*s\", but takes NAME=NUMBER with the names shared, "
                        "threads, memory, fp64, resident, bulk_copy and mapped.",
                        (int)lower(length, 64), at);
    }
    return true;
}
