/* The CUDA backend behind its table, with the real NVRTC and a fake driver. The fake is linked in
 * under the driver's name, so it is what the backend finds, with or without a GPU. */
#include "fake.h"

#include "backends/cuda/compiler.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern const struct backend cuda_backend;

#define OK(call) cr_assert_eq(call, WEFT_OK, "%s", error_message())
#define FAILS(call, status, words)                                        \
    do {                                                                  \
        cr_assert_eq(call, status);                                       \
        cr_assert(strstr(error_message(), words), "%s", error_message()); \
    } while (0)

static const struct backend *const cuda = &cuda_backend;
static const struct plan plan = {.name = "k",
                                 .entry = "entry",
                                 .buffer_count = 2,
                                 .uses_log = true,
                                 .argument_bytes = 8,
                                 .group_size = {32, 4, 2}};
static const char source[] =
    "extern \"C\" __global__ void entry(float *a, float *b, int *log, long n)"
    "{ a[n] = a[0] / a[1] + a[2] * a[3]; }";

/* Each test has a process of its own. */
static struct backend_device *device;
static struct backend_stream *stream;
static struct device_info info;

static void need_nvrtc(void)
{
    struct nvrtc nvrtc;
    if (nvrtc_open(13, 90, &nvrtc))
        cr_skip_test("%s", error_message());
}

static void open_device(void)
{
    need_nvrtc();
    OK(cuda->open(0, &device, &info));
    OK(cuda->stream_new(device, &stream));
}

static void close_device(void)
{
    cuda->stream_free(stream);
    cuda->close(device);
    cr_assert_eq(fake.strays, 0);
    cr_assert_eq(fake.early_frees, 0);
    cr_assert_eq(fake.objects, 0);
    cr_assert_eq(fake.retains, 0);
}

static weft_device *open_fake(void)
{
    need_nvrtc();
    weft_device *gpu = weft_open("cuda");
    cr_assert(gpu, "%s", error_message());
    return gpu;
}

static void close_fake(weft_device *gpu)
{
    weft_close(gpu);
    cr_assert(fake.strays == 0 && fake.objects == 0 && fake.retains == 0);
}

static struct backend_program *load_kernel(void)
{
    struct binary binary;
    struct backend_program *program;
    OK(cuda->build(device, &plan, source, &binary));
    OK(cuda->load(device, &plan, NULL, &binary, &program));
    free(binary.bytes);
    return program;
}

Test(cuda_driver, moves_data_and_keeps_the_callers_context)
{
    CUcontext callers = (CUcontext)&info, current;
    cuCtxPushCurrent(callers);
    open_device();
    cr_assert_eq(info.compute_units, FAKE_MULTIPROCESSORS);
    cr_assert_str_eq(info.features, "sm_90");
    cr_assert_str_eq(info.driver, "CUDA 13.0");
    cr_assert_eq(info.max_buffer_bytes, FAKE_MEMORY_BYTES);
    struct backend_memory *memory;
    OK(cuda->allocate(device, 16, false, &memory));
    OK(cuda->fill(stream, (struct address){memory, 0}, 0, 4, 4));
    OK(cuda->fill(stream, (struct address){memory, 0}, 0x04030201, 4, 1));
    OK(cuda->fill(stream, (struct address){memory, 4}, 0x0605, 2, 2));
    OK(cuda->fill(stream, (struct address){memory, 8}, 7, 1, 1));
    OK(cuda->write(stream, (struct address){memory, 9}, (char[]){8, 9}, 2));
    OK(cuda->copy(stream, (struct address){memory, 12}, (struct address){memory, 1}, 2));
    char bytes[15];
    OK(cuda->read(stream, bytes, (struct address){memory, 1}, sizeof bytes));
    static const char expected[] = {2, 3, 4, 5, 6, 5, 6, 7, 8, 9, 0, 2, 3, 0, 0};
    cr_assert_arr_eq(bytes, expected, sizeof bytes);
    cuda->release(device, memory);
    cuda->unload(device, load_kernel());
    close_device();
    cuCtxGetCurrent(&current);
    cr_assert_eq(current, callers);
}

static void *launch(void *program)
{
    struct backend_memory *memory;
    if (cuda->allocate(device, 64, false, &memory))
        return NULL;
    struct address buffers[] = {{memory, 24}, {NULL, 0}, {memory, 0}};
    struct dispatch dispatch = {.groups = {5, 6, 7}, .arguments = {42}};
    weft_status status = cuda->launch(stream, program, &plan, buffers, &dispatch);
    cuda->release(device, memory);
    return status ? NULL : program;
}

Test(cuda_driver, launches_from_any_thread)
{
    open_device();
    struct backend_program *program = load_kernel();
    cr_assert_not(fake.image_is_ptx);
    pthread_t thread;
    void *result;
    cr_assert_eq(pthread_create(&thread, NULL, launch, program), 0);
    pthread_join(thread, &result);
    cr_assert_not_null(result);
    static const unsigned shape[] = {5, 6, 7, 32, 4, 2};
    cr_assert_arr_eq(fake.shape, shape, sizeof shape);
    cr_assert_eq(fake.parameters[0], fake.parameters[2] + 24);
    cr_assert_eq(fake.parameters[1], 0);
    cr_assert_eq(fake.parameters[3], 42);
    cuda->unload(device, program);
    close_device();
}

Test(cuda_driver, refuses_a_group_that_the_registers_cannot_hold)
{
    open_device();
    struct binary binary;
    struct backend_program *program;
    OK(cuda->build(device, &plan, source, &binary));
    fake.function_threads = 224;
    FAILS(cuda->load(device, &plan, NULL, &binary, &program), WEFT_ERROR_ARGUMENT,
          "'k' has groups of 256 work-items, but this device's limit for it is 224");
    free(binary.bytes);
    close_device();
}

Test(cuda_driver, asks_for_local_memory_past_48_kib)
{
    static const char grouped[] = "@kernel void k<int N>(int a[64], int b[64], int c[64]) "
                                  "@ndrange(64) @groupsize(64) @inbounds {"
                                  "    @localmem int kept[N];"
                                  "    long i = @index(local);"
                                  "    kept[a[i]] = b[i];"
                                  "    @synchronize();"
                                  "    c[i] = kept[i]; }";
    weft_device *gpu = open_fake();
    cr_assert_eq(weft_device_describe(gpu)->local_memory_bytes, FAKE_SHARED_BYTES);
    cr_assert_eq(weft_device_describe(gpu)->max_group_items, FAKE_BLOCK_THREADS);
    weft_module *module = weft_compile(gpu, "k.weft", grouped, NULL);
    weft_buffer *x = weft_buffer_new(gpu, WEFT_I32, WEFT_SHAPE(64), NULL);

    OK(weft_launch(weft_kernel_get(module, "k<48 * 256>"), x, x, x));
    cr_assert(fake.asked_shared_bytes == 0 && fake.shared_bytes == 0);
    OK(weft_launch(weft_kernel_get(module, "k<99 * 256>"), x, x, x));
    cr_assert(fake.asked_shared_bytes == 99 << 10 && fake.shared_bytes == 99 << 10);
    cr_assert_neq(weft_launch(weft_kernel_get(module, "k<100 * 256>"), x, x, x), WEFT_OK);
    cr_assert(strstr(error_message(), "102400") && strstr(error_message(), "101376"), "%s",
              error_message());

    weft_buffer_free(x);
    weft_module_free(module);
    close_fake(gpu);
}

Test(cuda_driver, recovers_from_running_out_of_memory)
{
    open_device();
    struct backend_memory *first, *second;
    OK(cuda->allocate(device, 128000, false, &first));
    OK(cuda->fill(stream, (struct address){first}, 0, 1, 128000));
    FAILS(cuda->allocate(device, 1000000, false, &second), WEFT_ERROR_MEMORY,
          "1000000 bytes were asked for, and Weft's buffers hold 128000 of its 1048576");
    cuda->release(device, first);
    cr_assert_eq(fake.used, 128000);
    OK(cuda->allocate(device, 1000000, false, &second));
    cuda->release(device, second);
    close_device();
}

Test(cuda_driver, a_recording_is_one_chain_in_a_graph)
{
    weft_device *gpu = open_fake();
    weft_buffer *x = weft_buffer_new(gpu, WEFT_I32, WEFT_SHAPE(4), NULL);
    weft_buffer *y = weft_buffer_new(gpu, WEFT_I32, WEFT_SHAPE(4), NULL);
    weft_module *module =
        weft_compile(gpu, "k.weft", "@kernel void k(int x[n]) @ndrange(n) { x[0] = 1; }", NULL);
    OK(weft_record_begin(gpu));
    OK(weft_fill(x, 7));
    OK(weft_launch(weft_kernel_get(module, "k"), x));
    OK(weft_copy(y, x));
    weft_recording *recording = weft_record_end(gpu);
    OK(weft_replay(recording));
    OK(weft_replay(recording));
    cr_assert(fake.chained_nodes == 3 && fake.graph_launches == 2 && fake.shape[0] == 0);
    weft_recording_free(recording);
    weft_module_free(module);
    weft_buffer_free(x);
    weft_buffer_free(y);
    close_fake(gpu);
}

Test(cuda_driver, streams_wait_for_each_other_only_over_a_conflict)
{
    weft_device *gpu = open_fake();
    weft_stream *own = weft_stream_current(gpu), *side = weft_stream_new(gpu);
    weft_buffer *all = weft_buffer_new(gpu, WEFT_I32, WEFT_SHAPE(3, 4), (int[12]){0});
    weft_buffer *a = weft_buffer_at(all, 0, 0), *b = weft_buffer_at(all, 0, 1);
    weft_buffer *c = weft_buffer_at(all, 0, 2);
    OK(weft_wait(gpu));
    OK(weft_copy(a, c));
    OK(weft_stream_use(side));
    OK(weft_copy(b, c));
    cr_assert_eq(fake.event_waits, 0, "two reads, and writes to different rows");
    OK(weft_copy(b, a));
    OK(weft_copy(b, a));
    cr_assert_eq(fake.event_waits, 1, "a read after a write, which need be followed only once");
    OK(weft_stream_use(own));
    OK(weft_fill(c, 1));
    cr_assert_eq(fake.event_waits, 2, "a write after a read");
    weft_event *filled = weft_event_new(gpu);
    OK(weft_stream_use(side));
    OK(weft_follow(gpu, filled));
    OK(weft_copy(b, c));
    cr_assert_eq(fake.event_waits, 3, "the user's event is enough");
    weft_event_free(filled);
    weft_stream_free(side);
    for (weft_buffer **buffer = (weft_buffer *[]){a, b, c, all, NULL}; *buffer; buffer++)
        weft_buffer_free(*buffer);
    close_fake(gpu);
}

Test(cuda_driver, a_wrong_pointer_or_stream_is_refused)
{
    weft_device *gpu = open_fake();
    int memory[4];
    FAILS(weft_buffer_wrap(gpu, WEFT_I32, WEFT_SHAPE(4), memory, NULL), NULL,
          "not a CUDA device's");
    fake.users_memory = (struct fake_allocation){(uintptr_t)memory, sizeof memory, 1};
    FAILS(weft_buffer_wrap(gpu, WEFT_I32, WEFT_SHAPE(4), memory, NULL), NULL, "is on cuda:1");
    fake.users_memory.device = 0;
    FAILS(weft_buffer_wrap(gpu, WEFT_I32, WEFT_SHAPE(4), memory + 1, NULL), NULL,
          "spans 16 bytes, but the memory given has 12");
    weft_buffer *wrapped = weft_buffer_wrap(gpu, WEFT_I32, WEFT_SHAPE(3), memory + 1, NULL);
    OK(weft_fill(wrapped, 5));
    cr_assert(memory[1] == 5 && memory[3] == 5);
    weft_buffer_free(wrapped);
    FAILS(weft_stream_wrap(gpu, CU_STREAM_PER_THREAD), NULL, "cudaStreamCreate");
    FAILS(weft_stream_wrap(gpu, memory), NULL, "primary context");
    weft_stream *legacy = weft_stream_wrap(gpu, NULL);
    cr_assert(legacy, "%s", error_message());
    OK(weft_stream_use(legacy));
    weft_event *event = weft_event_new(gpu);
    weft_stream_free(legacy);
    fake.null_stream_waits = 0;
    OK(weft_wait(gpu));
    weft_event_free(event);
    cr_assert_eq(fake.null_stream_waits, 0, "the user may have destroyed it");
    close_fake(gpu);
}

Test(cuda_driver, gives_ptx_to_a_device_newer_than_nvrtc)
{
    fake.architecture = 990;
    open_device();
    cuda->unload(device, load_kernel());
    cr_assert(fake.image_is_ptx);
    close_device();
}

Test(cuda_driver, approximates_only_under_fastmath_and_never_fuses)
{
    fake.architecture = 990;
    open_device();
    for (int fastmath = 0; fastmath < 2; fastmath++) {
        struct binary ptx;
        OK(cuda->build(device, &(struct plan){.fastmath = fastmath}, source, &ptx));
        cr_assert(strstr(ptx.bytes, fastmath ? "div.approx.f32" : "div.rn.f32"));
        cr_assert(strstr(ptx.bytes, "add.rn.f32") && !strstr(ptx.bytes, "fma."));
        free(ptx.bytes);
    }
    close_device();
}

Test(cuda_driver, explains_failures)
{
    int count;
    fake.start_result = CUDA_ERROR_NO_DEVICE;
    FAILS(cuda->count_devices(&count), WEFT_ERROR_SYSTEM, "CUDA_VISIBLE_DEVICES");
    fake.start_result = CUDA_SUCCESS;
    fake.architecture = 61;
    FAILS(cuda->open(0, &device, &info), WEFT_ERROR_SYSTEM, "compute capability 6.1");
    fake.architecture = 90;
    open_device();
    struct binary binary;
    FAILS(cuda->build(device, &plan, "#error planted", &binary), WEFT_ERROR_SYSTEM, "planted");
    fake.wait_result = CUDA_ERROR_ILLEGAL_ADDRESS;
    FAILS(cuda->wait(stream), WEFT_ERROR_KERNEL, "@inbounds");
    close_device();
}
