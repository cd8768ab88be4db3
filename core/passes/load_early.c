/* Starts loads before the branches that precede them, such as the cold ones in a division. A GPU's
 * compiler seldom moves a load across a branch, and the thread then waits for memory once for each.
 */
#include "passes/passes.h"

enum {
    MOST_MOVED = 8, /* across one branch: each holds a register until it is used */
    FARTHEST = 200, /* nodes ahead */
    DEEPEST_OFFSET = 4,
};

static bool is_ready(const struct rewriter *rw, const struct ir_node *value)
{
    return value->kind < IR_PARAM || rw->values[value->id];
}

static bool can_compute(const struct rewriter *rw, const struct ir_node *node, int depth)
{
    for (int i = 0; i < node->operand_count; i++) {
        const struct ir_node *operand = node->operands[i];
        if (!is_ready(rw, operand) && (operand->kind != IR_OP || depth == DEEPEST_OFFSET ||
                                       !can_compute(rw, operand, depth + 1)))
            return false;
    }
    return true;
}

static void compute(struct rewriter *rw, struct ir_node *node)
{
    for (int i = 0; i < node->operand_count; i++)
        if (!is_ready(rw, node->operands[i]))
            compute(rw, node->operands[i]);
    rewrite_node(rw, node);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_IF)
        return false;
    int moved = 0, distance = 0;
    for (struct ir_node *later = node->next;
         later && later->kind != IR_EXIT && later->kind != IR_LOOP && moved < MOST_MOVED &&
         distance++ < FARTHEST;
         later = later->next) {
        if (later->kind != IR_LOAD || !later->array->is_immutable ||
            later->array->space != SPACE_GLOBAL || !rw->is_live[later->id] ||
            !can_compute(rw, later, 0))
            continue;
        compute(rw, later); /* its own copy is then shared with this one */
        moved++;
    }
    rw->b->at = node->at;
    return false;
}

bool load_early(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, visit, NULL);
    return true;
}
