/* Packs a contraction's operands, for CPUs. A tile is a part of the range whose operands, for one
 * strip of the loop's trips, stay in a core's cache. It copies those into panels, in the order of
 * their use, and then runs the strip for each *block* of items that fits the registers. Between
 * strips, what the loop carries waits in local memory, so each item's trips keep their order. What
 * comes before the loop is worked out again for each strip; what follows it runs after the last. */
#include "passes/pack.h"

static struct ir_node *block_start(struct packer *p, enum side side, struct ir_node *block)
{
    struct ir_builder *b = p->b;
    return ir_binary_with(b, OP_MUL, ir_binary(b, OP_ADD, p->first_blocks[side], block),
                          p->extents[side]);
}

struct ir_node *item_in_block(struct packer *p, enum side side)
{
    struct ir_builder *b = p->b;
    struct ir_node *copy = copy_number(b, side);
    if (side == ROWS)
        return copy;
    copy = ir_binary_with(b, OP_MUL, copy, b->kernel->lanes);
    return ir_binary(b, OP_ADD, copy, lane_number(b));
}

static struct ir_node *item_offset(struct packer *p, enum side side, struct ir_node *block)
{
    struct ir_node *first =
        moved_back(p->b, p->spans[side], block_start(p, side, block), p->extents[side]);
    return ir_binary(p->b, OP_ADD, first, item_in_block(p, side));
}

struct ir_node *coordinate_in_block(struct packer *p, enum side side, struct ir_node *block)
{
    return ir_binary(p->b, OP_ADD, item_offset(p, side, block), p->spans[side].lo);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct packer *p = rw->pass;
    const struct operand *operand = operand_for(&p->loop, node);
    return operand ? rewrite_as(rw, node, read_packed(p, operand))
                   : place_item(rw, &p->placement, node);
}

/* `value` is NULL for a load. */
static struct ir_node *access_carried(struct packer *p, int slot, struct ir_node *value)
{
    struct ir_builder *b = p->b;
    const struct ir_node *param = p->loop.loop->control->params[slot];
    if (!p->rw.is_live[param->id])
        return ir_undefined(b, param->type, 1);
    int64_t shape[] = {p->most_blocks[ROWS], p->most_blocks[COLUMNS], p->extents[ROWS],
                       p->extents[COLUMNS]};
    if (!p->carried[slot])
        p->carried[slot] = ir_add_dense_array(b->kernel, param->name, SPACE_LOCAL,
                                              word_for(param->type), COUNT_OF(shape), shape);
    struct ir_node *at[] = {p->blocks[ROWS], p->blocks[COLUMNS], item_in_block(p, ROWS), NULL};
    at[3] = item_in_block(p, COLUMNS);
    struct ir_node *word = access_own(b, p->carried[slot], value ? to_word(b, value) : NULL, at);
    return value ? NULL : from_word(b, word, param->type);
}

static struct ir_node **run_strip(struct packer *p, struct ir_node *is_first)
{
    struct rewriter *rw = &p->rw;
    struct ir_builder *b = p->b;
    const struct ir_node *loop = p->loop.loop;
    int count = loop->control->slot_count;
    ir_begin_if(b, is_first);
    struct ir_node **carried = rewritten_slots(rw, loop, loop->operands, loop->control->params);
    ir_begin_else(b, carried, count);
    for (int slot = 0; slot < count; slot++)
        carried[slot] = access_carried(p, slot, NULL);
    ir_end_if(b, carried);
    struct ir_node *range[] = {ir_long(b, 0), p->trips, NULL};
    range[2] = ir_long(b, 1);
    p->trip = begin_trips(rw, loop, carried, range);
    b->block->owner->control->usual_trips = b->kernel->tiling.strip;
    end_trips(rw, loop, ir_binary(b, OP_ADD, p->first_trip, p->trip), carried);
    for (int slot = 0; slot < count; slot++)
        rewrite_as(rw, loop->control->results[slot], carried[slot]);
    return carried;
}

static void place_block(struct packer *p)
{
    p->placement = (struct placement){0};
    for (enum side side = ROWS; side < SIDES; side++) {
        p->placement.coordinates[side] = coordinate_in_block(p, side, p->blocks[side]);
        if (p->survey.repetition == REPEATS_FREELY)
            continue;
        struct ir_node *offset = item_offset(p, side, p->blocks[side]);
        require_own(p->b, &p->placement, offset, block_start(p, side, p->blocks[side]));
    }
}

static void run_block(struct packer *p)
{
    struct rewriter *rw = &p->rw;
    struct ir_builder *b = p->b;
    const struct ir_node *loop = p->loop.loop;
    place_block(p);
    struct ir_node *is_own = p->placement.is_own;
    struct ir_node *is_first =
        ir_binary(b, OP_EQ, p->first_trip, rewritten(rw, ir_loop_range(loop)[0]));
    p->placement.is_own = is_own ? ir_binary(b, OP_AND, is_own, is_first) : is_first;
    for (struct ir_node *node = rw->old->root.first; node != loop; node = node->next)
        rewrite_node(rw, node);
    struct ir_node **carried = run_strip(p, is_first);
    p->placement.is_own = is_own;
    struct ir_node *end = ir_binary(b, OP_ADD, p->first_trip, p->trips);
    ir_begin_if(b, ir_binary(b, OP_LT, end, rewritten(rw, ir_loop_range(loop)[1])));
    for (int slot = 0; slot < loop->control->slot_count; slot++)
        access_carried(p, slot, carried[slot]);
    ir_begin_else(b, NULL, 0);
    for (struct ir_node *node = loop->next; node; node = node->next)
        rewrite_node(rw, node);
    ir_end_if(b, NULL);
}

static void run_tile(struct packer *p)
{
    struct ir_builder *b = p->b;
    int strip = b->kernel->tiling.strip;
    struct ir_node *lo = rewritten(&p->rw, ir_loop_range(p->loop.loop)[0]);
    struct ir_node *trips =
        ir_binary(b, OP_SUB, rewritten(&p->rw, ir_loop_range(p->loop.loop)[1]), lo);
    struct ir_node *zero = ir_long(b, 0);
    struct ir_node *done = ir_begin_counting(b, zero, ir_divide_up(b, trips, ir_long(b, strip)), 1);
    done = ir_binary_with(b, OP_MUL, done, strip);
    p->first_trip = ir_binary(b, OP_ADD, done, lo);
    p->trips = ir_binary_with(b, OP_MIN, ir_binary(b, OP_SUB, trips, done), strip);
    pack_for_tile(p);
    p->blocks[ROWS] = begin_blocks(p, ROWS);
    pack_for_row(p);
    p->blocks[COLUMNS] = begin_blocks(p, COLUMNS);
    run_block(p);
    for (int i = 0; i < 3; i++)
        ir_end_loop(b, NULL);
}

static void cut_range(struct packer *p)
{
    struct ir_builder *b = p->b;
    struct ir_kernel *kernel = b->kernel;
    struct ir_node *all[SIDES], *each[SIDES];
    for (enum side side = ROWS; side < SIDES; side++) {
        p->extents[side] = kernel->tiling.copies[side] * (side == COLUMNS ? kernel->lanes : 1);
        struct ir_node *length = ir_spell_out(b, kernel->length_steps[ir_axis_of(kernel, side)]);
        all[side] = ir_divide_up(b, length, ir_long(b, p->extents[side]));
    }
    share_out_blocks(b, all, p->most_blocks, each);
    for (enum side side = ROWS; side < SIDES; side++) {
        each[side] = ir_on_host(b, each[side]);
        p->spans[side] =
            count_tiles(b, side, ir_binary_with(b, OP_MUL, each[side], p->extents[side]));
        struct ir_node *tile = ir_coordinate(b, ir_axis_of(kernel, side));
        p->first_blocks[side] = ir_binary(b, OP_MUL, tile, each[side]);
        p->block_counts[side] = ir_binary(b, OP_MIN, each[side],
                                          ir_binary(b, OP_SUB, all[side], p->first_blocks[side]));
    }
}

static bool stores_within(const struct ir_node *node)
{
    for (int region = 0; region < ir_region_count(node); region++)
        IR_EACH (inner, &node->control->regions[region])
            if (stores_within(inner))
                return true;
    return node->kind == IR_STORE;
}

static bool uses_any(const struct ir_node *user, const bool *is_marked)
{
    for (int i = user->kind == IR_LOOP && !user->block->owner ? user->control->slot_count : 0;
         i < user->operand_count; i++)
        if (is_marked[user->operands[i]->id])
            return true;
    for (int region = 0; region < ir_region_count(user); region++)
        for (int slot = 0; slot < user->control->slot_count; slot++)
            if (is_marked[user->control->regions[region].yields[slot]->id])
                return true;
    return false;
}

/* If what comes before the loop stores, then what it loads may have changed by the next strip, and
 * so may serve only as the loop's first values. */
static bool can_repeat_start(const struct survey *s, const struct ir_node *loop)
{
    bool *may_change = NEW_ARRAY(s->kernel->scratch, bool, (size_t)s->kernel->body->node_count);
    bool stores = false, has_begun = false;
    IR_WALK (node, &s->kernel->body->root) {
        has_begun |= node == loop;
        if (has_begun && stores && uses_any(node, may_change))
            return false;
        if (has_begun)
            continue;
        stores |= node->kind == IR_STORE;
        may_change[node->id] = s->on[node->id] & ON_MUTABLE;
        for (int slot = 0; ir_region_count(node) && slot < node->control->slot_count; slot++)
            may_change[node->control->results[slot]->id] =
                s->on[node->control->results[slot]->id] & ON_MUTABLE;
    }
    return true;
}

/* The kernel's only loop, or NULL. */
static const struct ir_node *only_loop(const struct survey *s)
{
    const struct ir_node *loop = NULL;
    IR_WALK (node, &s->kernel->body->root) {
        if (node->kind != IR_LOOP || !s->is_live[node->id])
            continue;
        if (loop || node->block->owner)
            return NULL;
        loop = node;
    }
    return loop;
}

bool pack_operands(struct ir_kernel *kernel)
{
    struct packer p = {.b = &p.rw.builder, .survey = survey_kernel(kernel)};
    const struct ir_node *loop = can_tile(&p.survey) ? only_loop(&p.survey) : NULL;
    if (!loop || stores_within(loop) || !can_repeat_start(&p.survey, loop) ||
        !find_operands(&p.survey, loop, on_side(kernel, ROWS) | on_side(kernel, COLUMNS),
                       &p.loop) ||
        !is_contraction(&p.loop) || !choose_pack_tiling(&p.survey, &p.loop, p.most_blocks))
        return false;
    p.carried =
        NEW_ARRAY(kernel->scratch, const struct ir_array *, (size_t)loop->control->slot_count);
    rewriter_start(&p.rw, kernel, visit, &p);
    IR_EACH (node, &p.rw.old->root)
        if (node->is_uniform ||
            (node->kind == IR_COORDINATE && node->index < ir_axis_of(kernel, ROWS)))
            rewrite_node(&p.rw, node);
    cut_range(&p);
    run_tile(&p);
    rewriter_finish(&p.rw);
    return true;
}
