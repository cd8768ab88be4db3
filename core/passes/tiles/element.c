/* Working out one element of a tile, and the steps that need no other item's. */
#include "passes/tiles/expansion.h"

struct ir_node *scalar_operand(struct expansion *x, const struct ir_node *old)
{
    const struct ir_node *loop = x->trip.loop;
    if (!loop || old->block != ir_loop_body(loop))
        return rewritten(&x->rw, old);
    if (old == loop->control->counter)
        return x->trip.counter;
    struct ir_node *operands[MAX_OP_OPERANDS];
    for (int i = 0; i < old->operand_count; i++)
        operands[i] = scalar_operand(x, old->operands[i]);
    return ir_add(x->b, old, operands, old->operand_count);
}

struct ir_node *is_within(struct ir_builder *b, struct ir_node *x, struct ir_node *limit)
{
    struct ir_node *left = ir_convert(b, x, SCALAR_U64);
    return ir_binary(b, OP_LT, left, ir_convert(b, limit, SCALAR_U64));
}

static struct ir_node *moved_to(struct expansion *x, struct ir_node *origin,
                                const struct spot *spot, enum side side)
{
    return ir_binary(x->b, OP_ADD, ir_binary(x->b, OP_ADD, origin, spot->base[side]),
                     spot->offset[side]);
}

static struct ir_node *is_inside(struct expansion *x, const struct ir_node *step,
                                 const struct spot *spot)
{
    if (x->is_interior)
        return ir_bool(x->b, true);
    struct ir_node *holds = scalar_operand(x, step->operands[TILE_IS_VALID]);
    for (enum side side = ROWS; side < SIDES; side++) {
        struct ir_node *place =
            moved_to(x, scalar_operand(x, step->operands[TILE_CORNER + side]), spot, side);
        struct ir_node *extent = scalar_operand(x, step->operands[TILE_EXTENTS + side]);
        holds = ir_binary(x->b, OP_AND, holds, is_within(x->b, place, extent));
    }
    return holds;
}

struct ir_node *access_view(struct expansion *x, const struct ir_node *step, enum ir_kind kind,
                            const struct spot *spot, struct ir_node *value)
{
    const struct ir_array *array = step->tile->array;
    int first = value ? 2 : 1;
    struct ir_node **operands = NEW_ARRAY(x->b->arena, struct ir_node *, 2 + (size_t)array->rank);
    operands[0] = kind > IR_STORE ? ir_bool(x->b, true) : is_inside(x, step, spot);
    operands[1] = value;
    for (int axis = 0; axis < array->rank; axis++)
        operands[first + axis] = scalar_operand(x, step->operands[TILE_STARTS + axis]);
    for (enum side side = ROWS; side < SIDES; side++) {
        if (step->tile->axes[side] < 0)
            continue;
        struct ir_node **subscript = &operands[first + step->tile->axes[side]];
        struct ir_node *corner = scalar_operand(x, step->operands[TILE_CORNER + side]);
        *subscript = moved_to(x, ir_binary(x->b, OP_ADD, *subscript, corner), spot, side);
    }
    struct ir_node like = {kind, kind == IR_ADDRESS ? SCALAR_U64 : array->type, .array = array};
    return ir_add(x->b, &like, operands, first + array->rank);
}

static struct ir_node *load_element(struct expansion *x, const struct ir_node *load,
                                    const struct spot *spot)
{
    struct ir_node *value = ir_convert(x->b, access_view(x, load, IR_LOAD, spot, NULL), load->type);
    struct ir_node *padding = scalar_operand(x, load->operands[TILE_VALUE]);
    return ir_is_constant(padding, 0) ? value
                                      : ir_select(x->b, is_inside(x, load, spot), value, padding);
}

static struct ir_node *map_element(struct expansion *x, const struct ir_node *map, struct spot spot)
{
    struct ir_builder *b = x->b;
    struct ir_node *operands[MAX_OP_OPERANDS] = {0};
    for (int i = 0; i < map->operand_count; i++)
        operands[i] = element_of(x, map->operands[i], spot);
    b->may_fuse = map->may_fuse;
    struct ir_node *value = ir_op(b, map->op, map->type, operands);
    b->may_fuse = false;
    return value;
}

static struct spot transposed(struct spot spot)
{
    return (struct spot){{spot.base[COLUMNS], spot.base[ROWS]},
                         {spot.offset[COLUMNS], spot.offset[ROWS]}};
}

struct ir_node *element_of(struct expansion *x, const struct ir_node *tile, struct spot spot)
{
    if (!is_tile(tile))
        return scalar_operand(x, tile);
    for (enum side side = ROWS; side < SIDES; side++)
        if (tile->tile->shape[side] == 1)
            spot.base[side] = spot.offset[side] = spot.own[side] = ir_long(x->b, 0);
    const struct ir_array *fragment = facts_of_tile(x, tile)->fragment;
    if (fragment || is_step(tile, TILE_GET))
        return fragment_load(x, fragment ? fragment : x->variables[tile->tile->variable], spot.own,
                             tile->type);
    switch (tile->tile->op) {
    case TILE_LOAD:
        return load_element(x, tile, &spot);
    case TILE_INDEX:
        return ir_convert(x->b, coordinate_of(x, &spot, tile->tile->side), SCALAR_I32);
    case TILE_TRANSPOSE:
        return element_of(x, tile->operands[0], transposed(spot));
    case TILE_SPREAD:
        return element_of(x, tile->operands[0], spot);
    default:
        return map_element(x, tile, spot);
    }
}

static struct ir_node *lies_inside(struct expansion *x, const struct ir_node *step)
{
    struct ir_builder *b = x->b;
    struct ir_node *holds = scalar_operand(x, step->operands[TILE_IS_VALID]);
    for (enum side side = ROWS; side < SIDES; side++) {
        struct ir_node *corner = scalar_operand(x, step->operands[TILE_CORNER + side]);
        struct ir_node *extent = scalar_operand(x, step->operands[TILE_EXTENTS + side]);
        struct ir_node *last = ir_binary_with(b, OP_SUB, extent, step->tile->shape[side]);
        holds = ir_binary(b, OP_AND, holds, ir_binary(b, OP_LE, ir_long(b, 0), corner));
        holds = ir_binary(b, OP_AND, holds, ir_binary(b, OP_LE, corner, last));
    }
    return holds;
}

static struct ir_node *all_lie_inside(struct expansion *x, const struct ir_node *step)
{
    if (!is_tile(step) || facts_of_tile(x, step)->fragment)
        return ir_bool(x->b, true);
    struct ir_node *holds = step->tile->array ? lies_inside(x, step) : ir_bool(x->b, true);
    for (int i = 0; i < step->operand_count; i++)
        holds = ir_binary(x->b, OP_AND, holds, all_lie_inside(x, step->operands[i]));
    return holds;
}

bool next_way(struct expansion *x, struct ways *ways)
{
    enum {
        NEITHER,
        INTERIOR,
        BOTH,
        THE_ONLY_ONE
    };
    if (ways->built == NEITHER) {
        struct ir_node *is_interior = all_lie_inside(x, ways->step);
        x->is_interior = !ir_is_constant(is_interior, 0);
        ways->built = is_interior->kind == IR_CONSTANT ? THE_ONLY_ONE : INTERIOR;
        if (ways->built == INTERIOR)
            ir_begin_if(x->b, is_interior);
        return true;
    }
    x->is_interior = false;
    if (ways->built == INTERIOR)
        ir_begin_else(x->b, NULL, 0);
    if (ways->built == BOTH)
        ir_end_if(x->b, NULL);
    return ways->built++ == INTERIOR;
}

void copy_to_fragment(struct expansion *x, const struct ir_array *fragment, const int *shape,
                      const struct ir_node *tile)
{
    if (is_tile(tile) && (facts_of_tile(x, tile)->fragment == fragment ||
                          (is_step(tile, TILE_GET) && facts_of_tile(x, tile)->is_deferred &&
                           x->variables[tile->tile->variable] == fragment)))
        return;
    for (struct ways ways = {tile}; next_way(x, &ways);) {
        struct spot spot = begin_own(x, shape);
        fragment_store(x, fragment, spot.own, element_of(x, tile, spot));
        end_loops(x, SIDES);
    }
}

struct ir_node *pair_at(struct expansion *x, const struct ir_node *tile, struct spot first,
                        struct spot second)
{
    struct ir_node *low = to_word(x->b, element_of(x, tile, first));
    struct ir_node *high = to_word(x->b, element_of(x, tile, second));
    return ir_binary(x->b, OP_OR, low, ir_binary_with(x->b, OP_SHL, high, 16));
}

struct ir_node *own_pair(struct expansion *x, const struct ir_node *tile, struct ir_node *row,
                         struct ir_node *column)
{
    struct spot first = own_spot(x, tile->tile->shape, row, column);
    return pair_at(x, tile, first,
                   own_spot(x, tile->tile->shape, row, ir_binary_with(x->b, OP_ADD, column, 1)));
}

bool has_unit_stride(const struct expansion *x, const struct ir_node *load, enum side side)
{
    int axis = load->tile->axes[side];
    return axis >= 0 && ir_is_constant(ir_argument(x->b, load->tile->array->stride_steps[axis]), 1);
}

enum side grain_of_tile(const struct expansion *x, const struct ir_node *tile)
{
    if (is_step(tile, TILE_LOAD))
        return has_unit_stride(x, tile, ROWS) && !has_unit_stride(x, tile, COLUMNS) ? ROWS
                                                                                    : COLUMNS;
    for (int i = 0; i < tile->operand_count; i++) {
        if (is_tile(tile->operands[i])) {
            enum side grain = grain_of_tile(x, tile->operands[i]);
            return is_step(tile, TILE_TRANSPOSE) ? !grain : grain;
        }
    }
    return COLUMNS;
}
