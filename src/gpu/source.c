#include "gpu/source.h"

#include "base/text.h"
#include "gpu/kernel_files.h"

#include <inttypes.h>
#include <string.h>

static bool append_file(text *t, const char *path, tyto_error *err)
{
    for (const kernel_file *file = kernel_files; file->path; file++) {
        if (strcmp(file->path, path) == 0) {
            text_printf(t, "#line 1 \"%s\"\n%s\n", path, file->text);
            return true;
        }
    }
    return fail(err, TYTO_DEVICE_FAULT, "The kernel file %s is not part of this build.", path);
}

static bool check_fit(const gpu_source *source, const gpu_caps *caps, tyto_error *err)
{
    if (source->threads > 0 && source->threads <= caps->max_threads &&
        source->shared <= caps->shared_per_block)
        return true;
    return fail(err, TYTO_NO_DEVICE,
                "Kernel %s needs %" PRIu32 " threads and %" PRIu32
                " bytes of shared memory in a block, but %s allows %" PRIu32 " and %" PRIu32
                "; use another device.",
                source->entry, source->threads, source->shared, caps->name, caps->max_threads,
                caps->shared_per_block);
}

char *source_assemble(const gpu_source *source, const gpu_caps *caps, tyto_error *err)
{
    text t = {0};
    text_printf(&t,
                "#define BLOCK_THREADS %" PRIu32 "\n#define SHARED_BYTES %" PRIu32
                "\n#define BLOCKS_PER_UNIT %" PRIu32 "\n",
                source->threads, source->shared,
                source->blocks_per_unit ? source->blocks_per_unit : 1);
    text_printf(&t,
                "#define HAS_FP64 %d\n#define HAS_RESIDENT %d\n#define HAS_BULK_COPY %d\n"
                "#define HAS_PTX %d\n#define IS_CPU %d\n",
                caps->fp64, caps->resident, caps->bulk_copy, caps->ptx, caps->is_cpu);
    bool ok = check_fit(source, caps, err) && append_file(&t, "gpu/prelude.cl", err);
    if (source->defines)
        text_printf(&t, "#line 1 \"defines\"\n%s\n", source->defines);
    for (const char *const *path = source->files; ok && path && *path; path++)
        ok = append_file(&t, *path, err);
    if (ok)
        return text_finish(&t, err);
    text_free(&t);
    return NULL;
}

bool source_fail_compile(const gpu_source *source, const char *compiler, const char *log,
                         tyto_error *err)
{
    /* A message has room for only a few lines, and warnings may come first. */
    const char *start = strstr(log, "error");
    while (start && start > log && start[-1] != '\n')
        start--;
    return fail(err, TYTO_DEVICE_FAULT, "Kernel %s does not compile with %s:\n%s", source->entry,
                compiler, start ? start : log);
}
