/* Buffers from and to DLPack's tensors. */
#include "runtime/buffer.h"
#include "runtime/types.h"

#include <stdlib.h>
#include <string.h>

static enum dlpack_code code_of(enum scalar type)
{
    return type == SCALAR_BOOL                ? DLPACK_BOOL
           : type == SCALAR_BF16              ? DLPACK_BFLOAT
           : scalar_in(type, SCALARS_SIGNED)  ? DLPACK_INT
           : scalar_in(type, SCALARS_INTEGER) ? DLPACK_UINT
                                              : DLPACK_FLOAT;
}

static weft_type type_held(const struct dlpack_tensor *tensor)
{
    for (enum scalar type = 0; type < SCALAR_COUNT && tensor->lanes == 1; type++)
        if (code_of(type) == tensor->code && 8 * scalar_table[type].size == tensor->bits)
            return handle_of(type_scalar(type));
    error_set(WEFT_ERROR_ARGUMENT,
              "the tensor's type (DLPack code %d, %d bits, %d lanes) is none of Weft's, which are "
              "bool, integers of 8 to 64 bits, and real floats of 16 to 64",
              tensor->code, tensor->bits, tensor->lanes);
    return NULL;
}

static weft_status check_backend(const weft_device *device)
{
    if (device->backend->dlpack_device)
        return WEFT_OK;
    return error_set(WEFT_ERROR_ARGUMENT,
                     "the %s backend cannot share memory through DLPack, which has no way to name "
                     "its device; copy the data, or use another backend",
                     device->description.backend);
}

static const char *place_name(int kind)
{
    switch (kind) {
    case DLPACK_CPU:
    case DLPACK_CUDA_HOST:
        return "the host";
    case DLPACK_CUDA:
    case DLPACK_CUDA_MANAGED:
        return "a CUDA device";
    case DLPACK_OPENCL:
        return "an OpenCL device";
    default:
        return "a kind of device that Weft cannot share with";
    }
}

/* Which device of that kind is for the backend to check, from the memory itself. */
static weft_status check_tensor(const weft_device *device,
                                const struct DLManagedTensorVersioned *managed)
{
    if (!managed)
        return null_handle("tensor");
    if (managed->major != DLPACK_MAJOR)
        return error_set(WEFT_ERROR_ARGUMENT, "the tensor is of DLPack %u.%u, and Weft reads 1.x",
                         managed->major, managed->minor);
    const struct dlpack_tensor *tensor = &managed->tensor;
    if (strcmp(place_name(tensor->device_kind), place_name(device->backend->dlpack_device)) != 0)
        return error_set(WEFT_ERROR_ARGUMENT,
                         "the tensor is on %s, but the device is %s:%d; move the tensor, or open "
                         "the device that has it",
                         place_name(tensor->device_kind), device->description.backend,
                         device->description.index);
    if (tensor->rank < 0 || tensor->rank > MAX_RANK)
        return error_set(WEFT_ERROR_ARGUMENT, "the tensor has rank %d, and Weft's limit is %d",
                         tensor->rank, MAX_RANK);
    if (tensor->rank && !tensor->extents)
        return error_set(WEFT_ERROR_ARGUMENT, "the tensor's shape is NULL");
    return WEFT_OK;
}

static void delete_tensor(void *context)
{
    struct DLManagedTensorVersioned *managed = context;
    managed->deleter(managed);
}

weft_buffer *weft_buffer_from_dlpack(weft_device *device, struct DLManagedTensorVersioned *tensor)
{
    if (device_check(device) || check_backend(device) || check_tensor(device, tensor))
        return NULL;
    const struct dlpack_tensor *given = &tensor->tensor;
    weft_shape shape = {given->rank};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.extents[axis] = given->extents[axis];
    weft_wrap_options options = {sizeof options,
                                 (int64_t)given->byte_offset,
                                 given->strides,
                                 tensor->flags & DLPACK_READ_ONLY,
                                 tensor->deleter ? delete_tensor : NULL,
                                 tensor};
    return weft_buffer_wrap(device, type_held(given), shape, given->data, &options);
}

struct export
{
    struct DLManagedTensorVersioned managed;
    weft_buffer buffer; /* with a count on its storage */
};

static void delete_export(struct DLManagedTensorVersioned *managed)
{
    struct export *export = managed->context;
    if (!process_inherited(export->buffer.device->generation))
        storage_release(export->buffer.device, export->buffer.storage);
    free(export);
}

static struct dlpack_tensor describe(weft_buffer *buffer)
{
    const weft_device *device = buffer->device;
    enum scalar type = type_of(buffer->type)->scalar;
    struct address address = buffer_address(buffer);
    struct handle memory = device->backend->list_handles(HOLDER_MEMORY, &address).items[0];
    return (struct dlpack_tensor){
        .data = (void *)memory.bits,
        .device_kind = device->backend->dlpack_device,
        .device_index = device->description.index,
        .rank = buffer->shape.rank,
        .code = code_of(type),
        .bits = 8 * scalar_table[type].size,
        .lanes = 1,
        .extents = buffer->shape.extents,
        .strides = buffer->strides,
        .byte_offset = (uint64_t)memory.offset,
    };
}

struct DLManagedTensorVersioned *weft_buffer_to_dlpack(const weft_buffer *buffer)
{
    if (buffer_check(buffer) || check_backend(buffer->device))
        return NULL;
    if (type_of(buffer->type)->kind != TYPE_SCALAR) {
        error_set(WEFT_ERROR_ARGUMENT, "DLPack has no structs, and the buffer holds %s",
                  weft_type_name(buffer->type));
        return NULL;
    }
    struct export *export = buffer_export(buffer) ? NULL : host_allocate(sizeof *export);
    if (!export)
        return NULL;
    export->buffer = *buffer;
    buffer->storage->references++;
    export->managed = (struct DLManagedTensorVersioned){DLPACK_MAJOR,
                                                        0,
                                                        export,
                                                        delete_export,
                                                        buffer->write_ban ? DLPACK_READ_ONLY : 0,
                                                        describe(&export->buffer)};
    return &export->managed;
}
