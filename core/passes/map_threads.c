/* Gives each work-item a hardware thread. A range whose last two axes are long is covered by
 * two-dimensional groups, whose threads share cache lines both ways. Any other is laid out flat, so
 * that no thread is wasted on a short axis. Coordinates come from multiplying by reciprocals that
 * the host works out, never from dividing.
 *
 * A grouped kernel's groups are the hardware's, with their threads in one row, so that subgroups
 * are consecutive items whatever the shape. */
#include "passes/analysis.h"
#include "passes/passes.h"

enum {
    GROUP_THREADS = 256,
    TILE_WIDTH = 64,
    TILE_HEIGHT = GROUP_THREADS / TILE_WIDTH
};
/* With this many tiles along an axis, its ragged end wastes at most a fifth of the threads. */
enum {
    FEWEST_TILES = 4
};

struct mapping {
    struct ir_builder *b;
    enum scalar type; /* in which threads are numbered: u32 or u64 */
    /* In items, or in a grouped kernel, in groups. */
    struct ir_node *lengths[MAX_RANK];
    struct ir_node *offsets[MAX_RANK]; /* from the range's start */
    struct ir_node *groups[3], *is_in_range;
};

static int group_threads(const struct ir_kernel *kernel)
{
    int most = kernel->target->max_group_items;
    int threads = most && most < GROUP_THREADS ? most : GROUP_THREADS;
    int stack_bytes = kernel->target->group_stack_bytes;
    while (stack_bytes && threads > 1 && threads * private_bytes(kernel) > stack_bytes)
        threads /= 2;
    return threads;
}

static int64_t most_groups(const struct ir_kernel *kernel, int hardware_axis)
{
    const struct target *target = kernel->target;
    int64_t most = target->max_groups[hardware_axis];
    if (hardware_axis > 0 || !target->max_row_items || !ir_is_grouped(kernel))
        return most;
    int64_t fitting = target->max_row_items / ir_group_items(kernel);
    return fitting < most ? fitting : most;
}

static struct ir_node *host_number(struct mapping *m, struct ir_node *value)
{
    return ir_on_host(m->b, ir_convert(m->b, value, m->type));
}

static struct ir_node *hardware(struct mapping *m, enum hardware_id id)
{
    return ir_convert(m->b, ir_hardware(m->b, id), m->type);
}

static struct ir_node *size_of(struct mapping *m, int axis_count)
{
    struct ir_node *size = ir_long(m->b, 1);
    for (int axis = 0; axis < axis_count; axis++)
        size = ir_binary(m->b, OP_MUL, size, m->lengths[axis]);
    return size;
}

static struct ir_node *divide(struct mapping *m, struct ir_node *x, struct ir_node *length)
{
    struct ir_builder *b = m->b;
    struct ir_node *divisor = ir_convert(b, length, m->type);
    if (divisor->kind == IR_CONSTANT)
        return ir_binary(b, OP_DIV, x, divisor);
    struct ir_node *zeros = ir_unary(b, OP_CLZ, ir_binary_with(b, OP_SUB, divisor, 1));
    struct ir_node *shift = ir_binary(b, OP_SUB, ir_like(b, zeros, scalar_bits(m->type)), zeros);
    struct ir_node *multiplier = host_number(m, ir_unary(b, OP_RECIPROCAL, divisor));
    struct ir_node *high = ir_binary(b, OP_MULHI, ir_binary(b, OP_ADD, x, x), multiplier);
    return ir_binary(b, OP_SHR, high, host_number(m, shift));
}

/* Splits a row-major position among the first axes. */
static void unflatten(struct mapping *m, struct ir_node *position, int axis_count)
{
    for (int axis = axis_count - 1; axis > 0; axis--) {
        struct ir_node *rest = divide(m, position, m->lengths[axis]);
        struct ir_node *whole = ir_binary(m->b, OP_MUL, rest, host_number(m, m->lengths[axis]));
        m->offsets[axis] = ir_binary(m->b, OP_SUB, position, whole);
        position = rest;
    }
    if (axis_count > 0)
        m->offsets[0] = position;
}

/* The thread's number along a hardware axis, after `skip` idle ones. It must be below `length`. */
static struct ir_node *cover(struct mapping *m, int axis, struct ir_node *group, int group_size,
                             struct ir_node *skip, struct ir_node *length)
{
    struct ir_builder *b = m->b;
    b->kernel->group_size[axis] = group_size;
    m->groups[axis] = ir_divide_up(b, ir_binary(b, OP_ADD, length, skip), ir_long(b, group_size));
    struct ir_node *first = ir_binary_with(b, OP_MUL, group, group_size);
    struct ir_node *thread = ir_binary(b, OP_ADD, first, hardware(m, HARDWARE_THREAD + axis));
    thread = ir_binary(b, OP_SUB, thread, host_number(m, skip));
    struct ir_node *is_below = ir_binary(b, OP_LT, thread, host_number(m, length));
    m->is_in_range = ir_binary(b, OP_AND, m->is_in_range, is_below);
    return thread;
}

static bool suits_tiles(struct mapping *m)
{
    struct ir_kernel *kernel = m->b->kernel;
    const int64_t *most = kernel->target->max_groups;
    int rank = kernel->range_rank;
    if (rank < 2 || !kernel->facts.is_small || group_threads(kernel) < GROUP_THREADS)
        return false;
    const struct ir_node *width = m->lengths[rank - 1], *height = m->lengths[rank - 2];
    return launch_has_at_least(kernel, width, (int64_t)FEWEST_TILES * TILE_WIDTH, false) &&
           launch_has_at_least(kernel, height, (int64_t)FEWEST_TILES * TILE_HEIGHT, false) &&
           !launch_has_at_least(kernel, width, (most[0] - 1) * TILE_WIDTH, true) &&
           !launch_has_at_least(kernel, height, most[1] * TILE_HEIGHT, true) &&
           !launch_has_at_least(kernel, size_of(m, rank - 2), most[2], true);
}

static void map_tiled(struct mapping *m)
{
    struct ir_builder *b = m->b;
    int rank = b->kernel->range_rank;
    /* Groups start at round coordinates, and so on cache lines, even if the range starts at 1. */
    struct ir_node *skip =
        ir_binary_with(b, OP_AND, ir_spell_out(b, b->kernel->lo_steps[rank - 1]), TILE_WIDTH - 1);
    m->offsets[rank - 1] =
        cover(m, 0, hardware(m, HARDWARE_GROUP), TILE_WIDTH, skip, m->lengths[rank - 1]);
    m->offsets[rank - 2] = cover(m, 1, hardware(m, HARDWARE_GROUP + 1), TILE_HEIGHT, ir_long(b, 0),
                                 m->lengths[rank - 2]);
    m->groups[2] = size_of(m, rank - 2);
    unflatten(m, hardware(m, HARDWARE_GROUP + 2), rank - 2);
}

/* Lays out `total` groups in as few rows as hold them, and gives the group's number. */
static struct ir_node *fill_rows(struct mapping *m, struct ir_node *total, bool needs_rows)
{
    struct ir_builder *b = m->b;
    struct ir_node *widest = ir_long(b, most_groups(b->kernel, 0));
    m->groups[1] = needs_rows ? ir_divide_up(b, total, widest) : ir_long(b, 1);
    m->groups[0] = ir_divide_up(b, total, m->groups[1]);
    struct ir_node *group = hardware(m, HARDWARE_GROUP);
    if (!needs_rows)
        return group;
    struct ir_node *row = hardware(m, HARDWARE_GROUP + 1);
    return ir_binary(b, OP_ADD, group, ir_binary(b, OP_MUL, row, host_number(m, m->groups[0])));
}

static void map_flat(struct mapping *m)
{
    struct ir_builder *b = m->b;
    int threads = group_threads(b->kernel);
    int64_t widest = b->kernel->target->max_groups[0];
    bool needs_rows = !b->kernel->facts.is_small || widest < SMALL_LIMIT / threads;
    struct ir_node *size = size_of(m, b->kernel->range_rank);
    struct ir_node *group = fill_rows(m, ir_divide_up(b, size, ir_long(b, threads)), needs_rows);
    struct ir_node *row_length = m->groups[0];
    unflatten(m, cover(m, 0, group, threads, ir_long(b, 0), size), b->kernel->range_rank);
    m->groups[0] = row_length;
}

/* The hardware's axes take the range's last, the one before, and all the others. */
static struct ir_node *groups_along(struct mapping *m, int hardware_axis)
{
    int axis = m->b->kernel->range_rank - 1 - hardware_axis;
    return hardware_axis == 2 || axis < 0 ? size_of(m, axis + 1) : m->lengths[axis];
}

static bool fits_grid(struct mapping *m)
{
    struct ir_kernel *kernel = m->b->kernel;
    for (int axis = 0; axis < 3; axis++)
        if (launch_has_at_least(kernel, groups_along(m, axis), most_groups(kernel, axis) + 1, true))
            return false;
    return true;
}

static void map_groups(struct mapping *m)
{
    struct ir_builder *b = m->b;
    int rank = b->kernel->range_rank;
    b->kernel->group_size[0] = ir_group_items(b->kernel);
    if (!fits_grid(m)) {
        struct ir_node *total = size_of(m, rank), *group = fill_rows(m, total, true);
        m->is_in_range = ir_binary(b, OP_LT, group, host_number(m, total));
        unflatten(m, group, rank);
        return;
    }
    for (int axis = 0; axis < 3; axis++)
        m->groups[axis] = groups_along(m, axis);
    for (int axis = 0; axis < 2 && axis < rank; axis++)
        m->offsets[rank - 1 - axis] = hardware(m, HARDWARE_GROUP + axis);
    unflatten(m, hardware(m, HARDWARE_GROUP + 2), rank - 2);
}

static struct ir_node *place_in_group(struct ir_builder *b, int axis)
{
    const int *sizes = b->kernel->function->group_size;
    int stride = 1;
    for (int later = axis + 1; later < b->kernel->range_rank; later++)
        stride *= sizes[later];
    struct ir_node *place = ir_binary_with(b, OP_DIV, ir_hardware(b, HARDWARE_THREAD), stride);
    if (stride * sizes[axis] < ir_group_items(b->kernel))
        place = ir_binary_with(b, OP_REM, place, sizes[axis]);
    return ir_convert(b, place, SCALAR_I64);
}

static bool visit(struct rewriter *rw, struct ir_node *node)
{
    if (node->kind != IR_COORDINATE)
        return false;
    const struct mapping *m = rw->pass;
    struct ir_builder *b = rw->b;
    if (node->index >= LOCAL_AXIS)
        return rewrite_as(rw, node, place_in_group(b, node->index - LOCAL_AXIS));
    enum scalar type = scalar_integer(scalar_table[m->type].size, true);
    struct ir_node *lo = ir_convert(b, rewritten(rw, node->operands[0]), type);
    struct ir_node *coordinate =
        ir_binary(b, OP_ADD, ir_convert(b, m->offsets[node->index], type), lo);
    return rewrite_as(rw, node, ir_convert(b, coordinate, SCALAR_I64));
}

bool map_threads(struct ir_kernel *kernel)
{
    struct rewriter rw;
    struct mapping m = {&rw.builder, kernel->facts.is_small ? SCALAR_U32 : SCALAR_U64};
    rewriter_start(&rw, kernel, visit, &m);
    m.is_in_range = ir_bool(m.b, true);
    for (int axis = 0; axis < kernel->range_rank; axis++)
        m.lengths[axis] = ir_is_grouped(kernel) ? ir_group_count(m.b, axis)
                                                : ir_spell_out(m.b, kernel->length_steps[axis]);
    for (int axis = 0; axis < 3; axis++) {
        kernel->group_size[axis] = 1;
        m.groups[axis] = ir_long(m.b, 1);
    }
    if (ir_is_grouped(kernel))
        map_groups(&m);
    else if (suits_tiles(&m))
        map_tiled(&m);
    else
        map_flat(&m);
    for (int axis = 0; axis < 3; axis++)
        kernel->group_steps[axis] = ir_step_of(kernel, m.groups[axis]);
    kernel->work_step = ir_step_of(kernel, ir_long(m.b, 0));

    ir_begin_if(m.b, m.is_in_range);
    rewrite_block(&rw, &rw.old->root);
    ir_end_then(m.b);
    rewriter_finish(&rw);
    return true;
}
