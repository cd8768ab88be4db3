/* Decides which tiles are deferred, and finds how long each is needed. */
#include "passes/tiles/expansion.h"

enum {
    DEEPEST_DEFERRAL = 32
};

static void number_block(struct expansion *x, const struct ir_block *block, int *position)
{
    IR_EACH (node, block) {
        facts_of_tile(x, node)->position = ++*position;
        if (node->kind == IR_TILE)
            VEC_PUSH(x->b->arena, &x->steps, node);
        for (int region = 0; region < ir_region_count(node); region++)
            number_block(x, &node->control->regions[region], position);
        facts_of_tile(x, node)->end = ++*position;
    }
}

static void count_uses(struct expansion *x, const struct ir_node *step)
{
    const struct tile_facts *own = facts_of_tile(x, step);
    bool passes_on = is_step(step, TILE_TRANSPOSE) && own->uses == own->product_uses;
    for (int i = 0; i < step->operand_count; i++) {
        struct tile_facts *facts = facts_of_tile(x, step->operands[i]);
        facts->uses++;
        facts->product_uses += passes_on || (is_step(step, TILE_MATMUL) && i < 2);
        facts->user = step;
    }
}

/* Whether each element would be worked out just once where the tile is used. */
static bool is_used_once(const struct expansion *x, const struct ir_node *step)
{
    const struct tile_facts *facts = facts_of_tile(x, step);
    if (facts->uses != 1 || facts->user->block != step->block)
        return false;
    const int *own = step->tile->shape, *users = facts->user->tile->shape;
    return facts->product_uses || own[ROWS] * own[COLUMNS] >= users[ROWS] * users[COLUMNS];
}

/* A product reads its operands through local memory, so a load is better put off until then. */
static bool wants_deferral(const struct expansion *x, const struct ir_node *step, bool is_free)
{
    const struct tile_facts *facts = facts_of_tile(x, step);
    switch (step->tile->op) {
    case TILE_SPREAD:
    case TILE_INDEX:
        return true;
    case TILE_MAP:
        return is_used_once(x, step);
    case TILE_LOAD:
    case TILE_TRANSPOSE:
        return is_free && (is_used_once(x, step) || facts->uses == facts->product_uses);
    default:
        return false;
    }
}

static void choose_deferral(struct expansion *x, const struct ir_node *step)
{
    struct tile_facts *facts = facts_of_tile(x, step);
    bool is_free = !is_step(step, TILE_LOAD) || step->tile->array->is_immutable;
    int depth = 0;
    for (int i = 0; i < step->operand_count; i++) {
        const struct tile_facts *operand = facts_of_tile(x, step->operands[i]);
        is_free &= !is_tile(step->operands[i]) || operand->is_free;
        depth = operand->depth > depth ? operand->depth : depth;
    }
    facts->is_deferred = depth < DEEPEST_DEFERRAL && wants_deferral(x, step, is_free);
    facts->is_free = is_free && facts->is_deferred;
    facts->depth = facts->is_deferred ? depth + 1 : 0;
}

/* A tile that a loop reads, but does not make, is needed until that loop ends. */
static void note_reads(struct expansion *x, const struct ir_node *step)
{
    const struct tile_facts *own = facts_of_tile(x, step);
    for (int i = 0; i < step->operand_count; i++) {
        struct tile_facts *facts = facts_of_tile(x, step->operands[i]);
        int read = own->is_deferred ? own->last_read : own->position;
        for (const struct ir_block *block = step->block;
             block->depth > step->operands[i]->block->depth; block = block->parent)
            if (block->owner->kind == IR_LOOP && facts_of_tile(x, block->owner)->end > read)
                read = facts_of_tile(x, block->owner)->end;
        facts->last_read = read > facts->last_read ? read : facts->last_read;
    }
}

void survey_tiles(struct expansion *x)
{
    struct arena *arena = x->b->arena;
    x->facts = NEW_ARRAY(arena, struct tile_facts, (size_t)x->rw.old->node_count);
    number_block(x, &x->rw.old->root, &(int){0});
    for (int i = x->steps.count; i-- > 0;)
        count_uses(x, x->steps.items[i]);
    VEC_EACH (step, &x->steps)
        choose_deferral(x, *step);
    int *next_set = NEW_ARRAY(arena, int, (size_t)x->b->kernel->tile_variable_count + 1);
    for (int i = x->steps.count; i-- > 0;) {
        const struct ir_node *step = x->steps.items[i];
        struct tile_facts *facts = facts_of_tile(x, step);
        int *set = &next_set[step->tile->variable];
        if (is_step(step, TILE_SET))
            *set = facts->position;
        if (is_step(step, TILE_GET))
            facts->is_deferred = !*set || *set >= facts->last_read;
        note_reads(x, step);
    }
}

bool reads_variable(const struct expansion *x, const struct ir_node *tile, int variable)
{
    if (!is_tile(tile) || !facts_of_tile(x, tile)->is_deferred)
        return false;
    bool reads = tile->tile->variable == variable;
    for (int i = 0; i < tile->operand_count; i++)
        reads |= reads_variable(x, tile->operands[i], variable);
    return reads;
}

bool needs_scratch(const struct expansion *x, const struct ir_node *step)
{
    return is_step(step, TILE_MATMUL) || is_step(step, TILE_REDUCE) ||
           (is_step(step, TILE_TRANSPOSE) && !facts_of_tile(x, step)->is_deferred);
}
