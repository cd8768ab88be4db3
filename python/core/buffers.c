/* Buffers, and DLPack's capsules. */
#include "core.h"

#include "runtime/dlpack_abi.h"

#include <stdlib.h>

#define VERSIONED "dltensor_versioned"
#define UNVERSIONED "dltensor"

FUNCTION(buffer_new)
{
    weft_device *device;
    weft_type type;
    weft_shape shape;
    void *data;
    if (!PyArg_ParseTuple(args, "O&O&O&O&", to_device, &device, to_pointer, &type, to_shape, &shape,
                          to_pointer, &data))
        return NULL;
    weft_buffer *buffer;
    UNLOCKED(buffer = weft_buffer_new(device, type, shape, data));
    return from_buffer(buffer);
}

FUNCTION(buffer_wrap)
{
    weft_device *device;
    weft_type type;
    weft_shape shape, strides;
    void *memory;
    int is_read_only;
    if (!PyArg_ParseTuple(args, "O&O&O&O&O&p", to_device, &device, to_pointer, &type, to_shape,
                          &shape, to_pointer, &memory, to_shape, &strides, &is_read_only))
        return NULL;
    weft_wrap_options options = {sizeof options, 0, strides.rank ? strides.extents : NULL,
                                 is_read_only};
    return from_buffer(weft_buffer_wrap(device, type, shape, memory, &options));
}

FUNCTION(buffer_describe)
{
    weft_buffer *buffer;
    if (!PyArg_ParseTuple(args, "O&", to_buffer, &buffer))
        return NULL;
    weft_shape shape = weft_buffer_shape(buffer);
    return Py_BuildValue("NN", PyLong_FromVoidPtr((void *)weft_buffer_type(buffer)),
                         from_shape(&shape));
}

FUNCTION(buffer_read)
{
    weft_buffer *buffer;
    void *to;
    if (!PyArg_ParseTuple(args, "O&O&", to_buffer, &buffer, to_pointer, &to))
        return NULL;
    weft_status status;
    UNLOCKED(status = weft_read(buffer, to, weft_buffer_bytes(buffer)));
    return none_or_raise(status);
}

FUNCTION(buffer_copy)
{
    weft_buffer *to, *from;
    if (!PyArg_ParseTuple(args, "O&O&", to_buffer, &to, to_buffer, &from))
        return NULL;
    weft_status status;
    UNLOCKED(status = weft_copy(to, from));
    return none_or_raise(status);
}

FUNCTION(buffer_pointer)
{
    weft_buffer *buffer;
    void *pointer;
    if (!PyArg_ParseTuple(args, "O&", to_buffer, &buffer))
        return NULL;
    weft_status status = weft_buffer_native(buffer, "void *", &pointer, NULL);
    return status ? raise_failure(status) : PyLong_FromVoidPtr(pointer);
}

static void delete_adopted(struct DLManagedTensorVersioned *managed)
{
    struct dlpack_unversioned *old = managed->context;
    if (old->deleter)
        old->deleter(old);
    free(managed);
}

/* The old form cannot say whether it may be written, so it is not. */
static PyObject *from_unversioned(weft_device *device, PyObject *capsule)
{
    struct dlpack_unversioned *old = PyCapsule_GetPointer(capsule, UNVERSIONED);
    struct DLManagedTensorVersioned *managed = old ? malloc(sizeof *managed) : NULL;
    if (!managed)
        return old ? PyErr_NoMemory() : NULL;
    *managed = (struct DLManagedTensorVersioned){DLPACK_MAJOR,     0,          old, delete_adopted,
                                                 DLPACK_READ_ONLY, old->tensor};
    weft_buffer *buffer = weft_buffer_from_dlpack(device, managed);
    if (buffer)
        PyCapsule_SetName(capsule, "used_" UNVERSIONED);
    else
        free(managed);
    return from_buffer(buffer);
}

FUNCTION(from_dlpack)
{
    weft_device *device;
    PyObject *capsule;
    if (!PyArg_ParseTuple(args, "O&O", to_device, &device, &capsule))
        return NULL;
    if (!PyCapsule_IsValid(capsule, VERSIONED))
        return from_unversioned(device, capsule);
    struct DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, VERSIONED);
    weft_buffer *buffer = weft_buffer_from_dlpack(device, managed);
    if (buffer)
        PyCapsule_SetName(capsule, "used_" VERSIONED);
    return from_buffer(buffer);
}

static void delete_lent(struct dlpack_unversioned *old)
{
    struct DLManagedTensorVersioned *managed = old->context;
    managed->deleter(managed);
    free(old);
}

/* Whoever takes the tensor renames the capsule. */
static void delete_if_untaken(PyObject *capsule)
{
    if (PyCapsule_IsValid(capsule, UNVERSIONED))
        delete_lent(PyCapsule_GetPointer(capsule, UNVERSIONED));
    if (PyCapsule_IsValid(capsule, VERSIONED)) {
        struct DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, VERSIONED);
        managed->deleter(managed);
    }
}

static PyObject *to_unversioned(struct DLManagedTensorVersioned *managed)
{
    struct dlpack_unversioned *old = malloc(sizeof *old);
    if (!old)
        return PyErr_NoMemory();
    *old = (struct dlpack_unversioned){managed->tensor, managed, delete_lent};
    PyObject *capsule = PyCapsule_New(old, UNVERSIONED, delete_if_untaken);
    if (!capsule)
        free(old);
    return capsule;
}

FUNCTION(to_dlpack)
{
    weft_buffer *buffer;
    int is_versioned;
    if (!PyArg_ParseTuple(args, "O&p", to_buffer, &buffer, &is_versioned))
        return NULL;
    struct DLManagedTensorVersioned *managed = weft_buffer_to_dlpack(buffer);
    if (!managed) {
        PyErr_SetString(PyExc_BufferError, weft_error());
        return NULL;
    }
    PyObject *capsule = is_versioned ? PyCapsule_New(managed, VERSIONED, delete_if_untaken)
                                     : to_unversioned(managed);
    if (!capsule)
        managed->deleter(managed);
    return capsule;
}
