/* Checks tiles' types, their broadcasting, and the built-in functions on them. Operators on tiles
 * are checked with the others. */
#include "lang/checker.h"

#include <inttypes.h>

static const struct type *tile_of(struct checker *c, struct location at, enum scalar element,
                                  const int64_t *shape)
{
    if (shape[0] * shape[1] > MAX_TILE_ELEMENTS)
        fail_at(c->arena, at,
                "a tile has at most %d elements, but this has %" PRId64 " by %" PRId64
                "; loop over smaller ones",
                MAX_TILE_ELEMENTS, shape[0], shape[1]);
    return type_tile(c->arena, element, shape);
}

static int64_t check_side(struct checker *c, const struct node *node)
{
    int64_t side = (int64_t)check_integer_constant(c, node, "a tile's side").bits;
    if (side < 1 || side > MAX_TILE_ELEMENTS || (side & (side - 1)))
        FAIL(c, node,
             "a tile's side is a power of two up to %d, but this is %" PRId64
             "; round it up, since loads are padded",
             MAX_TILE_ELEMENTS, side);
    return side;
}

const struct type *check_tile_type(struct checker *c, const struct node *node)
{
    const struct type *element = check_type(c, node->children[0]);
    if (element->kind != TYPE_SCALAR)
        FAIL(c, node->children[0], "a tile holds numbers or bool, not %s", type_text(c, element));
    int64_t shape[2];
    for (int axis = 0; axis < 2; axis++)
        shape[axis] = check_side(c, node->children[1 + axis]);
    return tile_of(c, node->token->at, element->scalar, shape);
}

void reject_tile(struct checker *c, struct location at, const struct type *type, const char *what)
{
    if (type_is_tile(type))
        fail_at(c->arena, at,
                "a tile cannot be %s, since many threads hold it together; move its elements to "
                "and from an array with 'tile_store' and 'tile_load'",
                what);
}

static _Noreturn void fail_shapes(struct checker *c, struct location at, const struct type *a,
                                  const struct type *b)
{
    fail_at(c->arena, at, "shapes must match, but these are %s and %s; %s", type_text(c, a),
            type_text(c, b),
            a->kind == b->kind ? "only a side of 1 is broadcast"
                               : "a tile meets only tiles and scalars, so use 'tile_load'");
}

bool joint_tile_shape(struct checker *c, struct location at, const struct expr *const *operands,
                      int count, int64_t shape[2])
{
    const struct type *joint = NULL;
    for (int i = 0; i < count && !joint; i++)
        joint = type_is_tile(operands[i]->type) ? operands[i]->type : NULL;
    for (int i = 0; i < count && joint; i++) {
        const struct type *type = operands[i]->type;
        if (type->kind == TYPE_SCALAR)
            continue;
        for (int axis = 0; axis < 2; axis++) {
            int64_t side = type->shape[axis], known = joint->shape[axis];
            if (!type_is_tile(type) || (side != known && side != 1 && known != 1))
                fail_shapes(c, at, joint, type);
            shape[axis] = side > known ? side : known;
        }
        joint = tile_of(c, at, joint->element->scalar, shape);
    }
    return joint;
}

static struct expr *expr_tile(struct checker *c, struct location at, enum tile_op tile_op,
                              const struct type *type, const struct expr *const *operands,
                              int count)
{
    struct expr *made = &expr_new(c, EXPR_TILE, type, at, operands, count)->expr;
    made->tile_op = tile_op;
    return made;
}

const struct expr *convert_to_tile(struct checker *c, const struct expr *expr,
                                   const struct type *type)
{
    const struct type *from = expr->type->kind == TYPE_VOID ? value_type(c, expr) : expr->type;
    for (int axis = 0; axis < 2 && from->kind != TYPE_SCALAR; axis++)
        if (!type_is_tile(from) ||
            (from->shape[axis] != type->shape[axis] && from->shape[axis] != 1))
            fail_shapes(c, expr->at, type, from);
    expr = convert_to(c, expr, type->element->scalar);
    return shapes_equal(from, type) ? expr : expr_tile(c, expr->at, TILE_SPREAD, type, &expr, 1);
}

static const struct expr *check_tile(struct checker *c, const struct node *call, int argument)
{
    const struct expr *tile = check_expr(c, call->children[argument]);
    if (!type_is_tile(tile->type))
        FAIL(c, call->children[argument], "'%s' needs a tile here, but this is %s%s",
             call->token->text, type_text(c, tile->type),
             type_has_axes(tile->type) ? "; use 'tile_load'" : "");
    return tile;
}

/* In the type that arithmetic on it has. */
static const struct expr *promoted(struct checker *c, const struct expr *tile)
{
    return convert_to(c, tile, scalar_promoted(scalar_of(tile)));
}

static int check_tile_axis(struct checker *c, const struct node *node)
{
    uint64_t axis = check_integer_constant(c, node, "an axis").bits;
    if (axis > 1)
        FAIL(c, node, "a tile has axes 0 and 1, but this is %" PRId64, (int64_t)axis);
    return (int)axis;
}

static void require_form(struct checker *c, const struct node *call, bool holds, const char *forms)
{
    if (!holds)
        FAIL(c, call, "'%s' is written %s", call->token->text, forms);
}

/* The sides in angles. A single one is a row's length. */
static const struct type *check_given_shape(struct checker *c, const struct node *call,
                                            enum scalar element)
{
    const struct node *name = call->children[0];
    int64_t shape[2] = {1, 1};
    for (int i = 0; i < name->count; i++) {
        if (name->children[i]->kind == NODE_LABELLED || node_is_type(name->children[i]))
            FAIL(c, name->children[i], "'%s' takes just the tile's sides in its angles",
                 call->token->text);
        shape[2 - name->count + i] = check_side(c, name->children[i]);
    }
    return tile_of(c, call->token->at, element, shape);
}

static const struct expr *check_matrix(struct checker *c, const struct node *call,
                                       const char *forms)
{
    require_form(c, call, call->count > 1, forms);
    const struct expr *view = check_expr(c, call->children[1]);
    const struct type *type = view->type;
    if (!type_has_axes(type) || type->rank < 1 || type->rank > 2 ||
        type->element->kind != TYPE_SCALAR)
        FAIL(c, call->children[1],
             "'%s' needs an array of numbers with one or two axes, but this is %s%s",
             call->token->text, type_text(c, type),
             type->rank > 2 ? "; take a slice, as in 'x[h, :, :]'" : "");
    return view;
}

static void check_corner(struct checker *c, const struct node *call, const struct expr **operands)
{
    for (int axis = 0; axis < operands[0]->type->rank; axis++)
        operands[1 + axis] = check_long(c, call->children[2 + axis], "an index");
}

static const struct expr *check_load(struct checker *c, const struct node *call)
{
    static const char forms[] = "'tile_load<M, N>(x, i, j)', or for one axis 'tile_load<N>(x, j)', "
                                "with the padding last if it is not 0";
    const struct expr *operands[4] = {check_matrix(c, call, forms)};
    int rank = operands[0]->type->rank, extra = call->count - 2 - rank;
    require_form(c, call, call->children[0]->count == rank && (extra == 0 || extra == 1), forms);
    const struct type *type = check_given_shape(c, call, scalar_of(operands[0]));
    check_corner(c, call, operands);
    const struct expr *padding =
        extra ? check_scalar(c, call->children[2 + rank]) : expr_long(c, call->token->at, 0);
    operands[1 + rank] = convert_to(c, padding, type->element->scalar);
    return expr_tile(c, call->token->at, TILE_LOAD, type, operands, 2 + rank);
}

static const struct expr *check_store(struct checker *c, const struct node *call)
{
    static const char forms[] = "'tile_store(x, i, j, t)', or for one axis 'tile_store(x, j, t)'";
    const struct expr *operands[4] = {check_matrix(c, call, forms)};
    int rank = operands[0]->type->rank;
    require_form(c, call, call->count == 3 + rank, forms);
    place_write(c, call->children[1]);
    check_corner(c, call, operands);
    const struct expr *tile = check_tile(c, call, 2 + rank);
    if (rank == 1 && tile->type->shape[0] > 1 && tile->type->shape[1] > 1)
        FAIL(c, call->children[2 + rank],
             "an array of one axis takes one row or one column, not %s", type_text(c, tile->type));
    operands[1 + rank] = convert_to(c, tile, scalar_of(operands[0]));
    return expr_tile(c, call->token->at, TILE_STORE, type_void(), operands, 2 + rank);
}

static const struct expr *check_tile_index(struct checker *c, const struct node *call)
{
    require_form(c, call, call->children[0]->count == 2 && call->count == 2,
                 "'tile_index<M, N>(axis)'");
    struct expr *made =
        expr_tile(c, call->token->at, TILE_INDEX, check_given_shape(c, call, SCALAR_I32), NULL, 0);
    made->index = check_tile_axis(c, call->children[1]);
    return made;
}

static const struct expr *check_transpose(struct checker *c, const struct node *call)
{
    check_argument_count(c, call, call->count - 1, 1);
    const struct expr *tile = check_tile(c, call, 1);
    tile = convert_to(c, tile, scalar_of(tile));
    int64_t shape[] = {tile->type->shape[1], tile->type->shape[0]};
    return expr_tile(c, call->token->at, TILE_TRANSPOSE,
                     type_tile(c->arena, scalar_of(tile), shape), &tile, 1);
}

static const struct expr *reduce_axis(struct checker *c, struct location at,
                                      const struct expr *tile, enum op op, int axis)
{
    int64_t shape[] = {tile->type->shape[0], tile->type->shape[1]};
    if (shape[axis] == 1)
        return tile;
    shape[axis] = 1;
    struct expr *made =
        expr_tile(c, at, TILE_REDUCE, type_tile(c->arena, scalar_of(tile), shape), &tile, 1);
    made->op = op;
    made->index = axis;
    return made;
}

static const struct expr *check_reduce(struct checker *c, const struct node *call, enum op op)
{
    struct location at = call->token->at;
    require_form(c, call, call->count == 2 || call->count == 3, "with a tile, and perhaps an axis");
    const struct expr *tile = promoted(c, check_tile(c, call, 1));
    if (call->count == 3)
        return reduce_axis(c, at, tile, op, check_tile_axis(c, call->children[2]));
    tile = reduce_axis(c, at, reduce_axis(c, at, tile, op, 0), op, 1);
    return expr_tile(c, at, TILE_SCALAR, tile->type->element, &tile, 1);
}

/* 16-bit floats of one type stay as they are, for tensor cores. */
static const struct expr *check_matmul(struct checker *c, const struct node *call)
{
    check_argument_count(c, call, call->count - 1, 2);
    const struct expr *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = check_tile(c, call, 1 + i);
    if (sides[0]->type->shape[1] != sides[1]->type->shape[0])
        FAIL(c, call,
             "'tile_matmul' needs as many columns on the left as rows on the right, but these are "
             "%s and %s",
             type_text(c, sides[0]->type), type_text(c, sides[1]->type));
    enum scalar sum = common_type_of(sides, 2).scalar, first = scalar_of(sides[0]);
    bool are_halves = scalar_in(first, SCALARS_HALF) && first == scalar_of(sides[1]);
    for (int i = 0; i < 2 && !are_halves; i++)
        sides[i] = convert_to(c, sides[i], sum);
    int64_t shape[] = {sides[0]->type->shape[0], sides[1]->type->shape[1]};
    return expr_tile(c, call->token->at, TILE_MATMUL, tile_of(c, call->token->at, sum, shape),
                     sides, 2);
}

const struct expr *check_tile_call(struct checker *c, const struct node *call,
                                   struct builtin builtin)
{
    switch (builtin.tile_op) {
    case TILE_LOAD:
        return check_load(c, call);
    case TILE_STORE:
        return check_store(c, call);
    case TILE_INDEX:
        return check_tile_index(c, call);
    case TILE_TRANSPOSE:
        return check_transpose(c, call);
    case TILE_REDUCE:
        return check_reduce(c, call, builtin.op);
    default:
        return check_matmul(c, call);
    }
}
