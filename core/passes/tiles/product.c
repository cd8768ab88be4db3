/* What all products share: where the sums go, and which operands can be had early. */
#include "passes/tiles/product.h"

enum {
    LOOKAHEAD_FUEL = 256,
    LARGEST_STEP = 1 << 24
};

/* The latest that any scalar of `value` can be worked out, for a trip of the loop. */
static enum timing timing_of(const struct ir_node *loop, const struct ir_node *value, int *fuel)
{
    if (!is_tile(value) && value->block != ir_loop_body(loop))
        return INVARIANT;
    if (value == loop->control->counter)
        return AHEAD;
    if (--*fuel < 0 || (value->kind != IR_OP && !is_tile(value)))
        return IN_ITS_TRIP;
    enum timing timing = INVARIANT;
    for (int i = 0; i < value->operand_count; i++) {
        enum timing own = timing_of(loop, value->operands[i], fuel);
        timing = own < timing ? own : timing;
    }
    return timing;
}

static const struct ir_node *next_step(const struct ir_node *node)
{
    do
        node = node->next;
    while (node && ir_is_pure(node));
    return node;
}

/* The variable that the result goes straight to, if the factors do not read it meanwhile. */
static int updated_variable(const struct expansion *x, const struct ir_node *step)
{
    const struct tile_facts *facts = facts_of_tile(x, step);
    if (facts->uses != 1 || !is_step(facts->user, TILE_SET) || next_step(step) != facts->user)
        return 0;
    int variable = facts->user->tile->variable;
    return reads_variable(x, step->operands[0], variable) ||
                   reads_variable(x, step->operands[1], variable)
               ? 0
               : variable;
}

bool only_accumulates(const struct expansion *x, const struct product *p)
{
    const struct ir_node *start = p->step->operand_count > 2 ? p->step->operands[2] : NULL;
    if (!p->variable || !start || !is_step(start, TILE_GET) || start->tile->variable != p->variable)
        return false;
    int uses = 0;
    IR_WALK (node, ir_loop_body(p->loop))
        if (node->kind == IR_TILE)
            uses += node->tile->variable == p->variable || is_step(node, TILE_MATMUL);
    return uses == 3 && start->block == p->step->block && facts_of_tile(x, start)->uses == 1;
}

static struct product *plan_product(struct expansion *x, const struct ir_node *step,
                                    const struct ir_node *loop)
{
    struct product *p = NEW(x->b->arena, struct product);
    *p = (struct product){step, loop, .depth = step->operands[0]->tile->shape[COLUMNS],
                          updated_variable(x, step)};
    for (enum side side = ROWS; side < SIDES; side++) {
        const struct ir_node *tile = step->operands[side];
        bool can_be_early = loop && facts_of_tile(x, tile)->is_free;
        p->factors[side] = (struct factor){
            tile, !side,
            can_be_early ? timing_of(loop, tile, &(int){LOOKAHEAD_FUEL}) : IN_ITS_TRIP};
    }
    p->is_on_unit = plan_for_unit(x, p);
    if (!p->is_on_unit)
        plan_panels(x, p);
    remark(x->b->kernel, step->at, "the product of tiles runs %s",
           p->cooperates    ? "on tensor cores, as cooperative matrices"
           : !p->is_on_unit ? "in registers"
           : p->is_wide     ? "on tensor cores, with wgmma"
                            : "on tensor cores, with mma.sync");
    return facts_of_tile(x, step)->product = p;
}

void expand_product(struct expansion *x, const struct ir_node *step)
{
    struct tile_facts *facts = facts_of_tile(x, step);
    struct product *p = facts->product ? facts->product : plan_product(x, step, NULL);
    p->sums = p->variable ? x->variables[p->variable] : give_fragment(x, step);
    if (step->operand_count > 2) {
        copy_to_fragment(x, p->sums, step->tile->shape, step->operands[2]);
    } else {
        struct spot spot = begin_own(x, step->tile->shape);
        fragment_store(x, p->sums, spot.own, ir_integer(x->b, step->type, 0));
        end_loops(x, SIDES);
    }
    bool has_own_blocks = p->cooperates && !p->runs_on;
    if (has_own_blocks)
        clear_blocks(x, p);
    (p->is_on_unit ? multiply_on_unit : multiply_panels)(x, p);
    if (has_own_blocks)
        collect_blocks(x, p);
    facts->fragment = p->sums;
}

static bool can_look_ahead(const struct expansion *x, const struct ir_node *loop)
{
    const struct ir_node *step = ir_loop_range(loop)[2];
    bool has_product = false;
    IR_EACH (node, ir_loop_body(loop))
        has_product |= is_step(node, TILE_MATMUL);
    return has_product && x->b->kernel->target->model != TARGET_REFERENCE &&
           !ir_loop_body(loop)->has_exit && step->kind == IR_CONSTANT && step->bits <= LARGEST_STEP;
}

/* The loop has a trip, whose counter is `first`. */
static void pipeline_loop(struct expansion *x, struct ir_node *loop, struct ir_node *first)
{
    VEC(struct product *) on_unit = {0};
    struct product *in_blocks = NULL;
    int stage_words = x->stage_words;
    x->trip.loop = loop;
    x->trip.counter = first;
    IR_EACH (node, ir_loop_body(loop)) {
        struct product *p = is_step(node, TILE_MATMUL) ? plan_product(x, node, loop) : NULL;
        if (p && p->is_on_unit)
            VEC_PUSH(x->b->arena, &on_unit, p);
        else if (p)
            fetch_first_strips(x, p, true);
        if (p && p->cooperates && only_accumulates(x, p))
            in_blocks = p;
    }
    if (in_blocks) {
        in_blocks->runs_on = true;
        clear_blocks(x, in_blocks);
    }
    if (on_unit.count)
        start_stages(x, on_unit.items, on_unit.count);
    x->trip.loop = NULL;
    rewrite_copy(&x->rw, loop);
    VEC_EACH (p, &on_unit)
        finish_stages(x, *p);
    if (in_blocks)
        collect_blocks(x, in_blocks);
    x->stage_words = stage_words;
}

/* The last wait must stand in the `if` too: NVIDIA's assembler lets no wide product run on if its
 * sums could come from elsewhere. */
bool expand_loop(struct expansion *x, struct ir_node *loop)
{
    if (!loop->control->counter || !can_look_ahead(x, loop))
        return false;
    struct rewriter *rw = &x->rw;
    struct ir_node *const *results = loop->control->results;
    struct ir_node *lo = rewritten(rw, ir_loop_range(loop)[0]);
    ir_begin_if(x->b, ir_binary(x->b, OP_LT, lo, rewritten(rw, ir_loop_range(loop)[1])));
    pipeline_loop(x, loop, lo);
    ir_begin_else(x->b, rewritten_slots(rw, loop, results, results), loop->control->slot_count);
    struct ir_node **values = rewritten_slots(rw, loop, loop->operands, results);
    ir_end_if(x->b, values);
    for (int slot = 0; slot < loop->control->slot_count; slot++)
        rewrite_as(rw, results[slot], values[slot]);
    return true;
}

struct ir_node *has_later_trip(struct expansion *x, const struct ir_node *loop,
                               struct ir_node *counter, int trips)
{
    struct ir_builder *b = x->b;
    struct ir_node *hi = ir_convert(b, rewritten(&x->rw, ir_loop_range(loop)[1]), SCALAR_U64);
    struct ir_node *left = ir_binary(b, OP_SUB, hi, ir_convert(b, counter, SCALAR_U64));
    return ir_binary_with(b, OP_GT, left, trips * (int64_t)ir_loop_range(loop)[2]->bits);
}

struct ir_node *later_counter(struct expansion *x, const struct ir_node *loop,
                              struct ir_node *counter, int trips)
{
    return ir_binary_with(x->b, OP_ADD, counter, trips * (int64_t)ir_loop_range(loop)[2]->bits);
}

struct cover cover_for(const struct expansion *x, const int *extents, enum side grain, int run)
{
    int items = 1 << log2_of(x->items);
    struct cover cover = {grain, least_of(run, extents[grain])};
    cover.items[grain] = least_of(extents[grain] / cover.run, items);
    cover.items[!grain] = least_of(extents[!grain], items / cover.items[grain]);
    cover.passes[grain] = extents[grain] / cover.run / cover.items[grain];
    cover.passes[!grain] = extents[!grain] / cover.items[!grain];
    return cover;
}

struct spot cover_spot(struct expansion *x, const struct cover *cover,
                       struct ir_node *const *passes)
{
    struct spot spot = {0};
    for (enum side side = ROWS; side < SIDES; side++) {
        bool is_grain = side == cover->grain;
        int run = is_grain ? cover->run : 1;
        struct ir_node *place = item_field(x, is_grain ? 0 : log2_of(cover->items[cover->grain]),
                                           log2_of(cover->items[side]));
        spot.base[side] = ir_binary_with(x->b, OP_MUL, place, run);
        spot.offset[side] =
            ir_binary_with(x->b, OP_MUL, passes[side], (int64_t)run * cover->items[side]);
    }
    return spot;
}

struct ir_node *is_covering(struct expansion *x, const struct cover *cover)
{
    int count = cover->items[ROWS] * cover->items[COLUMNS];
    return count == x->items ? ir_bool(x->b, true) : ir_binary_with(x->b, OP_LT, x->item, count);
}
