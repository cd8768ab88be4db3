/* Checks a kernel's group size, and what a group's items do together: barriers and collectives.
 * Whether all of them reach one is for the IR to tell. */
#include "lang/checker.h"

#include <inttypes.h>
#include <string.h>

/* Views are declared after the group's size, since their extents may use it. */
static bool names_view(const struct node *node)
{
    if (!node)
        return false;
    bool found = node->kind == NODE_NAME && node->symbol && node->symbol->is_view;
    for (int i = 0; i < node->count; i++)
        found |= names_view(node->children[i]);
    return found;
}

static int check_group_axis(struct checker *c, const struct node *node)
{
    const struct expr *size = names_view(node) ? NULL : check_long(c, node, "a group's size");
    if (!size || size->kind != EXPR_CONSTANT)
        FAIL(c, node,
             "a group's size must be known at compile time; to choose it at the launch, make it a "
             "generic, as in '%s<int G>(...) @groupsize(G)'",
             c->function->name);
    int64_t length = (int64_t)size->constant.bits;
    if (length < 1 || length > MAX_GROUP_ITEMS)
        FAIL(c, node, "a group has from 1 to %d work-items, but this is %" PRId64, MAX_GROUP_ITEMS,
             length);
    return (int)length;
}

static void check_group_axes(struct checker *c, const struct node *node)
{
    struct function *kernel = c->function;
    const struct node *range = c->decl->range;
    if (range && range->count != node->count)
        FAIL(c, node,
             "@groupsize has rank %d, but @ndrange has rank %d: give one size for each axis",
             node->count, range->count);
    int items = 1;
    for (int axis = 0; axis < node->count; axis++) {
        kernel->group_size[axis] = check_group_axis(c, node->children[axis]);
        items *= kernel->group_size[axis];
        if (items > MAX_GROUP_ITEMS)
            FAIL(c, node, "a group has from 1 to %d work-items, but this has %s%d", MAX_GROUP_ITEMS,
                 axis + 1 < node->count ? "at least " : "", items);
    }
    kernel->group_rank = kernel->least_rank = kernel->greatest_rank = node->count;
}

void check_group_size(struct checker *c)
{
    if (c->decl->group_size)
        check_group_axes(c, c->decl->group_size);
    if (c->decl->is_kernel)
        c->kernel = c->function;
}

void require_group(struct checker *c, struct location at, const char *form)
{
    if (!decl_is_function(c->decl))
        fail_at(c->arena, at, "'%s' has no meaning outside a function; use a constant or a generic",
                form);
    c->uses_group = true;
    if (c->kernel && !c->kernel->group_rank && is_surely_live(c))
        fail_at(c->arena, at,
                "'%s' needs a grouped kernel, but '%s' is plain: add '@groupsize(...)' after its "
                "parameters",
                form, c->kernel->name);
}

bool groups_equal(const struct function *a, const struct function *b)
{
    return a && b ? !memcmp(a->group_size, b->group_size, sizeof a->group_size) : a == b;
}

const struct expr *check_barrier(struct checker *c, const struct node *node)
{
    require_group(c, node->token->at, "@synchronize");
    return &expr_new(c, EXPR_BARRIER, type_void(), node->token->at, NULL, 0)->expr;
}

static void require_whole_subgroups(struct checker *c, const struct node *call)
{
    if (!c->kernel || !is_surely_live(c))
        return;
    int items = 1;
    for (int axis = 0; axis < c->kernel->group_rank; axis++)
        items *= c->kernel->group_size[axis];
    if (items % SUBGROUP_ITEMS)
        FAIL(c, call,
             "'%s' needs a group size that is a multiple of %d, but '%s' has groups of %d; change "
             "its @groupsize",
             call->token->text, SUBGROUP_ITEMS, c->kernel->name, items);
}

/* Whether the result is always one of the values given, and so fits their type. */
static bool selects_a_value(const struct collective_info *info)
{
    return info->form == COLLECTIVE_PICK || info->op == OP_MIN || info->op == OP_MAX;
}

const struct expr *check_collective(struct checker *c, const struct node *call,
                                    enum collective collective)
{
    const struct collective_info *info = &collective_table[collective];
    require_group(c, call->token->at, info->name);
    if (info->is_subgroup)
        require_whole_subgroups(c, call);
    const struct expr *value = check_scalar(c, call->children[1]);
    enum scalar own = value->type->scalar;
    enum scalar working = info->types == SCALAR_SET(BOOL) ? SCALAR_BOOL : scalar_promoted(own);
    const struct expr *operands[2] = {convert_to(c, value, working)};
    if (info->form == COLLECTIVE_PICK)
        operands[1] = check_long(c, call->children[2], info->is_subgroup ? "a lane" : "an item");
    enum scalar result = info->form == COLLECTIVE_BALLOT ? SCALAR_U32 : working;
    struct checked_expr *made = expr_new(c, EXPR_COLLECTIVE, type_scalar(result), call->token->at,
                                         operands, call->count - 1);
    made->expr.collective = collective;
    return selects_a_value(info) ? convert_to(c, &made->expr, own) : &made->expr;
}
