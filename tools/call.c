#include "call.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "number.h"

struct call *call_parse(struct scope *scope, const struct options *options, int first)
{
    struct call *call = allocate(scope, 1, sizeof *call);
    const struct words *operands = &options->operands;
    if (operands->count <= first ||
        strcspn(operands->items[first], "=") < strcspn(operands->items[first], "<"))
        fail_usage(scope, "the kernel's name is missing; it comes before the NAME=VALUE arguments");
    call->name = operands->items[first];
    for (int i = first + 1; i < operands->count; i++) {
        const char *word = operands->items[i], *name = value_split(scope, word).name;
        for (int earlier = 0; earlier < call->words.count; earlier++)
            if (strncmp(call->words.items[earlier], word, strlen(name) + 1) == 0)
                fail_usage(scope, "%s is given twice", name);
        words_add(scope, &call->words, word);
    }
    const char *range = option_value(options, OPTION_NDRANGE);
    if (range) {
        call->range = allocate(scope, 1, sizeof *call->range);
        if (!shape_parse(range, call->range))
            fail_usage(scope, "--ndrange takes 1 to %d lengths, as in 4x4, not '%s'", WEFT_MAX_RANK,
                       range);
    }
    return call;
}

struct argument *call_find(struct call *call, const char *name)
{
    for (int i = 0; i < call->count; i++)
        if (strcmp(call->arguments[i].param->name, name) == 0)
            return &call->arguments[i];
    return NULL;
}

static void get_kernel(struct scope *scope, struct call *call, const char *name)
{
    call->kernel = weft_kernel_get(call->module, name);
    if (!call->kernel)
        fail_in_library(scope);
    const weft_param *param;
    for (call->count = 0; (param = weft_kernel_param(call->kernel, call->count)); call->count++)
        call->arguments[call->count].param = param;
}

/* Adds "T = f64" and its kin to any generics in the kernel's name. */
static void set_generics(struct scope *scope, struct call *call, const struct words *generics)
{
    const char *name = call->name, *list = words_join(scope, generics, ", ");
    if (has_suffix(name, ">"))
        get_kernel(scope, call, format(scope, "%.*s, %s>", (int)strlen(name) - 1, name, list));
    else
        get_kernel(scope, call, format(scope, "%s<%s>", name, list));
}

static bool is_generic(const struct call *call, const char *name)
{
    const weft_generic *generic;
    for (int i = 0; (generic = weft_kernel_generic(call->kernel, i)); i++)
        if (strcmp(generic->name, name) == 0)
            return true;
    return false;
}

static bool mentions(const char *expression, const char *name)
{
    while (*expression) {
        size_t length = 0;
        while (isalnum((unsigned char)expression[length]) || expression[length] == '_')
            length++;
        if (length == strlen(name) && strncmp(expression, name, length) == 0)
            return true;
        expression += length ? length : 1;
    }
    return false;
}

static bool is_extent(const struct call *call, const char *name)
{
    for (int i = 0; i < call->count; i++)
        for (int axis = 0; axis < call->arguments[i].param->rank; axis++)
            if (mentions(call->arguments[i].param->extents[axis], name))
                return true;
    return false;
}

/* "matmul(T c[m, n], const T a[m, p], ...)", for messages. */
static const char *signature_text(struct scope *scope, const struct call *call)
{
    struct words params = {0};
    for (int i = 0; i < call->count; i++) {
        const weft_param *param = call->arguments[i].param;
        struct words extents = {0};
        for (int axis = 0; axis < param->rank; axis++)
            words_add(scope, &extents, param->extents[axis]);
        const char *text = format(scope, "%s %s", param->type, param->name);
        if (param->is_buffer)
            text = format(scope, "%s%s[%s]", param->is_writable ? "" : "const ", text,
                          words_join(scope, &extents, ", "));
        words_add(scope, &params, text);
    }
    return format(scope, "%s(%s)", call->name, words_join(scope, &params, ", "));
}

static weft_extent parse_extent(struct scope *scope, const struct value *value)
{
    struct number number;
    if (!number_parse(value->text, &number) || !number.is_integer || number.is_negative ||
        number.magnitude > INT64_MAX)
        fail(scope, "%s is an extent, so it takes an integer of 0 or more, not '%.40s'",
             value->name, value->text);
    return (weft_extent){value->name, (int64_t)number.magnitude};
}

/* Hands each word to a parameter, a generic or the list of extents, which it gives. */
static const weft_extent *sort_words(struct scope *scope, struct call *call)
{
    weft_extent *extents = allocate(scope, call->words.count + 1, sizeof *extents), *end = extents;
    struct words generics = {0};
    for (int i = 0; i < call->words.count; i++) {
        struct value value = value_split(scope, call->words.items[i]);
        struct argument *argument = call_find(call, value.name);
        if (argument)
            argument->value = value;
        else if (is_generic(call, value.name))
            words_add(scope, &generics, format(scope, "%s = %s", value.name, value.text));
        else if (is_extent(call, value.name))
            *end++ = parse_extent(scope, &value);
        else
            fail(scope, "%s has no parameter, extent or generic named %s",
                 signature_text(scope, call), value.name);
    }
    if (generics.count > 0)
        set_generics(scope, call, &generics);
    return extents;
}

static void open_argument(struct scope *scope, struct call *call, struct argument *argument)
{
    const weft_param *param = argument->param;
    const char *text = argument->value.text;
    if (!text) {
        if (!param->is_buffer || !param->is_writable)
            fail(scope, "%s needs a value for %s; add %s=VALUE", signature_text(scope, call),
                 param->name, param->name);
        return;
    }
    const struct argument *other = call_find(call, text);
    if (!other || !other->param->is_buffer || !param->is_buffer) {
        value_open(scope, &argument->value, call->module, call->origin);
        return;
    }
    if (!other->value.text || call_find(call, other->value.text))
        fail(scope, "%s=%s needs %s to be given a value of its own", param->name, text, text);
    argument->alias = other;
}

/* The type of text that meets a generic which nothing else decides. */
static weft_type default_type(const struct value *value)
{
    bool is_text = value->kind == VALUE_LIST || value->kind == VALUE_ELEMENT;
    if (!is_text || strchr(value->text, '{'))
        return NULL;
    bool is_boolean = strcasestr(value->text, "true") || strcasestr(value->text, "false");
    return is_boolean ? WEFT_BOOL : WEFT_F32;
}

static weft_arg number_arg(const struct number *number, weft_type type)
{
    weft_arg arg = {WEFT_ARG_FLOAT, true, type, .as.f64 = number->real};
    if (number->is_integer) {
        arg.kind = number->is_negative ? WEFT_ARG_SIGNED : WEFT_ARG_UNSIGNED;
        arg.as.u64 = number->is_negative ? -number->magnitude : number->magnitude;
    }
    /* Below the least i64, only a float can take it. */
    if (number->is_negative && arg.as.i64 >= 0 && number->is_integer)
        return (weft_arg){WEFT_ARG_FLOAT, true, type, .as.f64 = number->real};
    return arg;
}

/* What the words say of an argument, before the kernel has had its say. */
static weft_arg describe(const struct argument *argument)
{
    const struct value *value = argument->alias ? &argument->alias->value : &argument->value;
    if (!value->text)
        return (weft_arg){WEFT_ARG_NONE};
    weft_arg arg = {WEFT_ARG_NONE, !value->type, value->type ? value->type : default_type(value)};
    struct number number;
    if (!argument->param->is_buffer && number_parse(value->text, &number))
        return number_arg(&number, arg.type);
    if (argument->param->is_buffer && value->kind != VALUE_ELEMENT) {
        arg.kind = WEFT_ARG_ARRAY;
        arg.as.shape = &value->shape;
    }
    return arg;
}

static weft_arg pass_by_value(struct scope *scope, const struct argument *argument)
{
    const struct value *value = &argument->value;
    if (value->kind != VALUE_ELEMENT && !shape_equal(value->shape, argument->shape))
        fail(scope, "%s takes one %s, but was given an array of shape %s", value->name,
             argument->param->type, shape_text(scope, value->shape));
    struct array array = value_array(scope, value, argument->type, argument->shape);
    const struct scalar *scalar = scalar_of(array.type);
    if (scalar && array.shape.rank == 0) {
        struct number number = number_load(scalar, array.data);
        return number_arg(&number, array.type);
    }
    return (weft_arg){WEFT_ARG_STRUCT, false, array.shape.rank == 0 ? array.type : NULL,
                      .as.data = array.data, array_bytes(array)};
}

/* An array keeps the type and shape that it was given, so that the launch can refuse them. */
static weft_arg pass_as_array(struct argument *argument)
{
    const struct value *value = &argument->value;
    if (value->type)
        argument->type = value->type;
    if (value->text && value->kind != VALUE_ELEMENT)
        argument->shape = value->shape;
    return (weft_arg){WEFT_ARG_ARRAY, false, argument->type, .as.shape = &argument->shape};
}

void call_bind(struct scope *scope, struct call *call, weft_module *module, const char *origin)
{
    call->module = module;
    call->origin = origin;
    get_kernel(scope, call, call->name);
    const weft_extent *extents = sort_words(scope, call);
    for (int i = 0; i < call->count; i++)
        open_argument(scope, call, &call->arguments[i]);
    for (int i = 0; i < call->count; i++)
        call->args[i] = describe(&call->arguments[i]);
    weft_type types[WEFT_MAX_ARGS];
    weft_shape shapes[WEFT_MAX_ARGS];
    check(scope,
          weft_kernel_resolve(call->kernel, call->args, call->count, extents, types, shapes));
    for (int i = 0; i < call->count; i++) {
        struct argument *argument = &call->arguments[i];
        argument->type = types[i];
        argument->shape = shapes[i];
        if (!argument->param->is_buffer)
            call->args[i] = pass_by_value(scope, argument);
        else if (argument->alias)
            call->args[i] =
                (weft_arg){WEFT_ARG_ARRAY, false, types[i], .as.shape = &argument->shape};
        else
            call->args[i] = pass_as_array(argument);
    }
}

void call_bind_generics(struct scope *scope, struct call *call, weft_module *module)
{
    call->module = module;
    get_kernel(scope, call, call->name);
    sort_words(scope, call);
    for (int i = 0; i < call->count; i++) {
        struct argument *argument = &call->arguments[i];
        if (argument->value.text)
            open_argument(scope, call, argument);
        call->args[i] =
            argument->value.text ? describe(argument) : (weft_arg){WEFT_ARG_NONE, true, WEFT_F32};
    }
}

static const char *own_text(struct scope *scope, char *text)
{
    if (!text)
        fail_in_library(scope);
    defer(scope, free, text);
    return text;
}

const char *call_emit(struct scope *scope, const struct call *call, const char *backend)
{
    return own_text(scope, weft_emit(call->kernel, backend, call->range, call->args, call->count));
}

const char *call_explain(struct scope *scope, const struct call *call, const char *backend)
{
    return own_text(scope,
                    weft_explain(call->kernel, backend, call->range, call->args, call->count));
}

void call_place(struct scope *scope, struct call *call, buffer_maker *make, void *context)
{
    for (int i = 0; i < call->count; i++) {
        struct argument *argument = &call->arguments[i];
        if (!argument->param->is_buffer || argument->alias)
            continue;
        const void *data = NULL;
        if (argument->value.kind != VALUE_ZEROS)
            data = value_array(scope, &argument->value, argument->type, argument->shape).data;
        argument->buffer = make(scope, context, argument, data);
    }
    for (int i = 0; i < call->count; i++) {
        struct argument *argument = &call->arguments[i];
        if (argument->alias)
            argument->buffer = argument->alias->buffer;
        if (argument->buffer)
            call->args[i] = WEFT_ARG(argument->buffer);
    }
}

void call_launch(struct scope *scope, const struct call *call, weft_device *device)
{
    check(scope, weft_launch_args(call->kernel, call->range, call->args, call->count));
    check(scope, weft_wait(device));
}
