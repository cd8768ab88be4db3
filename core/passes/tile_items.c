/* Makes the body stand for one thread's tile: its copies, and on a CPU, its lanes. One test picks
 * between two versions of it. The interior one runs where all the tile's items exist and
 * is_interior() holds. Where the range can end inside a tile, the edge version takes the copies one
 * after another. */
#include "passes/tile.h"

enum {
    LARGEST_COPIED_BODY = 4000, /* nodes; a second version of more costs too much compile time */
    FEWEST_WIDE_TILES = 6,
};

struct tiler {
    struct rewriter rw;
    struct ir_builder *b;
    struct survey survey;
    struct placement placement;
    struct span rows, columns;
    struct ir_node *row_start, *first_row; /* from `rows.lo`: as planned, and once moved back */
    struct ir_node *first_column;
    int width;
    bool is_wide; /* most of a row's tiles are interior */
    bool moves_vectors;
    bool is_ragged; /* a tile may have columns outside the range */
};

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    return place_item(rw, &((struct tiler *)rw->pass)->placement, node);
}

static void cut_rows(struct tiler *t)
{
    struct ir_builder *b = t->b;
    int height = b->kernel->tiling.copies[ROWS];
    t->rows = count_tiles(b, ROWS, ir_long(b, height));
    t->row_start = ir_binary_with(b, OP_MUL, ir_coordinate(b, ir_axis_of(b->kernel, ROWS)), height);
    t->first_row = moved_back(b, t->rows, t->row_start, height);
}

/* Tiles start at round coordinates, and so on cache lines, even if the range starts at 1. */
static void cut_columns(struct tiler *t)
{
    struct ir_builder *b = t->b;
    struct ir_kernel *kernel = b->kernel;
    int axis = ir_axis_of(kernel, COLUMNS);
    struct ir_node *lo = ir_spell_out(b, kernel->lo_steps[axis]), *skip = ir_long(b, 0);
    t->columns = (struct span){lo, ir_spell_out(b, kernel->length_steps[axis])};
    t->moves_vectors = kernel->lanes > 1 && t->survey.repetition == REPEATS_FREELY &&
                       !t->survey.own_loop && side_has_at_least(kernel, COLUMNS, kernel->lanes);
    t->is_wide =
        !kernel->frame || side_has_at_least(kernel, COLUMNS, (int64_t)FEWEST_WIDE_TILES * t->width);
    if (t->is_wide)
        skip = ir_binary_with(b, OP_AND, lo, t->width - 1);
    kernel->length_steps[axis] = ir_step_of(kernel, ir_binary(b, OP_ADD, t->columns.length, skip));
    t->is_ragged = kernel->target->model == TARGET_LANES || !ir_is_constant(skip, 0) ||
                   !launch_has_multiple(kernel, kernel->length_steps[axis], t->width);
    struct span all = count_tiles(b, COLUMNS, ir_long(b, t->width));
    if (!t->is_ragged) /* the same count, in a form that shows the prover that every tile is whole
                        */
        kernel->length_steps[axis] =
            ir_step_of(kernel, ir_binary_with(b, OP_DIV, all.length, t->width));
    t->first_column =
        ir_binary(b, OP_ADD, ir_binary_with(b, OP_MUL, ir_coordinate(b, axis), t->width),
                  ir_binary(b, OP_SUB, lo, skip));
}

static void place(struct tiler *t, struct ir_node *const *copy)
{
    struct ir_builder *b = t->b;
    t->placement = (struct placement){0};
    if (t->first_row) {
        struct ir_node *row = ir_binary(b, OP_ADD, t->first_row, copy[ROWS]);
        t->placement.coordinates[ROWS] =
            ir_binary(b, OP_ADD, ir_binary(b, OP_ADD, t->first_row, t->rows.lo), copy[ROWS]);
        if (t->survey.repetition != REPEATS_FREELY)
            require_own(b, &t->placement, row, t->row_start);
    }
    if (t->first_column)
        t->placement.coordinates[COLUMNS] =
            ir_binary(b, OP_ADD, ir_binary(b, OP_ADD, t->first_column, lane_number(b)),
                      ir_binary_with(b, OP_MUL, copy[COLUMNS], b->kernel->lanes));
}

static void build_together(struct tiler *t)
{
    struct ir_node *copy[SIDES];
    for (enum side side = ROWS; side < SIDES; side++)
        copy[side] = copy_number(t->b, side);
    place(t, copy);
    rewrite_block(&t->rw, &t->rw.old->root);
}

/* Whether the range has the `extent` columns that start `offset` into the tile. */
static struct ir_node *has_columns(struct tiler *t, struct ir_node *offset, int extent)
{
    struct ir_builder *b = t->b;
    struct ir_node *before = ir_binary(b, OP_SUB, t->columns.lo, t->first_column);
    struct ir_node *left = ir_binary(b, OP_ADD, before, t->columns.length);
    struct ir_node *has_end = ir_binary(b, OP_LE, ir_binary_with(b, OP_ADD, offset, extent), left);
    if (ir_is_constant(t->columns.lo, 0))
        return has_end;
    return ir_binary(b, OP_AND, ir_binary(b, OP_LE, before, offset), has_end);
}

/* A vector that would reach past an end of the range is moved inside it, if its items may be
 * repeated, since masked stores are slow on some processors. */
static void build_at_edge(struct tiler *t, struct ir_node *offset)
{
    struct ir_builder *b = t->b;
    struct ir_node *lane = lane_number(b);
    if (t->moves_vectors) {
        struct ir_node *start =
            ir_binary(b, OP_ADD, ir_binary(b, OP_SUB, t->first_column, t->columns.lo), offset);
        start = ir_binary_with(b, OP_MAX, moved_back(b, t->columns, start, b->kernel->lanes), 0);
        t->placement.coordinates[COLUMNS] =
            ir_binary(b, OP_ADD, ir_binary(b, OP_ADD, start, t->columns.lo), lane);
        rewrite_block(&t->rw, &t->rw.old->root);
        return;
    }
    ir_begin_if(b, has_columns(t, ir_binary(b, OP_ADD, offset, lane), 1));
    rewrite_block(&t->rw, &t->rw.old->root);
    ir_end_then(b);
}

static void build_in_turn(struct tiler *t)
{
    struct ir_builder *b = t->b;
    const int *copies = b->kernel->tiling.copies;
    struct ir_node *copy[SIDES];
    for (enum side side = ROWS; side < SIDES; side++)
        copy[side] = copies[side] > 1
                         ? ir_begin_counting(b, ir_long(b, 0), ir_long(b, copies[side]), 1)
                         : ir_long(b, 0);
    place(t, copy);
    build_at_edge(t, ir_binary_with(b, OP_MUL, copy[COLUMNS], b->kernel->lanes));
    for (enum side side = ROWS; side < SIDES; side++)
        if (copies[side] > 1)
            ir_end_loop(b, NULL);
}

static struct ir_node *find_interior(struct tiler *t)
{
    struct ir_builder *b = t->b;
    if (!t->first_column)
        return ir_bool(b, true);
    if (t->rw.old->node_count > LARGEST_COPIED_BODY)
        return ir_bool(b, !t->is_ragged);
    /* A clamp costs a vector a gather, but a thread only one more load. */
    struct ir_node *holds =
        is_interior(&t->rw, t->survey.analysis, t->first_column, t->width, b->kernel->lanes > 1);
    return t->is_ragged ? ir_binary(b, OP_AND, has_columns(t, ir_long(b, 0), t->width), holds)
                        : holds;
}

static void build_versions(struct tiler *t)
{
    struct ir_builder *b = t->b;
    struct ir_node *is_inside = find_interior(t);
    bool has_edge = !ir_is_constant(is_inside, 1), has_interior = !ir_is_constant(is_inside, 0);
    ir_begin_if(b, ir_unary(b, OP_NOT, is_inside));
    b->block->owner->control->is_rare = has_interior && t->is_wide;
    if (has_edge)
        (t->is_ragged ? build_in_turn : build_together)(t);
    ir_begin_else(b, NULL, 0);
    if (has_interior)
        build_together(t);
    ir_end_if(b, NULL);
}

bool tile_items(struct ir_kernel *kernel)
{
    const int *copies = kernel->tiling.copies;
    struct tiler t = {.b = &t.rw.builder,
                      .survey = survey_kernel(kernel),
                      .width = copies[COLUMNS] * kernel->lanes};
    rewriter_start(&t.rw, kernel, visit, &t);
    if (copies[ROWS] > 1)
        cut_rows(&t);
    if (t.width > 1)
        cut_columns(&t);
    /* A guard has seen to this, but the prover reads only the body. */
    ir_begin_if(t.b, t.first_row ? ir_binary_with(t.b, OP_GE, t.rows.length, copies[ROWS])
                                 : ir_bool(t.b, true));
    build_versions(&t);
    ir_begin_else(t.b, NULL, 0);
    ir_end_if(t.b, NULL);
    rewriter_finish(&t.rw);
    return true;
}
