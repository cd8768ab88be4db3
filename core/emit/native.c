/* A native body becomes a helper function, with its text as the user wrote it. */
#include "emit/printer.h"

#include <inttypes.h>

/* A native body may use the short names of the types that every device has. */
static void define_common_types(struct printer *p)
{
    static const enum scalar types[] = {SCALAR_I32, SCALAR_U32, SCALAR_I64, SCALAR_U64, SCALAR_F32};
    for (int i = 0; i < COUNT_OF(types); i++)
        type_spelling(p, types[i], 1);
}

static void define_generic(struct printer *p, const struct named_generic *generic)
{
    const struct type *type = generic->value.type;
    if (!type)
        text_format(&p->helpers, "#define %s (%" PRId64 ")\n", generic->name,
                    generic->value.integer);
    else if (type->kind == TYPE_SCALAR)
        text_format(&p->helpers, "#define %s %s\n", generic->name,
                    type_spelling(p, type->scalar, 1));
}

static void define_native(struct printer *p, const struct native_call *native, const char *name)
{
    const struct function *function = native->function;
    struct text *out = &p->helpers;
    define_common_types(p);
    for (int i = 0; i < function->generic_count; i++)
        define_generic(p, &function->generics[i]);
    print_line_mark(p, out, native->body->at, true);
    text_format(out, "%s%s %s(", p->dialect->function_prefix,
                type_spelling(p, function->result->scalar, 1), name);
    for (int i = 0; i < function->param_count; i++) {
        const struct variable *param = function->params[i];
        text_format(out, "%s%s %s", i ? ", " : "", type_spelling(p, param->type->scalar, 1),
                    *param->name ? param->name : arena_format(p->arena, "weft_unnamed_%d", i));
    }
    text_format(out, ") %s\n", native->body->text);
    for (int i = 0; i < function->generic_count; i++)
        text_format(out, "#undef %s\n", function->generics[i].name);
}

const char *native_text(struct printer *p, const struct ir_node *call)
{
    const char *name = arena_format(p->arena, "weft_native_%d", call->index);
    if (is_new(p, name))
        define_native(p, &p->kernel->natives.items[call->index], name);
    struct text text = {p->arena};
    text_format(&text, "%s(", name);
    for (int i = 0; i < call->operand_count; i++)
        text_format(&text, "%s%s", i ? ", " : "", value_text(p, call->operands[i]));
    text_add(&text, ")");
    return text_string(&text);
}
