/* Checks initialisers. A list in braces moves a cursor through the object, as in C: a designator
 * puts it anywhere, and a scalar that meets a struct or a row steps inside. The result is flat: a
 * list of values and their offsets. */
#include "lang/checker.h"

#include <inttypes.h>

/* A struct or array that the cursor is in, and the member or row that it is at. */
struct level {
    const struct type *type; /* NULL for an array whose length the list decides */
    const struct type *row;  /* of an array */
    int64_t offset, index, count;
};

typedef VEC(struct level) cursor;

struct aggregate {
    struct checker *c;
    VEC(const struct expr *) values;
    VEC(int64_t) offsets;
    int64_t end; /* of all that has been set */
};

static struct level level_in(struct checker *c, const struct type *type, int64_t offset)
{
    if (type->kind == TYPE_STRUCT)
        return (struct level){type, NULL, offset, 0, type->member_count};
    if (type->kind == TYPE_SCALAR)
        return (struct level){type, type, offset, 0, 1};
    const struct type *row =
        type->rank > 1 ? type_array(c->arena, type->element, type->rank - 1, type->shape + 1)
                       : type->element;
    return (struct level){type, row, offset, 0, type->shape[0]};
}

static struct level *top(const cursor *levels)
{
    return &levels->items[levels->count - 1];
}

static const struct type *part_type(const struct level *level)
{
    return level->row ? level->row : level->type->members[level->index].type;
}

static int64_t part_offset(const struct level *level)
{
    return level->offset + (level->row ? level->index * level->row->size
                                       : level->type->members[level->index].offset);
}

static void step_inside(struct checker *c, cursor *levels)
{
    struct level inner = level_in(c, part_type(top(levels)), part_offset(top(levels)));
    VEC_PUSH(c->arena, levels, inner);
}

static void designate_member(struct checker *c, cursor *levels, const struct node *field)
{
    for (;;) {
        struct level *level = top(levels);
        if (!level->type)
            FAIL(c, field, "'.%s' needs a struct, but this is an array: write '[0].%s'",
                 field->token->text, field->token->text);
        level->index = check_member_name(c, level->type, field->token);
        if (*level->type->members[level->index].name)
            return;
        step_inside(c, levels);
    }
}

static void designate_row(struct checker *c, struct level *level, const struct node *node)
{
    if (level->type && level->type->kind != TYPE_ARRAY)
        FAIL(c, node, "an index needs an array, but this is %s", type_text(c, level->type));
    level->index = (int64_t)check_integer_constant(c, node, "a designator's index").bits;
    if (level->index < 0 || level->index >= level->count)
        FAIL(c, node, "index %" PRId64 " is out of range: this array holds %" PRId64, level->index,
             level->count);
}

/* Moves the cursor to where `item` goes, and gives its value. */
static const struct node *place_item(struct checker *c, cursor *levels, const struct node *item)
{
    if (item->kind != NODE_DESIGNATED) {
        for (; top(levels)->index == top(levels)->count; levels->count--, top(levels)->index++)
            if (levels->count == 1)
                FAIL(c, item, "too many values in the initialiser of %s",
                     top(levels)->type ? type_text(c, top(levels)->type) : "this array");
        return item;
    }
    levels->count = 1;
    for (int i = 0; i < item->count - 1; i++) {
        if (i)
            step_inside(c, levels);
        if (item->children[i]->kind == NODE_FIELD)
            designate_member(c, levels, item->children[i]);
        else
            designate_row(c, top(levels), item->children[i]);
    }
    return item->children[item->count - 1];
}

static void set_part(struct aggregate *out, const struct level *level, const struct expr *value)
{
    int64_t offset = part_offset(level);
    VEC_PUSH(out->c->arena, &out->values, value);
    VEC_PUSH(out->c->arena, &out->offsets, offset);
    if (offset + part_type(level)->size > out->end)
        out->end = offset + part_type(level)->size;
}

/* Whether the value is meant for the whole of a part, not for the first thing inside it. */
static bool fills(const struct expr *value, const struct type *part)
{
    if (part->kind == TYPE_STRUCT)
        return type_equal(value->type, part);
    return part->kind == TYPE_SCALAR ||
           (value->type->rank >= part->rank && (part->element->kind == TYPE_SCALAR ||
                                                type_equal(value->type->element, part->element)));
}

static int64_t fill(struct aggregate *out, struct level outermost, const struct node *braces);

static void fill_part(struct aggregate *out, cursor *levels, const struct node *node)
{
    struct checker *c = out->c;
    if (node->kind == NODE_BRACES) {
        const struct type *type = part_type(top(levels));
        int64_t offset = part_offset(top(levels));
        if (offset < out->end) /* braces replace all that an earlier item set */
            set_part(out, top(levels),
                     type->kind == TYPE_SCALAR
                         ? convert_to(c, expr_long(c, node->token->at, 0), type->scalar)
                         : &expr_new(c, EXPR_AGGREGATE, type, node->token->at, NULL, 0)->expr);
        fill(out, level_in(c, type, offset), node);
        return;
    }
    const struct expr *value = check_expr(c, node);
    while (!fills(value, part_type(top(levels))))
        step_inside(c, levels);
    set_part(out, top(levels), convert_implicitly(c, value, part_type(top(levels))));
}

/* Gives how many of the outermost level's parts the list reaches. */
static int64_t fill(struct aggregate *out, struct level outermost, const struct node *braces)
{
    struct checker *c = out->c;
    cursor levels = {0};
    int64_t reached = 0;
    checker_enter(c, braces->token->at, COST_NODE);
    VEC_PUSH(c->arena, &levels, outermost);
    for (int i = 0; i < braces->count; i++) {
        fill_part(out, &levels, place_item(c, &levels, braces->children[i]));
        if (levels.items[0].index >= reached)
            reached = levels.items[0].index + 1;
        top(&levels)->index++;
    }
    checker_leave(c, COST_NODE);
    return reached;
}

static const struct expr *finish(struct aggregate *out, const struct type *type, struct location at)
{
    struct checker *c = out->c;
    if (type->kind == TYPE_SCALAR)
        return out->values.count ? out->values.items[out->values.count - 1]
                                 : convert_to(c, expr_long(c, at, 0), type->scalar);
    struct checked_expr *made =
        expr_new(c, EXPR_AGGREGATE, type, at, out->values.items, out->values.count);
    made->expr.offsets = out->offsets.items;
    return &made->expr;
}

const struct expr *check_initializer(struct checker *c, const struct node *type_node,
                                     const struct node *init, const struct type **type)
{
    struct location at = init->token->at;
    struct aggregate out = {c};
    if (type_node->kind == NODE_TYPE_AUTO || init->kind == NODE_STRING) {
        const struct expr *value = check_for_its_type(c, init);
        *type = inferred_type(c, value);
        return convert_implicitly(c, value, *type);
    }
    if (init->kind == NODE_BRACES && type_node->kind == NODE_TYPE_ARRAY &&
        !type_node->children[1]) {
        const struct type *row = check_row_type(c, type_node, 1);
        int64_t count = fill(&out, (struct level){.row = row, .count = INT32_MAX}, init);
        *type = check_array_type(c, at, row, 1, &count);
        return finish(&out, *type, at);
    }
    *type = check_value_type(c, type_node);
    if (init->kind != NODE_BRACES)
        return convert_for_store(c, check_expr(c, init), *type);
    reject_tile(c, at, *type, "given in braces");
    fill(&out, level_in(c, *type, 0), init);
    return finish(&out, *type, at);
}
