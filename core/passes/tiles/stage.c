/* A *stage* is a whole operand of 16-bit floats in local memory, as a matrix unit reads it. It lies
 * along its grain, in slabs of 64 elements by all its lines. Within each line of a slab, the eight
 * 16-byte chunks are permuted by the line's number, so that no two of eight lines share a bank. */
#include "passes/tiles/product.h"

enum {
    CHUNK = 8, /* elements */
    SLAB = 64,
    LINE_WORDS = SLAB / 2,
    CHUNK_WORDS = CHUNK / 2,
    PERMUTED_WORDS = LINE_WORDS - CHUNK_WORDS, /* the bits that number a chunk */
    STAGE_ALIGNMENT = 1024,                    /* bytes: the permutation is one of addresses */
};

void instruct(struct expansion *x, struct instruction_form form, struct ir_node *const *operands,
              int count, struct ir_node **outputs)
{
    struct ir_builder *b = x->b;
    bool gives_words = form.name == MATRICES_LOAD || form.name == ACTIVE_LANES;
    struct ir_node like = {IR_INSTRUCTION, gives_words ? SCALAR_U32 : SCALAR_F32,
                           .form = arena_copy(b->kernel->arena, &form, sizeof form)};
    struct ir_node *instruction = ir_add(b, &like, operands, count);
    for (int i = 0; i < form.outputs; i++)
        outputs[i] =
            ir_add(b, &(struct ir_node){IR_OUTPUT, like.type, .index = i}, &instruction, 1);
}

void plan_stage(struct expansion *x, struct factor *f)
{
    enum side grain = facts_of_tile(x, f->tile)->is_free ? grain_of_tile(x, f->tile) : COLUMNS;
    for (enum side side = ROWS; side < SIDES; side++)
        f->extents[side] = f->tile->tile->shape[side];
    int slabs = (f->extents[grain] + SLAB - 1) / SLAB, slab[SIDES];
    f->words = f->is_in_registers ? 0 : slabs * f->extents[!grain] * LINE_WORDS;
    slab[grain] = f->extents[grain] / slabs;
    slab[!grain] = f->extents[!grain];
    f->cover = cover_for(x, slab, grain, CHUNK);
    f->cover.passes[grain] *= slabs;
}

void allocate_stages(struct expansion *x, struct factor *f, int copies)
{
    f->offset = x->stage_words;
    x->stage_words += copies * f->words;
    grow_local(x, &x->stages, "stages", SCALAR_U32, x->stage_words + STAGE_ALIGNMENT / 4);
}

static struct ir_node *word_of(struct expansion *x, const struct factor *f,
                               struct ir_node *const *place)
{
    struct ir_builder *b = x->b;
    struct ir_node *along = place[f->cover.grain], *line = place[!f->cover.grain];
    struct ir_node *word =
        ir_binary_with(b, OP_AND, ir_binary_with(b, OP_SHR, along, 1), LINE_WORDS - 1);
    struct ir_node *turn = ir_binary_with(b, OP_AND, line, LINE_WORDS / CHUNK_WORDS - 1);
    word = ir_binary(b, OP_XOR, word, ir_binary_with(b, OP_MUL, turn, CHUNK_WORDS));
    struct ir_node *slab = ir_binary_with(b, OP_SHR, along, log2_of(SLAB));
    return scale_and_add(x, scale_and_add(x, slab, f->extents[!f->cover.grain], line), LINE_WORDS,
                         word);
}

/* From the aligned start. Most of the spot's offset is added last, to become part of an address. */
static struct ir_node *stage_word(struct expansion *x, const struct factor *f, struct ir_node *copy,
                                  const struct spot *spot)
{
    struct ir_builder *b = x->b;
    struct ir_node *base = word_of(x, f, spot->base), *offset = word_of(x, f, spot->offset);
    base = ir_binary(b, OP_XOR, base, ir_binary_with(b, OP_AND, offset, PERMUTED_WORDS));
    offset =
        ir_binary_with(b, OP_ADD, ir_binary_with(b, OP_AND, offset, ~PERMUTED_WORDS), f->offset);
    return ir_binary(b, OP_ADD, scale_and_add(x, copy, f->words, base), offset);
}

static struct ir_node *start_of_stages(struct expansion *x)
{
    struct ir_node *always = ir_bool(x->b, true);
    return ir_add(x->b, &(struct ir_node){IR_ADDRESS, SCALAR_U32, .array = x->stages},
                  IR_OPERANDS(always, ir_long(x->b, 0)));
}

static struct ir_node *bytes_to_alignment(struct expansion *x, struct ir_node *start)
{
    return ir_binary_with(x->b, OP_AND, ir_unary(x->b, OP_NEG, start), STAGE_ALIGNMENT - 1);
}

struct ir_node *stage_address(struct expansion *x, const struct factor *f, struct ir_node *copy,
                              const struct spot *spot)
{
    struct ir_node *start = start_of_stages(x);
    start = ir_binary(x->b, OP_ADD, start, bytes_to_alignment(x, start));
    return scale_and_add(x, ir_convert(x->b, stage_word(x, f, copy, spot), SCALAR_U32), 4, start);
}

static void store_word(struct expansion *x, const struct factor *f, struct ir_node *copy,
                       const struct spot *spot, struct ir_node *word)
{
    struct ir_builder *b = x->b;
    struct ir_node *skipped =
        ir_binary_with(b, OP_SHR, bytes_to_alignment(x, start_of_stages(x)), 2);
    skipped = ir_convert(b, skipped, SCALAR_I64);
    word_store(x, x->stages, ir_bool(b, true),
               ir_binary(b, OP_ADD, skipped, stage_word(x, f, copy, spot)), word);
}

static void fill_from_fragment(struct expansion *x, const struct factor *f, struct ir_node *copy)
{
    ir_begin_if(x->b, is_owner(x, f->extents));
    struct ir_node *row = count_to(x, own_count(x, ROWS, f->extents[ROWS]));
    struct ir_node *column = count_to(x, own_count(x, COLUMNS, f->extents[COLUMNS]) / 2);
    column = ir_binary_with(x->b, OP_MUL, column, 2);
    struct spot spot = own_spot(x, f->extents, row, column);
    store_word(x, f, copy, &spot, own_pair(x, f->tile, row, column));
    end_loops(x, SIDES);
    ir_end_then(x->b);
}

static void fill_by_elements(struct expansion *x, const struct factor *f, struct ir_node *copy)
{
    enum side grain = f->cover.grain;
    struct ir_node *passes[SIDES];
    passes[!grain] = count_rolled(x, f->cover.passes[!grain]);
    passes[grain] = count_rolled(x, f->cover.passes[grain]);
    struct spot chunk = cover_spot(x, &f->cover, passes);
    for (int i = 0; i < CHUNK; i += 2) {
        struct spot first = chunk, second = chunk;
        first.offset[grain] = ir_binary_with(x->b, OP_ADD, chunk.offset[grain], i);
        second.offset[grain] = ir_binary_with(x->b, OP_ADD, chunk.offset[grain], i + 1);
        store_word(x, f, copy, &first, pair_at(x, f->tile, first, second));
    }
    end_loops(x, SIDES);
}

/* A load that the hardware can copy, with the sides as the factor has them. */
struct copy_source {
    const struct ir_node *load;
    struct ir_node *address, *line_bytes; /* of its corner, and from one line to the next */
    struct ir_node *room[SIDES];          /* the elements that are inside the array, as ints */
    struct ir_node *is_usable;
};

static void measure_source(struct expansion *x, const struct factor *f, bool is_transposed,
                           struct copy_source *s)
{
    struct ir_builder *b = x->b;
    struct ir_node *zero = ir_long(b, 0);
    const struct tile_step *step = s->load->tile;
    s->address =
        access_view(x, s->load, IR_ADDRESS, &(struct spot){{zero, zero}, {zero, zero}}, NULL);
    struct ir_node *stride =
        ir_argument(b, step->array->stride_steps[step->axes[!f->cover.grain ^ is_transposed]]);
    s->line_bytes = ir_convert(b, ir_binary_with(b, OP_MUL, stride, 2), SCALAR_U64);
    struct ir_node *misfit = ir_binary(b, OP_OR, s->address, s->line_bytes);
    s->is_usable =
        ir_binary_with(b, OP_EQ, ir_binary_with(b, OP_AND, misfit, VIEW_ALIGNMENT - 1), 0);
    s->is_usable =
        ir_binary(b, OP_AND, s->is_usable, scalar_operand(x, s->load->operands[TILE_IS_VALID]));
    for (enum side side = ROWS; side < SIDES; side++) {
        struct ir_node *corner =
            scalar_operand(x, s->load->operands[TILE_CORNER + (side ^ is_transposed)]);
        struct ir_node *extent =
            scalar_operand(x, s->load->operands[TILE_EXTENTS + (side ^ is_transposed)]);
        struct ir_node *starts_inside = is_within(b, corner, extent);
        s->is_usable = ir_binary(b, OP_AND, s->is_usable, starts_inside);
        struct ir_node *room = ir_binary(b, OP_SUB, extent, corner);
        s->room[side] =
            ir_convert(b, ir_binary_with(b, OP_MIN, room, f->extents[side]), SCALAR_I32);
    }
}

static bool find_source(struct expansion *x, const struct factor *f, struct copy_source *out)
{
    const struct ir_node *load = f->tile;
    bool is_transposed = false;
    for (; is_step(load, TILE_TRANSPOSE); load = load->operands[0])
        is_transposed = !is_transposed;
    if (!x->b->kernel->target->matrix_unit.copies_asynchronously || !is_step(load, TILE_LOAD) ||
        !ir_is_constant(load->operands[TILE_VALUE], 0) ||
        !has_unit_stride(x, load, f->cover.grain ^ is_transposed))
        return false;
    out->load = load;
    measure_source(x, f, is_transposed, out);
    return true;
}

static struct ir_node *room_at(struct expansion *x, const struct copy_source *s,
                               const struct spot *spot, enum side side)
{
    struct ir_builder *b = x->b;
    struct ir_node *room =
        ir_binary(b, OP_SUB, s->room[side], ir_convert(b, spot->base[side], SCALAR_I32));
    return ir_binary(b, OP_SUB, room, ir_convert(b, spot->offset[side], SCALAR_I32));
}

static struct ir_node *moved_address(struct expansion *x, const struct copy_source *s,
                                     enum side grain, struct ir_node *address,
                                     struct ir_node *const *by)
{
    struct ir_builder *b = x->b;
    struct ir_node *lines =
        ir_binary(b, OP_MUL, ir_convert(b, by[!grain], SCALAR_U64), s->line_bytes);
    return scale_and_add(x, ir_convert(b, by[grain], SCALAR_U64), 2,
                         ir_binary(b, OP_ADD, address, lines));
}

/* What lies outside the array is not read, and arrives as zeros. */
static struct ir_node *bytes_inside(struct expansion *x, const struct copy_source *s,
                                    enum side grain, const struct spot *spot)
{
    struct ir_builder *b = x->b;
    struct ir_node *count = ir_binary_with(b, OP_MAX, room_at(x, s, spot, grain), 0);
    count = ir_binary_with(b, OP_MUL, ir_binary_with(b, OP_MIN, count, CHUNK), 2);
    struct ir_node *is_line = ir_binary_with(b, OP_GT, room_at(x, s, spot, !grain), 0);
    return ir_select(b, is_line, count, ir_like(b, count, 0));
}

static int chunk_count(const struct factor *f)
{
    return f->cover.passes[ROWS] * f->cover.passes[COLUMNS];
}

/* The item's chunk of that number: whole if `condition` holds, or with none, what is inside. */
static void copy_chunk(struct expansion *x, const struct factor *f, const struct copy_source *s,
                       struct ir_node *copy, int number, struct ir_node *condition)
{
    enum side grain = f->cover.grain;
    struct ir_node *passes[SIDES];
    passes[!grain] = ir_long(x->b, number / f->cover.passes[grain]);
    passes[grain] = ir_long(x->b, number % f->cover.passes[grain]);
    struct spot spot = cover_spot(x, &f->cover, passes);
    struct ir_node *operands[3] = {stage_address(x, f, copy, &spot)};
    operands[1] =
        moved_address(x, s, grain, moved_address(x, s, grain, s->address, spot.base), spot.offset);
    operands[2] =
        condition ? ir_convert(x->b, condition, SCALAR_I32) : bytes_inside(x, s, grain, &spot);
    instruct(x, (struct instruction_form){condition ? WHOLE_COPY_START : COPY_START}, operands,
             COUNT_OF(operands), NULL);
}

struct ir_node *can_copy_whole(struct expansion *x, const struct factor *f)
{
    struct copy_source source;
    if (!find_source(x, f, &source))
        return ir_bool(x->b, false);
    struct ir_node *holds = source.is_usable;
    for (enum side side = ROWS; side < SIDES; side++)
        holds = ir_binary(x->b, OP_AND, holds,
                          ir_binary_with(x->b, OP_EQ, source.room[side], f->extents[side]));
    return holds;
}

void copy_part(struct expansion *x, const struct factor *f, struct ir_node *copy,
               struct ir_node *condition, int part, int parts)
{
    struct copy_source source;
    if (!find_source(x, f, &source))
        return;
    condition = ir_binary(x->b, OP_AND, condition, is_covering(x, &f->cover));
    for (int i = chunk_count(f) * part / parts; i < chunk_count(f) * (part + 1) / parts; i++)
        copy_chunk(x, f, &source, copy, i, condition);
}

bool fill_stage(struct expansion *x, const struct factor *f, struct ir_node *copy)
{
    if (!facts_of_tile(x, f->tile)->is_free) {
        fill_from_fragment(x, f, copy);
        return false;
    }
    struct copy_source source;
    bool has_source = find_source(x, f, &source);
    ir_begin_if(x->b, is_covering(x, &f->cover));
    if (has_source) {
        ir_begin_if(x->b, ir_unary(x->b, OP_NOT, source.is_usable));
        x->b->block->owner->control->is_rare = true;
    }
    fill_by_elements(x, f, copy);
    if (has_source) {
        ir_begin_else(x->b, NULL, 0);
        for (int i = 0; i < chunk_count(f); i++)
            copy_chunk(x, f, &source, copy, i, NULL);
        ir_end_if(x->b, NULL);
    }
    ir_end_then(x->b);
    return has_source;
}
