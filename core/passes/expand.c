/* Replaces each operation that the target cannot spell by its definition in shaders/math/. Those
 * may use other such operations, so this runs until it finds none. */
#include "ir/lower.h"
#include "passes/passes.h"

#include <string.h>

static struct unit *library_file(struct ir_kernel *kernel, const char *name)
{
    struct unit *unit = map_get(&kernel->library, name, strlen(name));
    if (!unit) {
        unit = unit_parse_library(kernel->arena, arena_format(kernel->arena, "math/%s.weft", name));
        map_put(kernel->arena, &kernel->library, name, strlen(name), unit);
    }
    return unit;
}

/* Calls weft_NAME_TYPE, else weft_NAME<TYPE>. */
static struct ir_node *call(struct ir_builder *b, const char *file, const char *name,
                            enum scalar type, struct ir_node *const *arguments)
{
    struct arena *arena = b->kernel->arena;
    struct unit *unit = library_file(b->kernel, file);
    const char *generic = arena_format(b->arena, "weft_%s", name);
    const char *specific = arena_format(b->arena, "%s_%s", generic, scalar_table[type].name);
    const struct function *function = unit_function(arena, unit, specific, type_scalar(type));
    function = function ? function : unit_function(arena, unit, generic, type_scalar(type));
    if (!function)
        arena_fail(arena, WEFT_ERROR_SYSTEM, "a bug in Weft: its library has no %s", specific);
    return lower_library_call(b, function, arguments);
}

static bool is_spelled(const struct ir_kernel *kernel, const char *name, enum scalar type,
                       enum scalar from)
{
    return find_spelling(kernel->target->dialect->spellings, name, type, from, 0) != NULL;
}

static struct ir_node *from_half(struct ir_builder *b, struct ir_node *x)
{
    if (is_spelled(b->kernel, "convert", SCALAR_F32, x->type))
        return ir_convert(b, x, SCALAR_F32);
    struct ir_node *bits = ir_bitcast(b, x, SCALAR_U16);
    return call(b, "convert", "from", x->type, &bits);
}

/* A float that rounds to the same 16 bits as `x` itself would. */
static struct ir_node *to_single(struct ir_builder *b, struct ir_node *x)
{
    if (scalar_in(x->type, SCALARS_HALF))
        return from_half(b, x);
    if (x->type == SCALAR_F32 || scalar_bits(x->type) <= 16)
        return ir_convert(b, x, SCALAR_F32);
    if (x->type == SCALAR_I64 || x->type == SCALAR_U64)
        return call(b, "convert", "to_odd", x->type, &x);
    x = ir_convert(b, x, SCALAR_F64);
    return call(b, "convert", "to_odd", SCALAR_F32, &x);
}

static struct ir_node *convert_half(struct ir_builder *b, struct ir_node *x, enum scalar to)
{
    x = to_single(b, x);
    if (!scalar_in(to, SCALARS_HALF) || is_spelled(b->kernel, "convert", to, SCALAR_F32))
        return ir_convert(b, x, to);
    return ir_bitcast(b, call(b, "convert", "to", to, &x), to);
}

static bool needs_library(const struct ir_kernel *kernel, const struct ir_node *node)
{
    if (node->kind != IR_OP)
        return false;
    enum scalar from = node->operands[0]->type;
    if (node->op == OP_CONVERT)
        return (scalar_in(from, SCALARS_HALF) || scalar_in(node->type, SCALARS_HALF)) &&
               !is_spelled(kernel, "convert", node->type, from);
    return op_table[node->op].library && !is_spelled(kernel, op_table[node->op].name, from, from);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (!needs_library(rw->b->kernel, node))
        return false;
    struct ir_node **operands = rewritten_operands(rw, node);
    if (node->op == OP_CONVERT)
        return rewrite_as(rw, node, convert_half(rw->b, operands[0], node->type));
    const struct op_info *info = &op_table[node->op];
    return rewrite_as(rw, node,
                      call(rw->b, info->library, info->name, operands[0]->type, operands));
}

bool expand_library(struct ir_kernel *kernel)
{
    IR_WALK (node, &kernel->body->root) {
        if (needs_library(kernel, node)) {
            rewrite_kernel(kernel, visit, NULL);
            return true;
        }
    }
    return false;
}
