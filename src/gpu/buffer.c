/* Buffers, and moving their bytes to and from the host.
 *
 * A copy from ordinary memory makes a driver wait, often spinning, for all the work before it. So
 * transfers go through pinned memory, or through a mapping where the device shares the CPU's. */
#include "gpu/backend.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { STAGING_HALF = 4 << 20, STAGING_ALIGNMENT = 64 };

struct gpu_download {
    gpu_download *next;
    gpu *owner;
    gpu_memory memory;
    gpu_fence *arrived;
};

static bool check_room(const gpu *g, size_t bytes, tyto_error *err)
{
    const gpu_caps *caps = &g->route.caps;
    if (bytes <= caps->max_buffer && g->allocated + bytes <= caps->memory)
        return true;
    return fail(err, TYTO_NO_MEMORY,
                "%s cannot hold %zu more bytes in one piece (%" PRIu64 " of its %" PRIu64
                " MiB are in use): use a device with more memory.",
                caps->name, bytes, g->allocated >> 20, caps->memory >> 20);
}

gpu_buffer *gpu_alloc(gpu *g, size_t bytes, tyto_error *err)
{
    const gpu_backend *backend = g->route.backend;
    if (!gpu_report(g, err) || !check_room(g, bytes, err))
        return NULL;
    gpu_buffer *buffer = allocate(sizeof *buffer, err);
    if (!buffer)
        return NULL;
    buffer->memory.bytes = bytes ? bytes : 1;
    if (!backend->alloc(g, &buffer->memory, err) || !backend->zero(g, &buffer->memory, err)) {
        backend->release(g, &buffer->memory);
        free(buffer);
        return NULL;
    }
    g->allocated += buffer->memory.bytes;
    buffer->serial = ++g->buffers_made;
    buffer->next = g->buffers;
    g->buffers = buffer;
    return buffer;
}

void gpu_free(gpu *g, gpu_buffer *buffer)
{
    if (!buffer)
        return;
    gpu_drain(g);
    UNLINK(gpu_buffer, g->buffers, buffer);
    g->allocated -= buffer->memory.bytes;
    g->route.backend->release(g, &buffer->memory);
    free(buffer);
}

/* Whether to go on with a transfer. */
static bool check_range(gpu *g, const gpu_buffer *buffer, size_t offset, size_t bytes)
{
    assert(!g->recording);
    size_t size = buffer->memory.bytes;
    if (offset > size || bytes > size - offset)
        fail(&g->error, TYTO_DEVICE_FAULT,
             "A transfer of %zu bytes at %zu does not fit its buffer of %zu.", bytes, offset, size);
    return gpu_is_sound(g) && bytes > 0;
}

void gpu_zero(gpu *g, gpu_buffer *buffer)
{
    if (check_range(g, buffer, 0, buffer->memory.bytes) &&
        g->route.backend->zero(g, &buffer->memory, &g->error))
        gpu_count_launches(g, 1);
}

void gpu_copy(gpu *g, gpu_buffer *to, const gpu_buffer *from, size_t bytes)
{
    if (check_range(g, to, 0, bytes) && check_range(g, from, 0, bytes) && to != from &&
        g->route.backend->copy(g, &to->memory, &from->memory, bytes, &g->error))
        gpu_count_launches(g, 1);
}

/* Copies `from` into the buffer, or, if that is NULL, the buffer into `to`. */
static void copy_mapped(gpu *g, const gpu_buffer *buffer, size_t offset, void *to, const void *from,
                        size_t bytes)
{
    const gpu_backend *backend = g->route.backend;
    void *mapped = backend->map(g, &buffer->memory, offset, bytes, from != NULL, &g->error);
    if (!mapped)
        return;
    gpu_drain(g);
    if (gpu_is_sound(g))
        memcpy(from ? mapped : to, from ? from : mapped, bytes);
    if (backend->unmap)
        backend->unmap(g, &buffer->memory, mapped, &g->error);
}

static void switch_halves(gpu *g)
{
    gpu_staging *staging = &g->staging;
    gpu_fence *sent = g->route.backend->fence(g, &g->error);
    if (staging->other_half_sent)
        g->route.backend->await(g, staging->other_half_sent, 0, &g->error);
    gpu_drop_fence(g, &staging->other_half_sent);
    staging->other_half_sent = sent;
    staging->half = 1 - staging->half;
    staging->used = 0;
}

/* Pinned bytes that no queued transfer uses: *bytes of them, which it may lower. */
static char *stage(gpu *g, size_t *bytes)
{
    gpu_staging *staging = &g->staging;
    if (!staging->memory.bytes) {
        staging->memory.bytes = 2 * STAGING_HALF;
        g->route.backend->alloc_pinned(g, &staging->memory, &g->error);
    }
    if (*bytes > STAGING_HALF)
        *bytes = STAGING_HALF;
    if (gpu_is_sound(g) && *bytes > STAGING_HALF - staging->used)
        switch_halves(g);
    if (!gpu_is_sound(g))
        return NULL;
    char *start = (char *)staging->memory.host + staging->half * STAGING_HALF + staging->used;
    staging->used += (*bytes + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    return start;
}

static void write_staged(gpu *g, gpu_buffer *to, size_t offset, const char *data, size_t bytes)
{
    for (size_t done = 0, step = 0; done < bytes; done += step) {
        step = bytes - done;
        char *staged = stage(g, &step);
        if (!staged)
            return;
        memcpy(staged, data + done, step);
        if (g->route.backend->upload(g, &to->memory, offset + done, staged, step, &g->error))
            gpu_count_launches(g, 1);
    }
}

static void read_staged(gpu *g, const gpu_buffer *from, size_t offset, char *data, size_t bytes)
{
    for (size_t done = 0, step = 0; done < bytes; done += step) {
        step = bytes - done;
        char *staged = stage(g, &step);
        if (!staged)
            return;
        g->route.backend->download(g, staged, &from->memory, offset + done, step, &g->error);
        gpu_drain(g);
        if (gpu_is_sound(g))
            memcpy(data + done, staged, step);
    }
}

void gpu_write(gpu *g, gpu_buffer *to, size_t offset, const void *data, size_t bytes)
{
    if (!check_range(g, to, offset, bytes))
        return;
    if (g->route.shares_memory)
        copy_mapped(g, to, offset, NULL, data, bytes);
    else
        write_staged(g, to, offset, data, bytes);
}

bool gpu_read(gpu *g, const gpu_buffer *from, size_t offset, void *data, size_t bytes,
              tyto_error *err)
{
    if (!check_range(g, from, offset, bytes))
        return gpu_wait(g, err);
    if (g->route.shares_memory)
        copy_mapped(g, from, offset, data, NULL, bytes);
    else
        read_staged(g, from, offset, data, bytes);
    return gpu_report(g, err);
}

static bool check_tiles(const gpu *g, const gpu_tiles *tiles, tyto_error *err)
{
    if (!g->route.caps.bulk_copy)
        return fail(err, TYTO_NO_DEVICE, "%s has no bulk copies.", g->route.caps.name);
    uint64_t room = tiles->buffer->memory.bytes / 8;
    bool ok = tiles->size[0] % 2 == 0 && tiles->box[0] % 2 == 0;
    for (int i = 0; ok && i < 3; i++) {
        ok = tiles->size[i] && tiles->size[i] <= room && tiles->box[i] && tiles->box[i] <= 256;
        room = ok ? room / tiles->size[i] : 0;
    }
    return ok || fail(err, TYTO_DEVICE_FAULT,
                      "Tiles must fit their buffer, have even rows, and have sides of 1 to 256.");
}

gpu_buffer *gpu_tiles_new(gpu *g, const gpu_tiles *tiles, tyto_error *err)
{
    gpu_tile_map map;
    if (!check_tiles(g, tiles, err) || !g->route.backend->map_tiles(g, tiles, &map, err))
        return NULL;
    gpu_buffer *buffer = gpu_alloc(g, sizeof map, err);
    if (buffer)
        gpu_write(g, buffer, 0, &map, sizeof map);
    return buffer;
}

/* Pinning is slow and stalls the device, so finished downloads are kept for reuse. */
static gpu_download *take_idle_download(gpu *g, size_t bytes)
{
    gpu_download *best = NULL;
    os_mutex_lock(g->downloads_mutex);
    for (gpu_download *idle = g->idle_downloads; idle; idle = idle->next) {
        if (idle->memory.bytes >= bytes && (!best || idle->memory.bytes < best->memory.bytes))
            best = idle;
    }
    if (best)
        UNLINK(gpu_download, g->idle_downloads, best);
    os_mutex_unlock(g->downloads_mutex);
    return best;
}

static void free_download(gpu *g, gpu_download *download)
{
    gpu_drop_fence(g, &download->arrived);
    g->route.backend->release(g, &download->memory);
    free(download);
}

static void free_idle_downloads(gpu *g)
{
    gpu_download *download = take_idle_download(g, 0);
    if (download)
        gpu_drain(g); /* one that was ended without a wait may still be arriving */
    for (; download; download = take_idle_download(g, 0))
        free_download(g, download);
}

static gpu_download *new_download(gpu *g, size_t bytes, tyto_error *err)
{
    free_idle_downloads(g); /* all too small, and they would pile up as sizes grow */
    gpu_download *download = allocate(sizeof *download, err);
    if (!download)
        return NULL;
    download->owner = g;
    download->memory.bytes = bytes ? bytes : 1;
    if (g->route.backend->alloc_pinned(g, &download->memory, err))
        return download;
    free_download(g, download);
    return NULL;
}

gpu_download *gpu_download_begin(gpu *g, const gpu_buffer *from, size_t bytes, tyto_error *err)
{
    const gpu_backend *backend = g->route.backend;
    bool has_bytes = check_range(g, from, 0, bytes);
    if (!gpu_report(g, err))
        return NULL;
    gpu_download *download = take_idle_download(g, bytes);
    if (!download)
        download = new_download(g, bytes, err);
    if (!download)
        return NULL;
    if (has_bytes)
        backend->download(g, download->memory.host, &from->memory, 0, bytes, &g->error);
    gpu_drop_fence(g, &download->arrived);
    download->arrived = backend->fence(g, &g->error);
    if (gpu_report(g, err))
        return download;
    gpu_download_end(download);
    return NULL;
}

const void *gpu_download_wait(gpu_download *download, tyto_error *err)
{
    gpu *g = download->owner;
    return g->route.backend->await(g, download->arrived, 0.001, err) ? download->memory.host : NULL;
}

void gpu_download_end(gpu_download *download)
{
    if (!download)
        return;
    gpu *g = download->owner;
    os_mutex_lock(g->downloads_mutex);
    download->next = g->idle_downloads;
    g->idle_downloads = download;
    os_mutex_unlock(g->downloads_mutex);
}

void gpu_release_transfers(gpu *g)
{
    free_idle_downloads(g);
    gpu_drop_fence(g, &g->staging.other_half_sent);
    g->route.backend->release(g, &g->staging.memory);
}
