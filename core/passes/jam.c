/* Runs a tile's copies of the body together. Each value is built once for each set of copies that
 * agree on it, so what a row or a column shares is loaded or computed once. Control flow on which
 * all copies agree is shared, with slots for each; any other is built for one copy after another.
 * Items are free of races, so only each copy's own order has to be kept. */
#include "passes/dependence.h"
#include "passes/passes.h"

struct jammer {
    struct rewriter rw;
    const unsigned *on;
    int count, columns;       /* copies are numbered in row-major order */
    struct ir_node ***values; /* by copy, then by old id */
};

/* The first copy that has the same value. */
static int leader(const struct jammer *j, const struct ir_node *old, int copy)
{
    unsigned on = j->on[old->id];
    return (on & ON_ROW_COPY ? copy - copy % j->columns : 0) +
           (on & ON_COLUMN_COPY ? copy % j->columns : 0);
}

static struct rewriter *as_copy(struct jammer *j, int copy)
{
    j->rw.values = j->values[copy];
    return &j->rw;
}

static void follow_leader(struct jammer *j, const struct ir_node *old, int copy)
{
    j->values[copy][old->id] = j->values[leader(j, old, copy)][old->id];
}

/* The new values of `old` for the slots of shared control, or undefined where `users` are dead. */
static struct ir_node **gather_slots(struct jammer *j, const struct ir_control *control,
                                     struct ir_node *const *old, struct ir_node *const *users,
                                     int *count)
{
    struct ir_node **values =
        NEW_ARRAY(j->rw.b->arena, struct ir_node *, (size_t)control->slot_count * (size_t)j->count);
    *count = 0;
    for (int copy = 0; copy < j->count; copy++)
        for (int slot = 0; slot < control->slot_count; slot++)
            if (leader(j, control->results[slot], copy) == copy)
                values[(*count)++] = j->rw.is_live[users[slot]->id]
                                         ? rewritten(as_copy(j, copy), old[slot])
                                         : ir_undefined(j->rw.b, users[slot]->type, 1);
    return values;
}

static void scatter_slots(struct jammer *j, struct ir_node *const *old, int slot_count,
                          struct ir_node *const *values)
{
    for (int copy = 0; copy < j->count; copy++) {
        for (int slot = 0; slot < slot_count; slot++) {
            if (leader(j, old[slot], copy) == copy)
                rewrite_as(as_copy(j, copy), old[slot], *values++);
            follow_leader(j, old[slot], copy);
        }
    }
}

static void jam_block(struct jammer *j, const struct ir_block *block);

static void share_if(struct jammer *j, const struct ir_node *node)
{
    struct ir_builder *b = j->rw.b;
    const struct ir_control *old = node->control;
    int count;
    ir_begin_if(b, rewritten(as_copy(j, 0), node->operands[0]));
    b->block->owner->control->is_rare = old->is_rare;
    jam_block(j, &old->regions[0]);
    struct ir_node **values = gather_slots(j, old, old->regions[0].yields, old->results, &count);
    ir_begin_else(b, values, count);
    jam_block(j, &old->regions[1]);
    values = gather_slots(j, old, old->regions[1].yields, old->results, &count);
    ir_end_if(b, values);
    scatter_slots(j, old->results, old->slot_count, values);
}

static void share_loop(struct jammer *j, const struct ir_node *loop)
{
    const struct ir_control *old = loop->control;
    struct ir_node *range[3];
    for (int i = 0; i < 3 && old->counter; i++)
        range[i] = rewritten(as_copy(j, 0), ir_loop_range(loop)[i]);
    int count;
    struct ir_node **firsts = gather_slots(j, old, loop->operands, old->params, &count);
    struct ir_control *copy = ir_begin_loop(j->rw.b, firsts, count, old->counter ? range : NULL);
    copy->wants_unroll = old->wants_unroll;
    copy->usual_trips = old->usual_trips;
    scatter_slots(j, old->params, old->slot_count, copy->params);
    scatter_slots(j, &old->counter, old->counter != NULL, &copy->counter);
    jam_block(j, ir_loop_body(loop));
    ir_end_loop(j->rw.b, gather_slots(j, old, ir_loop_body(loop)->yields, old->params, &count));
    scatter_slots(j, old->results, old->slot_count, copy->results);
}

static void share_exit(struct jammer *j, const struct ir_node *exit)
{
    const struct ir_control *old = exit->block->owner->control;
    int count;
    struct ir_node **results = gather_slots(j, old, exit->operands + 1, old->results, &count);
    ir_exit(j->rw.b, rewritten(as_copy(j, 0), exit->operands[0]), results);
}

static void share_any(struct jammer *j, const struct ir_node *node)
{
    struct ir_builder *b = j->rw.b;
    struct ir_node *any = ir_bool(b, false);
    for (int copy = 0; copy < j->count; copy++)
        if (leader(j, node->operands[0], copy) == copy)
            any = ir_binary(b, OP_OR, any, rewritten(as_copy(j, copy), node->operands[0]));
    any = b->kernel->lanes > 1 ? ir_add(b, node, &any, 1) : any;
    scatter_slots(j, (struct ir_node *const[]){(struct ir_node *)node}, 1, &any);
}

static bool is_shared(const struct jammer *j, const struct ir_node *node)
{
    return node->kind == IR_EXIT || node->kind == IR_ANY ||
           (ir_region_count(node) && !(j->on[node->id] & ON_COPIES));
}

static void share(struct jammer *j, const struct ir_node *node)
{
    j->rw.b->at = node->at;
    if (node->kind == IR_IF)
        share_if(j, node);
    else if (node->kind == IR_LOOP)
        share_loop(j, node);
    else if (node->kind == IR_EXIT)
        share_exit(j, node);
    else
        share_any(j, node);
}

/* The nodes from `first` up to `end`, for one copy after another. */
static void jam_stretch(struct jammer *j, struct ir_node *first, const struct ir_node *end)
{
    for (int copy = 0; copy < j->count; copy++) {
        for (struct ir_node *node = first; node != end; node = node->next) {
            if (ir_region_count(node) || leader(j, node, copy) == copy)
                rewrite_node(as_copy(j, copy), node);
            else
                follow_leader(j, node, copy);
        }
    }
}

static bool only_computes(const struct jammer *j, const struct ir_node *node)
{
    return !is_shared(j, node) && (ir_is_pure(node) || node->kind == IR_LOAD);
}

/* Taking one operation for all copies at a time keeps them in flight together. But in a loop that
 * carries values, those fill the registers, so each copy uses its operands as soon as it has them.
 */
static void jam_block(struct jammer *j, const struct ir_block *block)
{
    bool carries =
        block->owner && block->owner->kind == IR_LOOP && block->owner->control->slot_count;
    for (struct ir_node *node = block->first, *end; node; node = end) {
        end = node->next;
        while (carries && end && only_computes(j, node) && only_computes(j, end))
            end = end->next;
        if (!is_shared(j, node))
            jam_stretch(j, node, end);
        else if (j->rw.is_live[node->id])
            share(j, node);
    }
}

static void number_copies(struct jammer *j, struct ir_node *const *values, int count)
{
    for (int i = 0; i < count; i++)
        for (int copy = 0; values[i]->kind == IR_COPY && copy < j->count; copy++)
            j->values[copy][values[i]->id] =
                ir_long(j->rw.b, values[i]->index == ROWS ? copy / j->columns : copy % j->columns);
}

bool jam(struct ir_kernel *kernel)
{
    const int *copies = kernel->tiling.copies;
    struct jammer j = {.on = find_dependences(kernel, NULL),
                       .count = copies[ROWS] * copies[COLUMNS],
                       .columns = copies[COLUMNS]};
    rewriter_start(&j.rw, kernel, NULL, NULL);
    j.values = NEW_ARRAY(kernel->scratch, struct ir_node **, (size_t)j.count);
    for (int copy = 0; copy < j.count; copy++)
        j.values[copy] = NEW_ARRAY(kernel->scratch, struct ir_node *, (size_t)j.rw.old->node_count);
    IR_WALK (node, &j.rw.old->root) {
        number_copies(&j, node->operands, node->operand_count);
        for (int region = 0; region < ir_region_count(node); region++)
            number_copies(&j, node->control->regions[region].yields, node->control->slot_count);
    }
    jam_block(&j, &j.rw.old->root);
    rewriter_finish(&j.rw);
    return true;
}
