/* The remarks that are read off a scheduled body. */
#include "passes/dependence.h"
#include "passes/remarks.h"

static int tile_items_of(const struct ir_kernel *kernel)
{
    const int *copies = kernel->tiling.copies;
    return kernel->lanes * (copies[ROWS] ? copies[ROWS] * copies[COLUMNS] : 1);
}

static const char *shape_text(struct ir_kernel *kernel, int rows, int columns)
{
    return rows > 1 ? arena_format(kernel->arena, "%d x %d", rows, columns)
                    : arena_format(kernel->arena, "%d", columns);
}

static void remark_on_threads(struct ir_kernel *kernel)
{
    const struct tiling *t = &kernel->tiling;
    struct location at = kernel->function->at;
    if (t->threads[COLUMNS])
        remark(kernel, at, "each group of %d threads takes a tile of %s items",
               ir_group_items(kernel),
               shape_text(kernel, t->threads[ROWS] * t->copies[ROWS],
                          t->threads[COLUMNS] * t->copies[COLUMNS]));
    if (tile_items_of(kernel) > 1)
        remark(kernel, at, "each thread runs %s items together",
               shape_text(kernel, t->copies[ROWS], t->copies[COLUMNS]));
    else
        remark(kernel, at, "each thread runs one item");
}

static void remark_on_lanes(struct ir_kernel *kernel)
{
    const int *copies = kernel->tiling.copies;
    struct location at = kernel->function->at;
    if (tile_items_of(kernel) > kernel->lanes)
        remark(kernel, at, "each thread runs %s items together",
               shape_text(kernel, copies[ROWS], copies[COLUMNS] * kernel->lanes));
    if (kernel->lanes > 1)
        remark(kernel, at, "items run in vectors of %d lanes", kernel->lanes);
    else
        remark(kernel, at, "the code is scalar");
}

/* A widened check has a rare branch of its own, which does not count. */
static bool is_at_edge(const struct ir_node *node)
{
    const struct ir_block *block = node->block;
    if (node->kind == IR_CHECK && ir_is_constant(node->operands[0], 0) && block->owner)
        block = block->parent;
    for (; block->owner; block = block->parent)
        if (block->owner->kind == IR_IF && block->owner->control->is_rare &&
            block == block->owner->control->regions)
            return true;
    return false;
}

static bool is_usual_access(const struct ir_node *node)
{
    return is_buffer_access(node) && node->kind < IR_ATOMIC && node->array->param != PARAM_LOG &&
           !is_at_edge(node);
}

static bool is_scattered(const struct ir_node *access)
{
    return access->operands[access->operand_count - 1]->lanes > 1;
}

static void remark_on_access(struct ir_kernel *kernel, const struct ir_node *access)
{
    const char *name = buffer_name(kernel, access->array),
               *verb = access->kind == IR_LOAD ? "read" : "written";
    if (is_scattered(access))
        remark(kernel, access->at,
               "%s is %s lane by lane, since neighbouring items do not reach neighbouring elements",
               name, access->kind == IR_LOAD ? "gathered" : "scattered");
    else if (access->lanes > 1 && kernel->lanes > 1)
        remark(kernel, access->at, "%s is %s in whole vectors%s", name, verb,
               access->is_streaming && access->kind == IR_STORE ? ", past the cache" : "");
    else if (access->lanes > 1)
        remark(kernel, access->at, "%s is %s %d bytes at a time", name, verb,
               access->lanes * scalar_table[access->type].size);
}

void remark_on_gathers(struct ir_kernel *kernel, const struct ir_body *widened)
{
    remark(kernel, kernel->function->at, "vectors would cost more than they save");
    IR_WALK (node, &widened->root)
        if (kernel->wants_remarks && is_usual_access(node) && is_scattered(node))
            remark(kernel, node->at, "in vectors, %s would have to be %s lane by lane",
                   buffer_name(kernel, node->array),
                   node->kind == IR_LOAD ? "gathered" : "scattered");
}

/* Of a jammed tile that reads its buffers directly. */
static void remark_on_sharing(struct ir_kernel *kernel, const struct ir_array *array)
{
    const struct ir_node *first = NULL;
    int loads = 0;
    IR_WALK (node, &kernel->body->root) {
        if (node->kind == IR_LOAD && node->array == array && is_usual_access(node)) {
            first = first ? first : node;
            loads++;
        }
    }
    if (first)
        remark(kernel, first->at, "%d load%s of %s serve%s a tile's %d items", loads,
               loads > 1 ? "s" : "", buffer_name(kernel, array), loads > 1 ? "" : "s",
               tile_items_of(kernel));
}

static const char *check_text(struct ir_kernel *kernel, const struct site *site)
{
    if (site->kind == SITE_INDEX && site->rank > 1)
        return arena_format(kernel->arena, "the index on axis %d of %s", site->axis, site->text);
    const char *what = site->kind == SITE_INDEX   ? "index"
                       : site->kind == SITE_SLICE ? "slice"
                                                  : "extent";
    return arena_format(kernel->arena, "the %s of %s", what, site->text);
}

static bool checks_bounds(const struct ir_kernel *kernel, const struct ir_node *node)
{
    return node->kind == IR_CHECK && kernel->sites.items[node->site].kind <= SITE_EXTENT;
}

static void remark_on_checks(struct ir_kernel *kernel)
{
    bool *is_usual = NEW_ARRAY(kernel->scratch, bool, (size_t)kernel->sites.count),
         has_check = false;
    IR_WALK (node, &kernel->body->root)
        if (checks_bounds(kernel, node))
            is_usual[node->site] |= !is_at_edge(node);
    IR_WALK (node, &kernel->body->root) {
        if (!checks_bounds(kernel, node))
            continue;
        const struct site *site = &kernel->sites.items[node->site];
        remark(kernel, site->at, "%s is still checked%s", check_text(kernel, site),
               is_usual[node->site] ? "" : ", but only in tiles at the range's edge");
        has_check = true;
    }
    if (!has_check)
        remark(kernel, kernel->function->at, "no bounds check remains");
}

void remark_on_result(struct ir_kernel *kernel, enum optimization optimization)
{
    if (!kernel->wants_remarks)
        return;
    if (optimization == OPTIMIZE_NOTHING)
        remark(kernel, kernel->function->at, "WEFT_OPTIMIZE=0 turns tiles and vectors off");
    if (kernel->target->model == TARGET_REFERENCE)
        remark(kernel, kernel->function->at, "items are interpreted, one at a time");
    else
        (kernel->target->model == TARGET_THREADS ? remark_on_threads : remark_on_lanes)(kernel);
    IR_WALK (node, &kernel->body->root)
        if (is_usual_access(node))
            remark_on_access(kernel, node);
    VEC_EACH (array, &kernel->arrays)
        if (tile_items_of(kernel) > kernel->lanes && !kernel->tiling.strip &&
            !ir_is_grouped(kernel))
            remark_on_sharing(kernel, *array);
    remark_on_checks(kernel);
}
