/* A call is a kernel with an argument for each parameter, worked out from the words
 * KERNEL NAME=VALUE... It can be emitted as it is, or placed on a device and launched. */
#ifndef WEFT_TOOLS_CALL_H
#define WEFT_TOOLS_CALL_H

#include "options.h"
#include "value.h"

struct argument {
    const weft_param *param;
    struct value value;           /* its text is NULL if it was left out */
    const struct argument *alias; /* the argument whose buffer this one shares, or NULL */
    weft_type type;
    weft_shape shape;
    weft_buffer *buffer;
};

struct call {
    weft_module *module;
    weft_kernel *kernel;
    const char *origin; /* the file that paths are relative to, or NULL */
    const char *name;   /* the kernel's, as given */
    struct words words; /* each NAME=VALUE */
    weft_shape *range;  /* NULL for the kernel's own */
    int count;
    struct argument arguments[WEFT_MAX_ARGS];
    weft_arg args[WEFT_MAX_ARGS];
};

/* Checks the form of the operands from `first` on, and of --ndrange. */
struct call *call_parse(struct scope *scope, const struct options *options, int first);
/* Finds the kernel, and each argument's type and shape. */
void call_bind(struct scope *scope, struct call *call, weft_module *module, const char *origin);
/* Finds only the kernel and its generics, for which any argument may be left out. */
void call_bind_generics(struct scope *scope, struct call *call, weft_module *module);
/* NULL if the kernel has no such parameter. */
struct argument *call_find(struct call *call, const char *name);
const char *call_emit(struct scope *scope, const struct call *call, const char *backend);
const char *call_explain(struct scope *scope, const struct call *call, const char *backend);

/* Makes a buffer, as weft_buffer_new() does. */
typedef weft_buffer *buffer_maker(struct scope *scope, void *context,
                                  const struct argument *argument, const void *data);

/* Gives each array its buffer. */
void call_place(struct scope *scope, struct call *call, buffer_maker *make, void *context);
/* Launches, and waits. */
void call_launch(struct scope *scope, const struct call *call, weft_device *device);

#endif
