/* weft._core: the library's calls, on capsules and plain values. _core.pyi lists them. */
#ifndef WEFT_PYTHON_CORE_H
#define WEFT_PYTHON_CORE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <weft/weft.h>

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FUNCTION(name) PyObject *core_##name(PyObject *Py_UNUSED(self), PyObject *args)

/* Runs a statement that may take long, and lets Python's other threads run meanwhile. */
#define UNLOCKED(...)                                \
    do {                                             \
        PyThreadState *thread = PyEval_SaveThread(); \
        __VA_ARGS__;                                 \
        PyEval_RestoreThread(thread);                \
    } while (0)

/* convert.c. This raises weft_error(), as the class for the status, and gives NULL. */
PyObject *raise_failure(weft_status status);
/* The same, after a constructor has given NULL. */
PyObject *raise_for_null(void);
PyObject *none_or_raise(weft_status status);

/* Each takes what a constructor gave, and raises if that is NULL. */
PyObject *from_device(weft_device *handle);
PyObject *from_module(weft_module *handle);
PyObject *from_kernel(weft_kernel *handle);
PyObject *from_buffer(weft_buffer *handle);
PyObject *from_stream(weft_stream *handle);
PyObject *from_shape(const weft_shape *shape);

/* For "O&". None stands for a NULL handle. */
int to_device(PyObject *object, void *out);
int to_module(PyObject *object, void *out);
int to_kernel(PyObject *object, void *out);
int to_buffer(PyObject *object, void *out);
int to_stream(PyObject *object, void *out);
int to_pointer(PyObject *object, void *out);
int to_shape(PyObject *object, void *out);

/* buffers.c */
FUNCTION(buffer_new);
FUNCTION(buffer_wrap);
FUNCTION(buffer_describe);
FUNCTION(buffer_read);
FUNCTION(buffer_copy);
FUNCTION(buffer_pointer);
FUNCTION(from_dlpack);
FUNCTION(to_dlpack);

/* launch.c */
FUNCTION(launch);
FUNCTION(einsum);
FUNCTION(resolve);
FUNCTION(stream_wrap);
FUNCTION(stream_free);
FUNCTION(stream_follow);

#endif
