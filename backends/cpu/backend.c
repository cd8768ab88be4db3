/* The CPU as a device. A kernel is a function in a shared library that the C compiler builds. All
 * work is done by the time its call returns, so a stream is no more than a team of threads. */
#include "backends/cpu/compiler.h"
#include "backends/cpu/loader.h"
#include "backends/cpu/local_blocks.h"
#include "backends/cpu/memory.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

struct backend_device {
    struct compiler compiler;
    struct heap heap;
};

struct backend_stream {
    struct team team;
    struct local_blocks local_blocks;
};

struct backend_program {
    struct library library; /* none if the code is the program's own */
    cpu_entry *entry;
};

static weft_status out_of_memory(void)
{
    return error_set(WEFT_ERROR_MEMORY, "out of host memory");
}

/* A wrong WEFT_CPU_ISA is reported when the device is opened. */
static const struct target *cpu_default_target(void)
{
    struct processor processor;
    processor_detect(&processor);
    return cpu_target(processor.isa);
}

static weft_status cpu_count_devices(int *count)
{
    *count = 1;
    return WEFT_OK;
}

static weft_status cpu_open(int index, struct backend_device **out, struct device_info *info)
{
    (void)index;
    struct processor processor;
    if (processor_detect(&processor))
        return error_status();
    struct backend_device *device = calloc(1, sizeof *device);
    if (!device)
        return out_of_memory();
    if (compiler_find(&processor, &device->compiler)) {
        free(device);
        return error_status();
    }
    *info = (struct device_info){.lacks_compiler = device->compiler.absence,
                                 .compute_units = team_size(),
                                 .own_cache_bytes = processor_cache_bytes(2),
                                 .shared_cache_bytes = processor_cache_bytes(3),
                                 .target = cpu_target(processor.isa)};
    heap_start(&device->heap, info);
    (void)snprintf(info->name, sizeof info->name, "%s", processor.name);
    (void)snprintf(info->features, sizeof info->features, "%s", processor.isa_name);
    (void)snprintf(info->driver, sizeof info->driver, "%s%s", device->compiler.setting,
                   info->lacks_compiler ? ", which is not installed, so only prebuilt kernels run"
                                        : "");
    *out = device;
    return WEFT_OK;
}

static void cpu_close(struct backend_device *device)
{
    compiler_free(&device->compiler);
    free(device);
}

static weft_status cpu_stream_new(struct backend_device *device, struct backend_stream **stream)
{
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return out_of_memory();
    **stream = (struct backend_stream){team_new(), {&device->heap}};
    return WEFT_OK;
}

static void cpu_stream_free(struct backend_stream *stream)
{
    local_blocks_release(&stream->local_blocks);
    team_free(&stream->team);
    free(stream);
}

static weft_status cpu_wait(struct backend_stream *stream)
{
    (void)stream;
    return WEFT_OK;
}

static weft_status cpu_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                                struct backend_memory **memory)
{
    return heap_allocate(&device->heap, bytes, zeroed, memory);
}

static void cpu_release(struct backend_device *device, struct backend_memory *memory)
{
    heap_release(&device->heap, memory);
}

static weft_status cpu_write(struct backend_stream *stream, struct address to, const void *from,
                             int64_t bytes)
{
    return memory_copy(&stream->team, heap_pointer(to), from, bytes);
}

static weft_status cpu_read(struct backend_stream *stream, void *to, struct address from,
                            int64_t bytes)
{
    return memory_copy(&stream->team, to, heap_pointer(from), bytes);
}

static weft_status cpu_copy(struct backend_stream *stream, struct address to, struct address from,
                            int64_t bytes)
{
    return memory_copy(&stream->team, heap_pointer(to), heap_pointer(from), bytes);
}

static weft_status cpu_fill(struct backend_stream *stream, struct address to, uint32_t pattern,
                            int size, int64_t count)
{
    return memory_fill(&stream->team, heap_pointer(to), pattern, size, count);
}

static weft_status cpu_identify_build(struct backend_device *device, const struct plan *plan,
                                      struct text *out)
{
    (void)plan;
    text_add(out, device->compiler.absence ? "no compiler" : device->compiler.identity);
    return WEFT_OK;
}

static weft_status cpu_build(struct backend_device *device, const struct plan *plan,
                             const char *source, struct binary *out)
{
    (void)plan;
    return compiler_build(&device->compiler, source, out);
}

static void cpu_unload(struct backend_device *device, struct backend_program *program)
{
    (void)device;
    loader_close(&program->library);
    free(program);
}

static weft_status cpu_load(struct backend_device *device, const struct plan *plan,
                            const struct ir_kernel *kernel, const struct binary *binary,
                            struct backend_program **out)
{
    (void)kernel;
    struct backend_program *program = malloc(sizeof *program);
    if (!program)
        return out_of_memory();
    if (loader_open(binary, device->compiler.debugs, &program->library)) {
        free(program);
        return error_status();
    }
    program->entry = (cpu_entry *)dlsym(program->library.handle, plan->entry);
    if (!program->entry) {
        cpu_unload(device, program);
        return error_set(WEFT_ERROR_SYSTEM, "the library that \"%s\" built has no function %s",
                         device->compiler.setting, plan->entry);
    }
    *out = program;
    return WEFT_OK;
}

static weft_status cpu_load_prebuilt(void (*function)(void), struct backend_program **out)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return out_of_memory();
    **out = (struct backend_program){.entry = (cpu_entry *)function};
    return WEFT_OK;
}

static weft_status cpu_launch(struct backend_stream *stream, struct backend_program *program,
                              const struct plan *plan, const struct address *buffers,
                              const struct dispatch *dispatch)
{
    void *pointers[JOB_BUFFERS];
    for (int i = 0; i < plan->buffer_count + plan->uses_log; i++)
        pointers[i] = heap_pointer(buffers[i]);
    struct job job = {.run = program->entry,
                      .buffers = pointers,
                      .arguments = dispatch->arguments,
                      .last = dispatch->groups[0],
                      .work = dispatch->work};
    return plan->local_block_bytes
               ? run_with_local_blocks(&stream->team, &stream->local_blocks, plan, job)
               : team_run(&stream->team, job);
}

static struct handles cpu_list_handles(enum holder holder, void *object)
{
    if (holder != HOLDER_PROGRAM)
        return heap_list_handles(holder, object);
    return (struct handles){{HANDLE(void *, ((struct backend_program *)object)->entry)}};
}

const struct backend cpu_backend = {
    .default_target = cpu_default_target,
    .count_devices = cpu_count_devices,
    .open = cpu_open,
    .close = cpu_close,
    .stream_new = cpu_stream_new,
    .stream_free = cpu_stream_free,
    .wait = cpu_wait,
    .allocate = cpu_allocate,
    .release = cpu_release,
    .wrap = heap_wrap,
    .locate = heap_locate,
    .write = cpu_write,
    .read = cpu_read,
    .copy = cpu_copy,
    .fill = cpu_fill,
    .identify_build = cpu_identify_build,
    .build = cpu_build,
    .load = cpu_load,
    .prebuilding = &cpu_prebuilding,
    .load_prebuilt = cpu_load_prebuilt,
    .unload = cpu_unload,
    .launch = cpu_launch,
    .list_handles = cpu_list_handles,
    .dlpack_device = DLPACK_CPU,
};
