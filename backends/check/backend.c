/* The interpreter as a device. It needs no compiler or driver, and does all work on the calling
 * thread before the call returns. */
#include "backends/check/machine.h"
#include "runtime/heap.h"
#include "runtime/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct backend_device {
    struct heap heap;
};

struct backend_stream {
    const struct heap *heap;
    struct saved_error finding; /* the first since the last wait */
};

struct backend_program {
    struct arena arena;
    const struct program *program;
};

static const struct target *check_default_target(void)
{
    static const struct target target = {TARGET_REFERENCE};
    return &target;
}

static weft_status check_count_devices(int *count)
{
    *count = 1;
    return WEFT_OK;
}

static weft_status check_open(int index, struct backend_device **device, struct device_info *info)
{
    (void)index;
    *device = host_allocate(sizeof **device);
    if (!*device)
        return WEFT_ERROR_MEMORY;
    *info = (struct device_info){.name = "Checking interpreter",
                                 .driver = "Weft " WEFT_VERSION,
                                 .compute_units = 1,
                                 .target = check_default_target()};
    heap_start(&(*device)->heap, info);
    return WEFT_OK;
}

static void check_close(struct backend_device *device)
{
    free(device);
}

static weft_status check_stream_new(struct backend_device *device, struct backend_stream **stream)
{
    *stream = host_allocate(sizeof **stream);
    if (!*stream)
        return WEFT_ERROR_MEMORY;
    (*stream)->heap = &device->heap;
    return WEFT_OK;
}

static void check_stream_free(struct backend_stream *stream)
{
    free(stream);
}

/* The runtime has read the log by now, so a fault there comes before a finding. */
static weft_status check_wait(struct backend_stream *stream)
{
    weft_status status = stream->finding.status ? error_restore(&stream->finding) : WEFT_OK;
    stream->finding.status = WEFT_OK;
    return status;
}

static weft_status check_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                                  struct backend_memory **memory)
{
    return heap_allocate(&device->heap, bytes, zeroed, memory);
}

static void check_release(struct backend_device *device, struct backend_memory *memory)
{
    heap_release(&device->heap, memory);
}

static weft_status check_write(struct backend_stream *stream, struct address to, const void *from,
                               int64_t bytes)
{
    (void)stream;
    memcpy(heap_pointer(to), from, (size_t)bytes);
    return WEFT_OK;
}

static weft_status check_read(struct backend_stream *stream, void *to, struct address from,
                              int64_t bytes)
{
    (void)stream;
    memcpy(to, heap_pointer(from), (size_t)bytes);
    return WEFT_OK;
}

static weft_status check_copy(struct backend_stream *stream, struct address to, struct address from,
                              int64_t bytes)
{
    return check_write(stream, to, heap_pointer(from), bytes);
}

static weft_status check_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                              int size, int64_t count)
{
    (void)stream;
    heap_fill(heap_pointer(to), pattern, size, count * size);
    return WEFT_OK;
}

static void check_unload(struct backend_device *device, struct backend_program *program)
{
    (void)device;
    arena_free(&program->arena);
    free(program);
}

struct translation {
    const struct ir_kernel *kernel;
    struct backend_program *out;
};

static void translate(struct arena *arena, void *context)
{
    const struct translation *translation = context;
    translation->out->program = program_translate(arena, translation->kernel);
}

static weft_status check_load(struct backend_device *device, const struct plan *plan,
                              const struct ir_kernel *kernel, const struct binary *binary,
                              struct backend_program **out)
{
    (void)plan;
    (void)binary;
    struct backend_program *program = host_allocate(sizeof *program);
    if (!program)
        return WEFT_ERROR_MEMORY;
    weft_status status =
        arena_try(&program->arena, translate, &(struct translation){kernel, program});
    if (status)
        check_unload(device, program);
    else
        *out = program;
    return status;
}

static void run(struct arena *arena, void *machine)
{
    (void)arena;
    machine_run(machine);
}

/* Operations are evaluated as the compiler folds them, and so in its floating-point mode. */
static weft_status run_launch(struct backend_stream *stream, const struct program *program,
                              const struct address *buffers, const struct dispatch *dispatch)
{
    struct arena arena = {0};
    size_t free_bytes = (size_t)(stream->heap->limit - stream->heap->used);
    struct machine machine = {&arena, program, buffers, dispatch, free_bytes / 2};
    weft_status status = neutral_try(&arena, run, &machine);
    if (machine.finding && !stream->finding.status) {
        stream->finding.status = WEFT_ERROR_KERNEL;
        snprintf(stream->finding.message, sizeof stream->finding.message, "%s", machine.finding);
    }
    arena_free(&arena);
    if (status)
        error_set(status,
                  "%s was cut short, since looking for races in it ran %s; check a smaller input",
                  program->name, error_message());
    return status;
}

static weft_status check_launch(struct backend_stream *stream, struct backend_program *program,
                                const struct plan *plan, const struct address *buffers,
                                const struct dispatch *dispatch)
{
    struct log_header *log =
        plan->uses_log ? (void *)heap_pointer(buffers[plan->buffer_count]) : NULL;
    /* A later fault may well come of an earlier launch's race, and must not hide it. */
    bool follows_finding = log && !log->has_fault && stream->finding.status;
    weft_status status = run_launch(stream, program->program, buffers, dispatch);
    if (follows_finding)
        log->has_fault = false;
    return status;
}

const struct backend check_backend = {
    .default_target = check_default_target,
    .count_devices = check_count_devices,
    .open = check_open,
    .close = check_close,
    .stream_new = check_stream_new,
    .stream_free = check_stream_free,
    .wait = check_wait,
    .allocate = check_allocate,
    .release = check_release,
    .wrap = heap_wrap,
    .locate = heap_locate,
    .write = check_write,
    .read = check_read,
    .copy = check_copy,
    .fill = check_fill,
    .load = check_load,
    .unload = check_unload,
    .launch = check_launch,
    .list_handles = heap_list_handles,
    .dlpack_device = DLPACK_CPU,
};
