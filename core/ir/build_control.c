/* Building `if` and loop regions. The node joins its block only when it ends, so whatever is moved
 * out of it meanwhile comes to stand before it. */
#include "ir/builder.h"

/* An `if` that costs no more than this is cheaper as selects. */
enum {
    SELECT_BUDGET = 10,
    COSTLY = 1000,
    DEEPEST_ASSUMPTION = 16
};

static void assume(struct ir_builder *b, struct ir_node *condition, bool value, int depth)
{
    if (ir_refine(b, condition)->kind == IR_CONSTANT || depth == DEEPEST_ASSUMPTION)
        return;
    condition->known_in = b->block;
    condition->known_value = value;
    if (ir_is_op(condition, OP_NOT))
        assume(b, condition->operands[0], !value, depth + 1);
    if (ir_is_op(condition, value ? OP_AND : OP_OR))
        for (int i = 0; i < 2; i++)
            assume(b, condition->operands[i], value, depth + 1);
}

static struct ir_node **refine_all(struct ir_builder *b, struct ir_node *const *values, int count)
{
    struct ir_node **refined = NEW_ARRAY(b->arena, struct ir_node *, (size_t)count);
    for (int i = 0; i < count; i++)
        refined[i] = ir_refine(b, values[i]);
    return refined;
}

static struct ir_node *new_control(struct ir_builder *b, enum ir_kind kind,
                                   struct ir_node *const *operands, int count)
{
    struct ir_node like = {kind, .control = NEW(b->arena, struct ir_control)};
    return ir_new_node(b, &like, operands, count);
}

static void open_region(struct ir_builder *b, struct ir_node *owner, int region)
{
    struct ir_block *block = &owner->control->regions[region];
    *block = (struct ir_block){.owner = owner, .parent = b->block, .depth = b->block->depth + 1};
    if (block->depth > b->body->depth)
        b->body->depth = block->depth;
    block->is_open = true;
    b->block = block;
}

static struct ir_node *close_region(struct ir_builder *b, struct ir_node *const *yields)
{
    struct ir_block *block = b->block;
    block->yields = refine_all(b, yields, block->owner->control->slot_count);
    block->is_open = false;
    b->block = block->parent;
    return block->owner;
}

static struct ir_node *new_slot_value(struct ir_builder *b, enum ir_kind kind,
                                      struct ir_node *owner, int slot, const struct ir_node *like)
{
    struct ir_node value = {kind, like->type, like->lanes, .index = slot, .owner = owner};
    struct ir_node *node = ir_new_node(b, &value, NULL, 0);
    node->block = b->block;
    return node;
}

void ir_begin_if(struct ir_builder *b, struct ir_node *condition)
{
    condition = ir_refine(b, condition);
    open_region(b, new_control(b, IR_IF, &condition, 1), 0);
    assume(b, condition, true, 0);
}

void ir_begin_else(struct ir_builder *b, struct ir_node *const *yields, int count)
{
    b->block->owner->control->slot_count = count;
    struct ir_node *node = close_region(b, yields);
    open_region(b, node, 1);
    assume(b, node->operands[0], false, 0);
}

static int speculation_cost(const struct ir_builder *b, const struct ir_node *node)
{
    if (!ir_is_pure(node) || node->lanes > 1)
        return COSTLY;
    if (b->speculates)
        return 0;
    bool is_quick =
        node->kind == IR_OP && node->op <= OP_ABS && node->op != OP_DIV && node->op != OP_REM;
    return is_quick ? 1 : COSTLY;
}

static bool is_better_as_selects(const struct ir_builder *b, const struct ir_control *control)
{
    int cost = 0;
    for (int region = 0; region < 2; region++) {
        IR_EACH (node, &control->regions[region]) {
            cost += speculation_cost(b, node);
            if (cost > SELECT_BUDGET)
                return false;
        }
    }
    for (int slot = 0; slot < control->slot_count; slot++)
        if (control->regions[0].yields[slot]->lanes > 1)
            return false;
    return true;
}

static void move_nodes(struct ir_block *to, const struct ir_block *from)
{
    for (struct ir_node *node = from->first, *next; node; node = next) {
        next = node->next;
        ir_append(to, node);
    }
}

/* Whether the slot's result can be had without going through the `if`. */
static bool is_chosen_outside(const struct ir_builder *b, struct ir_node *x, struct ir_node *y)
{
    if (x->block->depth > b->block->depth || y->block->depth > b->block->depth)
        return false;
    return x == y || x->lanes == 1;
}

static struct ir_node *end_if(struct ir_builder *b, struct ir_node *const *yields)
{
    struct ir_node *node = close_region(b, yields);
    struct ir_control *control = node->control;
    if (is_better_as_selects(b, control)) {
        move_nodes(b->block, &control->regions[0]);
        move_nodes(b->block, &control->regions[1]);
    } else {
        ir_append(b->block, node);
    }
    return node;
}

void ir_end_if(struct ir_builder *b, struct ir_node **values)
{
    struct ir_node *node = end_if(b, values);
    struct ir_control *control = node->control;
    control->results = NEW_ARRAY(b->arena, struct ir_node *, (size_t)control->slot_count);
    for (int slot = 0; slot < control->slot_count; slot++) {
        struct ir_node *x = control->regions[0].yields[slot], *y = control->regions[1].yields[slot];
        values[slot] = control->results[slot] = new_slot_value(b, IR_RESULT, node, slot, x);
        if (is_chosen_outside(b, x, y))
            values[slot] = x == y ? x : ir_select(b, node->operands[0], x, y);
    }
}

void ir_end_then(struct ir_builder *b)
{
    ir_begin_else(b, NULL, 0);
    end_if(b, NULL);
}

struct ir_control *ir_begin_loop(struct ir_builder *b, struct ir_node *const *firsts, int count,
                                 struct ir_node *const *range)
{
    int operand_count = count + (range ? 3 : 0);
    struct ir_node **operands = NEW_ARRAY(b->arena, struct ir_node *, (size_t)operand_count);
    for (int i = 0; i < operand_count; i++)
        operands[i] = ir_refine(b, i < count ? firsts[i] : range[i - count]);
    struct ir_node *loop = new_control(b, IR_LOOP, operands, operand_count);
    struct ir_control *control = loop->control;
    control->slot_count = count;
    control->params = NEW_ARRAY(b->arena, struct ir_node *, (size_t)count);
    open_region(b, loop, 0);
    if (range)
        control->counter = new_slot_value(b, IR_PARAM, loop, COUNTER_SLOT, range[0]);
    for (int slot = 0; slot < count; slot++)
        control->params[slot] = new_slot_value(b, IR_PARAM, loop, slot, firsts[slot]);
    return control;
}

struct ir_node *ir_begin_counting(struct ir_builder *b, struct ir_node *lo, struct ir_node *hi,
                                  int64_t step)
{
    return ir_begin_loop(b, NULL, 0, (struct ir_node *[]){lo, hi, ir_like(b, lo, step)})->counter;
}

/* The value that an exit takes along, given that its condition is true. */
static struct ir_node *value_on_exit(struct ir_builder *b, struct ir_node *condition,
                                     struct ir_node *value)
{
    value = ir_refine(b, value);
    if (ir_is_op(value, OP_SELECT) && value->operands[0] == condition)
        return value->operands[1];
    return value == condition ? ir_bool(b, true) : value;
}

void ir_exit(struct ir_builder *b, struct ir_node *condition, struct ir_node *const *results)
{
    condition = ir_refine(b, condition);
    if (ir_is_constant(condition, 0))
        return;
    int count = 1 + b->block->owner->control->slot_count;
    struct ir_node **operands = NEW_ARRAY(b->arena, struct ir_node *, (size_t)count);
    operands[0] = condition;
    for (int i = 1; i < count; i++)
        operands[i] = value_on_exit(b, condition, results[i - 1]);
    ir_append(b->block, ir_new_node(b, &(struct ir_node){IR_EXIT}, operands, count));
    b->block->has_exit = true;
    assume(b, condition, false, 0);
}

void ir_end_loop(struct ir_builder *b, struct ir_node *const *yields)
{
    struct ir_node *loop = close_region(b, yields);
    struct ir_control *control = loop->control;
    ir_append(b->block, loop);
    control->results = NEW_ARRAY(b->arena, struct ir_node *, (size_t)control->slot_count);
    for (int slot = 0; slot < control->slot_count; slot++)
        control->results[slot] = new_slot_value(b, IR_RESULT, loop, slot, control->params[slot]);
}
