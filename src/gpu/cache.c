/* An entry is the file <key in hex>.kernel: the SHA-256 of the key and the binary, then the binary.
 * That checksum is why entries need no sync, and why a torn or misnamed one is harmless. */
#include "gpu/cache.h"

#include "base/file.h"
#include "base/os.h"

#include <inttypes.h>
#include <nettle/base16.h>
#include <nettle/sha2.h>
#include <stdlib.h>
#include <string.h>

#define SUFFIX ".kernel"
enum { DIGEST = SHA256_DIGEST_SIZE, NAME_DIGITS = 2 * DIGEST, LARGEST_ENTRY = 64 << 20 };

cache_key cache_make_key(const char *const *parts)
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    for (; *parts; parts++)
        sha256_update(&hash, strlen(*parts) + 1, (const uint8_t *)*parts);
    cache_key key;
    sha256_digest(&hash, DIGEST, key.digest);
    return key;
}

char *cache_folder(void)
{
    tyto_error ignored = {0};
    const char *chosen = getenv("TYTO_CACHE_DIR");
    if (chosen && *chosen)
        return text_format(&ignored, "%s", chosen);
    char *base = os_cache_folder();
    char *folder = base ? path_join(base, "tyto", &ignored) : NULL;
    free(base);
    return folder;
}

static char *entry_path(const char *folder, const cache_key *key)
{
    char name[NAME_DIGITS + sizeof SUFFIX];
    base16_encode_update(name, DIGEST, key->digest);
    memcpy(name + NAME_DIGITS, SUFFIX, sizeof SUFFIX);
    return folder ? path_join(folder, name, &(tyto_error){0}) : NULL;
}

static void checksum(const cache_key *key, const char *binary, size_t size, uint8_t sum[DIGEST])
{
    struct sha256_ctx hash;
    sha256_init(&hash);
    sha256_update(&hash, DIGEST, key->digest);
    sha256_update(&hash, size, (const uint8_t *)binary);
    sha256_digest(&hash, DIGEST, sum);
}

bool cache_load(const char *folder, const cache_key *key, text *binary)
{
    size_t size = 0;
    char *path = entry_path(folder, key);
    char *entry = path ? file_read(path, LARGEST_ENTRY, &size, &(tyto_error){0}) : NULL;
    bool hit = entry && size > DIGEST;
    if (hit) {
        uint8_t sum[DIGEST];
        checksum(key, entry + DIGEST, size - DIGEST, sum);
        hit = memcmp(sum, entry, DIGEST) == 0;
    }
    if (hit) {
        text_append(binary, entry + DIGEST, size - DIGEST);
        os_touch(path);
    }
    free(entry);
    free(path);
    return hit && !binary->failed;
}

static bool write_entry(const char *path, const cache_key *key, const text *binary)
{
    uint8_t sum[DIGEST];
    checksum(key, binary->data, binary->length, sum);
    FILE *file = os_create_new(path, &(tyto_error){0});
    if (!file)
        return false;
    bool ok = fwrite(sum, DIGEST, 1, file) == 1 && fwrite(binary->data, binary->length, 1, file);
    return fclose(file) == 0 && ok;
}

void cache_store(const char *folder, const cache_key *key, const text *binary)
{
    tyto_error ignored = {0};
    uint64_t tag = 0;
    char *path = entry_path(folder, key);
    char *draft = NULL;
    if (path && os_make_folders(folder, &ignored) && os_random(&tag, sizeof tag, &ignored))
        draft = text_format(&ignored, "%s.%" PRIx64, path, tag);
    if (draft && !(write_entry(draft, key, binary) && os_replace(draft, path, &ignored)))
        os_remove(draft);
    free(draft);
    free(path);
}

typedef struct entry {
    char *path;
    os_file_info info;
} entry;

static int newest_first(const void *a, const void *b)
{
    double first = ((const entry *)a)->info.modified;
    double second = ((const entry *)b)->info.modified;
    return (first < second) - (first > second);
}

/* An entry or an abandoned draft. The folder is the user's choice, and may hold other things. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == NAME_DIGITS &&
           text_starts_with(name + NAME_DIGITS, SUFFIX);
}

void cache_trim(const char *folder, uint64_t limit)
{
    tyto_error ignored = {0};
    os_names list;
    if (!folder || !os_list_folder(folder, &list, &ignored))
        return;
    entry *entries = calloc(list.count + 1, sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; entries && i < list.count; i++) {
        char *path = is_ours(list.names[i]) ? path_join(folder, list.names[i], &ignored) : NULL;
        if (path && os_stat(path, &entries[count].info))
            entries[count++].path = path;
        else
            free(path);
    }
    if (count)
        qsort(entries, count, sizeof *entries, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += entries[i].info.size;
        if (total > limit)
            os_remove(entries[i].path);
        free(entries[i].path);
    }
    free(entries);
    os_names_free(&list);
}
