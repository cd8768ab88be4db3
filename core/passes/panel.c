#include "passes/panel.h"

/* A subgroup covers this many columns of a tile at least twice as wide, and several rows, so that
 * it reads few distinct entries of either side's panel. */
enum {
    SUBGROUP_COLUMNS = 8,
    SUBGROUP_ROWS = SUBGROUP_ITEMS / SUBGROUP_COLUMNS
};

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

struct ir_node *thread_number(struct ir_builder *b)
{
    return ir_local_coordinate(b, b->kernel->range_rank - 1);
}

/* (thread / below) % count, for powers of two. */
static struct ir_node *digit(struct ir_builder *b, int below, int count)
{
    struct ir_node *high =
        ir_binary_with(b, OP_SHR, thread_number(b), __builtin_ctz((unsigned)below));
    return below * count == ir_group_items(b->kernel) && count > 1
               ? high
               : ir_binary_with(b, OP_AND, high, count - 1);
}

static struct ir_node *scaled_sum(struct ir_builder *b, struct ir_node *x, int scale,
                                  struct ir_node *y)
{
    return ir_binary(b, OP_ADD, ir_binary_with(b, OP_MUL, x, scale), y);
}

static struct ir_node *thread_on_side(struct ir_builder *b, enum side side, int run)
{
    const int *threads = b->kernel->tiling.threads;
    if (run == 1 || threads[COLUMNS] < 2 * SUBGROUP_COLUMNS || threads[ROWS] < SUBGROUP_ROWS)
        return side == ROWS ? digit(b, threads[COLUMNS], threads[ROWS])
                            : digit(b, 1, threads[COLUMNS]);
    int across = threads[COLUMNS] / SUBGROUP_COLUMNS;
    if (side == COLUMNS)
        return scaled_sum(b, digit(b, SUBGROUP_ITEMS, across), SUBGROUP_COLUMNS,
                          digit(b, 1, SUBGROUP_COLUMNS));
    return scaled_sum(b, digit(b, SUBGROUP_ITEMS * across, threads[ROWS] / SUBGROUP_ROWS),
                      SUBGROUP_ROWS, digit(b, SUBGROUP_COLUMNS, SUBGROUP_ROWS));
}

static void place_on_side(struct ir_builder *b, struct group_tile *tile, enum side side,
                          struct span span, enum repetition repetition, int longest_run)
{
    struct ir_kernel *kernel = b->kernel;
    int threads = kernel->tiling.threads[side], copies = kernel->tiling.copies[side];
    int run = smaller(longest_run, copies), extent = threads * copies;
    struct ir_node *start =
        ir_binary_with(b, OP_MUL, ir_group_coordinate(b, ir_axis_of(kernel, side)), extent);
    struct ir_node *first = moved_back(b, span, start, extent), *copy = copy_number(b, side);
    struct ir_node *run_start = scaled_sum(b, ir_binary_with(b, OP_DIV, copy, run), threads,
                                           thread_on_side(b, side, longest_run));
    run_start = ir_binary_with(b, OP_MUL, run_start, run);
    tile->items[side] = ir_binary(b, OP_ADD, run_start, ir_binary_with(b, OP_REM, copy, run));
    tile->firsts[side] = ir_binary(b, OP_ADD, first, span.lo);
    tile->placement.coordinates[side] = ir_binary(b, OP_ADD, tile->firsts[side], tile->items[side]);
    if (repetition == REPEATS_FREELY)
        return;
    /* With one test for a whole run, its accesses can still be merged. */
    bool keeps_runs =
        side == COLUMNS && launch_has_multiple(kernel, ir_step_of(kernel, span.length), run);
    require_own(b, &tile->placement,
                ir_binary(b, OP_ADD, first, keeps_runs ? run_start : tile->items[side]), start);
}

struct group_tile cut_into_groups(struct ir_builder *b, enum repetition repetition, int run)
{
    const struct tiling *tiling = &b->kernel->tiling;
    struct span spans[SIDES] = {0};
    for (enum side side = ROWS; side < SIDES; side++)
        if (tiling->threads[side] > 1)
            spans[side] = count_tiles(
                b, side, ir_long(b, (int64_t)tiling->threads[side] * tiling->copies[side]));
    make_groups(b->kernel, tiling->threads[ROWS] * tiling->threads[COLUMNS]);
    struct group_tile tile = {0};
    for (enum side side = ROWS; side < SIDES; side++)
        if (tiling->threads[side] > 1)
            place_on_side(b, &tile, side, spans[side], repetition, run);
    return tile;
}

/* How the threads cover a panel, in passes. If it is too small for them, some repeat others' work.
 */
struct cover {
    int across, down; /* threads along the grain, and against it */
    int passes_across, count;
};

static struct cover cover_of(const struct ir_kernel *kernel, const struct panel *panel)
{
    int threads = ir_group_items(kernel), runs = panel->extents[panel->grain] / panel->run;
    int across = smaller(runs, threads),
        down = smaller(threads / across, panel->extents[!panel->grain]);
    return (struct cover){across, down, runs / across,
                          panel->extents[0] * panel->extents[1] / (across * down)};
}

static void find_entry(struct ir_builder *b, const struct panel *panel, int i, struct ir_node **at)
{
    struct cover c = cover_of(b->kernel, panel);
    int pass = i / panel->run;
    at[panel->grain] =
        scaled_sum(b, digit(b, 1, c.across), panel->run,
                   ir_long(b, pass % c.passes_across * c.across * panel->run + i % panel->run));
    at[!panel->grain] = ir_binary_with(b, OP_ADD, digit(b, c.across, c.down),
                                       (int64_t)(pass / c.passes_across) * c.down);
}

void panel_allocate(struct ir_builder *b, struct panel *panel, const char *name, int sets,
                    int padding)
{
    struct ir_kernel *kernel = b->kernel;
    enum scalar word = word_for(panel->value->type);
    int64_t shape[] = {sets, panel->extents[0], panel->extents[1] + padding};
    struct ir_array *array =
        ir_add_dense_array(kernel, name, SPACE_LOCAL, word, COUNT_OF(shape), shape);
    array->is_in_words = shape[2] * scalar_table[word].size % VIEW_ALIGNMENT == 0;
    panel->array = array;
    int64_t count = cover_of(kernel, panel).count;
    panel->share = ir_add_dense_array(kernel, name, SPACE_PRIVATE, word, 1, &count);
    ir_declare(b, panel->share, b->block);
}

void panel_fetch(struct rewriter *rw, const struct panel *panel, struct ir_node *const *firsts)
{
    struct ir_builder *b = rw->b;
    for (int i = 0; i < panel->share->count; i++) {
        struct substitution entry = {{panel->variables[0], panel->variables[1]}};
        find_entry(b, panel, i, entry.new);
        for (int k = 0; k < 2; k++)
            entry.new[k] = ir_binary(b, OP_ADD, firsts[k], entry.new[k]);
        struct ir_node *word = to_word(b, evaluate_at(rw, panel->value, &entry)),
                       *place = ir_long(b, i);
        access_own(b, panel->share, word, &place);
    }
}

void panel_put(struct ir_builder *b, const struct panel *panel, int set)
{
    for (int i = 0; i < panel->share->count; i++) {
        struct ir_node *at[3] = {ir_long(b, set)}, *place = ir_long(b, i);
        find_entry(b, panel, i, at + 1);
        access_own(b, panel->array, access_own(b, panel->share, NULL, &place), at);
    }
}

struct ir_node *panel_read(struct ir_builder *b, const struct panel *panel, int set,
                           struct ir_node *row, struct ir_node *column)
{
    struct ir_node *at[] = {ir_long(b, set), row, column};
    return from_word(b, access_own(b, panel->array, NULL, at), panel->value->type);
}
