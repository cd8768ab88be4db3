/* A kernel object keeps its arguments from one launch to the next, so a program remembers them too,
 * and a launch sets only those that changed. */
#include "backends/opencl/program.h"

#include "backends/opencl/build_log.h"
#include "runtime/pool.h"
#include "runtime/process.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_BUFFERS = MAX_KERNEL_PARAMS + 1
};

struct backend_program {
    const struct backend_device *device;
    cl_program handle;
    cl_kernel kernel;
    _Atomic bool is_shared; /* with the user, who may set its arguments too */
    pthread_mutex_t lock;   /* for the kernel's arguments, and this record of them */
    bool is_recorded;
    uint64_t releases; /* the device's count when the record was made */
    cl_mem memories[MAX_BUFFERS];
    unsigned char block[OPENCL_PARAMETER_BYTES];
};

struct flags {
    char text[128];
};

/* OpenCL's other fast options assume finite numbers or reassociate, which breaks the library. */
static struct flags build_flags(const struct backend_device *device, const struct plan *plan)
{
    enum {
        NVIDIA_REGISTERS = 1 << 16 /* of a multiprocessor */
    };
    bool is_exact = device->abilities.divides_exactly && !plan->fastmath;
    const char *math = device->is_simulator
                           ? " -cl-opt-disable" /* it cannot run all that its own optimiser makes */
                       : is_exact ? " -cl-fp32-correctly-rounded-divide-sqrt"
                                  : "";
    int threads = device->abilities.has_ptx ? plan->resident_groups * plan->group_size[0] : 0;
    struct flags flags;
    int length = snprintf(flags.text, sizeof flags.text, "-cl-std=CL1.2 -w%s", math);
    if (threads)
        (void)snprintf(flags.text + length, sizeof flags.text - (size_t)length,
                       " -Dweft_caps_registers -cl-nv-maxrregcount=%d", NVIDIA_REGISTERS / threads);
    return flags;
}

weft_status opencl_identify_build(struct backend_device *device, const struct plan *plan,
                                  struct text *out)
{
    text_format(out, "%s\n%s\n", device->identity, build_flags(device, plan).text);
    return WEFT_OK;
}

static weft_status compile(const struct backend_device *device, const struct plan *plan,
                           cl_program program, const char *source)
{
    const struct opencl *cl = &device->cl;
    cl_int result =
        cl->clBuildProgram(program, 1, &device->id, build_flags(device, plan).text, NULL, NULL);
    if (result != CL_BUILD_PROGRAM_FAILURE && result != CL_INVALID_BINARY)
        return opencl_check(result, "build a kernel");
    size_t size = 0;
    cl->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        cl->clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    weft_status status = opencl_report_build(log ? log : "", source);
    free(log);
    return status;
}

static weft_status take_binary(const struct opencl *cl, cl_program program, struct binary *out)
{
    size_t size = 0;
    cl_int result =
        cl->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    if (result || size == 0)
        return opencl_check(result ? result : CL_INVALID_BINARY, "save a kernel");
    void *bytes = host_allocate(size);
    if (!bytes)
        return WEFT_ERROR_MEMORY;
    result = cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL);
    if (result)
        free(bytes);
    else
        *out = (struct binary){bytes, size};
    return opencl_check(result, "save a kernel");
}

weft_status opencl_build(struct backend_device *device, const struct plan *plan, const char *source,
                         struct binary *out)
{
    const struct opencl *cl = &device->cl;
    cl_int result;
    cl_program program = cl->clCreateProgramWithSource(device->context, 1, &source, NULL, &result);
    if (result)
        return opencl_check(result, "build a kernel");
    weft_status status = compile(device, plan, program, source);
    if (!status)
        status = take_binary(cl, program, out);
    cl->clReleaseProgram(program);
    return status;
}

static weft_status load_kernel(struct backend_program *program, const struct plan *plan,
                               const struct binary *binary)
{
    const struct backend_device *device = program->device;
    const unsigned char *bytes = binary->bytes;
    cl_int result;
    program->handle = device->cl.clCreateProgramWithBinary(device->context, 1, &device->id,
                                                           &binary->size, &bytes, NULL, &result);
    if (!result && compile(device, plan, program->handle, ""))
        return error_status();
    if (!result)
        program->kernel = device->cl.clCreateKernel(program->handle, plan->entry, &result);
    return opencl_check(result, "load a kernel");
}

weft_status opencl_load(struct backend_device *device, const struct plan *plan,
                        const struct ir_kernel *kernel, const struct binary *binary,
                        struct backend_program **out)
{
    (void)kernel;
    struct backend_program *program = host_allocate(sizeof *program);
    if (!program)
        return WEFT_ERROR_MEMORY;
    program->device = device;
    pthread_mutex_init(&program->lock, NULL);
    weft_status status = load_kernel(program, plan, binary);
    if (status)
        opencl_unload(device, program);
    else
        *out = program;
    return status;
}

void opencl_unload(struct backend_device *device, struct backend_program *program)
{
    if (program->kernel)
        device->cl.clReleaseKernel(program->kernel);
    if (program->handle)
        device->cl.clReleaseProgram(program->handle);
    pthread_mutex_destroy(&program->lock);
    free(program);
}

struct handles opencl_program_handles(struct backend_program *program)
{
    program->is_shared = true;
    return (struct handles){
        {HANDLE(cl_kernel, program->kernel), HANDLE(cl_program, program->handle)}};
}

static cl_int set_argument(struct backend_program *program, int index, void *record,
                           const void *value, size_t size)
{
    if (size == 0 || (program->is_recorded && !memcmp(record, value, size)))
        return CL_SUCCESS;
    memcpy(record, value, size);
    return program->device->cl.clSetKernelArg(program->kernel, (cl_uint)index, size, value);
}

/* The caller releases `spilled`, which holds a block too large to be a parameter. */
static cl_int set_arguments(struct backend_program *program, const struct plan *plan,
                            const struct address *buffers, const struct dispatch *dispatch,
                            cl_mem *spilled)
{
    int64_t block[MAX_BUFFERS + MAX_ARGUMENT_BYTES / sizeof(int64_t)];
    int count = plan->buffer_count + plan->uses_log;
    cl_int result = CL_SUCCESS;
    for (int i = 0; i < count && !result; i++) {
        const struct backend_memory *memory = buffers[i].memory;
        cl_mem object = memory ? memory->block.pointer : NULL;
        block[i] = memory ? memory->offset + buffers[i].offset : 0;
        result = set_argument(program, i, &program->memories[i], &object, sizeof(cl_mem));
    }
    if (result)
        return result;
    memcpy(block + count, dispatch->arguments, (size_t)plan->argument_bytes);
    size_t size = (size_t)count * sizeof *block + (size_t)plan->argument_bytes;
    if (opencl_passes_by_value(count, plan->argument_bytes))
        return set_argument(program, count, program->block, block, size);
    const struct opencl *cl = &program->device->cl;
    *spilled = cl->clCreateBuffer(program->device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                  size, block, &result);
    return result ? result
                  : cl->clSetKernelArg(program->kernel, (cl_uint)count, sizeof(cl_mem), spilled);
}

cl_int opencl_enqueue(cl_command_queue queue, struct backend_program *program,
                      const struct plan *plan, const struct address *buffers,
                      const struct dispatch *dispatch)
{
    const struct opencl *cl = &program->device->cl;
    size_t group[3], items[3];
    for (int axis = 0; axis < 3; axis++) {
        if (dispatch->groups[axis] > program->device->target.target.max_groups[axis])
            return CL_INVALID_GLOBAL_WORK_SIZE;
        group[axis] = (size_t)plan->group_size[axis];
        items[axis] = group[axis] * (size_t)dispatch->groups[axis];
    }
    cl_mem spilled = NULL;
    pthread_mutex_lock(&program->lock);
    uint64_t releases = program->device->releases;
    program->is_recorded &= program->releases == releases && !program->is_shared;
    program->releases = releases;
    cl_int result = set_arguments(program, plan, buffers, dispatch, &spilled);
    program->is_recorded = !result;
    if (!result)
        result = cl->clEnqueueNDRangeKernel(queue, program->kernel, 3, NULL, items, group, 0, NULL,
                                            NULL);
    pthread_mutex_unlock(&program->lock);
    if (spilled)
        cl->clReleaseMemObject(spilled);
    return result;
}

/* Only a refusal is explained, since some drivers run larger groups than they say they can. */
weft_status opencl_explain_refusal(const struct backend_program *program, const struct plan *plan,
                                   cl_int result)
{
    if (result != CL_INVALID_WORK_GROUP_SIZE && result != CL_OUT_OF_RESOURCES)
        return WEFT_OK;
    const struct backend_device *device = program->device;
    cl_ulong bytes = 0,
             most_bytes = opencl_number(&device->cl, device->id, CL_DEVICE_LOCAL_MEM_SIZE);
    device->cl.clGetKernelWorkGroupInfo(program->kernel, device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                        sizeof bytes, &bytes, NULL);
    if (bytes > most_bytes)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "'%s' needs %" PRIu64
                         " bytes of local memory, with what the driver adds, but "
                         "this device's limit is %" PRIu64 "; use less @localmem",
                         plan->name, bytes, most_bytes);
    size_t most_items = MAX_GROUP_ITEMS;
    device->cl.clGetKernelWorkGroupInfo(program->kernel, device->id, CL_KERNEL_WORK_GROUP_SIZE,
                                        sizeof most_items, &most_items, NULL);
    return plan_check_group(plan, (int64_t)most_items);
}
