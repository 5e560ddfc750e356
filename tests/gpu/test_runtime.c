/* The runtime on a real device: the default one, or the one that TYTO_TEST_DEVICE names. */
#include "base/os.h"
#include "gpu/gpu.h"
#include "support/support.h"

#include <stdlib.h>
#include <string.h>

enum { THREADS = 64, BLOCKS = 5, WORDS = THREADS * BLOCKS, SHARED = 1024 };

static tyto_error err;
static const char *kernel_text;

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

static gpu_source source_of(const char *entry)
{
    return (gpu_source){
        .entry = entry, .defines = kernel_text, .threads = THREADS, .shared = SHARED};
}

static gpu_kernel *compile(gpu *g, gpu_source source)
{
    gpu_kernel *kernel = NULL;
    assert_ok(gpu_compile(g, &source, 1, &kernel, &err), &err);
    return kernel;
}

static gpu_buffer *alloc(gpu *g, size_t bytes)
{
    gpu_buffer *buffer = gpu_alloc(g, bytes, &err);
    assert_ok(buffer, &err);
    return buffer;
}

static void run_on(gpu *g, gpu_kernel *kernel, gpu_buffer *buffer)
{
    gpu_run(g, kernel,
            &(gpu_launch){.blocks = BLOCKS, .args = &GPU_BUFFER(buffer), .arg_count = 1});
}

/* Each word becomes word * factor + addend. */
static void scale(gpu *g, gpu_kernel *kernel, gpu_buffer *buffer, uint32_t factor, uint32_t addend)
{
    uint64_t wide = (uint64_t)addend << 32;
    gpu_arg args[] = {GPU_BUFFER(buffer), GPU_BUFFER(NULL), GPU_VALUE(factor), GPU_VALUE(wide)};
    gpu_run(g, kernel, &(gpu_launch){.blocks = BLOCKS, .args = args, .arg_count = 4});
}

static void assert_all_words(gpu *g, const gpu_buffer *buffer, uint32_t expected)
{
    uint32_t words[WORDS];
    assert_ok(gpu_read(g, buffer, 0, words, sizeof words, &err), &err);
    for (size_t i = 0; i < WORDS; i++)
        assert_int_equal(words[i], expected);
}

/* Random transfers, some longer than the staging memory, against the same on the host. */
static void check_transfers(const char *limits)
{
    enum { SIZE = (9 << 20) + 3 };
    gpu *g = open_limited(limits);
    gpu_buffer *buffers[2] = {alloc(g, SIZE), alloc(g, SIZE)};
    char *models[2] = {test_keep(calloc(1, SIZE)), test_keep(calloc(1, SIZE))};
    char *noise = test_keep(malloc(SIZE));
    char *scratch = test_keep(malloc(SIZE));
    test_random_bytes(noise, SIZE);
    for (int step = 0; step < 200; step++) {
        size_t which = test_random_below(2);
        size_t bytes = test_random_below(step % 4 ? 5000 : SIZE + 1);
        size_t offset = test_random_below(SIZE - bytes + 1);
        uint64_t action = test_random_below(16);
        if (action == 0) {
            gpu_zero(g, buffers[which]);
            memset(models[which], 0, SIZE);
        } else if (action < 3) {
            gpu_copy(g, buffers[which], buffers[1 - which], bytes);
            memcpy(models[which], models[1 - which], bytes);
        } else if (action < 13) {
            memcpy(scratch, noise + test_random_below(SIZE - bytes + 1), bytes);
            memcpy(models[which] + offset, scratch, bytes);
            gpu_write(g, buffers[which], offset, scratch, bytes);
            memset(scratch, 0xee, bytes);
        } else {
            assert_ok(gpu_read(g, buffers[which], offset, scratch, bytes, &err), &err);
            assert_true(memcmp(scratch, models[which] + offset, bytes) == 0);
        }
    }
    for (size_t which = 0; which < 2; which++) {
        assert_ok(gpu_read(g, buffers[which], 0, scratch, SIZE, &err), &err);
        assert_true(memcmp(scratch, models[which], SIZE) == 0);
    }
    gpu_close(g);
}

static void transfers_match_a_model(void **state)
{
    (void)state;
    check_transfers(NULL);
    check_transfers("mapped=0");
}

static void kernels_compile_together_and_run(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    gpu_source sources[] = {source_of("reverse"), source_of("dialect")};
    gpu_kernel *kernels[2];
    assert_ok(gpu_compile(g, sources, 2, kernels, &err), &err);
    uint32_t in[WORDS];
    uint32_t out[WORDS];
    test_random_bytes(in, sizeof in);
    gpu_buffer *buffer = alloc(g, sizeof in);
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
    gpu_source source = source_of("reverse");
    source.shared = gpu_capabilities(g)->shared_per_block;
    gpu_buffer *buffer = alloc(g, WORDS * 4);
    uint32_t word = 77;
    gpu_write(g, buffer, 0, &word, 4);
    run_on(g, compile(g, source), buffer);
    word = 0;
    assert_ok(gpu_read(g, buffer, (THREADS - 1) * 4, &word, 4, &err), &err);
    assert_int_equal(word, 77);
    gpu_close(g);
}

static void long_queues_and_sequences_keep_their_order(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    gpu_kernel *kernel = compile(g, source_of("scale"));
    gpu_buffer *buffer = alloc(g, WORDS * 4);
    gpu_record_begin(g);
    scale(g, kernel, buffer, 3, 1);
    scale(g, kernel, buffer, 5, 2);
    gpu_sequence *sequence = gpu_record_end(g, &err);
    assert_ok(sequence, &err);
    assert_all_words(g, buffer, 0);
    uint32_t expected = 0;
    for (uint32_t i = 0; i < 700; i++) {
        scale(g, kernel, buffer, 7, i);
        gpu_replay(g, sequence);
        expected = ((expected * 7 + i) * 3 + 1) * 5 + 2;
        if (i % 300 == 0)
            assert_ok(gpu_pace(g, &err), &err);
    }
    assert_all_words(g, buffer, expected);
    gpu_sequence_free(g, sequence);
    gpu_close(g);
}

static void resident_blocks_all_run_at_once(void **state)
{
    (void)state;
    gpu *g = open_limited(NULL);
    bool resident = gpu_capabilities(g)->resident;
    gpu_kernel *kernel = compile(g, source_of(resident ? "meet" : "dialect"));
    gpu_buffer *buffer = alloc(g, WORDS * 4);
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
    gpu_kernel *kernel = compile(g, source_of("scale"));
    gpu_buffer *buffer = alloc(g, WORDS * 4);
    gpu_download_end(gpu_download_begin(g, buffer, 8, &err)); /* too small to be reused */
    waiter waiters[COUNT];
    os_thread *threads[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        waiters[i].download = gpu_download_begin(g, buffer, WORDS * 4, &err);
        assert_ok(waiters[i].download, &err);
        scale(g, kernel, buffer, 1, 1);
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
    gpu_source source = source_of("scale");
    gpu_kernel *kernel = NULL;
    gpu *g = gpu_open(getenv("TYTO_TEST_DEVICE"), NULL, &own);
    gpu_buffer *buffer = g ? gpu_alloc(g, WORDS * 4, &own) : NULL;
    if (buffer && gpu_compile(g, &source, 1, &kernel, &own)) {
        for (int i = 0; i < 100; i++)
            scale(g, kernel, buffer, 1, *value);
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
    gpu_buffer *buffer = alloc(g, 16);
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
    gpu_source sources[] = {source_of("scale"), source_of("broken")};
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
    gpu_buffer *buffer = alloc(g, 60000);
    assert_null(gpu_alloc(g, 60000, &err));
    assert_int_equal(err.kind, TYTO_NO_MEMORY);
    gpu_free(g, buffer);
    err = (tyto_error){0};
    buffer = alloc(g, 60000);
    run_on(g, compile(g, source_of("dialect")), buffer);
    uint32_t has_fp64 = 1;
    assert_ok(gpu_read(g, buffer, 6 * 4, &has_fp64, 4, &err), &err);
    assert_int_equal(has_fp64, 0);

    gpu_source source = source_of("reverse");
    gpu_kernel *kernel = NULL;
    source.shared++;
    assert_false(gpu_compile(g, &source, 1, &kernel, &err));
    assert_contains(err.message, "1025 bytes of shared memory");
    gpu_close(g);
}

int main(void)
{
    /* From the working folder, so that the test can be copied to a machine with a GPU. */
    kernel_text = test_read("tests/gpu/kernels.cl", NULL);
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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
