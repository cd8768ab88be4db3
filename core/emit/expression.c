/* Names, literals and expressions. */
#include "emit/printer.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Short decimal text that reads back exactly, whatever the host program's locale. */
static const char *float_literal(struct printer *p, struct constant value)
{
    bool is_single = value.type == SCALAR_F32;
    double number = constant_to_double(value);
    char digits[40];
    (void)snprintf(digits, sizeof digits, "%.*g", is_single ? 6 : 15, number);
    if ((is_single ? strtof(digits, NULL) : strtod(digits, NULL)) != number)
        (void)snprintf(digits, sizeof digits, "%.*g", is_single ? 9 : 17, number);
    int whole = (int)strspn(digits, "-0123456789");
    const char *rest = digits + whole + strcspn(digits + whole, "0123456789e");
    return arena_format(p->arena, "%.*s.%s%s%s", whole, digits,
                        *rest >= '0' && *rest <= '9' ? "" : "0", rest, is_single ? "f" : "");
}

static const char *integer_digits(struct printer *p, struct constant value)
{
    const char *suffix = scalar_bits(value.type) == 64 ? "L" : "";
    if (!scalar_in(value.type, SCALARS_SIGNED))
        return arena_format(p->arena, "%" PRIu64 "U%s", value.bits, suffix);
    if (value.bits == constant_min(value.type).bits)
        return arena_format(p->arena, "%" PRId64 "%s - 1", (int64_t)value.bits + 1, suffix);
    return arena_format(p->arena, "%" PRId64 "%s", (int64_t)value.bits, suffix);
}

/* A float that the dialect has no literal for is given as its bits. */
const char *literal_text(struct printer *p, struct constant value)
{
    if (value.type == SCALAR_BOOL)
        return value.bits ? "true" : "false";
    bool is_float = scalar_in(value.type, SCALARS_FLOAT);
    struct phrase literal = {"literal", value.type, value.type, 1};
    if (!is_float || (isfinite(constant_to_double(value)) && can_spell(p, &literal))) {
        add_argument(&literal, NULL, is_float ? float_literal(p, value) : integer_digits(p, value));
        return spell(p, &literal);
    }
    enum scalar bits = scalar_integer(scalar_table[value.type].size, false);
    struct phrase cast = {"bitcast", value.type, bits, 1,
                          .result_type = type_spelling(p, value.type, 1)};
    add_argument(
        &cast, type_spelling(p, bits, 1),
        arena_format(p->arena, "0x%" PRIx64 "U%s", value.bits, bits == SCALAR_U64 ? "L" : ""));
    return spell(p, &cast);
}

const char *zero_text(struct printer *p, const struct ir_node *like)
{
    return like->lanes > 1 ? "{0}" : literal_text(p, (struct constant){like->type, 0});
}

static const char *name_text(struct printer *p, const struct ir_node *value)
{
    return arena_format(p->arena, "%s_%d", ir_identifier(p->arena, value->name), value->id);
}

const char *field_text(struct printer *p, const struct field *field)
{
    if (field->argument)
        return name_text(p, field->argument);
    return arena_format(p->arena, "%s_a%d", ir_identifier(p->arena, field->array->name),
                        field->array->id);
}

const char *array_text(struct printer *p, const struct ir_array *array)
{
    return arena_format(p->arena, "%s%s", array->space == SPACE_ARGUMENT ? "args." : "",
                        field_text(p, &(struct field){.array = array}));
}

static struct phrase phrase_for(struct printer *p, const char *name, const struct ir_node *node)
{
    return (struct phrase){name, node->type, node->type, node->lanes,
                           .result_type = type_spelling(p, node->type, node->lanes)};
}

static void add_operand(struct printer *p, struct phrase *phrase, const struct ir_node *value)
{
    add_argument(phrase, type_spelling(p, value->type, value->lanes), operand_text(p, value));
}

static const char *constant_text(struct printer *p, const struct ir_node *node)
{
    const char *literal = literal_text(p, (struct constant){node->type, node->bits});
    if (node->lanes == 1)
        return literal;
    struct phrase broadcast = phrase_for(p, "broadcast", node);
    add_argument(&broadcast, type_spelling(p, node->type, 1), literal);
    return spell(p, &broadcast);
}

static const char *hardware_text(struct printer *p, const struct ir_node *node)
{
    struct phrase item = {"subgroup_item", node->type, node->type, 1};
    if (node->index == HARDWARE_THREAD && p->interface->uses_subgroups && can_spell(p, &item))
        return spell(p, &item);
    return p->dialect->hardware_ids[node->index];
}

static const char *free_value_text(struct printer *p, const struct ir_node *node)
{
    if (node->kind == IR_ARGUMENT)
        return arena_format(p->arena, "args.%s", name_text(p, node));
    if (node->kind == IR_HARDWARE)
        return hardware_text(p, node);
    if (node->kind != IR_LANE)
        return constant_text(p, node);
    struct phrase numbers = phrase_for(p, "lane_numbers", node);
    return spell(p, &numbers);
}

const char *value_text(struct printer *p, const struct ir_node *value)
{
    if (!p->texts[value->id])
        p->texts[value->id] =
            value->kind < IR_PARAM ? free_value_text(p, value) : name_text(p, value);
    return p->texts[value->id];
}

/* Whether the text is a name, a number or one call, and so needs no parentheses. */
static bool binds_tightly(const char *text)
{
    int depth = 0;
    for (const char *c = text; *c; c++) {
        depth += (*c == '(') - (*c == ')');
        if ((depth == 0 && strchr(" -!~", *c)) || (c == text && *c == '('))
            return false;
    }
    return true;
}

const char *operand_text(struct printer *p, const struct ir_node *value)
{
    const char *text = value_text(p, value);
    return binds_tightly(text) ? text : arena_format(p->arena, "(%s)", text);
}

static const char *op_text(struct printer *p, const struct ir_node *node)
{
    const struct op_info *info = &op_table[node->op];
    const struct ir_node *last = node->operands[node->operand_count - 1];
    struct phrase phrase = phrase_for(p, info->name, node);
    phrase.from = node->operands[info->form == FORM_SELECT]->type;
    phrase.type = info->form == FORM_CAST ? node->type : phrase.from;
    for (int i = 0; i < node->operand_count; i++)
        add_operand(p, &phrase, node->operands[i]);
    if (node->op == OP_CONVERT)
        prefer(p, &phrase, "saturate");
    if ((node->op == OP_DIV || node->op == OP_REM) && last->kind == IR_CONSTANT &&
        (int64_t)last->bits > 0)
        prefer(p, &phrase, node->op == OP_DIV ? "div_constant" : "rem_constant");
    bool is_native = node->lanes == 1 || can_spell(p, &phrase);
    return is_native ? spell(p, &phrase) : spell_by_lanes(p, &phrase, node);
}

static const char *picks_text(struct printer *p, const struct ir_node *shuffle)
{
    struct text list = {p->arena};
    for (int lane = 0; lane < shuffle->lanes; lane++)
        text_format(&list, "%s%d", lane ? ", " : "", shuffle->picks[lane]);
    return text_string(&list);
}

static const char *lanes_text(struct printer *p, const struct ir_node *node)
{
    static const char *const names[] = {
        [IR_BROADCAST] = "broadcast", [IR_EXTRACT] = "extract", [IR_INSERT] = "insert",
        [IR_PACK] = "pack",           [IR_SHUFFLE] = "shuffle", [IR_ANY] = "any",
        [IR_FIRST] = "first"};
    const struct ir_node *vector = node->lanes > 1 ? node : node->operands[0];
    struct phrase phrase = phrase_for(p, names[node->kind], vector);
    phrase.result_type = type_spelling(p, node->type, node->lanes);
    for (int i = 0; i < node->operand_count; i++)
        add_operand(p, &phrase, node->operands[i]);
    if (node->kind == IR_EXTRACT && p->kernel->target->model == TARGET_THREADS)
        add_argument(&phrase, NULL, arena_format(p->arena, "%c", "xyzw"[node->operands[1]->bits]));
    if (node->kind == IR_SHUFFLE)
        add_argument(&phrase, NULL, picks_text(p, node));
    return spell(p, &phrase);
}

static void add_address(struct printer *p, struct phrase *phrase, const struct ir_node *access)
{
    const struct ir_node *offset = access->operands[access->operand_count - 1];
    bool is_local = access->array->space == SPACE_LOCAL;
    const char *pointer = spell_plain(p, "pointer", access->type, 0, NULL);
    if (access->kind == IR_LOAD && access->lanes > 1) /* a table is const */
        pointer = arena_format(p->arena, "const %s", pointer);
    const char *base = array_text(p, access->array);
    if (offset->lanes == 1) {
        const char *parts[] = {base, operand_text(p, offset)};
        add_argument(
            phrase, pointer,
            spell_plain(p, is_local ? "local_address" : "address", access->type, 2, parts));
        return;
    }
    add_argument(phrase, pointer, base);
    add_operand(p, phrase, offset);
    phrase->from = offset->type;
}

static const char *atomic_text(struct printer *p, const struct ir_node *node)
{
    const char *prefix = node->array->space == SPACE_LOCAL ? "local_" : "";
    struct phrase phrase = phrase_for(
        p, arena_format(p->arena, "%s%s", prefix, atomic_table[node->atomic].name), node);
    phrase.order = node->order;
    add_address(p, &phrase, node);
    for (int i = 1; i < ir_first_subscript(node); i++)
        add_operand(p, &phrase, node->operands[i]);
    return spell(p, &phrase);
}

static const char *address_text(struct printer *p, const struct ir_node *node)
{
    struct phrase index = phrase_for(p, "local_index", node);
    if (node->array->space == SPACE_LOCAL && can_spell(p, &index)) {
        add_operand(p, &index, node->operands[node->operand_count - 1]);
        return spell(p, &index);
    }
    const char *number = node->array->space == SPACE_LOCAL ? "local_number" : "global_number";
    struct phrase phrase = phrase_for(p, node->kind == IR_PREFETCH ? "prefetch" : number, node);
    add_address(p, &phrase, node);
    return spell(p, &phrase);
}

static const char *collective_text(struct printer *p, const struct ir_node *node)
{
    struct phrase phrase = phrase_for(p, collective_table[node->collective].name, node);
    for (int i = 0; i < node->operand_count; i++)
        add_operand(p, &phrase, node->operands[i]);
    return spell(p, &phrase);
}

static const char *vector_access_text(struct printer *p, const struct ir_node *node)
{
    static const char *const names[2][3] = {{"load", "load_masked", "gather"},
                                            {"store", "store_masked", "scatter"}};
    bool stores = node->kind == IR_STORE;
    int form = node->operands[node->operand_count - 1]->lanes > 1
                   ? 2
                   : !ir_is_constant(node->operands[0], 1);
    struct phrase phrase = phrase_for(p, names[stores][form], node);
    phrase.result_type = stores ? NULL : phrase.result_type;
    if (node->is_streaming && form == 0)
        prefer(p, &phrase, stores ? "store_streaming" : "load_streaming");
    if (form > 0)
        add_operand(p, &phrase, node->operands[0]);
    add_address(p, &phrase, node);
    if (stores)
        add_operand(p, &phrase, node->operands[1]);
    return spell(p, &phrase);
}

static const char *element_text(struct printer *p, const struct ir_node *access)
{
    static const char *const rows[2][3] = {{"element", "constant_element", "own_element"},
                                           {"words", "constant_words", "own_words"}};
    const struct ir_array *array = access->array;
    const struct ir_node *offset = access->operands[access->operand_count - 1];
    int memory = array->space != SPACE_GLOBAL ? 2 : array->is_immutable;
    struct phrase phrase = phrase_for(p, rows[access->lanes > 1][memory], access);
    add_argument(&phrase, NULL, array_text(p, array));
    add_argument(&phrase, NULL, value_text(p, offset));
    if (!array->is_in_words) {
        add_argument(&phrase, NULL, arena_format(p->arena, "%d", scalar_table[array->type].size));
        return spell(p, &phrase);
    }
    bool has_parts = ir_is_op(offset, OP_ADD) && offset->operands[1]->kind == IR_CONSTANT &&
                     offset->operands[1]->bits <= INT32_MAX;
    add_argument(&phrase, NULL, value_text(p, has_parts ? offset->operands[0] : offset));
    add_argument(&phrase, NULL,
                 arena_format(p->arena, "%d", has_parts ? (int)offset->operands[1]->bits : 0));
    prefer(p, &phrase, "own_word");
    return spell(p, &phrase);
}

static const char *plain_access_text(struct printer *p, const struct ir_node *node)
{
    const struct ir_node *predicate = node->operands[0];
    const char *element = element_text(p, node);
    if (node->kind == IR_STORE)
        element = arena_format(p->arena, "%s = %s", element, value_text(p, node->operands[1]));
    if (ir_is_constant(predicate, 1))
        return element;
    if (node->kind == IR_STORE)
        return arena_format(p->arena, "if (%s) %s", value_text(p, predicate), element);
    return arena_format(p->arena, "%s ? %s : %s", operand_text(p, predicate), element,
                        zero_text(p, node));
}

const char *node_text(struct printer *p, const struct ir_node *node)
{
    if (node->kind == IR_OP)
        return op_text(p, node);
    if (node->kind == IR_NATIVE)
        return native_text(p, node);
    if (node->kind == IR_INSTRUCTION)
        return (node->form->name < BLOCK_CLEAR ? instruction_text : block_instruction_text)(p,
                                                                                            node);
    if (node->kind == IR_OUTPUT)
        return output_text(p, node->operands[0], node->index);
    if (node->kind == IR_ADDRESS || node->kind == IR_PREFETCH)
        return address_text(p, node);
    if (node->kind == IR_BARRIER)
        return spell_plain(p, node->orders_global ? "global_barrier" : "barrier", SCALAR_U32, 0,
                           NULL);
    if (node->kind == IR_COLLECTIVE)
        return collective_text(p, node);
    if (ir_is_pure(node))
        return lanes_text(p, node);
    if (node->kind == IR_ATOMIC)
        return atomic_text(p, node);
    bool has_lanes = node->lanes > 1 && p->kernel->target->model == TARGET_LANES;
    return has_lanes ? vector_access_text(p, node) : plain_access_text(p, node);
}
