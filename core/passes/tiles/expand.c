/* Expands the operations on tiles. A plain kernel first becomes a grouped one, with a group for
 * each work-item. All of that group work out the item's scalars, and its first does what must be
 * done once. */
#include "passes/collectives.h"
#include "passes/tiles/product.h"

static void materialize(struct expansion *x, const struct ir_node *step)
{
    const struct ir_array *fragment = give_fragment(x, step);
    copy_to_fragment(x, fragment, step->tile->shape, step);
    facts_of_tile(x, step)->fragment = fragment;
}

/* Other items may use the same memory just before or after. */
static void between_barriers(struct expansion *x, const struct ir_node *step,
                             void (*expand)(struct expansion *, const struct ir_node *))
{
    const struct ir_array *array = step->tile->array;
    for (int i = 0; i < 2; i++) {
        if (!array->is_immutable)
            ir_barrier(x->b, true);
        if (i == 0)
            expand(x, step);
    }
}

static void expand_scalar(struct expansion *x, const struct ir_node *step)
{
    struct ir_builder *b = x->b;
    struct ir_node *value = element_of(x, step->operands[0], (struct spot){0});
    /* All items have it, but later passes must be shown that. */
    rewrite_as(&x->rw, step,
               ir_collective(b, GROUP_BROADCAST, value, ir_integer(b, SCALAR_I32, 0)));
}

static void expand_step(struct expansion *x, const struct ir_node *step)
{
    const struct tile_step *tile = step->tile;
    if (facts_of_tile(x, step)->is_deferred)
        return;
    if (tile->array)
        between_barriers(x, step, tile->op == TILE_STORE ? expand_store : materialize);
    else if (tile->op == TILE_SET)
        copy_to_fragment(x, x->variables[tile->variable], tile->shape, step->operands[0]);
    else if (tile->op == TILE_MATMUL)
        expand_product(x, step);
    else if (tile->op == TILE_REDUCE)
        expand_reduction(x, step);
    else if (tile->op == TILE_SCALAR)
        expand_scalar(x, step);
    else if (tile->op == TILE_TRANSPOSE && !facts_of_tile(x, step->operands[0])->is_free)
        expand_transpose(x, step);
    else
        materialize(x, step);
}

static void do_once(struct expansion *x, struct ir_node *node)
{
    struct ir_builder *b = x->b;
    bool is_seen = node->kind != IR_PRINT && node->array->param != PARAM_LOG;
    int results = node->kind == IR_ATOMIC;
    if (is_seen)
        ir_barrier(b, true);
    ir_begin_if(b, ir_binary_with(b, OP_EQ, x->item, 0));
    rewrite_copy(&x->rw, node);
    struct ir_node *old = rewritten(&x->rw, node);
    ir_begin_else(b, &old, results);
    old = results ? ir_integer(b, node->type, 0) : NULL;
    ir_end_if(b, &old);
    if (is_seen)
        ir_barrier(b, true);
    if (results)
        rewrite_as(&x->rw, node,
                   ir_collective(b, GROUP_BROADCAST, old, ir_integer(b, SCALAR_I32, 0)));
}

static bool visit_for_group(struct expansion *x, struct ir_node *node)
{
    if (node->kind == IR_COORDINATE) {
        struct ir_node *lo = rewritten(&x->rw, node->operands[0]);
        return rewrite_as(&x->rw, node,
                          ir_binary(x->b, OP_ADD, ir_group_coordinate(x->b, node->index), lo));
    }
    bool writes =
        (node->kind == IR_STORE || node->kind == IR_ATOMIC) && node->array->space == SPACE_GLOBAL;
    if (x->items == 1 || (!writes && node->kind != IR_PRINT))
        return false;
    do_once(x, node);
    return true;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct expansion *x = rw->pass;
    if (node->kind == IR_LOOP)
        return expand_loop(x, node);
    if (node->kind != IR_TILE)
        return x->was_plain && visit_for_group(x, node);
    expand_step(x, node);
    return true;
}

static void declare_variables(struct expansion *x)
{
    size_t count = (size_t)x->b->kernel->tile_variable_count + 1;
    x->variables = NEW_ARRAY(x->b->arena, const struct ir_array *, count);
    VEC_EACH (step, &x->steps) {
        int variable = (*step)->tile->variable;
        if (variable && !x->variables[variable])
            x->variables[variable] = new_fragment(x, *step);
    }
}

static int64_t local_budget(struct ir_kernel *kernel)
{
    int64_t most = kernel->target->max_local_bytes;
    lay_out_local_memory(kernel, 0);
    return (most ? most : MAX_LOCAL_BYTES) - kernel->local_bytes;
}

bool expand_tiles(struct ir_kernel *kernel)
{
    struct expansion x = {.b = &x.rw.builder, .was_plain = !ir_is_grouped(kernel)};
    rewriter_start(&x.rw, kernel, visit, &x);
    survey_tiles(&x);
    if (!x.steps.count)
        return false;
    x.local_budget = local_budget(kernel);
    if (x.was_plain)
        make_groups(kernel, choose_items(&x));
    x.items = ir_group_items(kernel);
    x.item = item_position_in_group(x.b);
    remark(kernel, kernel->function->at, "%d %s hold each tile", x.items,
           is_on_threads(&x) ? "threads" : "lanes");
    choose_layout(&x);
    declare_variables(&x);
    rewrite_block(&x.rw, &x.rw.old->root);
    rewriter_finish(&x.rw);
    return true;
}
