/* Checks subscripts and slices, and which places may be written. */
#include "lang/checker.h"

#include <inttypes.h>

const struct node *place_root(const struct node *node)
{
    while (node->kind == NODE_MEMBER || node->kind == NODE_SUBSCRIPT)
        node = node->children[0];
    return node->kind == NODE_NAME && node->symbol ? node : NULL;
}

struct binding *place_owner(struct checker *c, const struct node *node)
{
    const struct node *root = place_root(node);
    if (!root)
        return NULL;
    struct binding *binding = binding_slot(c, root->symbol);
    return root->symbol->kind == SYMBOL_VARIABLE && root->symbol->is_view ? binding->viewed
                                                                          : binding;
}

/* Why the symbol cannot be written, or NULL if it can. */
static const char *read_only_reason(struct checker *c, const struct symbol *symbol)
{
    const struct variable *variable = binding_slot(c, symbol)->variable;
    if (symbol->kind == SYMBOL_EXTENT || symbol->is_extent)
        return "an extent, which is read-only; copy it to a variable";
    if (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_PARAM)
        return "a constant, which is read-only; copy it to a variable";
    if (symbol->is_const)
        return "const, and so read-only; remove 'const' from its declaration";
    if (variable && variable->type->read_only)
        return "a view of something const or temporary, and so read-only";
    return NULL;
}

bool place_is_writable(struct checker *c, const struct node *node)
{
    const struct node *root = place_root(node);
    return root && !read_only_reason(c, root->symbol);
}

void place_write(struct checker *c, const struct node *node)
{
    const struct node *root = place_root(node);
    if (!root)
        FAIL(c, node,
             "cannot write to a temporary value; only to a variable, an element or a member");
    const char *reason = read_only_reason(c, root->symbol);
    if (reason)
        FAIL(c, root, "cannot write to '%s': it is %s", root->symbol->name, reason);
    struct binding *written[] = {binding_slot(c, root->symbol), place_owner(c, node)};
    for (int i = 0; i < COUNT_OF(written); i++)
        if (written[i] && written[i]->variable)
            written[i]->variable->is_written = true;
}

static const char *array_name(const struct node *node)
{
    while (node->kind == NODE_SUBSCRIPT)
        node = node->children[0];
    return node->kind == NODE_NAME || node->kind == NODE_MEMBER ? node->token->text : "x";
}

static const char *example_subscripts(struct checker *c, int indexes, int rank)
{
    struct text text = {c->arena};
    for (int axis = 0; axis < rank; axis++)
        text_format(&text, "%s%c", axis ? ", " : "", axis < indexes ? 'i' + axis : ':');
    return text_string(&text);
}

void check_subscript_count(struct checker *c, const struct node *node, int count, int rank)
{
    if (count == rank)
        return;
    const char *name = array_name(node);
    if (!rank)
        FAIL(c, node, "'%s' has rank 0, and is read as '%s[]'; for an array, declare it as '%s[n]'",
             name, name, name);
    const char *element = example_subscripts(c, rank, rank);
    if (count > rank)
        FAIL(c, node, "too many subscripts: '%s' has rank %d, but this gives %d; write '%s[%s]'",
             name, rank, count, name, element);
    FAIL(c, node,
         "too few subscripts: '%s' has rank %d, but this gives %d; write '%s[%s]' for an element, "
         "or '%s[%s]' for a slice",
         name, rank, count, name, element, name, example_subscripts(c, count, rank));
}

static struct subscript check_one_subscript(struct checker *c, const struct node *node)
{
    struct subscript subscript = {.is_slice = node->kind == NODE_SLICE, .at = node->token->at};
    subscript.is_padded = node->kind == NODE_PAD;
    const struct node *start = subscript.is_slice || subscript.is_padded ? node->children[0] : node;
    const struct node *stop = subscript.is_slice ? node->children[1] : NULL;
    subscript.start = start ? check_long(c, start, "an index") : NULL;
    subscript.stop = stop ? check_long(c, stop, "an index") : NULL;
    return subscript;
}

/* The length of a slice, if it is known at compile time; it may be negative. */
static bool find_length(struct checker *c, const struct expr *array, int axis,
                        const struct subscript *slice, int64_t *length)
{
    const struct expr *start = slice->start ? slice->start : expr_long(c, slice->at, 0);
    const struct expr *stop = slice->stop;
    if (!stop && array->type->shape[axis] != EXTENT_UNKNOWN)
        stop = expr_long(c, slice->at, array->type->shape[axis]);
    if (!stop && array->kind == EXPR_VARIABLE)
        stop = array->variable->extents[axis];
    return stop && slice_length(start, stop, length);
}

/* Reports a constant bound that is outside a known extent, unless the code is dead. */
static bool check_bound(struct checker *c, const struct subscript *subscript,
                        const struct expr *bound, int64_t extent, const char *name)
{
    if (!bound || bound->kind != EXPR_CONSTANT || extent == EXTENT_UNKNOWN)
        return true;
    int64_t value = (int64_t)bound->constant.bits;
    if (value >= 0 && (value < extent || (subscript->is_slice && value == extent)))
        return true;
    if (!is_dead(c) && !subscript->is_padded)
        fail_at(c->arena, subscript->at,
                "%s %" PRId64 " is out of range for '%s', whose extent on this axis is %" PRId64
                "; indexes start at 0, and do not wrap",
                subscript->is_slice ? "the slice's bound" : "index", value, name, extent);
    return false;
}

static const struct expr *apply_subscripts(struct checker *c, const struct expr *array,
                                           const struct subscript *subscripts, const char *name)
{
    const struct type *type = array->type;
    struct checked_expr *made = expr_new(c, EXPR_SUBSCRIPT, type->element, array->at, &array, 1);
    made->expr.subscripts = subscripts;
    int64_t shape[MAX_RANK];
    int rank = 0;
    for (int axis = 0; axis < type->rank; axis++) {
        const struct subscript *subscript = &subscripts[axis];
        const struct expr *bounds[] = {subscript->start, subscript->stop};
        for (int i = 0; i < COUNT_OF(bounds) && (i == 0 || bounds[i]); i++) {
            made->is_constant &= check_bound(c, subscript, bounds[i], type->shape[axis], name);
            if (bounds[i])
                expr_absorb(c, made, bounds[i]);
        }
        if (!subscript->is_slice)
            continue;
        int64_t length;
        bool is_known = find_length(c, array, axis, subscript, &length);
        if (is_known && length < 0 && !is_dead(c) && type->shape[axis] != EXTENT_UNKNOWN)
            fail_at(c->arena, subscript->at,
                    "this slice of '%s' is out of range: it ends before it starts", name);
        shape[rank++] = is_known && length >= 0 ? length : EXTENT_UNKNOWN;
        made->is_constant &= is_known && length >= 0;
    }
    if (rank)
        made->expr.type = type_view(c->arena, type->element, rank, shape, type->read_only);
    return &expr_fold(c, made)->expr;
}

static struct subscript *new_slices(struct checker *c, const struct expr *array)
{
    struct subscript *subscripts = NEW_ARRAY(c->arena, struct subscript, (size_t)array->type->rank);
    for (int axis = 0; axis < array->type->rank; axis++)
        subscripts[axis] = (struct subscript){.is_slice = true, .at = array->at};
    return subscripts;
}

const struct expr *subscript_row(struct checker *c, const struct expr *array, int64_t index)
{
    struct subscript *subscripts = new_slices(c, array);
    subscripts[0] = (struct subscript){.start = expr_long(c, array->at, index), .at = array->at};
    return apply_subscripts(c, array, subscripts, "");
}

/* Takes pairs of brackets off the end of `brackets` until the array has a subscript on each axis.
 */
static const struct expr *take_brackets(struct checker *c, const struct expr *array,
                                        node_list *brackets, bool allow_rows)
{
    const struct node *node = brackets->items[brackets->count - 1];
    reject_tile(c, node->token->at, array->type, "subscripted");
    if (!type_has_axes(array->type))
        FAIL(c, node, "too many subscripts: this is %s, not an array", type_text(c, array->type));
    int rank = array->type->rank;
    struct subscript *subscripts = new_slices(c, array);
    int count = 0;
    do {
        node = brackets->items[--brackets->count];
        if (count + node->count - 1 > rank || (rank && node->count == 1))
            check_subscript_count(c, node, count + node->count - 1, rank);
        for (int i = 1; i < node->count; i++)
            subscripts[count++] = check_one_subscript(c, node->children[i]);
    } while (count < rank && brackets->count);
    if (!allow_rows)
        check_subscript_count(c, node, count, rank);
    return apply_subscripts(c, array, subscripts, array_name(node));
}

const struct expr *check_subscript(struct checker *c, const struct node *node, bool allow_rows)
{
    node_list brackets = {0};
    for (; node->kind == NODE_SUBSCRIPT; node = node->children[0])
        VEC_PUSH(c->arena, &brackets, node);
    const struct expr *expr = check_expr(c, node);
    while (brackets.count)
        expr = take_brackets(c, expr, &brackets, allow_rows);
    return expr;
}
