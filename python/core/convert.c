/* Between Python's objects and the library's handles, shapes and failures. */
#include "core.h"

#include <string.h>

PyObject *raise_failure(weft_status status)
{
    const char *message = weft_error();
    PyObject *text = PyUnicode_DecodeUTF8(message, (Py_ssize_t)strlen(message), "replace");
    PyObject *errors = text ? PyImport_ImportModule("weft._errors") : NULL;
    PyObject *error = errors ? PyObject_CallMethod(errors, "error_for", "iO", status, text) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(text);
    return NULL;
}

PyObject *none_or_raise(weft_status status)
{
    return status ? raise_failure(status) : Py_NewRef(Py_None);
}

/* A call on a NULL handle gives the status of the failure that caused it. */
PyObject *raise_for_null(void)
{
    return raise_failure(weft_wait(NULL));
}

static void keep_kernel(weft_kernel *kernel)
{
    (void)kernel; /* its module owns it */
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define HANDLE(name, release)                                                              \
    static void free_##name(PyObject *capsule)                                             \
    {                                                                                      \
        release(PyCapsule_GetPointer(capsule, "weft." #name));                             \
    }                                                                                      \
    PyObject *from_##name(weft_##name *handle)                                             \
    {                                                                                      \
        PyObject *capsule =                                                                \
            handle ? PyCapsule_New(handle, "weft." #name, free_##name) : raise_for_null(); \
        if (!capsule)                                                                      \
            release(handle);                                                               \
        return capsule;                                                                    \
    }                                                                                      \
    int to_##name(PyObject *object, void *out)                                             \
    {                                                                                      \
        weft_##name **handle = out;                                                        \
        *handle = object == Py_None ? NULL : PyCapsule_GetPointer(object, "weft." #name);  \
        return *handle || object == Py_None;                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

HANDLE(device, weft_close)
HANDLE(module, weft_module_free)
HANDLE(kernel, keep_kernel)
HANDLE(buffer, weft_buffer_free)
HANDLE(stream, weft_stream_free)

int to_pointer(PyObject *object, void *out)
{
    void *pointer = PyLong_AsVoidPtr(object);
    memcpy(out, &pointer, sizeof pointer);
    return pointer || !PyErr_Occurred();
}

/* The library refuses a rank that is too large. */
int to_shape(PyObject *object, void *out)
{
    weft_shape *shape = out;
    Py_ssize_t rank = PyTuple_Size(object);
    *shape = (weft_shape){rank < INT_MAX ? (int)rank : INT_MAX};
    for (int axis = 0; axis < rank && axis < WEFT_MAX_RANK && !PyErr_Occurred(); axis++)
        shape->extents[axis] = PyLong_AsLongLong(PyTuple_GetItem(object, axis));
    return !PyErr_Occurred();
}

PyObject *from_shape(const weft_shape *shape)
{
    PyObject *tuple = PyTuple_New(shape->rank);
    for (int axis = 0; tuple && axis < shape->rank; axis++) {
        PyObject *extent = PyLong_FromLongLong(shape->extents[axis]);
        if (!extent || PyTuple_SetItem(tuple, axis, extent))
            Py_CLEAR(tuple);
    }
    return tuple;
}
