/* Keeps an element that a loop updates, as in `c[i, j] += ...`, in a variable: it is loaded before
 * the loop and stored after. */
#include "passes/passes.h"

struct accumulator {
    const struct ir_node *store;
    const struct ir_array *variable;
};

struct accumulate_pass {
    const struct ir_array **variables; /* by array id, while its loop is being rewritten */
    bool did_keep;
};

/* The predicate, then the subscripts. */
static struct ir_node *address_part(const struct ir_node *access, int i)
{
    return access->operands[i == 0 ? 0 : ir_first_subscript(access) + i - 1];
}

static bool same_element(const struct ir_node *a, const struct ir_node *b)
{
    for (int i = 0; i <= a->array->rank; i++)
        if (address_part(a, i) != address_part(b, i))
            return false;
    return true;
}

static bool can_keep(const struct ir_node *loop, const struct ir_node *store)
{
    if (store->array->space == SPACE_PRIVATE || !store->array->is_exclusive)
        return false;
    for (int i = 0; i <= store->array->rank; i++)
        if (address_part(store, i)->block->depth > loop->block->depth)
            return false;
    IR_WALK (node, ir_loop_body(loop)) {
        if (node->kind == IR_BARRIER)
            return false;
        if (node->kind == IR_ATOMIC &&
            (node->order != ORDER_RELAXED || node->array == store->array))
            return false;
        if (ir_is_access(node) && node->array == store->array && !same_element(node, store))
            return false;
    }
    return true;
}

/* The store's element, if the loop runs at all. `value` is NULL for a load. */
static struct ir_node *access_outside(struct rewriter *rw, const struct ir_node *loop,
                                      const struct ir_node *store, struct ir_node *value)
{
    int count = 0;
    struct ir_node **operands =
        NEW_ARRAY(rw->b->arena, struct ir_node *, (size_t)store->operand_count);
    struct ir_node *lo = rewritten(rw, ir_loop_range(loop)[0]);
    struct ir_node *runs = ir_binary(rw->b, OP_LT, lo, rewritten(rw, ir_loop_range(loop)[1]));
    operands[count++] = ir_binary(rw->b, OP_AND, rewritten(rw, store->operands[0]), runs);
    if (value)
        operands[count++] = value;
    for (int i = 1; i <= store->array->rank; i++)
        operands[count++] = rewritten(rw, address_part(store, i));
    struct ir_node like = {value ? IR_STORE : IR_LOAD, store->type, .array = store->array};
    return ir_add(rw->b, &like, operands, count);
}

static bool rewrite_loop(struct rewriter *rw, struct ir_node *loop)
{
    struct accumulate_pass *pass = rw->pass;
    VEC(struct accumulator) kept = {0};
    /* Only a store that every trip reaches shows that the element is this item's to write. */
    for (const struct ir_node *node = ir_loop_body(loop)->first; node && node->kind != IR_EXIT;
         node = node->next) {
        if (node->kind != IR_STORE || pass->variables[node->array->id] || !can_keep(loop, node))
            continue;
        const struct ir_array *variable = ir_variable(rw->b, node->array->name, node->type);
        ir_set(rw->b, variable, access_outside(rw, loop, node, NULL));
        pass->variables[node->array->id] = variable;
        VEC_PUSH(rw->b->arena, &kept, (struct accumulator){node, variable});
    }
    rewrite_copy(rw, loop);
    VEC_EACH (accumulator, &kept) {
        pass->variables[accumulator->store->array->id] = NULL;
        access_outside(rw, loop, accumulator->store, ir_get(rw->b, accumulator->variable));
        pass->did_keep = true;
    }
    return true;
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind == IR_LOOP && node->control->counter)
        return rewrite_loop(rw, node);
    const struct accumulate_pass *pass = rw->pass;
    const struct ir_array *variable = ir_is_access(node) ? pass->variables[node->array->id] : NULL;
    if (!variable)
        return false;
    if (node->kind == IR_LOAD)
        return rewrite_as(rw, node, ir_get(rw->b, variable));
    ir_set(rw->b, variable, rewritten(rw, node->operands[1]));
    return true;
}

bool accumulate_in_registers(struct ir_kernel *kernel)
{
    struct accumulate_pass pass = {
        NEW_ARRAY(kernel->scratch, const struct ir_array *, (size_t)kernel->arrays.count)};
    rewrite_kernel(kernel, visit, &pass);
    return pass.did_keep;
}
