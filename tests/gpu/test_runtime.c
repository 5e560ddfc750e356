/* The runtime on a real device: the default one, or the one that TYTO_TEST_DEVICE names. */
#include "base/file.h"
#include "base/os.h"
#include "gpu/backend.h"
#include "gpu/checks.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

static tyto_error err;

static gpu *open_limited(const char *limits)
{
    err = (tyto_error){0};
    test_set_variable("TYTO_LIMIT", limits);
    gpu *g = gpu_open(getenv("TYTO_TEST_DEVICE"), &(gpu_needs){.job = "the test"}, &err);
    if (!g && err.kind == TYTO_NO_DEVICE) {
        print_message("%s\n", err.message);
        skip();
    }
    assert_ok(g, &err);
    return g;
}

static void run_on(gpu *g, gpu_kernel *kernel, gpu_buffer *buffer)
{
    gpu_run(g, kernel,
            &(gpu_launch){.blocks = BLOCKS, .args = &GPU_BUFFER(buffer), .arg_count = 1});
}

static void transfers_match_a_model(void **state)
{
    (void)state;
    const char *limits[] = {NULL, "mapped=0"};
    for (size_t i = 0; i < 2; i++) {
        gpu *g = open_limited(limits[i]);
        check_transfers(g);
        gpu_close(g);
    }
}

static void kernels_compile_together_and_run(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    gpu_source sources[] = {sample_source("reverse"), sample_source("dialect")};
    gpu_kernel *kernels[2];
    assert_ok(gpu_compile(g, sources, 2, kernels, &err), &err);
    uint32_t in[WORDS];
    uint32_t out[WORDS];
    test_random_bytes(in, sizeof in);
    gpu_buffer *buffer = must_alloc(g, sizeof in);
    gpu_write(g, buffer, 0, in, sizeof in);
    run_on(g, kernels[0], buffer);
    assert_ok(gpu_read(g, buffer, 0, out, sizeof out, &err), &err);
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(out[i], in[i ^ (THREADS - 1)]);

    gpu_zero(g, buffer);
    run_on(g, kernels[1], buffer);
    assert_ok(gpu_read(g, buffer, 0, out, sizeof out, &err), &err);
    uint32_t fp64 = gpu_capabilities(g)->fp64;
    uint32_t expected[] = {WORDS, WORDS - 1, BLOCKS, 3, 5, 0x40000000, fp64, fp64 << 30};
    assert_memory_equal(out, expected, sizeof expected);
    gpu_close(g);
}

static void a_block_may_have_all_the_shared_memory(void **state)
{
    (void)state;
    gpu *g = open_limited("shared=262144");
    gpu_source source = sample_source("reverse");
    source.shared = gpu_capabilities(g)->shared_per_block;
    gpu_buffer *buffer = must_alloc(g, WORDS * 4);
    uint32_t word = 77;
    gpu_write(g, buffer, 0, &word, 4);
    run_on(g, must_compile(g, source), buffer);
    word = 0;
    assert_ok(gpu_read(g, buffer, (THREADS - 1) * 4, &word, 4, &err), &err);
    assert_int_equal(word, 77);
    gpu_close(g);
}

static void long_queues_and_sequences_keep_their_order(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    check_order(g, must_compile(g, sample_source("scale")));
    gpu_close(g);
}

static void resident_blocks_all_run_at_once(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    bool resident = gpu_capabilities(g)->resident;
    gpu_kernel *kernel = must_compile(g, sample_source(resident ? "meet" : "dialect"));
    gpu_buffer *buffer = must_alloc(g, WORDS * 4);
    uint32_t most = gpu_resident_blocks(g, kernel);
    gpu_launch launch = {most, true, &GPU_BUFFER(buffer), 1};
    assert_int_equal(most > 0, resident);
    if (resident) {
        uint32_t arrived = 0;
        gpu_run(g, kernel, &launch);
        assert_ok(gpu_read(g, buffer, 0, &arrived, 4, &err), &err);
        assert_int_equal(arrived, most);
    }
    launch.blocks++;
    gpu_run(g, kernel, &launch);
    assert_false(gpu_wait(g, &err));
    assert_contains(err.message, "resident blocks");
    gpu_close(g);
}

typedef struct waiter {
    gpu_download *download;
    uint32_t last_word;
} waiter;

static void wait_for_download(void *argument)
{
    waiter *w = argument;
    const uint32_t *words = gpu_download_wait(w->download, &(tyto_error){0});
    w->last_word = words ? words[WORDS - 1] : UINT32_MAX;
    gpu_download_end(w->download);
}

static void downloads_are_snapshots_for_any_thread(void **state)
{
    (void)state;
    enum { COUNT = 20 };
    gpu *g = open_limited(NULL);
    gpu_kernel *kernel = must_compile(g, sample_source("scale"));
    gpu_buffer *buffer = must_alloc(g, WORDS * 4);
    gpu_download_end(gpu_download_begin(g, buffer, 8, &err)); /* too small to be reused */
    waiter waiters[COUNT];
    os_thread *threads[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        waiters[i].download = gpu_download_begin(g, buffer, WORDS * 4, &err);
        assert_ok(waiters[i].download, &err);
        run_scale(g, kernel, buffer, 1, 1);
        threads[i] = os_thread_start(wait_for_download, &waiters[i], &err);
    }
    for (size_t i = 0; i < COUNT; i++) {
        os_thread_join(threads[i]);
        assert_int_equal(waiters[i].last_word, i);
    }
    gpu_close(g);
}

static void count_on_own_gpu(void *argument)
{
    uint32_t *value = argument;
    tyto_error own = {0};
    gpu_source source = sample_source("scale");
    gpu_kernel *kernel = NULL;
    gpu *g = gpu_open(getenv("TYTO_TEST_DEVICE"), NULL, &own);
    gpu_buffer *buffer = g ? gpu_alloc(g, WORDS * 4, &own) : NULL;
    if (buffer && gpu_compile(g, &source, 1, &kernel, &own)) {
        for (int i = 0; i < 100; i++)
            run_scale(g, kernel, buffer, 1, *value);
        gpu_read(g, buffer, 0, value, 4, &own);
    }
    gpu_close(g);
}

static void threads_share_a_device(void **state)
{
    (void)state;
    gpu_close(open_limited(NULL));
    uint32_t values[] = {1, 2, 3};
    os_thread *threads[3];
    for (size_t i = 0; i < 3; i++)
        threads[i] = os_thread_start(count_on_own_gpu, &values[i], &err);
    for (size_t i = 0; i < 3; i++) {
        os_thread_join(threads[i]);
        assert_int_equal(values[i], 100 * (i + 1));
    }
}

static void the_first_failure_is_kept(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    gpu_buffer *buffer = must_alloc(g, 16);
    char bytes[32] = {0};
    gpu_write(g, buffer, 8, bytes, 9);
    gpu_write(g, buffer, SIZE_MAX, bytes, 2);
    assert_false(gpu_read(g, buffer, 0, bytes, 4, &err));
    assert_contains(err.message, "9 bytes at 8");
    assert_false(gpu_pace(g, &(tyto_error){0}));
    gpu_close(g);
}

static void a_failed_compile_names_the_line_and_leaves_nothing(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    gpu_source sources[] = {sample_source("scale"), sample_source("broken")};
    sources[1].defines = "\n\nKERNEL void broken(GLOBAL u32 *out) { *out = no_such_name; }";
    gpu_kernel *kernels[2];
    assert_false(gpu_compile(g, sources, 2, kernels, &err));
    assert_contains(err.message, "no_such_name");
    assert_true(strstr(err.message, "defines:3") || strstr(err.message, "defines(3)"));
    assert_null(kernels[0]);
    assert_ok(gpu_wait(g, &(tyto_error){0}), &err);
    gpu_close(g);
}

static void limits_reach_buffers_and_kernels(void **state)
{
    (void)state;
    gpu *g = open_limited("fp64=0,memory=100000,shared=1024,threads=64");
    gpu_buffer *buffer = must_alloc(g, 60000);
    assert_null(gpu_alloc(g, 60000, &err));
    assert_int_equal(err.kind, TYTO_NO_MEMORY);
    gpu_free(g, buffer);
    err = (tyto_error){0};
    buffer = must_alloc(g, 60000);
    run_on(g, must_compile(g, sample_source("dialect")), buffer);
    uint32_t has_fp64 = 1;
    assert_ok(gpu_read(g, buffer, 6 * 4, &has_fp64, 4, &err), &err);
    assert_int_equal(has_fp64, 0);

    gpu_source source = sample_source("reverse");
    gpu_kernel *kernel = NULL;
    source.shared++;
    assert_false(gpu_compile(g, &source, 1, &kernel, &err));
    assert_contains(err.message, "1025 bytes of shared memory");
    gpu_close(g);
}

/* Runs `scale` as a GPU would, and returns how many entries the cache then has. */
static size_t run_through_cache(const char *folder)
{
    gpu *g = open_limited(NULL);
    g->route.caps.is_cpu = false;
    gpu_buffer *buffer = must_alloc(g, WORDS * 4);
    run_scale(g, must_compile(g, sample_source("scale")), buffer, 1, 9);
    assert_all_words(g, buffer, 9);
    gpu_close(g);
    os_names list;
    assert_ok(os_list_folder(folder, &list, &err), &err);
    size_t count = list.count;
    os_names_free(&list);
    return count;
}

static void cached_kernels_run_and_damaged_ones_are_made_again(void **state)
{
    (void)state;
    const char *folder = test_folder();
    test_set_variable("TYTO_CACHE_DIR", folder);
    assert_int_equal(run_through_cache(folder), 1);
    os_names list;
    assert_ok(os_list_folder(folder, &list, &err), &err);
    const char *entry = test_path(folder, list.names[0]);
    os_names_free(&list);

    /* A store would replace the file, and part it from this second name. */
    const char *twin = test_path(test_folder(), "twin");
    assert_true(os_hard_link(entry, twin));
    assert_int_equal(run_through_cache(folder), 1);
    assert_ok(file_append(twin, "damage", 7, &err), &err);
    size_t size = 0;
    const char *bytes = test_read(entry, &size);
    assert_string_equal(bytes + size - 7, "damage");

    assert_int_equal(run_through_cache(folder), 1);
    bytes = test_read(entry, &size);
    assert_memory_not_equal(bytes + size - 7, "damage", 7);
}

static void a_new_buffer_is_not_mistaken_for_a_freed_one(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    gpu_kernel *kernel = must_compile(g, sample_source("scale"));
    for (int i = 0; i < 5; i++) {
        gpu_buffer *buffer = must_alloc(g, WORDS * 4);
        run_scale(g, kernel, buffer, 1, 9);
        assert_all_words(g, buffer, 9);
        gpu_free(g, buffer);
    }
    gpu_close(g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfers_match_a_model),
        cmocka_unit_test(kernels_compile_together_and_run),
        cmocka_unit_test(a_block_may_have_all_the_shared_memory),
        cmocka_unit_test(long_queues_and_sequences_keep_their_order),
        cmocka_unit_test(resident_blocks_all_run_at_once),
        cmocka_unit_test(downloads_are_snapshots_for_any_thread),
        cmocka_unit_test(threads_share_a_device),
        cmocka_unit_test(the_first_failure_is_kept),
        cmocka_unit_test(a_failed_compile_names_the_line_and_leaves_nothing),
        cmocka_unit_test(limits_reach_buffers_and_kernels),
        cmocka_unit_test(a_new_buffer_is_not_mistaken_for_a_freed_one),
        cmocka_unit_test(cached_kernels_run_and_damaged_ones_are_made_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
