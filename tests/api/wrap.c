/* The user's memory, native handles and DLPack. The memory that is wrapped here is another
 * buffer's, so that one test serves every backend. */
#include "support.h"

#include "../../core/runtime/dlpack_abi.h"

#include <stdio.h>

static void open_if_it_wraps(void)
{
    open_device();
    if (is_on("vulkan"))
        skip("Vulkan wraps no memory");
}

TestSuite(wrap, .init = open_if_it_wraps, .fini = close_device);
SUITE(handles);

static const char shift_source[] = "@kernel void shift(int y[n], const int x[n]) @ndrange(1) {"
                                   "    for (long i = 0; i < n; i++) y[i] = x[i]; }";

/* `options.offset` counts from the owner's element 0. */
static weft_buffer *wrap(const weft_buffer *owner, weft_type type, weft_shape shape,
                         weft_wrap_options options)
{
    void *memory;
    int64_t offset;
    OK(weft_buffer_native(owner, is_on("opencl") ? "cl_mem" : "void*", &memory, &offset));
    options.offset += offset;
    return weft_buffer_wrap(device, type, shape, memory, &options);
}

#define WRAP(owner, type, shape, ...) \
    wrap(owner, type, shape, (weft_wrap_options){sizeof(weft_wrap_options), __VA_ARGS__})

Test(wrap, a_kernel_works_in_place_at_any_alignment)
{
    weft_kernel *axpy = kernel_of(axpy_source);
    float values[80];
    for (int i = 0; i < 80; i++)
        values[i] = (float)i;
    weft_buffer *owner = buffer_of(WEFT_F32, WEFT_SHAPE(80), values);
    weft_buffer *x = buffer_of(WEFT_F32, WEFT_SHAPE(64), values);
    for (int start = 0; start < 2; start++) {
        OK(weft_launch(axpy, keep(WRAP(owner, WEFT_F32, WEFT_SHAPE(64), 4 * start)), x, 2));
        for (int i = 0; i < 64; i++)
            values[start + i] += 2 * (float)i;
    }
    expect_bytes(owner, values, sizeof values, __LINE__);
}

Test(wrap, strides_may_be_negative)
{
    weft_buffer *owner = counting(WEFT_SHAPE(6));
    weft_buffer *view = keep(WRAP(owner, WEFT_I32, WEFT_SHAPE(2, 2), 20, (int64_t[]){-1, -3}));
    HOLDS(view, int, 5, 2, 4, 1);
    weft_shape strides = weft_buffer_strides(view);
    cr_assert(strides.rank == 2 && strides.extents[0] == -1 && strides.extents[1] == -3);
    OK(weft_fill(view, 9));
    HOLDS(owner, int, 0, 9, 9, 3, 9, 9);
}

Test(wrap, structs_need_only_their_own_alignment)
{
    weft_module *module = module_of("struct Pair { int a, b; }; struct Bytes { u8 b[4]; };");
    weft_buffer *ints = counting(WEFT_SHAPE(7)), *bytes = buffer_of(WEFT_U8, WEFT_SHAPE(10), NULL);
    weft_type pair = weft_type_get(module, "Pair", 8), four = weft_type_get(module, "Bytes", 4);
    HOLDS(keep(WRAP(ints, pair, WEFT_SHAPE(2), 4, (int64_t[]){2})), int, 1, 2, 5, 6);
    uint8_t element[4] = {1, 2, 3, 4};
    OK(weft_fill(keep(WRAP(bytes, four, WEFT_SHAPE(2), 1)), WEFT_STRUCT(element)));
    HOLDS(bytes, uint8_t, 0, 1, 2, 3, 4, 1, 2, 3, 4, 0);
    GIVES_NULL(WRAP(ints, WEFT_I32, WEFT_SHAPE(2), 2), "not aligned to 4 bytes");
}

Test(wrap, two_wraps_of_one_memory_are_seen_to_overlap)
{
    weft_buffer *owner = counting(WEFT_SHAPE(41));
    weft_buffer *early = keep(WRAP(owner, WEFT_I32, WEFT_SHAPE(40), 0));
    weft_buffer *late = keep(WRAP(owner, WEFT_I32, WEFT_SHAPE(40), 4));
    OK(weft_copy(late, early));
    HOLDS(keep(weft_buffer_slice(owner, 0, 38, 41, 1)), int, 37, 38, 39);
    OK(weft_launch(kernel_of(shift_source), late, early));
    HOLDS(keep(weft_buffer_slice(owner, 0, 38, 41, 1)), int, 0, 0, 0);
    if (!is_interpreted())
        return;
    OK(weft_launch(kernel_of("@kernel void k(int y[n], const int x[n]) @ndrange(n) {"
                             "y[@index(global)] = x[@index(global)] + 1; }"),
                   late, early));
    FAILS(weft_wait(device), WEFT_ERROR_KERNEL, "race");
}

Test(wrap, read_only_memory_and_broadcasts_are_never_written)
{
    weft_kernel *shift = kernel_of(shift_source);
    weft_buffer *owner = counting(WEFT_SHAPE(3)), *y = buffer_of(WEFT_I32, WEFT_SHAPE(3), NULL);
    weft_buffer *fixed = keep(WRAP(owner, WEFT_I32, WEFT_SHAPE(3), .is_read_only = true));
    weft_buffer *repeated = keep(WRAP(owner, WEFT_I32, WEFT_SHAPE(3), 8, (int64_t[]){0}));
    REFUSED(weft_launch(shift, fixed, y), "y is writable, but the buffer given is read-only");
    REFUSED(weft_launch(shift, repeated, y), "elements share memory");
    REFUSED(weft_fill(keep(weft_buffer_at(fixed, 0, 1)), 1), "read-only");
    REFUSED(weft_write(fixed, (int[3]){0}, 3 * sizeof(int)), "read-only");
    REFUSED(weft_copy(fixed, y), "read-only");
    REFUSED(weft_sort_by_key(y, fixed), "values is read-only");
    OK(weft_launch(shift, y, repeated));
    HOLDS(y, int, 2, 2, 2);
    HOLDS(owner, int, 0, 1, 2);
}

static void count_call(void *count)
{
    ++*(int *)count;
}

Test(wrap, the_last_view_gives_the_memory_back_after_its_work)
{
    int calls = 0;
    weft_buffer *owner = counting(WEFT_SHAPE(3));
    weft_buffer *whole =
        WRAP(owner, WEFT_I32, WEFT_SHAPE(3), .release = count_call, .context = &calls);
    weft_buffer *part = weft_buffer_slice(whole, 0, 1, 3, 1);
    weft_buffer_free(whole);
    weft_stream *own = weft_stream_current(device), *side = weft_stream_new(device);
    OK(weft_stream_use(side));
    OK(double_slowly(part));
    OK(weft_stream_use(own));
    cr_assert_eq(calls, 0);
    weft_buffer_free(part);
    cr_assert_eq(calls, 1);
    HOLDS(owner, int, 0, 3, 5);
    weft_stream_free(side);
}

Test(wrap, wrong_memory_is_refused)
{
    weft_buffer *owner = counting(WEFT_SHAPE(3));
    GIVES_NULL(weft_buffer_wrap(device, WEFT_I32, WEFT_SHAPE(1), NULL, NULL), "is NULL");
    GIVES_NULL(WRAP(owner, WEFT_I32, WEFT_SHAPE(3), 0, (int64_t[]){INT64_MIN}), "2^60");
    keep(weft_buffer_wrap(device, WEFT_I32, WEFT_SHAPE(0), NULL, NULL));
    if (is_on("cuda") || is_on("opencl"))
        GIVES_NULL(WRAP(owner, WEFT_I32, WEFT_SHAPE(1 << 28), 0), "the shape spans");
}

Test(wrap, dlpack_goes_out_and_comes_back)
{
    weft_buffer *grid =
        weft_buffer_new(device, WEFT_I16, WEFT_SHAPE(2, 3), (short[]){0, 1, 2, 3, 4, 5});
    weft_buffer *view = weft_buffer_slice(grid, 1, 2, -1, -2);
    struct DLManagedTensorVersioned *out = weft_buffer_to_dlpack(view);
    cr_assert(out, "%s", weft_error());
    weft_buffer_free(grid);
    weft_buffer_free(view);
    struct dlpack_tensor *tensor = &out->tensor;
    cr_assert(out->major == 1 && !out->flags && tensor->code == 0 && tensor->bits == 16);
    cr_assert(tensor->rank == 2 && tensor->extents[1] == 2 && tensor->strides[1] == -2);
    tensor->lanes = 2;
    GIVES_NULL(weft_buffer_from_dlpack(device, out), "2 lanes");
    tensor->lanes = 1;
    int kind = tensor->device_kind;
    tensor->device_kind = kind == DLPACK_CPU ? DLPACK_CUDA : DLPACK_CPU;
    GIVES_NULL(weft_buffer_from_dlpack(device, out), "move the tensor");
    tensor->device_kind = kind;
    out->flags = DLPACK_READ_ONLY;
    weft_buffer *back = keep(weft_buffer_from_dlpack(device, out));
    HOLDS(back, short, 2, 0, 5, 3);
    REFUSED(weft_fill(back, 0), "read-only");
}

/* The first type that a refusal lists. */
static const char *first_listed(weft_status status)
{
    static char type[64];
    cr_assert_eq(status, WEFT_ERROR_ARGUMENT);
    const char *list = strstr(weft_error(), "it has \"");
    return list && sscanf(list, "it has \"%63[^\"]", type) == 1 ? type : NULL;
}

#define HAS_HANDLE(call, ...)                                                     \
    do {                                                                          \
        uint64_t handle = 0;                                                      \
        const char *type = first_listed(call(__VA_ARGS__, "HANDLE", &handle));    \
        cr_assert(type && !call(__VA_ARGS__, type, &handle), "%s", weft_error()); \
        cr_assert(handle || !strcmp(type, "CUdevice"));                           \
    } while (0)

Test(handles, all_that_a_refusal_lists_can_be_had)
{
    weft_buffer *x = counting(WEFT_SHAPE(3));
    weft_arg args[] = {WEFT_ARG(x), WEFT_ARG(x)};
    if (!is_interpreted())
        HAS_HANDLE(weft_kernel_native, kernel_of(shift_source), NULL, args, 2);
    if (is_on("cpu") || is_interpreted()) {
        REFUSED(weft_device_native(device, "CUcontext", &(void *){0}), "no native handle");
        GIVES_NULL(weft_stream_wrap(device, NULL), "weft_stream_new");
        return;
    }
    HAS_HANDLE(weft_device_native, device);
    HAS_HANDLE(weft_stream_native, weft_stream_current(device));
    weft_event *event = weft_event_new(device);
    HAS_HANDLE(weft_event_native, event);
    weft_event_free(event);
    OK(weft_record_begin(device));
    OK(weft_fill(x, 1));
    weft_recording *recording = weft_record_end(device);
    if (!is_on("opencl"))
        HAS_HANDLE(weft_recording_native, recording);
    weft_recording_free(recording);
    if (!is_on("cuda"))
        REFUSED(weft_buffer_native(x, is_on("opencl") ? "cl_mem" : "VkBuffer", &(void *){0}, NULL),
                "`offset` must not be NULL");
}

Test(handles, the_users_queue_is_worked_on_in_order)
{
    if (!is_on("cuda") && !is_on("opencl"))
        skip("this backend has no queues to wrap");
    weft_stream *owner = weft_stream_new(device);
    void *queue;
    OK(weft_stream_native(owner, is_on("cuda") ? "cudaStream_t" : "cl_command_queue", &queue));
    weft_stream *wrapped = weft_stream_wrap(device, queue);
    /* Weft takes these for two buffers, so only the queue puts their work in order. */
    weft_buffer *x = counting(WEFT_SHAPE(3)), *alias = keep(WRAP(x, WEFT_I32, WEFT_SHAPE(3), 0));
    OK(weft_stream_use(wrapped));
    OK(double_slowly(x));
    OK(weft_stream_use(owner));
    HOLDS(alias, int, 1, 3, 5);
    weft_stream_free(wrapped);
    weft_stream_free(owner);
}

Test(handles, vulkan_says_what_to_do_instead_of_wrapping)
{
    if (!is_on("vulkan"))
        skip("only for Vulkan");
    GIVES_NULL(weft_buffer_wrap(device, WEFT_I32, WEFT_SHAPE(1), &(int){0}, NULL),
               "weft_buffer_native");
    GIVES_NULL(weft_buffer_to_dlpack(counting(WEFT_SHAPE(1))), "DLPack");
}
