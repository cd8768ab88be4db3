/* Stages loops' operands through local memory, a strip of trips at a time. While a group works
 * through one strip, its loads for the next are in flight. Trips past the last whole round of
 * strips read memory directly.
 *
 * With operands on both sides, this is how a matrix product reuses its loads. With them on one, as
 * in row sums, it lets few threads keep many loads in flight, and along the grain. */
#include "passes/panel.h"
#include "passes/tilings.h"

struct stager {
    struct rewriter rw;
    struct survey survey;
    struct strip_loop loops[MAX_STAGED_LOOPS];
    int loop_count;
    struct group_tile tile;
    /* While a strip's body is being built: */
    const struct strip_loop *current;
    struct panel panels[MAX_OPERANDS];
    struct ir_node *last_strip, *values[MAX_OPERANDS];
};

static struct panel make_panel(struct stager *s, const struct strip_loop *l,
                               const struct operand *operand)
{
    struct ir_kernel *kernel = s->rw.b->kernel;
    const struct tiling *tiling = &kernel->tiling;
    enum side side = operand->side;
    struct panel panel = {operand->value,
                          {l->loop->control->counter, s->survey.coordinates[side]},
                          {tiling->strip, tiling->threads[side] * tiling->copies[side]},
                          !operand->runs_along_loop};
    int run = VIEW_ALIGNMENT / scalar_table[word_for(operand->value->type)].size;
    bool has_runs = panel.extents[panel.grain] >= run &&
                    panel.extents[0] * panel.extents[1] >= run * ir_group_items(kernel);
    panel.run = has_runs && looks_aligned(kernel, operand->load, run) ? run : 1;
    int padding = !operand->runs_along_loop ? 0 : tiling->copies[side] > 1 ? run : 1;
    panel_allocate(s->rw.b, &panel, operand->load->array->name, panel_sets(l), padding);
    remark(kernel, operand->load->at,
           "%s is staged in local memory, %d trips at a time, for a tile's %d %s",
           operand->load->array->name, tiling->strip, panel.extents[1],
           !is_contraction(l) ? "items"
           : side == ROWS     ? "rows"
                              : "columns");
    return panel;
}

static struct ir_node *first_trip_of(struct stager *s, const struct strip_loop *l,
                                     struct ir_node *strip)
{
    struct ir_builder *b = s->rw.b;
    return ir_binary(b, OP_ADD, ir_binary_with(b, OP_MUL, strip, b->kernel->tiling.strip),
                     rewritten(&s->rw, ir_loop_range(l->loop)[0]));
}

/* Past the last strip it fetches that again, which costs less than a branch in all the others. */
static void fetch_strip(struct stager *s, const struct strip_loop *l, struct ir_node *strip)
{
    strip = ir_is_constant(strip, 0) ? strip : ir_binary(s->rw.b, OP_MIN, strip, s->last_strip);
    struct ir_node *first_trip = first_trip_of(s, l, strip);
    for (int i = 0; i < l->count; i++)
        panel_fetch(&s->rw, &s->panels[i],
                    (struct ir_node *[]){first_trip, s->tile.firsts[l->operands[i].side]});
}

/* `next` is a strip to fetch before the barrier, or NULL. */
static void put_strip(struct stager *s, const struct strip_loop *l, int set, struct ir_node *next)
{
    for (int i = 0; i < l->count; i++)
        panel_put(s->rw.b, &s->panels[i], set);
    if (next)
        fetch_strip(s, l, next);
    ir_barrier(s->rw.b, false);
}

static void run_strip(struct stager *s, const struct strip_loop *l, struct ir_node *strip, int set,
                      struct ir_node **carried)
{
    struct ir_builder *b = s->rw.b;
    struct ir_node *first_trip = first_trip_of(s, l, strip), *range[3];
    for (int i = 0; i < 3; i++)
        range[i] = ir_long(b, i == 1 ? b->kernel->tiling.strip : i / 2);
    struct ir_node *trip = begin_trips(&s->rw, l->loop, carried, range);
    b->block->owner->control->wants_unroll = unrolls_strip(b->kernel, l);
    for (int i = 0; i < l->count; i++)
        s->values[i] = panel_read(b, &s->panels[i], set, trip, s->tile.items[l->operands[i].side]);
    s->current = l;
    end_trips(&s->rw, l->loop, ir_binary(b, OP_ADD, first_trip, trip), carried);
    s->current = NULL;
}

/* A compiler puts loads off until shortly before their use, unless a barrier lies between. So where
 * registers allow, and no arithmetic would wait for them, they start before the last one. */
static bool fetches_early(const struct ir_kernel *kernel, const struct strip_loop *l)
{
    bool is_early = !kernel->tiling.resident_groups;
    for (int i = 0; i < l->count; i++)
        is_early &= l->operands[i].value == l->operands[i].load &&
                    scalar_bits(l->operands[i].value->type) >= 32;
    return is_early;
}

/* Each round takes one strip for each set of panels, so that their addresses are constants. */
static void run_rounds(struct stager *s, const struct strip_loop *l, struct ir_node *rounds,
                       struct ir_node **carried)
{
    struct ir_builder *b = s->rw.b;
    int sets = panel_sets(l);
    bool is_early = fetches_early(b->kernel, l);
    struct ir_node *range[] = {ir_long(b, 0), rounds, NULL};
    range[2] = ir_long(b, 1);
    s->last_strip = ir_binary_with(b, OP_SUB, ir_binary_with(b, OP_MUL, rounds, sets), 1);
    fetch_strip(s, l, range[0]);
    put_strip(s, l, 0, is_early ? range[2] : NULL);
    const struct ir_control *round = ir_begin_loop(b, carried, l->loop->control->slot_count, range);
    round->counter->name = "round";
    copy_values(carried, round->params, round->slot_count);
    for (int set = 0; set < sets; set++) {
        struct ir_node *strip =
            ir_binary_with(b, OP_ADD, ir_binary_with(b, OP_MUL, round->counter, sets), set);
        if (!is_early)
            fetch_strip(s, l, ir_binary_with(b, OP_ADD, strip, 1));
        run_strip(s, l, strip, set, carried);
        if (sets == 1)
            ir_barrier(b, false);
        put_strip(s, l, (set + 1) % sets, is_early ? ir_binary_with(b, OP_ADD, strip, 2) : NULL);
    }
    ir_end_loop(b, carried);
    copy_values(carried, round->results, round->slot_count);
}

static void stage_loop(struct stager *s, const struct strip_loop *l)
{
    struct rewriter *rw = &s->rw;
    struct ir_builder *b = rw->b;
    const struct ir_node *loop = l->loop;
    for (int i = 0; i < l->count; i++)
        s->panels[i] = make_panel(s, l, &l->operands[i]);
    struct ir_node **carried = rewritten_slots(rw, loop, loop->operands, loop->control->params);
    struct ir_node *rest[3];
    for (int i = 0; i < 3; i++)
        rest[i] = rewritten(rw, ir_loop_range(loop)[i]);
    int round_trips = panel_sets(l) * b->kernel->tiling.strip;
    struct ir_node *trips = ir_binary(b, OP_SUB, rest[1], rest[0]);
    struct ir_node *rounds = ir_binary_with(b, OP_DIV, trips, round_trips);
    run_rounds(s, l, rounds, carried);
    if (!launch_has_multiple(b->kernel, ir_step_of(b->kernel, trips), round_trips)) {
        rest[0] = first_trip_of(s, l, ir_binary_with(b, OP_MUL, rounds, panel_sets(l)));
        end_trips(rw, loop, begin_trips(rw, loop, carried, rest), carried);
    }
    for (int slot = 0; slot < loop->control->slot_count; slot++)
        rewrite_as(rw, loop->control->results[slot], carried[slot]);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    struct stager *s = rw->pass;
    const struct operand *operand = s->current ? operand_for(s->current, node) : NULL;
    if (operand)
        return rewrite_as(rw, node, s->values[operand - s->current->operands]);
    for (int i = 0; i < s->loop_count; i++) {
        if (s->loops[i].loop == node) {
            stage_loop(s, &s->loops[i]);
            return true;
        }
    }
    return place_item(rw, &s->tile.placement, node);
}

static bool holds_loop(const struct ir_node *loop)
{
    IR_WALK (node, ir_loop_body(loop))
        if (node->kind == IR_LOOP)
            return true;
    return false;
}

static bool find_loops(struct stager *s, unsigned sides, bool wants_contraction)
{
    struct ir_kernel *kernel = s->survey.kernel;
    s->loop_count = 0;
    IR_WALK (node, &kernel->body->root) {
        struct strip_loop *l = &s->loops[s->loop_count];
        if (s->loop_count < MAX_STAGED_LOOPS && node->kind == IR_LOOP &&
            s->survey.is_live[node->id] && !holds_loop(node) &&
            find_operands(&s->survey, node, sides, l) && is_contraction(l) == wants_contraction)
            s->loop_count++;
    }
    return s->loop_count > 0;
}

static bool plan(struct stager *s)
{
    struct ir_kernel *kernel = s->survey.kernel;
    unsigned columns = on_side(kernel, COLUMNS);
    if (find_loops(s, on_side(kernel, ROWS) | columns, true) &&
        choose_contraction_tiling(&s->survey, s->loops, s->loop_count))
        return true;
    return find_loops(s, columns, false) &&
           choose_stream_tiling(&s->survey, s->loops, s->loop_count);
}

bool stage_loops(struct ir_kernel *kernel)
{
    struct stager s = {.survey = survey_kernel(kernel)};
    if (!can_tile(&s.survey) || !plan(&s))
        return false;
    rewriter_start(&s.rw, kernel, visit, &s);
    int run = VIEW_ALIGNMENT / scalar_table[word_for(s.loops[0].operands[0].value->type)].size;
    s.tile = cut_into_groups(s.rw.b, s.survey.repetition, run);
    rewrite_block(&s.rw, &s.rw.old->root);
    rewriter_finish(&s.rw);
    return true;
}
