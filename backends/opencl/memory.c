#include "backends/opencl/memory.h"

#include <inttypes.h>

/* Drivers find the memory for an object only at its first use, so this uses it. */
static cl_int make_resident(const struct backend_device *device, cl_mem object)
{
    const struct opencl *cl = &device->cl;
    const cl_uint word = 0;
    cl_int result = cl->clEnqueueWriteBuffer(device->side_queue, object, CL_TRUE, 0, sizeof word,
                                             &word, 0, NULL, NULL);
    cl_int finished = cl->clFinish(device->side_queue);
    return result ? result : finished;
}

static cl_int create_object(const struct backend_device *device, int64_t bytes, cl_mem *out)
{
    cl_int result;
    *out =
        device->cl.clCreateBuffer(device->context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &result);
    if (result)
        return result;
    result = make_resident(device, *out);
    if (result)
        device->cl.clReleaseMemObject(*out);
    return result;
}

static weft_status obtain_block(void *context, int64_t bytes, union pool_block *out)
{
    cl_mem object;
    cl_int result = create_object(context, bytes, &object);
    out->pointer = object;
    return is_out_of_memory(result) ? WEFT_ERROR_MEMORY : opencl_check(result, "allocate memory");
}

/* The driver keeps the object until the commands that use it have ended. */
static void give_back_block(void *context, union pool_block block)
{
    struct backend_device *device = context;
    device->releases++;
    device->cl.clReleaseMemObject(block.pointer);
}

struct pool *opencl_pool_new(struct backend_device *device)
{
    return pool_new((struct pool_supplier){obtain_block, give_back_block, device,
                                           device->memory_bytes, device->max_buffer_bytes});
}

weft_status opencl_allocate(struct backend_device *device, int64_t bytes, bool zeroed,
                            struct backend_memory **out)
{
    (void)zeroed;
    return pool_allocate(device->pool, bytes, out);
}

void opencl_release(struct backend_device *device, struct backend_memory *memory)
{
    pool_release(device->pool, memory);
}

/* A number, a set of bits or a handle; 0 if the driver does not know it. */
static uint64_t property(const struct opencl *cl, cl_mem object, cl_mem_info name)
{
    uint64_t value = 0;
    return cl->clGetMemObjectInfo(object, name, sizeof value, &value, NULL) ? 0 : value;
}

static const char *find_problem(const struct backend_device *device, const struct loan *loan)
{
    enum {
        BARRED = CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY,
        READ_ONLY = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY
    };
    const struct opencl *cl = &device->cl;
    uint64_t flags = property(cl, loan->handle, CL_MEM_FLAGS);
    if (property(cl, loan->handle, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
        return "is not a buffer";
    if (property(cl, loan->handle, CL_MEM_CONTEXT) != (uintptr_t)device->context)
        return "is of another context; open the device in that one, with weft_device_wrap";
    if (flags & BARRED)
        return "cannot be read by both kernels and the host; make it with other flags";
    if (flags & READ_ONLY && !loan->is_read_only)
        return "was made read-only; set is_read_only in the options";
    if (property(cl, loan->handle, CL_MEM_HOST_PTR) % VIEW_ALIGNMENT)
        return "uses host memory that is not aligned to 16 bytes";
    return NULL;
}

/* A sub-buffer stands for part of its parent, so that overlaps are seen. */
weft_status opencl_wrap(struct backend_device *device, const struct loan *loan,
                        struct backend_memory **out)
{
    const struct opencl *cl = &device->cl;
    const char *problem = find_problem(device, loan);
    if (problem)
        return error_set(WEFT_ERROR_ARGUMENT, "the cl_mem given %s", problem);
    int64_t size = (int64_t)property(cl, loan->handle, CL_MEM_SIZE);
    if (loan->first < 0 || loan->end > size)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the shape spans bytes %" PRId64 " to %" PRId64
                         ", but the cl_mem given has %" PRId64,
                         loan->first, loan->end, size);
    void *parent = (void *)property(cl, loan->handle, CL_MEM_ASSOCIATED_MEMOBJECT);
    device->releases++;
    return pool_wrap((union pool_block){parent ? parent : loan->handle},
                     (int64_t)property(cl, loan->handle, CL_MEM_OFFSET), loan, out);
}

struct locus opencl_locate(const struct backend_memory *memory)
{
    return (struct locus){(uintptr_t)memory->block.pointer, memory->offset};
}

/* Drivers pin what they allocate for the host, and know its address again in a read or a write. */
weft_status opencl_pinned_new(struct backend_device *device, int64_t bytes, struct pinned *out)
{
    const struct opencl *cl = &device->cl;
    cl_int result;
    cl_mem object =
        cl->clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, (size_t)bytes, NULL, &result);
    *out = (struct pinned){.native = object};
    if (!result)
        out->bytes =
            cl->clEnqueueMapBuffer(device->side_queue, object, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                   0, (size_t)bytes, 0, NULL, NULL, &result);
    if (result && object)
        cl->clReleaseMemObject(object);
    if (is_out_of_memory(result) || result == CL_INVALID_BUFFER_SIZE)
        return error_set(WEFT_ERROR_MEMORY, "out of host memory: cannot pin %" PRId64 " bytes",
                         bytes);
    return opencl_check(result, "pin host memory");
}

void opencl_pinned_free(struct backend_device *device, struct pinned pinned)
{
    const struct opencl *cl = &device->cl;
    cl->clEnqueueUnmapMemObject(device->side_queue, pinned.native, pinned.bytes, 0, NULL, NULL);
    cl->clFinish(device->side_queue);
    cl->clReleaseMemObject(pinned.native);
}
