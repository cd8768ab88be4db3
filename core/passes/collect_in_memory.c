/* Collectives from local memory and barriers alone. A subgroup's is the same as the group's, done
 * in each run of 32 items. */
#include "passes/collectives.h"
#include "passes/passes.h"

/* The items that one result is made from. */
struct team {
    struct ir_builder *b;
    const struct ir_array *words; /* one for each item of the group */
    int size;
    struct ir_node *item;         /* in the group */
    struct ir_node *first, *rank; /* the team's first item, and this one's place after it */
};

static struct team team_of(struct rewriter *rw, const struct collective_info *info,
                           enum scalar type)
{
    struct ir_builder *b = rw->b;
    int items = ir_group_items(b->kernel);
    struct team t = {b, shared_words(rw->pass, b, type, items),
                     info->is_subgroup ? SUBGROUP_ITEMS : items, item_number(b)};
    t.first = ir_binary_with(b, OP_AND, t.item, t.size == items ? 0 : -SUBGROUP_ITEMS);
    t.rank = t.size == items ? t.item : ir_binary_with(b, OP_AND, t.item, SUBGROUP_ITEMS - 1);
    return t;
}

static void publish(const struct team *t, struct ir_node *x)
{
    put_word(t->b, t->words, t->item, x);
    ir_barrier(t->b, false);
}

static struct ir_node *take(struct ir_builder *b, const struct ir_array *words, struct ir_node *at,
                            enum scalar type)
{
    struct ir_node *value = get_word(b, words, at, type);
    ir_barrier(b, false);
    return value;
}

/* Folds the upper part onto the lower, so that the items at work are consecutive. */
static struct ir_node *reduce(const struct team *t, enum op op, struct ir_node *x)
{
    struct ir_builder *b = t->b;
    int widest = 1;
    while (2 * widest < t->size)
        widest *= 2;
    publish(t, x);
    struct ir_node *level = begin_levels(b, t->size, NULL);
    struct ir_node *reach = ir_binary(b, OP_SHR, ir_like(b, level, widest), level);
    struct ir_node *beyond = ir_binary(b, OP_SUB, ir_like(b, reach, t->size), reach);
    ir_begin_if(b, ir_binary(b, OP_LT, t->rank, ir_binary(b, OP_MIN, reach, beyond)));
    struct ir_node *own = get_word(b, t->words, t->item, x->type);
    struct ir_node *other = get_word(b, t->words, ir_binary(b, OP_ADD, t->item, reach), x->type);
    put_word(b, t->words, t->item, ir_binary(b, op, own, other));
    ir_end_then(b);
    ir_barrier(b, false);
    end_levels(b, NULL);
    return take(b, t->words, t->first, x->type);
}

static struct ir_node *scan(const struct team *t, enum op op, struct ir_node *x)
{
    struct ir_builder *b = t->b;
    struct ir_node *reach = two_to_the(b, begin_levels(b, t->size, &x));
    publish(t, x);
    ir_begin_if(b, ir_binary(b, OP_LE, reach, t->rank));
    struct ir_node *before = get_word(b, t->words, ir_binary(b, OP_SUB, t->item, reach), x->type);
    struct ir_node *total = ir_binary(b, op, before, x);
    ir_begin_else(b, &total, 1);
    ir_end_if(b, &x);
    ir_barrier(b, false);
    return end_levels(b, x);
}

/* Combines a team's words from the first to the last. A scan keeps each step, and a reduction
 * writes the total over all of them. */
static void run_through(const struct team *t, const struct collective_info *info, enum scalar type,
                        struct ir_node *first)
{
    struct ir_builder *b = t->b;
    struct ir_node *total = get_word(b, t->words, first, type), *range[3];
    range[0] = ir_binary_with(b, OP_ADD, first, 1);
    range[1] = ir_binary_with(b, OP_ADD, first, t->size);
    range[2] = ir_long(b, 1);
    const struct ir_control *loop = ir_begin_loop(b, &total, 1, range);
    b->block->owner->control->usual_trips = t->size;
    total = ir_binary(b, info->op, loop->params[0], get_word(b, t->words, loop->counter, type));
    if (info->form == COLLECTIVE_SCAN)
        put_word(b, t->words, loop->counter, total);
    ir_end_loop(b, &total);
    if (info->form == COLLECTIVE_SCAN)
        return;
    struct ir_node *rank = ir_begin_counting(b, ir_long(b, 0), ir_long(b, t->size), 1);
    put_word(b, t->words, ir_binary(b, OP_ADD, first, rank), loop->results[0]);
    ir_end_loop(b, NULL);
}

/* Where one thread runs the group, the first item does all the work: that is less than a scan's
 * tree does, or the trees of many subgroups, whose vectors are mostly idle. */
static struct ir_node *collect_serially(const struct team *t, const struct collective_info *info,
                                        struct ir_node *x)
{
    struct ir_builder *b = t->b;
    publish(t, x);
    ir_begin_if(b, ir_binary_with(b, OP_EQ, t->item, 0));
    struct ir_node *items = ir_long(b, ir_group_items(b->kernel));
    run_through(t, info, x->type, ir_begin_counting(b, ir_long(b, 0), items, t->size));
    ir_end_loop(b, NULL);
    ir_end_then(b);
    ir_barrier(b, false);
    return take(b, t->words, t->item, x->type);
}

struct ir_node *broadcast_in_memory(struct scratch_arrays *scratch, struct ir_builder *b,
                                    struct ir_node *x, struct ir_node *from)
{
    const struct ir_array *words = shared_words(scratch, b, x->type, 1);
    struct ir_node *first = ir_long(b, 0);
    ir_begin_if(b, ir_binary(b, OP_EQ, item_number(b), from));
    put_word(b, words, first, x);
    ir_end_then(b);
    ir_barrier(b, false);
    return take(b, words, first, x->type);
}

/* A group's `any` needs only a flag, which leaves more local memory to the kernel. */
static struct ir_node *any_in_group(struct rewriter *rw, struct ir_node *x)
{
    struct ir_builder *b = rw->b;
    const struct ir_array *words = shared_words(rw->pass, b, SCALAR_U32, 1);
    struct ir_node *first = ir_long(b, 0), *one = ir_integer(b, SCALAR_U32, 1);
    ir_begin_if(b, ir_binary_with(b, OP_EQ, item_number(b), 0));
    put_word(b, words, first, ir_like(b, one, 0));
    ir_end_then(b);
    ir_barrier(b, false);
    struct ir_node raise = {IR_ATOMIC, SCALAR_U32, .array = words, .atomic = ATOMIC_OR};
    ir_add(b, &raise, IR_OPERANDS(x, one, first));
    ir_barrier(b, false);
    return ir_convert(b, take(b, words, first, SCALAR_U32), SCALAR_BOOL);
}

static struct ir_node *collect(struct rewriter *rw, const struct collective_info *info,
                               struct ir_node *x, struct ir_node *from)
{
    struct ir_builder *b = rw->b;
    if (info->form == COLLECTIVE_PICK && !info->is_subgroup)
        return broadcast_in_memory(rw->pass, b, x, from);
    struct team t = team_of(rw, info, x->type);
    if (info->form == COLLECTIVE_PICK) {
        publish(&t, x);
        return take(b, t.words, ir_binary(b, OP_ADD, t.first, from), x->type);
    }
    if (info->form == COLLECTIVE_BALLOT)
        x = ir_binary(b, OP_SHL, x, ir_convert(b, t.rank, x->type));
    if (b->kernel->target->model == TARGET_LANES &&
        (info->is_subgroup || info->form == COLLECTIVE_SCAN))
        return collect_serially(&t, info, x);
    return info->form == COLLECTIVE_SCAN ? scan(&t, info->op, x) : reduce(&t, info->op, x);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_COLLECTIVE)
        return false;
    struct ir_node **operands = rewritten_operands(rw, node), *x = operands[0];
    if (node->collective == GROUP_ANY && rw->b->kernel->target->model == TARGET_THREADS)
        return rewrite_as(rw, node, any_in_group(rw, x));
    x = x->type == SCALAR_BOOL ? ir_convert(rw->b, x, SCALAR_U32) : x;
    x = collect(rw, &collective_table[node->collective], x, operands[node->operand_count - 1]);
    return rewrite_as(rw, node, ir_convert(rw->b, x, node->type));
}

bool collect_in_memory(struct ir_kernel *kernel)
{
    rewrite_kernel(kernel, visit, &(struct scratch_arrays){0});
    return true;
}
