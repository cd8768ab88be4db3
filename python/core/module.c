/* Devices, modules, kernels and types, and the extension's table. */
#include "core.h"

#include <stdlib.h>

static FUNCTION(version)
{
    return PyArg_ParseTuple(args, "") ? PyUnicode_FromString(weft_version()) : NULL;
}

static FUNCTION(open)
{
    const char *spec;
    if (!PyArg_ParseTuple(args, "z", &spec))
        return NULL;
    weft_device *device;
    UNLOCKED(device = weft_open(spec));
    return from_device(device);
}

static FUNCTION(device_describe)
{
    weft_device *device;
    if (!PyArg_ParseTuple(args, "O&", to_device, &device))
        return NULL;
    const weft_device_info *info = weft_device_describe(device);
    return info ? Py_BuildValue("ssi", info->name, info->backend, info->index) : raise_for_null();
}

static FUNCTION(wait)
{
    weft_device *device;
    if (!PyArg_ParseTuple(args, "O&", to_device, &device))
        return NULL;
    weft_status status;
    UNLOCKED(status = weft_wait(device));
    return none_or_raise(status);
}

/* The list ends with NULL, goes to free(), and lasts as long as the tuple. */
static const char **to_strings(PyObject *tuple)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    const char **strings = count < 0 ? NULL : calloc((size_t)count + 1, sizeof *strings);
    if (count >= 0 && !strings)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; strings && i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &strings[i])) {
            free(strings);
            return NULL;
        }
    }
    return strings;
}

static weft_module *make_module(weft_device *device, const char *name, const char *source,
                                const weft_options *options)
{
    return !device  ? weft_check(name, source, options)
           : source ? weft_compile(device, name, source, options)
                    : weft_load(device, name, options);
}

static FUNCTION(compile)
{
    weft_device *device;
    const char *name, *source;
    PyObject *given_defines, *given_folders, *result = NULL;
    if (!PyArg_ParseTuple(args, "O&yzOO", to_device, &device, &name, &source, &given_defines,
                          &given_folders))
        return NULL;
    const char **defines = to_strings(given_defines);
    const char **folders = defines ? to_strings(given_folders) : NULL;
    if (folders) {
        weft_module *module;
        UNLOCKED(module = make_module(device, name, source,
                                      &(weft_options){sizeof(weft_options), defines, folders}));
        result = from_module(module);
    }
    free(defines);
    free(folders);
    return result;
}

static FUNCTION(kernel_name)
{
    weft_module *module;
    int index;
    if (!PyArg_ParseTuple(args, "O&i", to_module, &module, &index))
        return NULL;
    return Py_BuildValue("z", weft_module_kernel_name(module, index));
}

static FUNCTION(kernel_get)
{
    weft_module *module;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", to_module, &module, &name))
        return NULL;
    return from_kernel(weft_kernel_get(module, name));
}

static FUNCTION(kernel_param)
{
    weft_kernel *kernel;
    int index;
    if (!PyArg_ParseTuple(args, "O&i", to_kernel, &kernel, &index))
        return NULL;
    const weft_param *param = weft_kernel_param(kernel, index);
    return param ? Py_BuildValue("sNN", param->name, PyBool_FromLong(param->is_buffer),
                                 PyBool_FromLong(param->is_writable))
                 : Py_NewRef(Py_None);
}

static FUNCTION(type_get)
{
    weft_module *module;
    const char *name;
    if (!PyArg_ParseTuple(args, "O&s", to_module, &module, &name))
        return NULL;
    weft_type type = weft_type_get(module, name, 0);
    return type ? PyLong_FromVoidPtr((void *)type) : raise_for_null();
}

static FUNCTION(type_describe)
{
    weft_type type;
    if (!PyArg_ParseTuple(args, "O&", to_pointer, &type))
        return NULL;
    return Py_BuildValue("sn", weft_type_name(type), (Py_ssize_t)weft_type_size(type));
}

static FUNCTION(type_member)
{
    weft_type type;
    int index;
    if (!PyArg_ParseTuple(args, "O&i", to_pointer, &type, &index))
        return NULL;
    const weft_member *member = weft_type_member(type, index);
    return member
               ? Py_BuildValue("snNN", member->name, (Py_ssize_t)member->offset,
                               PyLong_FromVoidPtr((void *)member->type), from_shape(&member->shape))
               : Py_NewRef(Py_None);
}

#define METHOD(name)                     \
    {                                    \
#name, core_##name, METH_VARARGS \
    }

static PyMethodDef methods[] = {
    METHOD(version),         METHOD(open),
    METHOD(device_describe), METHOD(wait),
    METHOD(compile),         METHOD(kernel_name),
    METHOD(kernel_get),      METHOD(kernel_param),
    METHOD(type_get),        METHOD(type_describe),
    METHOD(type_member),     METHOD(buffer_new),
    METHOD(buffer_wrap),     METHOD(buffer_describe),
    METHOD(buffer_read),     METHOD(buffer_copy),
    METHOD(buffer_pointer),  METHOD(from_dlpack),
    METHOD(to_dlpack),       METHOD(launch),
    METHOD(einsum),          METHOD(resolve),
    METHOD(stream_wrap),     METHOD(stream_free),
    METHOD(stream_follow),   {0},
};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "weft._core", NULL, -1, methods};
    return PyModule_Create(&definition);
}
