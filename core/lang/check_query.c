/* Checks the forms that ask about the range, its groups and the shapes of arrays. */
#include "lang/checker.h"

#include <inttypes.h>

void require_rank(struct checker *c, struct location at, int least, int greatest)
{
    struct function *function = c->function;
    if (!function || !is_surely_live(c))
        return;
    const char *needed = least == greatest ? "" : "at least ";
    const struct node *declared = c->decl->range ? c->decl->range : c->decl->group_size;
    if (declared && (declared->count < least || declared->count > greatest))
        fail_at(c->arena, at, "this needs a range of rank %s%d, but the kernel's %s has rank %d",
                needed, least, declared->token->text, declared->count);
    if (least > function->greatest_rank || greatest < function->least_rank)
        fail_at(c->arena, at, "this needs a range of rank %s%d, but earlier code needs rank %d",
                needed, least, function->least_rank);
    if (least > function->least_rank)
        function->least_rank = least;
    if (greatest < function->greatest_rank)
        function->greatest_rank = greatest;
}

static int check_axis(struct checker *c, const struct node *node, int rank)
{
    int64_t axis = (int64_t)check_integer_constant(c, node, "an axis").bits;
    if (axis < 0 || axis >= rank)
        FAIL(c, node, "axis %" PRId64 " is out of range: axes count from 0, and the rank is %s%d",
             axis, rank == MAX_RANK ? "at most " : "", rank);
    return (int)axis;
}

static int check_range_axis(struct checker *c, const struct node *query)
{
    int axis = check_axis(c, query->children[0], MAX_RANK);
    require_rank(c, query->token->at, axis + 1, MAX_RANK);
    return axis;
}

static struct expr *expr_on_axis(struct checker *c, enum expr_kind kind, struct location at,
                                 int axis, const struct expr *operand)
{
    struct checked_expr *made = expr_new(c, kind, type_scalar(SCALAR_I64), at, &operand, !!operand);
    made->expr.index = axis;
    return &made->expr;
}

static const struct expr *expr_index(struct checker *c, enum expr_kind kind,
                                     const struct node *node, int axis)
{
    if (node->scope != INDEX_GLOBAL)
        require_group(c, node->token->at,
                      node->scope == INDEX_LOCAL ? "@index(local)" : "@index(group)");
    struct expr *index = expr_on_axis(c, kind, node->token->at, axis, NULL);
    index->scope = node->scope;
    return index;
}

const struct expr *check_coordinate(struct checker *c, const struct node *node, int axis)
{
    return expr_index(c, EXPR_COORDINATE, node, axis);
}

const struct expr *check_index(struct checker *c, const struct node *node)
{
    return node->children[0] ? check_coordinate(c, node, check_range_axis(c, node))
                             : expr_index(c, EXPR_POSITION, node, 0);
}

const struct expr *check_range_length(struct checker *c, const struct node *node)
{
    struct location at = node->token->at;
    if (node->kind == NODE_GROUPS)
        require_group(c, at, "@groups");
    struct expr *length = expr_on_axis(c, EXPR_RANGE, at, check_range_axis(c, node), NULL);
    length->scope = node->kind == NODE_GROUPS ? INDEX_GROUP : INDEX_GLOBAL;
    return length;
}

const struct expr *check_group_length(struct checker *c, const struct node *node)
{
    require_group(c, node->token->at, "@groupsize");
    int axis = check_range_axis(c, node);
    const struct function *kernel = c->kernel;
    if (kernel && axis < kernel->group_rank)
        return expr_long(c, node->token->at, kernel->group_size[axis]);
    if (kernel && is_surely_live(c))
        FAIL(c, node, "this needs a group of rank at least %d, but that of '%s' has rank %d",
             axis + 1, kernel->name, kernel->group_rank);
    if (kernel && !c->is_probe) /* dead code needs only the type */
        return expr_long(c, node->token->at, 1);
    if (!c->request->attempts)
        FAIL(c, node, "the group's size is not known yet here; use a constant or a generic");
    probe_give_up(c);
}

const struct expr *check_in_range(struct checker *c, const struct node *node)
{
    require_group(c, node->token->at, "@inrange");
    return &expr_new(c, EXPR_IN_RANGE, type_scalar(SCALAR_BOOL), node->token->at, NULL, 0)->expr;
}

const struct expr *check_shape(struct checker *c, const struct node *node)
{
    const struct expr *array = check_expr(c, node->children[0]);
    if (type_is_tile(array->type))
        return expr_long(c, node->token->at,
                         array->type->shape[check_axis(c, node->children[1], array->type->rank)]);
    if (!type_has_axes(array->type))
        FAIL(c, node->children[0], "@shape needs an array, but this is %s",
             type_text(c, array->type));
    int axis = check_axis(c, node->children[1], array->type->rank);
    if (array->type->shape[axis] != EXTENT_UNKNOWN && !facts_of(array)->has_effects)
        return expr_long(c, node->token->at, array->type->shape[axis]);
    if (array->kind == EXPR_VARIABLE && array->variable->extents[axis] &&
        array->variable->extents[axis]->kind == EXPR_VARIABLE)
        return array->variable->extents[axis];
    return expr_on_axis(c, EXPR_SHAPE, node->token->at, axis, array);
}
