/* A formula becomes the body of an @einsum function whose parameters are its operands. The device
 * keeps that, in a list that only grows, and so is read without a lock. */
#include "runtime/formulas.h"

#include "notation/program.h"
#include "runtime/buffer.h"
#include "runtime/launch.h"
#include "runtime/types.h"
#include "runtime/value.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct kept_formula {
    struct kept_formula *older;
    weft_module *module;
    char source[];
};

void kept_formulas_free(struct kept_formula *list)
{
    for (struct kept_formula *older; list; list = older) {
        older = list->older;
        module_destroy(list->module);
        free(list);
    }
}

struct evaluation {
    weft_device *device;
    const char *formula;
    const weft_operand *operands;
    weft_arg args[MAX_KERNEL_PARAMS];
    int count;
    weft_buffer *result;
};

static void check_operand(struct arena *arena, const weft_operand *operand)
{
    const char *name = operand->name;
    size_t length = strspn(name, "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (*name <= '9' || name[length])
        arena_fail(arena, WEFT_ERROR_ARGUMENT, "einsum: '%s' cannot name an operand", name);
    if (arg_is_buffer(&operand->value) && buffer_check(operand->value.as.buffer))
        arena_leave(arena);
    weft_arg_kind kind = operand->value.kind;
    if (kind == WEFT_ARG_NONE || kind > WEFT_ARG_FLOAT ||
        (arg_is_buffer(&operand->value) &&
         type_of(operand->value.as.buffer->type)->kind != TYPE_SCALAR))
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "einsum: %s must be a number or a buffer of numbers; for structs, write an "
                   "@einsum function",
                   name);
}

/* As a literal would, a float yields to the buffers' floats, and an integer is an int if it fits.
 */
static enum scalar number_type(const struct evaluation *e, const weft_arg *number)
{
    if (number->kind == WEFT_ARG_SIGNED)
        return number->as.i64 == (int32_t)number->as.i64 ? SCALAR_I32 : SCALAR_I64;
    if (number->kind == WEFT_ARG_UNSIGNED)
        return number->as.u64 <= INT32_MAX ? SCALAR_I32 : SCALAR_U64;
    enum scalar widest = SCALAR_I32;
    for (int i = 0; i < e->count; i++)
        if (arg_is_buffer(&e->args[i]))
            widest = scalar_common(widest, type_of(e->args[i].as.buffer->type)->scalar);
    return scalar_in(widest, SCALARS_FLOAT) ? widest : SCALAR_F64;
}

static void add_param(const struct evaluation *e, struct text *out, const weft_operand *operand)
{
    if (!arg_is_buffer(&operand->value)) {
        text_format(out, "%s %s", scalar_table[number_type(e, &operand->value)].c_name,
                    operand->name);
        return;
    }
    const weft_buffer *buffer = operand->value.as.buffer;
    text_format(out, "const %s %s[", scalar_table[type_of(buffer->type)->scalar].c_name,
                operand->name);
    for (int axis = 0; axis < buffer->shape.rank; axis++)
        text_format(out, "%s%s_extent_%d", axis ? ", " : "", operand->name, axis);
    text_add(out, "]");
}

static const char *source_of(struct arena *arena, const struct evaluation *e)
{
    struct text source = {arena};
    text_add(&source, "@einsum void einsum(");
    for (int i = 0; i < e->count; i++) {
        text_add(&source, i ? ", " : "");
        add_param(e, &source, &e->operands[i]);
    }
    text_format(&source, ") {\n#line 1 \"<formula>\"\n%s\n;}", e->formula);
    return text_string(&source);
}

static weft_module *module_for(weft_device *device, const char *source)
{
    for (struct kept_formula *kept = device->kept_formulas; kept; kept = kept->older)
        if (!strcmp(kept->source, source))
            return kept->module;
    size_t bytes = strlen(source) + 1;
    struct kept_formula *kept = host_allocate(sizeof *kept + bytes);
    weft_module *module = kept ? module_parse(device, "<operands>", source,
                                              &(struct preprocess_options){.is_formula = true})
                               : NULL;
    if (!module) {
        free(kept);
        return NULL;
    }
    kept->module = module;
    memcpy(kept->source, source, bytes);
    kept->older = device->kept_formulas;
    while (!atomic_compare_exchange_weak(&device->kept_formulas, &kept->older, kept))
        continue;
    return module;
}

static void evaluate(struct arena *arena, void *context)
{
    struct evaluation *e = context;
    for (; e->operands[e->count].name; e->count++) {
        if (e->count == MAX_KERNEL_PARAMS)
            arena_fail(arena, WEFT_ERROR_ARGUMENT, "einsum: too many operands: the limit is %d",
                       MAX_KERNEL_PARAMS);
        check_operand(arena, &e->operands[e->count]);
        e->args[e->count] = e->operands[e->count].value;
    }
    weft_module *module = module_for(e->device, source_of(arena, e));
    struct instance *instance =
        module ? instance_for(weft_kernel_get(module, "einsum"), e->args, e->count) : NULL;
    if (instance && instance->program->last_array < 0)
        arena_fail(arena, WEFT_ERROR_ARGUMENT,
                   "einsum: the formula has no statement; write one such as 'y[i] = x[i, j]'");
    if (!instance || launch_instance(module, instance, NULL, e->args, &e->result))
        arena_leave(arena);
}

weft_buffer *weft_einsum(weft_device *device, const char *formula, const weft_operand *operands)
{
    if (device_check(device))
        return NULL;
    if (!formula) {
        error_set(WEFT_ERROR_ARGUMENT, "weft_einsum: the formula is NULL");
        return NULL;
    }
    struct evaluation e = {device, formula, operands ? operands : &(weft_operand){0}};
    struct arena arena = {0};
    arena_try(&arena, evaluate, &e);
    arena_free(&arena);
    return e.result;
}
