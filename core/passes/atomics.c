/* Builds the atomics that a target cannot spell from those it can: a float's go through its bits,
 * and arithmetic through compare-and-swap. Each atomic also trades its predicate for an `if`.
 *
 * GLSL cannot see local memory as two types, so a local array whose bits are needed holds bits for
 * all its accesses. On a CPU, one thread runs a whole group, and local atomics are plain updates.
 */
#include "passes/passes.h"

struct emulator {
    const struct ir_array **as_bits; /* by array id */
};

/* An atomic, with new operands. */
struct request {
    const struct ir_array *array;
    enum atomic_op op;
    enum atomic_order order;
    struct ir_node *values[2], *offset;
};

static bool is_spelled(const struct ir_builder *b, enum atomic_op op, const struct ir_array *array)
{
    const char *name = arena_format(b->arena, "%s%s", array->space == SPACE_LOCAL ? "local_" : "",
                                    atomic_table[op].name);
    return find_spelling(b->kernel->target->dialect->spellings, name, array->type, array->type, 0);
}

/* A store too gives the old value. */
static enum atomic_op standard_form(enum atomic_op op)
{
    return op == ATOMIC_STORE ? ATOMIC_EXCHANGE : op == ATOMIC_SUB ? ATOMIC_ADD : op;
}

static bool is_thread_local(const struct ir_kernel *kernel, const struct ir_array *array)
{
    return array->space == SPACE_LOCAL && kernel->target->model == TARGET_LANES;
}

static struct ir_node *issue(struct ir_builder *b, struct request r)
{
    struct ir_node *operands[4] = {ir_bool(b, true), r.values[0], r.values[1]};
    int count = 1 + atomic_table[r.op].value_count;
    operands[count++] = r.offset;
    struct ir_node like = {IR_ATOMIC, r.array->type, .array = r.array, .atomic = r.op,
                           .order = r.order};
    return ir_add(b, &like, operands, count);
}

static const struct ir_array *bits_of(struct rewriter *rw, const struct ir_array *array)
{
    struct ir_kernel *kernel = rw->b->kernel;
    const struct ir_array **alias = &((struct emulator *)rw->pass)->as_bits[array->id];
    if (!scalar_in(array->type, SCALARS_FLOAT))
        return array;
    if (!*alias) {
        kernel->arrays.items[array->id]->is_exclusive &= array->space == SPACE_LOCAL;
        struct ir_array bits = *array;
        bits.type = scalar_integer(scalar_table[array->type].size, false);
        *alias = ir_add_array(kernel, bits);
    }
    return *alias;
}

/* Whether `value` replaces `old` as the minimum: a NaN does not, and -0 is below +0. */
static struct ir_node *is_less(struct ir_builder *b, struct ir_node *value, struct ir_node *old)
{
    enum scalar bits = scalar_integer(scalar_table[value->type].size, true);
    struct ir_node *is_negative = ir_binary_with(b, OP_LT, ir_bitcast(b, value, bits), 0);
    struct ir_node *wins_tie = ir_binary(b, OP_AND, ir_binary(b, OP_EQ, value, old), is_negative);
    struct ir_node *wins = ir_binary(b, OP_OR, ir_binary(b, OP_LT, value, old), wins_tie);
    return ir_binary(b, OP_OR, wins, ir_binary(b, OP_NE, old, old));
}

static struct ir_node *combine(struct ir_builder *b, enum atomic_op op, struct ir_node *old,
                               struct ir_node *value)
{
    if (op == ATOMIC_ADD)
        return ir_binary(b, OP_ADD, old, value);
    if (!scalar_in(old->type, SCALARS_FLOAT))
        return ir_binary(b, op == ATOMIC_MIN ? OP_MIN : OP_MAX, old, value);
    if (op == ATOMIC_MIN)
        return ir_select(b, is_less(b, value, old), value, old);
    struct ir_node *negated = ir_unary(b, OP_NEG, value);
    return ir_select(b, is_less(b, negated, ir_unary(b, OP_NEG, old)), value, old);
}

static struct ir_node *swap_until_done(struct rewriter *rw, struct request r)
{
    struct ir_builder *b = rw->b;
    const struct ir_array *bits = bits_of(rw, r.array);
    struct ir_node *first = issue(b, (struct request){bits, ATOMIC_LOAD, .offset = r.offset});
    const struct ir_control *loop = ir_begin_loop(b, &first, 1, NULL);
    struct ir_node *old = loop->params[0];
    struct ir_node *wanted = combine(b, r.op, ir_bitcast(b, old, r.array->type), r.values[0]);
    wanted = ir_bitcast(b, wanted, bits->type);
    if (r.order == ORDER_RELAXED) /* most attempts at a minimum change nothing */
        ir_exit(b, ir_binary(b, OP_EQ, wanted, old), &old);
    struct ir_node *seen =
        issue(b, (struct request){bits, ATOMIC_CAS, r.order, {old, wanted}, r.offset});
    ir_exit(b, ir_binary(b, OP_EQ, seen, old), &old);
    ir_end_loop(b, &seen);
    return ir_bitcast(b, loop->results[0], r.array->type);
}

static struct ir_node *updated(struct ir_builder *b, struct request r, struct ir_node *old)
{
    static const enum op bitwise[ATOMIC_COUNT] = {
        [ATOMIC_AND] = OP_AND, [ATOMIC_OR] = OP_OR, [ATOMIC_XOR] = OP_XOR};
    if (r.op == ATOMIC_EXCHANGE)
        return r.values[0];
    if (r.op != ATOMIC_CAS)
        return bitwise[r.op] ? ir_binary(b, bitwise[r.op], old, r.values[0])
                             : combine(b, r.op, old, r.values[0]);
    enum scalar bits = scalar_integer(scalar_table[old->type].size, false);
    struct ir_node *expected = ir_bitcast(b, r.values[0], bits);
    return ir_select(b, ir_binary(b, OP_EQ, ir_bitcast(b, old, bits), expected), r.values[1], old);
}

static struct ir_node *update_plainly(struct ir_builder *b, struct request r)
{
    struct ir_node *always = ir_bool(b, true), like = {IR_LOAD, r.array->type, .array = r.array};
    struct ir_node *old = ir_add(b, &like, IR_OPERANDS(always, r.offset));
    like.kind = IR_STORE;
    if (r.op != ATOMIC_LOAD)
        ir_add(b, &like, IR_OPERANDS(always, updated(b, r, old), r.offset));
    return old;
}

static bool is_held_as_bits(const struct rewriter *rw, const struct ir_array *array)
{
    return array->space == SPACE_LOCAL && ((struct emulator *)rw->pass)->as_bits[array->id];
}

static struct ir_node *emulate(struct rewriter *rw, struct request r)
{
    struct ir_builder *b = rw->b;
    enum scalar type = r.array->type;
    if (r.op == ATOMIC_SUB)
        r.values[0] = ir_unary(b, OP_NEG, r.values[0]);
    r.op = standard_form(r.op);
    if (is_thread_local(b->kernel, r.array))
        return update_plainly(b, r);
    if (is_spelled(b, r.op, r.array) && !is_held_as_bits(rw, r.array))
        return issue(b, r);
    if (r.op == ATOMIC_ADD || r.op == ATOMIC_MIN || r.op == ATOMIC_MAX)
        return swap_until_done(rw, r);
    r.array = bits_of(rw, r.array);
    for (int i = 0; i < atomic_table[r.op].value_count; i++)
        r.values[i] = ir_bitcast(b, r.values[i], r.array->type);
    return ir_bitcast(b, issue(b, r), type);
}

static bool access_bits(struct rewriter *rw, const struct ir_node *access)
{
    struct ir_node like = *access, **operands = rewritten_operands(rw, access);
    like.array = bits_of(rw, access->array);
    like.type = like.array->type;
    if (access->kind == IR_STORE)
        operands[1] = ir_bitcast(rw->b, operands[1], like.type);
    struct ir_node *bits = ir_add(rw->b, &like, operands, access->operand_count);
    return access->kind == IR_STORE ||
           rewrite_as(rw, access, ir_bitcast(rw->b, bits, access->type));
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_ATOMIC)
        return ir_is_access(node) && is_held_as_bits(rw, node->array) && access_bits(rw, node);
    struct ir_node **operands = rewritten_operands(rw, node);
    struct request r = {node->array, node->atomic, node->order,
                        .offset = operands[node->operand_count - 1]};
    for (int i = 0; i < COUNT_OF(r.values); i++) /* those past its own are not used */
        r.values[i] = operands[i < node->operand_count - 1 ? 1 + i : i];
    ir_begin_if(rw->b, operands[0]);
    struct ir_node *result = emulate(rw, r);
    ir_begin_else(rw->b, &result, 1);
    result = ir_like(rw->b, node, 0);
    ir_end_if(rw->b, &result);
    return rewrite_as(rw, node, result);
}

bool emulate_atomics(struct ir_kernel *kernel)
{
    struct emulator emulator = {
        NEW_ARRAY(kernel->scratch, const struct ir_array *, (size_t)kernel->arrays.count)};
    struct rewriter rw;
    rewriter_start(&rw, kernel, visit, &emulator);
    IR_WALK (node, &rw.old->root)
        if (node->kind == IR_ATOMIC && node->array->space == SPACE_LOCAL &&
            !is_thread_local(kernel, node->array) &&
            !is_spelled(rw.b, standard_form(node->atomic), node->array))
            bits_of(&rw, node->array);
    rewrite_block(&rw, &rw.old->root);
    rewriter_finish(&rw);
    return true;
}
