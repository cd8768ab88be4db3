/* Turns the nodes of types into types, and lays out structs as C does. */
#include "lang/checker.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_TYPE_MIB = 16,
    MAX_TYPE_BYTES = MAX_TYPE_MIB << 20,
    MAX_STRUCT_DEPTH = 64
};

static _Noreturn void fail_too_large(struct checker *c, struct location at)
{
    fail_at(c->arena, at, "this value is too large: the limit is %d MiB; pass a buffer instead",
            MAX_TYPE_MIB);
}

const struct type *check_array_type(struct checker *c, struct location at,
                                    const struct type *element, int rank, const int64_t *shape)
{
    reject_tile(c, at, element, "an array's element");
    if (rank + element->rank > MAX_RANK)
        fail_at(c->arena, at, "this array has %d axes, but the limit is %d", rank + element->rank,
                MAX_RANK);
    int64_t whole[MAX_RANK] = {0};
    int64_t size = element->size;
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 1)
            fail_at(c->arena, at, "an array value's size must be positive, but this is %" PRId64,
                    shape[axis]);
        if (__builtin_mul_overflow(size, shape[axis], &size) || size > MAX_TYPE_BYTES)
            fail_too_large(c, at);
        whole[axis] = shape[axis];
    }
    memcpy(whole + rank, element->shape, (size_t)element->rank * sizeof *whole);
    return type_array(c->arena, type_element(element), rank + element->rank, whole);
}

static int64_t check_size(struct checker *c, const struct node *array, const struct node *node)
{
    if (!node)
        FAIL(c, array,
             "this array needs a size; only the first may be left out, before an initialiser in "
             "braces");
    const struct expr *size = check_long(c, node, "an array's size");
    if (size->kind != EXPR_CONSTANT)
        FAIL(c, node,
             "the size of this array must be known at compile time; make it a constant or a "
             "generic, as in 'f<int N>(const float x[N])', or pass a buffer for scratch space");
    return (int64_t)size->constant.bits;
}

const struct type *check_row_type(struct checker *c, const struct node *node, int skipped)
{
    int64_t shape[MAX_RANK] = {0};
    int rank = node->count - 1 - skipped;
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = check_size(c, node, node->children[1 + skipped + axis]);
    const struct type *element = check_value_type(c, node->children[0]);
    return rank ? check_array_type(c, node->token->at, element, rank, shape) : element;
}

static const struct type *check_type_name(struct checker *c, const struct node *node)
{
    const struct decl *decl = node->symbol->decl;
    if (!decl || !decl->generics.count)
        return binding_of(c, node->symbol, node->token->at)->type;
    struct generic_value *values =
        NEW_ARRAY(c->arena, struct generic_value, (size_t)decl->generics.count);
    check_generic_arguments(c, decl, node, values);
    return instantiate(c, decl, values, node->token->at)->type;
}

static const struct type *check_promoted(struct checker *c, const struct node *node)
{
    const struct type *type = check_type(c, node->children[0]);
    if (type->kind != TYPE_SCALAR)
        FAIL(c, node, "the elements must be numbers, not %s", type_text(c, type));
    return type_scalar(scalar_promoted(type->scalar));
}

static const struct type *check_accumulator(struct checker *c, const struct node *node)
{
    const struct type *type = check_value_type(c, node->children[0]);
    const struct type *element = type_element(type);
    if (element->kind != TYPE_SCALAR || !scalar_in(element->scalar, SCALARS_HALF))
        return type;
    if (type_is_tile(type))
        return type_tile(c->arena, SCALAR_F32, type->shape);
    element = type_scalar(SCALAR_F32);
    return type->rank ? check_array_type(c, node->token->at, element, type->rank, type->shape)
                      : element;
}

static const struct type *check_any_type(struct checker *c, const struct node *node)
{
    switch (node->kind) {
    case NODE_TYPE_VOID:
        return type_void();
    case NODE_TYPE_SCALAR:
        return type_scalar(node->scalar);
    case NODE_TYPE_NAME:
        return check_type_name(c, node);
    case NODE_TYPE_ACCUM:
        return check_accumulator(c, node);
    case NODE_TYPE_PROMOTED:
        return check_promoted(c, node);
    case NODE_TYPE_ARRAY:
        return check_row_type(c, node, 0);
    case NODE_TYPE_TILE:
        return check_tile_type(c, node);
    case NODE_TYPE_AUTO:
        FAIL(c, node, "'auto' is for a variable with an initialiser: write the type, or a generic");
    case NODE_TYPE_VIEW:
        FAIL(c, node,
             "'@view' is for a local, as in '@view row = x[i, :];': a parameter is written "
             "'float x[n]', and a view cannot be returned or stored");
    default:
        FAIL(c, node, "expected a type here");
    }
}

const struct type *check_type(struct checker *c, const struct node *node)
{
    checker_enter(c, node->token->at, COST_NODE);
    const struct type *type = check_any_type(c, node);
    checker_leave(c, COST_NODE);
    return type;
}

const struct type *check_value_type(struct checker *c, const struct node *node)
{
    const struct type *type = check_type(c, node);
    if (type->kind == TYPE_VOID)
        FAIL(c, node, "'void' has no values: write a type such as 'float'");
    return type;
}

/* As check_member_name, but -1 if there is none. */
static int find_member(const struct type *type, const char *name)
{
    for (int i = 0; i < type->member_count; i++) {
        const struct member *member = &type->members[i];
        if (*member->name ? !strcmp(member->name, name) : find_member(member->type, name) >= 0)
            return i;
    }
    return -1;
}

int check_member_name(struct checker *c, const struct type *type, const struct token *name)
{
    if (type->kind != TYPE_STRUCT)
        fail_at(c->arena, name->at, "'.%s' needs a struct, but this is %s%s", name->text,
                type_text(c, type),
                type_has_axes(type)
                    ? "; write 'x[i]' for an element, or '@shape(x, axis)' for an extent"
                    : "");
    int index = find_member(type, name->text);
    if (index >= 0)
        return index;
    struct suggestion suggestion = {name->text};
    for (int i = 0; i < type->member_count; i++)
        suggestion_offer(&suggestion, type->members[i].name);
    fail_at(c->arena, name->at, "%s has no member '%s'%s", type_text(c, type), name->text,
            suggestion_text(c->arena, &suggestion));
}

static void claim_member_names(struct checker *c, struct map *names, const struct node *field,
                               const struct member *member)
{
    size_t length = strlen(member->name);
    if (map_get(names, member->name, length))
        FAIL(c, field, "the member '%s' is already declared; choose another name", member->name);
    if (length)
        map_put(c->arena, names, member->name, length, names);
    for (int i = 0; !length && i < member->type->member_count; i++)
        claim_member_names(c, names, field, &member->type->members[i]);
}

static int64_t round_up(int64_t size, int64_t align)
{
    return (size + align - 1) / align * align;
}

static void note_part(struct checker *c, const struct decl *decl, struct type *whole,
                      const struct type *part)
{
    if (part && type_element(part)->depth >= whole->depth)
        whole->depth = type_element(part)->depth + 1;
    if (whole->depth > MAX_STRUCT_DEPTH)
        FAIL(c, decl, "structs are nested too deeply: the limit is %d", MAX_STRUCT_DEPTH);
}

const struct type *check_struct(struct checker *c, const struct decl *decl)
{
    struct member *members = NEW_ARRAY(c->arena, struct member, (size_t)decl->members.count);
    struct type *type = NEW(c->arena, struct type);
    *type = (struct type){TYPE_STRUCT, .align = 1, .name = decl->symbol->name, .members = members};
    struct map names = {0};
    VEC_EACH (field, &decl->members) {
        struct member *member = &members[type->member_count++];
        member->name = (*field)->text ? (*field)->text : "";
        member->type = check_value_type(c, (*field)->children[0]);
        reject_tile(c, (*field)->token->at, member->type, "a struct's member");
        member->is_const = (*field)->is_const;
        member->offset = round_up(type->size, member->type->align);
        claim_member_names(c, &names, *field, member);
        note_part(c, decl, type, member->type);
        type->size = member->offset + member->type->size;
        if (member->type->align > type->align)
            type->align = member->type->align;
        if (type->size > MAX_TYPE_BYTES)
            fail_too_large(c, (*field)->token->at);
    }
    type->size = round_up(type->size, type->align);
    for (; type->generic_count < decl->generics.count; type->generic_count++) {
        type->generics = c->generics;
        note_part(c, decl, type, c->generics[type->generic_count].type);
    }
    return type;
}

/* An enumerator is the first of int, unsigned and long that holds it. */
const struct expr *check_enumerator(struct checker *c, const struct symbol *symbol)
{
    uint64_t bits = (uint64_t)symbol->index;
    if (symbol->value)
        bits = check_integer_constant(c, symbol->value, "an enumerator's value").bits;
    else if (symbol->base)
        bits += binding_of(c, symbol->base, symbol->token->at)->constant->constant.bits;
    struct constant value = constant_from_bits(SCALAR_I32, bits);
    if (value.bits != bits)
        value = constant_from_bits(bits > UINT32_MAX ? SCALAR_I64 : SCALAR_U32, bits);
    return &expr_constant(c, symbol->token->at, value)->expr;
}
