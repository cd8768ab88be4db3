/* Every request for memory fails in turn. The suite `runtime` reaches into the backend. The others
 * do the same on all, and `derivative` is slow. */
#include "trials.h"

#include "runtime/module.h"

#include <glob.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(runtime, .fini = close_device);
TestSuite(compiler, .fini = close_device);
TestSuite(derivative, .fini = close_device);

static const char next_source[] = "@kernel void next(int y[n], const int x[n]) @ndrange(n) {\n"
                                  "    y[@index(global)] = x[@index(global)] + 1;\n"
                                  "}\n";

static weft_buffer *ints(weft_shape shape, const int *values)
{
    return weft_buffer_new(device, WEFT_I32, shape, values);
}

static weft_kernel *kernel(const char *name)
{
    return weft_kernel_get(props.module, name);
}

/* x holds 3, 1, 2, and y and z as many zeros. */
static void set_stage(const char *source)
{
    open_device();
    props.module = weft_compile(device, "test.weft", source, NULL);
    props.x = ints(WEFT_SHAPE(3), (int[]){3, 1, 2});
    props.y = ints(WEFT_SHAPE(3), NULL);
    props.z = ints(WEFT_SHAPE(3), NULL);
    cr_assert(props.module && props.x && props.y && props.z, "%s", weft_error());
}

static void open_and_move_data(void)
{
    trial_begins();
    MAKE(device, weft_open(NULL));
    MAKE(props.x, ints(WEFT_SHAPE(2, 2), ((int[]){1, 2, 3, 4})));
    MAKE(props.y, ints(WEFT_SHAPE(1 << 18, 2), NULL));
    MAKE(props.z, weft_buffer_at(props.y, 0, 5));
    MAKE(props.view, weft_buffer_at(props.x, 0, 1));
    READ(props.z, 0, 0);
    STEP(weft_copy(props.z, props.view) || weft_fill(props.view, 9));
    READ(props.z, 3, 4);
    READ(props.x, 1, 2, 9, 9);
}

Test(runtime, opening_and_buffers)
{
    refuse_each_request(open_and_move_data);
}

static void launch_once(void)
{
    set_stage(next_source);
    trial_begins();
    STEP(weft_launch(kernel("next"), props.y, props.x));
    READ(props.y, 4, 2, 3);
}

Test(runtime, a_launch_with_a_warm_cache)
{
    refuse_each_request(launch_once);
}

static void launch_with_empty_cache(void)
{
    glob_t entries = {0};
    glob(scratch_path("cache/*"), 0, NULL, &entries);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        cr_assert(!unlink(entries.gl_pathv[i]));
    globfree(&entries);
    launch_once();
}

Test(runtime, a_launch_with_a_cold_cache)
{
    setenv("WEFT_CACHE_DIR", scratch_path("cache"), 1);
    refuse_each_request(launch_with_empty_cache);
}

static void use_streams(void)
{
    double seconds;
    set_stage("");
    trial_begins();
    MAKE(props.pinned, weft_pinned_new(device, 3 * sizeof(int)));
    MAKE(props.start, weft_event_new(device));
    MAKE(props.stream, weft_stream_new(device));
    STEP(weft_copy(props.y, props.x));
    STEP(weft_stream_use(props.stream) || weft_follow(device, props.start));
    STEP(weft_read_async(props.y, props.pinned, 3 * sizeof(int)));
    weft_buffer_free(props.y);
    MAKE(props.y, ints(WEFT_SHAPE(3), NULL));
    STEP(weft_write_async(props.z, props.pinned, 3 * sizeof(int)));
    MAKE(props.stop, weft_event_new(device));
    STEP(weft_event_elapsed(props.start, props.stop, &seconds));
    READ(props.z, 3, 1, 2);
    READ(props.y, 0, 0, 0);
}

Test(runtime, streams_and_events)
{
    refuse_each_request(use_streams);
}

static void trace_a_fill(void)
{
    trial_begins();
    MAKE(device, weft_open(NULL));
    MAKE(props.x, ints(WEFT_SHAPE(), NULL));
    STEP(weft_fill(props.x, 5));
    READ(props.x, 5);
}

Test(runtime, a_trace)
{
    setenv("WEFT_TRACE", scratch_path("trace.json"), 1);
    refuse_each_request(trace_a_fill);
}

static void release_nothing(void *context)
{
    (void)context;
}

static void borrow(void)
{
    static const char *const types[][3] = {{"cuda", "CUdeviceptr", "CUstream"},
                                           {"opencl", "cl_mem", "cl_command_queue"},
                                           {NULL, "void *"}};
    void *memory, *queue;
    weft_wrap_options options = {sizeof options, .release = release_nothing};
    set_stage("");
    int row = 0;
    while (types[row][0] && !is_on(types[row][0]))
        row++;
    OK(weft_buffer_native(props.x, types[row][1], &memory, &options.offset));
    trial_begins();
    MAKE(props.view, weft_buffer_wrap(device, WEFT_I32, WEFT_SHAPE(3), memory, &options));
    if (types[row][2]) {
        STEP(weft_stream_native(weft_stream_current(device), types[row][2], &queue));
        MAKE(props.wrapped, weft_stream_wrap(device, queue));
        STEP(weft_stream_use(props.wrapped));
    }
    struct DLManagedTensorVersioned *tensor;
    MAKE(tensor, weft_buffer_to_dlpack(props.view));
    weft_buffer *again;
    while (!(again = weft_buffer_from_dlpack(device, tensor))) {
        step_has_failed(__LINE__);
        rations_end(); /* only a buffer can free the tensor */
    }
    weft_buffer_free(props.view);
    props.view = again;
    READ(props.view, 3, 1, 2);
}

Test(runtime, wrapped_memory_and_queues)
{
    open_device();
    if (is_on("vulkan"))
        skip("Vulkan wraps nothing");
    weft_close(device);
    refuse_each_request(borrow);
}

/* The recording must be all that keeps the module and the first two buffers. */
static void record(bool counts_in_arena)
{
    set_stage(next_source);
    OK(weft_launch(kernel("next"), props.y, props.x));
    trial_begins();
    if (counts_in_arena)
        rations_count_in(NULL);
    STEP(weft_record_begin(device));
    for (int i = 0; i < 2; i++) {
        STEP(weft_fill(props.y, 0));
        STEP(weft_launch(kernel("next"), props.y, props.x));
        STEP(weft_launch(kernel("next"), props.z, props.y));
    }
    if (!(props.recording = weft_record_end(device))) {
        step_has_failed(__LINE__);
        return;
    }
    weft_module_free(props.module);
    weft_buffer_free(props.x);
    weft_buffer_free(props.y);
    props.module = NULL;
    props.y = props.x = NULL;
    MAKE(props.x, ints(WEFT_SHAPE(3), NULL));
    STEP(weft_replay(props.recording));
    READ(props.z, 5, 3, 4);
}

static void record_by_chunks(void)
{
    record(false);
}

static void record_by_items(void)
{
    record(true);
}

Test(runtime, a_recording)
{
    refuse_each_request(record_by_chunks);
    refuse_each_request(record_by_items);
}

static bool misses_fault(void)
{
    weft_status status = weft_launch(kernel("peek"), props.y, props.x, 5);
    status = status ? status : weft_wait(device);
    cr_assert(status != WEFT_OK, "the fault was lost");
    return status != WEFT_ERROR_KERNEL || !strstr(weft_error(), "index 5 is out of range for x");
}

static void fault_and_print(void)
{
    set_stage("@kernel void peek(int y[n], const int x[n], int i) @ndrange(1) {"
              "    @print(\"at %d\\n\", i); y[0] = x[i]; }");
    weft_arg args[] = {WEFT_ARG(props.y), WEFT_ARG(props.x), WEFT_ARG(0)};
    /* This compiles the kernel, and leaves making the log to the trial. */
    FAILS(weft_kernel_native(kernel("peek"), NULL, args, 3, "none", &(void *){0}),
          WEFT_ERROR_ARGUMENT, "none");
    trial_begins();
    STEP(misses_fault());
    STEP(weft_launch(kernel("peek"), props.y, props.x, 2));
    READ(props.y, 2, 0, 0);
}

Test(runtime, faults_and_prints)
{
    capture_start(STDOUT_FILENO);
    refuse_each_request(fault_and_print);
    cr_assert(strstr(capture_end(), "at 5\nat 2\n"));
}

static pthread_barrier_t gate;

static void *launch_after_gate(void *unused)
{
    (void)unused;
    weft_status status;
    pthread_barrier_wait(&gate);
    while ((status = weft_launch(kernel("next"), props.z, props.x)) && !step_has_failed(__LINE__))
        continue;
    return status ? NULL : &props;
}

/* The CPU then needs a thread of its own to run kernels on. */
static void launch_from_small_stack(void)
{
    set_stage(next_source);
    OK(weft_launch(kernel("next"), props.y, props.x));
    pthread_t thread;
    pthread_attr_t small;
    void *has_launched;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    pthread_barrier_init(&gate, NULL, 2);
    cr_assert(!pthread_create(&thread, &small, launch_after_gate, NULL));
    trial_begins();
    pthread_barrier_wait(&gate);
    pthread_join(thread, &has_launched);
    if (has_launched)
        READ(props.z, 4, 2, 3);
}

Test(runtime, a_thread_with_a_small_stack)
{
    open_device();
    if (!is_on("cpu"))
        skip("only the CPU minds");
    weft_close(device);
    refuse_each_request(launch_from_small_stack);
}

static const char generic_source[] =
    "#include \"step.h\"\n"
    "struct Pair<T> { T a, b; };\n"
    "T larger<T>(T a, T b) { return a > b ? a : b; }\n"
    "@kernel void shift<T, int K = STEP>(T y[n], const T x[n], Pair<T> by) @ndrange(n) {\n"
    "    long i = @index(global);\n"
    "    y[i] = larger(x[i], by.a) + K * by.b + (T)0.25f;\n"
    "}\n";

static const int pair[] = {2, 10};

static void write_generic_files(void)
{
    write_file(scratch_path("step.h"), "#define STEP TWICE(1)\n");
    write_file(scratch_path("shift.weft"), generic_source);
}

static const weft_options twice = {sizeof twice, (const char *[]){"TWICE(x)=(2 * (x))", NULL}};

static void load_and_launch(void)
{
    set_stage("");
    weft_module_free(props.module);
    trial_begins();
    MAKE(props.module, weft_load(device, scratch_path("shift.weft"), &twice));
    STEP(!weft_type_get(props.module, "Pair<short>", 4));
    STEP(weft_launch(kernel("shift"), props.y, props.x, WEFT_STRUCT(pair)));
    READ(props.y, 23, 22, 22);
}

Test(compiler, includes_and_generics)
{
    write_generic_files();
    setenv("WEFT_TRACE", scratch_path("trace.json"), 1);
    refuse_each_request(load_and_launch);
}

/* A module's arena outlives a failure, so each of its requests is a case of its own. */
static void extend_module(void)
{
    set_stage("");
    weft_module_free(props.module);
    props.module = weft_load(device, scratch_path("shift.weft"), &twice);
    cr_assert(props.module, "%s", weft_error());
    trial_begins();
    rations_count_in(&props.module->arena);
    STEP(!weft_type_get(props.module, "Pair<short>", 4));
    STEP(weft_launch(kernel("shift<K = 3>"), props.y, props.x, WEFT_STRUCT(pair)));
    READ(props.y, 33, 32, 32);
}

Test(compiler, a_module_survives_at_any_point_of_an_instance)
{
    write_generic_files();
    refuse_each_request(extend_module);
}

static const char squares_source[] =
    "@einsum void squares<T>(T total[], const T x[n]) { total = x[i] * x[i]; }";

static void derive(void)
{
    weft_arg args[] = {{WEFT_ARG_ARRAY, .type = WEFT_F32, .as.shape = &(weft_shape){1, {3}}},
                       {WEFT_ARG_ARRAY, .type = WEFT_F32, .as.shape = &(weft_shape){0}},
                       {WEFT_ARG_ARRAY, .type = WEFT_F32, .as.shape = &(weft_shape){1, {3}}}};
    static char expected[4096];
    props.module = weft_check("test.weft", squares_source, NULL);
    cr_assert(props.module, "%s", weft_error());
    trial_begins();
    rations_count_in(&props.module->arena);
    MAKE(props.text, weft_emit(kernel("squares.grad"), "weft", NULL, args, 3));
    if (!*expected)
        strncpy(expected, props.text, sizeof expected - 1);
    cr_assert(strstr(props.text, "d_x") && !strcmp(props.text, expected), "%s", props.text);
}

Test(derivative, a_module_survives_at_any_point)
{
    refuse_each_request(derive);
}

static void emit(void)
{
    weft_arg args[2] = {{WEFT_ARG_NONE},
                        {WEFT_ARG_ARRAY, .type = WEFT_I32, .as.shape = &(weft_shape){1, {4096}}}};
    weft_type types[2];
    weft_shape shapes[2];
    trial_begins();
    MAKE(props.module, weft_check("test.weft", next_source, NULL));
    STEP(weft_kernel_resolve(kernel("next"), args, 2, NULL, types, shapes));
    cr_assert(types[0] == WEFT_I32 && shapes[0].extents[0] == 4096);
    args[0] = args[1];
    MAKE(props.text, weft_emit(kernel("next"), "cuda", NULL, args, 2));
    cr_assert(strstr(props.text, "__global__"));
    free(props.text);
    MAKE(props.text, weft_explain(kernel("next"), "cpu", NULL, args, 2));
    cr_assert(strstr(props.text, "test.weft:"));
}

Test(compiler, resolving_emitting_and_explaining)
{
    refuse_each_request(emit);
}

static void write_header(void)
{
    props.header = (weft_header){sizeof props.header, .wants_cpu_code = true};
    trial_begins();
    STEP(weft_emit_header(scratch_path("one.weft"), NULL, NULL, &props.header));
    cr_assert(strstr(props.header.text, "#endif") && *props.header.cpu_code);
}

Test(compiler, a_header)
{
    write_file(scratch_path("one.weft"), "@kernel void one(int y[]) @ndrange(1) { y[] = 1; }");
    refuse_each_request(write_header);
}

static void use_views(void)
{
    set_stage("");
    trial_begins();
    MAKE(props.view, weft_buffer_slice(props.x, 0, 2, -1, -1));
    READ(props.view, 2, 1, 3);
    STEP(weft_write(props.x, (int[]){4, 5, 6}, 12) || weft_copy(props.x, props.view));
    READ(props.x, 6, 5, 4);
    STEP(weft_fill(props.view, 8));
    READ(props.x, 8, 8, 8);
}

Test(compiler, views_with_gaps)
{
    refuse_each_request(use_views);
}

static void launch_children(void)
{
    set_stage("@kernel void parent(int y[n], const int x[n]) @ndrange(1) { @launch child(y, x); }"
              "@kernel void child(int y[n], const int x[n]) @ndrange(n) {"
              "    y[@index(global)] = -x[@index(global)]; }");
    trial_begins();
    STEP(weft_launch(kernel("parent"), props.y, props.x));
    READ(props.y, -3, -1, -2);
}

Test(compiler, children)
{
    refuse_each_request(launch_children);
}

static void evaluate_formula(void)
{
    set_stage("");
    weft_operand operands[] = {{"x", WEFT_ARG(props.x)}, {0}};
    trial_begins();
    MAKE(props.view, weft_einsum(device, "t[i] = 2 * x[i]; s = t[i] * x[i]", operands));
    READ(props.view, 28);
}

Test(compiler, a_formula)
{
    refuse_each_request(evaluate_formula);
}

static void sort(void)
{
    set_stage("");
    trial_begins();
    STEP(weft_copy(props.y, props.x) || weft_sort(props.y));
    READ(props.y, 1, 2, 3);
}

Test(compiler, a_sort)
{
    refuse_each_request(sort);
}

static void scan_with_own_operator(void)
{
    set_stage("int times(int a, int b) { return a * b; }");
    trial_begins();
    STEP(weft_scan(props.y, props.x, weft_operator_get(props.module, "times", WEFT_ARG(1))));
    READ(props.y, 3, 3, 6);
}

Test(compiler, a_scan_with_the_users_operator)
{
    refuse_each_request(scan_with_own_operator);
}
