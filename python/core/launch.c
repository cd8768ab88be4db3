/* Launches, and the streams of other libraries. */
#include "core.h"

struct arguments {
    weft_arg items[WEFT_MAX_ARGS];
    int count;
};

/* A Python number takes its parameter's type. */
static bool read_number(PyObject *object, weft_arg *out)
{
    int overflow = 0;
    if (PyFloat_CheckExact(object))
        *out = WEFT_ARG(PyFloat_AsDouble(object));
    else if (PyBool_Check(object))
        *out = WEFT_ARG((bool)(object == Py_True));
    else if (PyLong_CheckExact(object))
        *out = WEFT_ARG(PyLong_AsLongLongAndOverflow(object, &overflow));
    else
        return false;
    if (overflow)
        *out = WEFT_ARG(PyLong_AsUnsignedLongLong(object));
    if (overflow && PyErr_Occurred()) {
        PyErr_Clear();
        *out = WEFT_ARG(PyLong_AsDouble(object));
    }
    out->is_literal = true;
    return true;
}

/* An Array keeps its capsule for as long as it lives. */
static bool read_array(PyObject *object, weft_arg *out)
{
    static PyObject *attribute;
    if (!attribute && !(attribute = PyUnicode_InternFromString("_weft_buffer")))
        return false;
    weft_buffer *buffer = NULL;
    PyObject *capsule = PyObject_GetAttr(object, attribute);
    if (!capsule || !to_buffer(capsule, &buffer))
        PyErr_Clear();
    Py_XDECREF(capsule);
    *out = WEFT_ARG(buffer);
    return buffer;
}

/* What _launch.py has made of an argument: a buffer, a value's bytes, a number with its type, or
 * None for one that is left out. */
static bool read_prepared(PyObject *object, weft_arg *out)
{
    PyObject *number;
    weft_buffer *buffer;
    weft_type type;
    *out = (weft_arg){WEFT_ARG_NONE};
    if (PyBytes_CheckExact(object)) {
        *out = weft_struct_(PyBytes_AsString(object), (size_t)PyBytes_Size(object));
    } else if (PyTuple_CheckExact(object)) {
        if (!PyArg_ParseTuple(object, "OO&", &number, to_pointer, &type) ||
            !read_number(number, out))
            return false;
        out->type = type;
    } else if (object != Py_None) {
        if (!to_buffer(object, &buffer))
            return false;
        *out = WEFT_ARG(buffer);
    }
    return true;
}

/* False, perhaps with no exception, if some argument has yet to be prepared. */
static bool read_arguments(PyObject *tuple, bool are_prepared, struct arguments *out)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    if (count > WEFT_MAX_ARGS)
        return false;
    for (out->count = 0; out->count < count; out->count++) {
        PyObject *object = PyTuple_GetItem(tuple, out->count);
        weft_arg *arg = &out->items[out->count];
        if (!read_number(object, arg) && !(are_prepared ? read_prepared : read_array)(object, arg))
            return false;
    }
    return !PyErr_Occurred();
}

/* NULL stands for the current stream. `usual` is what to give to it afterwards. */
static weft_status use_stream(weft_device *device, weft_stream *stream, weft_stream **usual)
{
    *usual = stream ? weft_stream_current(device) : NULL;
    return stream ? weft_stream_use(stream) : WEFT_OK;
}

static weft_status launch_on(weft_device *device, weft_stream *stream, weft_kernel *kernel,
                             const weft_shape *range, const struct arguments *arguments)
{
    weft_status status = use_stream(device, stream, &stream);
    if (status)
        return status;
    status = weft_launch_args(kernel, range, arguments->items, arguments->count);
    weft_status restored = use_stream(device, stream, &stream);
    return status ? status : restored;
}

static weft_buffer *evaluate_on(weft_device *device, weft_stream *stream, const char *formula,
                                const weft_operand *operands)
{
    if (use_stream(device, stream, &stream))
        return NULL;
    weft_buffer *result = weft_einsum(device, formula, operands);
    if (!use_stream(device, stream, &stream))
        return result;
    weft_buffer_free(result);
    return NULL;
}

FUNCTION(einsum)
{
    weft_device *device;
    weft_stream *stream;
    const char *formula;
    PyObject *names, *tuple;
    if (!PyArg_ParseTuple(args, "O&sO!O!O&", to_device, &device, &formula, &PyTuple_Type, &names,
                          &PyTuple_Type, &tuple, to_stream, &stream))
        return NULL;
    struct arguments arguments;
    if (!read_arguments(tuple, true, &arguments))
        return PyErr_Occurred()
                   ? NULL
                   : PyErr_Format(PyExc_ValueError, "the limit is %d operands", WEFT_MAX_ARGS);
    weft_operand operands[WEFT_MAX_ARGS + 1] = {0};
    for (int i = 0; i < arguments.count; i++) {
        PyObject *name = PyTuple_GetItem(names, i);
        operands[i] = (weft_operand){name ? PyBytes_AsString(name) : NULL, arguments.items[i]};
        if (!operands[i].name)
            return NULL;
    }
    weft_buffer *result;
    UNLOCKED(result = evaluate_on(device, stream, formula, operands));
    return from_buffer(result);
}

FUNCTION(launch)
{
    weft_kernel *kernel;
    weft_device *device = NULL;
    weft_stream *stream = NULL;
    PyObject *given_range, *tuple;
    if (!PyArg_ParseTuple(args, "O&OO|O&O&", to_kernel, &kernel, &given_range, &tuple, to_device,
                          &device, to_stream, &stream))
        return NULL;
    weft_shape range;
    struct arguments arguments;
    if (given_range != Py_None && !to_shape(given_range, &range))
        return NULL;
    if (!read_arguments(tuple, device != NULL, &arguments))
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_False);
    weft_status status;
    UNLOCKED(status = launch_on(device, stream, kernel, given_range == Py_None ? NULL : &range,
                                &arguments));
    return status ? raise_failure(status) : Py_NewRef(Py_True);
}

FUNCTION(resolve)
{
    weft_kernel *kernel;
    PyObject *tuple;
    int index;
    struct arguments arguments;
    if (!PyArg_ParseTuple(args, "O&Oi", to_kernel, &kernel, &tuple, &index))
        return NULL;
    if (!read_arguments(tuple, true, &arguments) || index < 0 || index >= arguments.count)
        return PyErr_Occurred() ? NULL : PyErr_Format(PyExc_IndexError, "no argument %d", index);
    weft_type types[WEFT_MAX_ARGS];
    weft_shape shapes[WEFT_MAX_ARGS];
    weft_status status =
        weft_kernel_resolve(kernel, arguments.items, arguments.count, NULL, types, shapes);
    return status ? raise_failure(status)
                  : Py_BuildValue("NN", PyLong_FromVoidPtr((void *)types[index]),
                                  from_shape(&shapes[index]));
}

FUNCTION(stream_wrap)
{
    weft_device *device;
    void *queue;
    if (!PyArg_ParseTuple(args, "O&O&", to_device, &device, to_pointer, &queue))
        return NULL;
    return from_stream(weft_stream_wrap(device, queue));
}

/* Under its new name, no call takes the capsule for a stream. */
FUNCTION(stream_free)
{
    PyObject *capsule;
    weft_stream *stream;
    if (!PyArg_ParseTuple(args, "O", &capsule) || !to_stream(capsule, &stream) ||
        PyCapsule_SetDestructor(capsule, NULL) || PyCapsule_SetName(capsule, "weft.freed"))
        return NULL;
    UNLOCKED(weft_stream_free(stream));
    Py_RETURN_NONE;
}

FUNCTION(stream_follow)
{
    weft_device *device;
    weft_stream *follower, *leader;
    if (!PyArg_ParseTuple(args, "O&O&O&", to_device, &device, to_stream, &follower, to_stream,
                          &leader))
        return NULL;
    weft_stream *usual = weft_stream_current(device);
    weft_event *event = weft_stream_use(leader) ? NULL : weft_event_new(device);
    weft_status status = weft_stream_use(follower);
    status = status ? status : weft_follow(device, event);
    weft_status restored = weft_stream_use(usual);
    weft_event_free(event);
    return none_or_raise(status ? status : restored);
}
