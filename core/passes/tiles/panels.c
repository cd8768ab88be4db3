/* A strip of each operand's depth is put in a *panel* of local memory: in the type of the sums for
 * blocks.c to run through, or in pairs for cooperate.c. A thread fetches its share of the next
 * strip meanwhile. */
#include "passes/tiles/product.h"

enum {
    THREADS_STRIP = 16,
    COOPERATIVE_STRIP = 64,
    THREADS_PANEL_BYTES = 36 << 10, /* so that several groups share a multiprocessor */
    SHARING_ITEMS = 256,
    SHARING_SUM_BYTES = 256, /* for each of those, half of its registers */
    LANES_STRIP = 256,
    LANES_PANEL_BYTES = 256 << 10,
};

static int word_bytes(const struct product *p)
{
    return scalar_table[word_for(p->step->type)].size;
}

static int set_count(const struct product *p)
{
    return p->strip < p->depth || p->alternates ? 2 : 1;
}

static int set_words(const struct product *p)
{
    return p->factors[ROWS].words + p->factors[COLUMNS].words;
}

/* Threads and lanes read several rows or columns of one depth at once. But a CPU takes the left
 * operand's elements one by one, so there it lies as in memory, as pairs do. Padding spreads lines
 * over the banks, or the cache's sets. */
static void shape_panel(struct expansion *x, struct product *p, enum side own)
{
    struct factor *f = &p->factors[own];
    bool is_free = facts_of_tile(x, f->tile)->is_free;
    enum side grain = is_free ? grain_of_tile(x, f->tile) : COLUMNS;
    enum side fast = p->cooperates || (!is_on_threads(x) && own == ROWS) ? grain : own;
    int padding = (is_on_threads(x) ? VIEW_ALIGNMENT : CACHE_LINE_BYTES) / word_bytes(p);
    f->extents[own] = f->tile->tile->shape[own];
    f->extents[!own] = p->strip;
    f->extents[grain] /= p->cooperates ? 2 : 1;
    f->strides[fast] = 1;
    f->strides[!fast] = f->extents[fast] + (f->extents[fast] >= padding ? padding : 0);
    f->words = f->extents[!fast] * f->strides[!fast];
    f->offset = own == ROWS ? 0 : p->factors[ROWS].words;
    int run = VIEW_ALIGNMENT / word_bytes(p);
    bool has_runs = is_on_threads(x) && f->extents[ROWS] * f->extents[COLUMNS] >= run * x->items;
    f->cover = cover_for(x, f->extents, grain, has_runs ? run : 1);
}

static void declare_share(struct expansion *x, struct factor *f)
{
    int64_t shape[] = {f->cover.passes[ROWS], f->cover.passes[COLUMNS], f->cover.run};
    f->share = ir_add_dense_array(x->b->kernel, "fetched", SPACE_PRIVATE, word_for(f->tile->type),
                                  COUNT_OF(shape), shape);
    ir_declare(x->b, f->share, x->b->block);
}

/* Words of 32 and of 64 bits have separate scratch memory, so each kind gets its share. */
int64_t panel_budget(const struct expansion *x)
{
    bool is_used[2] = {false, false};
    VEC_EACH (step, &x->steps)
        is_used[word_for((*step)->type) == SCALAR_U64] |= needs_scratch(x, *step);
    int64_t budget = is_on_threads(x) ? THREADS_PANEL_BYTES : LANES_PANEL_BYTES;
    int64_t left = (x->local_budget - RESERVED_BYTES - array_bytes(x->stages)) /
                   (is_used[0] && is_used[1] ? 2 : 1);
    return budget < left ? budget : left;
}

/* Takes the deepest strip that fits, or else the shallowest, and tells which. */
static bool choose_strip(struct expansion *x, struct product *p, int deepest, int shallowest)
{
    for (p->strip = least_of(p->depth, deepest);; p->strip /= 2) {
        for (enum side side = ROWS; side < SIDES; side++)
            shape_panel(x, p, side);
        bool fits = (int64_t)set_count(p) * set_words(p) * word_bytes(p) <= panel_budget(x);
        if (fits || p->strip == shallowest)
            return fits;
    }
}

static bool has_scratch_to_itself(const struct expansion *x, const struct product *p)
{
    IR_WALK (node, ir_loop_body(p->loop))
        if (node != p->step && node->kind == IR_TILE && needs_scratch(x, node))
            return false;
    return true;
}

/* Stages may have been planned that leave no room for a second set of panels. */
static bool may_need_stages(const struct expansion *x, const struct product *p)
{
    VEC_EACH (step, &x->steps)
        if (*step != p->step && is_step(*step, TILE_MATMUL) && could_use_matrix_unit(x, *step))
            return true;
    return false;
}

/* Saves the barrier at the start of each trip. */
static void try_alternating(struct expansion *x, struct product *p)
{
    p->alternates = is_on_threads(x) && p->loop && has_scratch_to_itself(x, p) &&
                    !may_need_stages(x, p) && (!p->cooperates || only_accumulates(x, p)) &&
                    2 * (int64_t)set_words(p) * word_bytes(p) <= panel_budget(x);
    if (!p->alternates)
        return;
    p->turn = ir_variable(x->b, "turn", SCALAR_I32);
    ir_set(x->b, p->turn, ir_integer(x->b, SCALAR_I32, 0));
    ir_barrier(x->b, false);
}

/* Such a group just fits twice in a multiprocessor, and one works while the other waits. */
static bool wants_company(const struct expansion *x, const struct product *p)
{
    int products = 0;
    VEC_EACH (step, &x->steps)
        products += is_step(*step, TILE_MATMUL);
    return products == 1 && x->was_plain && only_accumulates(x, p) && x->items == SHARING_ITEMS &&
           own_sums(x, p, ROWS) * own_sums(x, p, COLUMNS) * word_bytes(p) == SHARING_SUM_BYTES;
}

void plan_panels(struct expansion *x, struct product *p)
{
    p->cooperates = can_cooperate(x, p);
    if (!p->cooperates || !choose_strip(x, p, COOPERATIVE_STRIP, UNIT_BLOCK)) {
        p->cooperates = false;
        choose_strip(x, p, is_on_threads(x) ? THREADS_STRIP : LANES_STRIP, 1);
    }
    try_alternating(x, p);
    if (p->alternates && wants_company(x, p) && !x->b->kernel->target->spills_tile_products)
        x->b->kernel->tiling.resident_groups = 2;
    p->scratch = scratch_for(x, p->step->type, (int64_t)set_count(p) * set_words(p));
    for (enum side side = ROWS; side < SIDES; side++)
        if (is_on_threads(x) && facts_of_tile(x, p->factors[side].tile)->is_free)
            declare_share(x, &p->factors[side]);
}

/* Opens three loops over the item's part of a strip. `own` gets the position in its share. */
static struct spot begin_share(struct expansion *x, const struct factor *f, struct ir_node **own)
{
    enum side grain = f->cover.grain;
    own[!grain] = count_to(x, f->cover.passes[!grain]);
    own[grain] = count_to(x, f->cover.passes[grain]);
    own[SIDES] = count_to(x, f->cover.run);
    struct spot spot = cover_spot(x, &f->cover, own);
    spot.offset[grain] = ir_binary(x->b, OP_ADD, spot.offset[grain], own[SIDES]);
    return spot;
}

void halve_spot(struct expansion *x, struct spot *spot, enum side grain)
{
    spot->base[grain] = ir_binary_with(x->b, OP_SHR, spot->base[grain], 1);
    spot->offset[grain] = ir_binary_with(x->b, OP_SHR, spot->offset[grain], 1);
}

static struct ir_node *element_in_strip(struct expansion *x, const struct product *p,
                                        const struct factor *f, struct ir_node *strip,
                                        struct spot spot)
{
    struct ir_node **depth = &spot.base[f->depth_side];
    *depth = scale_and_add(x, strip, f->extents[f->depth_side], *depth);
    if (!p->cooperates)
        return element_of(x, f->tile, spot);
    enum side grain = f->cover.grain;
    spot.base[grain] = ir_binary_with(x->b, OP_MUL, spot.base[grain], 2);
    spot.offset[grain] = ir_binary_with(x->b, OP_MUL, spot.offset[grain], 2);
    struct spot second = spot;
    second.offset[grain] = ir_binary_with(x->b, OP_ADD, spot.offset[grain], 1);
    return pair_at(x, f->tile, spot, second);
}

static void fetch(struct expansion *x, const struct product *p, const struct factor *f,
                  struct ir_node *strip)
{
    for (struct ways ways = {f->tile}; next_way(x, &ways);) {
        struct ir_node *own[SIDES + 1];
        struct ir_node *value = element_in_strip(x, p, f, strip, begin_share(x, f, own));
        access_own(x->b, f->share, to_word(x->b, value), own);
        end_loops(x, SIDES + 1);
    }
}

void fetch_first_strips(struct expansion *x, const struct product *p, bool is_before_loop)
{
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++)
        if (f->share && (f->timing != IN_ITS_TRIP) == is_before_loop)
            fetch(x, p, f, ir_long(x->b, 0));
}

/* After the loop's last strip it fetches some other, which costs less than a branch. */
static void fetch_next(struct expansion *x, const struct product *p, const struct factor *f,
                       struct ir_node *strip)
{
    struct ir_builder *b = x->b;
    int strips = p->depth / p->strip;
    if (!f->share || (strips == 1 && f->timing != AHEAD))
        return;
    if (f->timing == AHEAD) {
        struct ir_node *counter = rewritten(&x->rw, p->loop->control->counter);
        struct ir_node *is_last = ir_binary_with(b, OP_EQ, strip, strips - 1);
        struct ir_node *moves_on =
            ir_binary(b, OP_AND, is_last, has_later_trip(x, p->loop, counter, 1));
        x->trip.loop = p->loop;
        /* Not a select, which would hide the counter's alignment. */
        x->trip.counter = scale_and_add(x, ir_convert(b, moves_on, counter->type),
                                        (int64_t)ir_loop_range(p->loop)[2]->bits, counter);
    }
    fetch(x, p, f, ir_binary_with(b, OP_AND, ir_binary_with(b, OP_ADD, strip, 1), strips - 1));
    x->trip.loop = NULL;
}

struct ir_node *place_in_panel(struct expansion *x, const struct panels *panels,
                               const struct factor *f, struct ir_node *const *coordinates)
{
    struct ir_node *at = ir_binary_with(x->b, OP_ADD, panels->start, f->offset);
    for (enum side side = ROWS; side < SIDES; side++)
        at = scale_and_add(x, coordinates[side], f->strides[side], at);
    return at;
}

static void put_element(struct expansion *x, const struct panels *panels, const struct factor *f,
                        const struct spot *spot, struct ir_node *value)
{
    struct ir_builder *b = x->b;
    struct ir_node *at[SIDES], *puts = ir_bool(b, true);
    for (enum side side = ROWS; side < SIDES; side++)
        at[side] = coordinate_of(x, spot, side);
    const struct product *p = panels->product;
    int strip = f->extents[f->depth_side];
    if (spot->own[ROWS] && p->strip < p->depth) {
        puts = ir_binary(b, OP_EQ, ir_binary_with(b, OP_SHR, at[f->depth_side], log2_of(strip)),
                         panels->strip);
        at[f->depth_side] = ir_binary_with(b, OP_AND, at[f->depth_side], strip - 1);
    }
    value = p->cooperates ? value : ir_convert(b, value, p->step->type);
    word_store(x, p->scratch, puts, place_in_panel(x, panels, f, at), value);
}

static void put_from_fragment(struct expansion *x, const struct panels *panels,
                              const struct factor *f)
{
    const int *shape = f->tile->tile->shape;
    int run = panels->product->cooperates ? 2 : 1;
    ir_begin_if(x->b, is_owner(x, shape));
    struct ir_node *row = count_to(x, own_count(x, ROWS, shape[ROWS]));
    struct ir_node *column = count_to(x, own_count(x, COLUMNS, shape[COLUMNS]) / run);
    column = ir_binary_with(x->b, OP_MUL, column, run);
    struct spot spot = own_spot(x, shape, row, column);
    struct ir_node *value =
        run == 1 ? element_of(x, f->tile, spot) : own_pair(x, f->tile, row, column);
    if (run == 2)
        halve_spot(x, &spot, COLUMNS);
    put_element(x, panels, f, &spot, value);
    end_loops(x, SIDES);
    ir_end_then(x->b);
}

static void put_share(struct expansion *x, const struct panels *panels, const struct factor *f)
{
    struct ir_node *own[SIDES + 1];
    struct spot spot = begin_share(x, f, own);
    enum scalar type = panels->product->cooperates ? SCALAR_U32 : f->tile->type;
    put_element(x, panels, f, &spot,
                f->share ? from_word(x->b, access_own(x->b, f->share, NULL, own), type)
                         : element_in_strip(x, panels->product, f, panels->strip, spot));
    end_loops(x, SIDES + 1);
}

static void put_panel(struct expansion *x, const struct panels *panels, const struct factor *f)
{
    if (!facts_of_tile(x, f->tile)->is_free) {
        put_from_fragment(x, panels, f);
        return;
    }
    ir_begin_if(x->b, is_covering(x, &f->cover));
    if (f->share)
        put_share(x, panels, f);
    else
        for (struct ways ways = {f->tile}; next_way(x, &ways);)
            put_share(x, panels, f);
    ir_end_then(x->b);
}

/* Strips are even in number, unless there is one. */
static struct ir_node *next_set(struct expansion *x, const struct product *p, struct ir_node *strip)
{
    struct ir_builder *b = x->b;
    if (!p->alternates || p->strip < p->depth)
        return ir_binary_with(b, OP_AND, strip, 1);
    struct ir_node *turn = ir_binary_with(b, OP_AND, ir_get(b, p->turn), 1);
    ir_set(b, p->turn, ir_binary_with(b, OP_XOR, turn, 1));
    return ir_convert(b, turn, SCALAR_I64);
}

void multiply_panels(struct expansion *x, const struct product *p)
{
    struct ir_builder *b = x->b;
    struct panels panels = {p};
    fetch_first_strips(x, p, false);
    if (!p->alternates)
        ir_barrier(b, false);
    panels.strip = count_to(x, p->depth / p->strip);
    panels.start = ir_binary_with(b, OP_MUL, next_set(x, p, panels.strip), set_words(p));
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++)
        put_panel(x, &panels, f);
    for (const struct factor *f = p->factors; f < p->factors + SIDES; f++)
        fetch_next(x, p, f, panels.strip);
    ir_barrier(b, false);
    (p->cooperates ? multiply_blocks_of_strip : multiply_strip)(x, &panels);
    end_loops(x, 1);
}
